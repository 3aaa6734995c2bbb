//! Passes written in Rust, and running passes by name.

use std::ffi::c_void;
use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use melior::pass::PassManager;
use mlir_sys::*;

use crate::callback::shield;
use crate::{Dialect, Editor, Module, Op, Result, capture, ensure, ffi};

/// A pass over a module. [`Registry::pass`](crate::Registry::pass) makes it known by its name.
///
/// ```
/// use mountain_goat_bridge::*;
///
/// op_view!(Assert = "cf.assert");
///
/// struct DropAsserts;
///
/// impl Pass for DropAsserts {
///     const NAME: &str = "drop-asserts";
///     const DESCRIPTION: &str = "Remove every run-time check";
///     const CREATES: &[Dialect] = &[];
///
///     fn run(module: &mut Editor) -> Result {
///         module.rewrite::<Assert>(|_, _| Ok(Some(vec![])))
///     }
/// }
///
/// let context = Registry::new().pass::<DropAsserts>().context();
/// let text = r#"func.func @f(%ok: i1) { cf.assert %ok, "no" return }"#;
/// let mut module = parse(&context, "f.mlir", text)?;
/// run_passes(&mut module, "drop-asserts")?;
/// assert!(!print(&module).contains("cf.assert"));
/// # Ok::<(), Error>(())
/// ```
pub trait Pass {
    /// Its name in a pipeline, and its flag under `opt`.
    const NAME: &'static str;
    /// Its line in `opt --help`.
    const DESCRIPTION: &'static str;
    /// The dialects whose ops it makes. MLIR loads them before any pass runs.
    const CREATES: &'static [Dialect];

    /// Does the work.
    fn run(module: &mut Editor) -> Result;
}

/// Runs a pipeline such as `canonicalize,func.func(cse)`, and verifies the module after each pass.
pub fn run_passes(module: &mut Module, pipeline: &str) -> Result {
    let root = Op::root(module);
    let manager = PassManager::new(root.context());
    let mut parsed = false;
    let complaint = ffi::collect_text(|write, text| {
        let _table = registered();
        let passes = manager.as_operation_pass_manager().to_raw();
        // SAFETY: the manager is alive, and no pass is registered while the table is locked.
        let status =
            unsafe { mlirOpPassManagerAddPipeline(passes, ffi::string_ref(pipeline), write, text) };
        parsed = status.value != 0;
    });
    ensure!(parsed, "bad pass pipeline: {}", complaint.trim());
    capture(root.context(), || {
        // SAFETY: the module is borrowed mutably, so no handle into it exists.
        let status = unsafe { mlirPassManagerRunOnOp(manager.to_raw(), root.to_raw()) };
        (status.value != 0).then_some(())
    })
}

/// What MLIR keeps pointers to, for as long as the process lives. Its address is the pass's ID.
#[repr(align(8))]
pub(crate) struct Registration {
    name: &'static str,
    description: &'static str,
    creates: Vec<MlirDialectHandle>,
    run: fn(&mut Editor) -> Result,
}

// SAFETY: it never changes, and a dialect handle points to a static table of functions.
unsafe impl Sync for Registration {}

/// Locks MLIR's table of passes, which is global and has no lock of its own.
pub(crate) fn registered() -> MutexGuard<'static, Vec<&'static Registration>> {
    static REGISTERED: Mutex<Vec<&'static Registration>> = Mutex::new(Vec::new());
    REGISTERED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Adds a pass to the table, unless a Rust pass of that name is there.
pub(crate) fn register<P: Pass>() {
    let mut table = registered();
    if table.iter().any(|pass| pass.name == P::NAME) {
        return;
    }
    // MLIR would end the process in either case.
    assert!(!P::NAME.is_empty(), "a pass needs a name");
    // SAFETY: the table is locked, and the name outlives the call.
    let is_taken = unsafe { ffi::bridgeHasPass(ffi::string_ref(P::NAME)) };
    assert!(!is_taken, "MLIR has a pass named `{}` already", P::NAME);
    let pass: &Registration = Box::leak(Box::new(Registration {
        name: P::NAME,
        description: P::DESCRIPTION,
        creates: P::CREATES.iter().map(|dialect| dialect.handle()).collect(),
        run: P::run,
    }));
    table.push(pass);
    // SAFETY: the table is locked, and the registration is never freed.
    unsafe { ffi::bridgeRegisterPass(create, ptr::from_ref(pass).cast()) };
}

unsafe extern "C" fn create(data: *const c_void) -> MlirPass {
    extern "C" fn nothing(_: *mut c_void) {}
    extern "C" fn share(data: *mut c_void) -> *mut c_void {
        data
    }
    let callbacks = MlirExternalPassCallbacks {
        construct: Some(nothing),
        destruct: Some(nothing),
        initialize: None,
        clone: Some(share),
        run: Some(run),
    };
    // SAFETY: `register` paired this function with a `Registration`, which MLIR only reads.
    unsafe {
        let pass = &*data.cast::<Registration>();
        mlirCreateExternalPass(
            mlirTypeIDCreate(data),
            ffi::string_ref(pass.name),
            ffi::string_ref(pass.name),
            ffi::string_ref(pass.description),
            ffi::string_ref("builtin.module"),
            pass.creates.len() as isize,
            pass.creates.as_ptr().cast_mut(),
            callbacks,
            data.cast_mut(),
        )
    }
}

unsafe extern "C" fn run(module: MlirOperation, handle: MlirExternalPass, data: *mut c_void) {
    // SAFETY: `create` paired this function with a `Registration`, and the pass manager gives a
    // running pass sole use of its module.
    unsafe {
        let pass = &*data.cast::<Registration>();
        let module = Op::from_raw(module);
        if shield(module.context(), || (pass.run)(&mut Editor::from_root(module))).is_none() {
            mlirExternalPassSignalFailure(handle);
        }
    }
}
