//! Choosing the function that is called from outside. This looks at the program before it is lowered,
//! so that an error speaks of what its author wrote.

use std::collections::HashSet;

use mountain_goat_bridge::{Function, Module, Op, Result, Symbol, bail};
use mountain_goat_runtime::Entry;

use crate::Compilation;

// ANCHOR: entry
/// Makes a function the entry: notes its signature while that still has tensors, and asks for a
/// C wrapper.
pub fn choose_entry(program: &mut Compilation, name: &str) -> Result<Entry> {
    let entry = Entry::find(program.module(), name)?;
    add_c_wrapper(program, name)?;
    Ok(entry)
}

/// Lets a function be called from outside, if all that it calls is there.
pub fn add_c_wrapper(program: &mut Compilation, name: &str) -> Result {
    check_calls(program.module())?;
    let module = program.editor();
    let Some(function) = Function::find(module.root(), name) else { bail!("there is no @{name}") };
    module.set_attribute(*function, "llvm.emit_c_interface", ());
    Ok(())
}
// ANCHOR_END: entry

/// Every function that is called must have a body. The JIT would look for any other in the C
/// library, and call whatever has that name.
pub fn check_calls(module: &Module) -> Result {
    let root = Op::root(module);
    let functions = root.find_all::<Function>().into_iter();
    let external: HashSet<_> =
        functions.filter(|it| it.is_external()).map(Function::symbol).collect();
    for op in root.descendants() {
        if let Some(callee) = op.attribute::<Symbol>("callee").filter(|it| external.contains(it)) {
            return Err(op.error(format!("calls {callee}, which is declared but never defined")));
        }
    }
    Ok(())
}
