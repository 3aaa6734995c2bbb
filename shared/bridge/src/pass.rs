//! Passes written in Rust, and running passes by name.

mod settings;

use std::ffi::c_void;
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, MutexGuard, PoisonError};

use melior::pass::PassManager;
use mlir_sys::*;

use crate::callback::shield;
use crate::wire::Call;
use crate::{Dialect, Editor, Module, Op, Result, capture, ensure, ffi};

pub use settings::{PassOption, Statistic, statistic};
pub(crate) use settings::{PassRun, report_statistics};

/// A pass over a module, or over each function. [`Registry::pass`](crate::Registry::pass) makes it known by its name.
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

    /// The op that it runs on. With a function, such as `func.func`, the editor's root is one function
    /// at a time, and MLIR may run the pass on several at once.
    const ANCHOR: &'static str = "builtin.module";
    /// What a pipeline may set, as in `unroll{factor=4}`. [`Editor::option`] reads one.
    const OPTIONS: &'static [PassOption] = &[];
    /// What it counts with [`Editor::count`], and `opt --mlir-pass-statistics` prints.
    const STATISTICS: &'static [Statistic] = &[];

    /// Does the work.
    fn run(module: &mut Editor) -> Result;
}

/// Runs a pipeline such as `canonicalize,func.func(cse)`, and verifies the module after each pass.
pub fn run_passes(module: &mut Module, pipeline: &str) -> Result {
    // SAFETY: the module is borrowed mutably, so no handle into it exists.
    unsafe { run_on(Op::root(module), pipeline) }
}

/// # Safety
///
/// No handle into the op may be used afterwards.
pub(crate) unsafe fn run_on(root: Op, pipeline: &str) -> Result {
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
        // SAFETY: the caller vouches for it.
        let status = unsafe { mlirPassManagerRunOnOp(manager.to_raw(), root.to_raw()) };
        (status.value != 0).then_some(())
    })
}

/// [`run_passes`], which also gives the passes' [remarks](Op::remark) and warnings.
pub fn run_passes_with_remarks(module: &mut Module, pipeline: &str) -> (Result, Vec<crate::Note>) {
    // SAFETY: a context outlives its modules.
    let context = unsafe { crate::ir::context(mlirModuleGetContext(module.to_raw())) };
    crate::capture_remarks(context, || run_passes(module, pipeline))
}

/// What MLIR keeps pointers to, for as long as the process lives. Its address is the pass's ID.
#[repr(C)]
pub(crate) struct Registration {
    /// First, so that its address is this one's.
    raw: ffi::PassDescription,
    name: &'static str,
    options: &'static [PassOption],
    statistics: Vec<(Statistic, AtomicU64)>,
    run: fn(&mut Editor) -> Result,
}

// SAFETY: its pointers are to static data that never changes.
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
    let names: Vec<_> = P::OPTIONS.iter().map(|option| option.name).collect();
    let is_distinct =
        |(index, name): (usize, &&str)| !name.is_empty() && !names[..index].contains(name);
    assert!(
        names.iter().enumerate().all(is_distinct),
        "each option of `{}` needs a name of its own",
        P::NAME
    );

    let creates: &[_] =
        P::CREATES.iter().map(|dialect| dialect.handle()).collect::<Vec<_>>().leak();
    let raw_option = |it: &PassOption| [it.name, it.default, it.help].map(ffi::string_ref);
    let options: &[_] = P::OPTIONS.iter().map(raw_option).collect::<Vec<_>>().leak();
    let pass: &Registration = Box::leak(Box::new(Registration {
        raw: ffi::PassDescription {
            name: ffi::string_ref(P::NAME),
            description: ffi::string_ref(P::DESCRIPTION),
            anchor: ffi::string_ref(P::ANCHOR),
            creates: creates.as_ptr(),
            create_count: creates.len(),
            options: options.as_ptr(),
            option_count: options.len(),
            run,
        },
        name: P::NAME,
        options: P::OPTIONS,
        statistics: P::STATISTICS.iter().map(|&it| (it, AtomicU64::new(0))).collect(),
        run: P::run,
    }));
    table.push(pass);
    // SAFETY: the table is locked, and the registration is never freed.
    unsafe { ffi::bridgeRegisterPass(&pass.raw) };
}

/// Answers whether the pass is known to have changed nothing, unless it has failed.
unsafe extern "C" fn run(call: &mut Call) -> bool {
    // SAFETY: C++ passes the registration, the op and the options' values. The pass manager gives a
    // running pass sole use of its op, and the fence keeps it inside that.
    unsafe {
        let (pass, root, values): (*const c_void, Op, _) = call.take();
        let pass = &*pass.cast::<Registration>();
        let run = || {
            let run = PassRun { pass, values, edits_only_by_editor: false };
            let mut editor = Editor::from_root(root, Some(run));
            (pass.run)(&mut editor).map(|()| editor.is_known_to_be_unchanged())
        };
        let run = || shield(root.context(), run);
        let outcome = if root.is_module() { run() } else { root.fenced(run) };
        outcome.is_some_and(|is_unchanged| call.reply(is_unchanged))
    }
}
