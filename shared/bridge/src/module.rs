//! Whole modules: parsing, copying and printing.

use std::ffi::c_void;

use mlir_sys::{MlirOperation, mlirModuleFromOperation, mlirOperationClone, mlirOperationVerify};

use crate::{Context, Module, Op, Result, capture, ffi};

/// Parses and verifies MLIR text or bytecode. `name` is the file name in locations and errors.
///
/// ```
/// use mountain_goat_bridge::{Op, Registry, parse};
///
/// let context = Registry::new().context();
/// let module = parse(&context, "f.mlir", "func.func @f() { return }")?;
/// let names: Vec<_> = Op::root(&module).descendants().into_iter().map(Op::name).collect();
/// assert_eq!(names, ["func.func", "func.return"]);
///
/// let error = parse(&context, "g.mlir", "func.func @g() -> i32 {\n  return\n}").unwrap_err();
/// assert!(error.to_string().starts_with("g.mlir:2:3: 'func.return' op has 0 operands"));
/// # Ok::<(), mountain_goat_bridge::Error>(())
/// ```
pub fn parse<'c>(
    context: &'c Context,
    name: &str,
    contents: impl AsRef<[u8]>,
) -> Result<Module<'c>> {
    let (name, contents) = (ffi::string_ref(name), ffi::string_ref(contents.as_ref()));
    // SAFETY: C++ copies both strings, and gives up the module that it returns.
    capture(context, || unsafe {
        Module::from_option_raw(ffi::bridgeParse(context.to_raw(), name, contents))
    })
}

/// Verifies a module that was made with builders.
pub fn verify(module: &Module) -> Result {
    let root = Op::root(module);
    // SAFETY: the module is alive.
    capture(root.context(), || unsafe { mlirOperationVerify(root.to_raw()) }.then_some(()))
}

/// Copies a module, to change the copy and keep the original.
pub fn duplicate<'c>(module: &Module<'c>) -> Module<'c> {
    // SAFETY: the clone of a module is a module, and nothing else owns it.
    unsafe {
        Module::from_raw(mlirModuleFromOperation(mlirOperationClone(Op::root(module).to_raw())))
    }
}

/// Prints a module.
pub fn print(module: &Module) -> String {
    Op::root(module).to_string()
}

/// Prints a module line by line, each line with the op that starts on it. The bytes of its resources
/// are left out.
pub fn print_lines<'m>(module: &'m Module) -> Vec<(String, Option<Op<'m>>)> {
    Op::root(module).print_lines()
}

impl<'m> Op<'m> {
    /// [`print_lines`], for the root that a pass has.
    pub fn print_lines(self) -> Vec<(String, Option<Op<'m>>)> {
        assert!(self.is_module(), "only a module is printed line by line");
        unsafe extern "C" fn report(op: MlirOperation, line: usize, starts: *mut c_void) {
            // SAFETY: `starts` is the vector below, and the op is in the borrowed module.
            unsafe { (*starts.cast::<Vec<(usize, Op)>>()).push((line, Op::from_raw(op))) }
        }

        let root = self.to_raw();
        let mut starts = Vec::<(usize, Op)>::new();
        // SAFETY: the module and the vector outlive the call.
        let text = ffi::collect_text(|write, text| unsafe {
            ffi::bridgePrintWithLines(root, write, text, report, (&raw mut starts).cast());
        });
        let mut lines: Vec<_> = text.lines().map(|line| (line.to_owned(), None)).collect();
        for (number, op) in starts {
            if let Some((_, start)) = number.checked_sub(1).and_then(|index| lines.get_mut(index)) {
                *start = Some(op);
            }
        }
        lines
    }
}
