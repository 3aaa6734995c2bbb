//! Choosing the function that is called from outside. This looks at the program before it is lowered,
//! so that an error speaks of what its author wrote.

use std::collections::HashSet;

use mountain_goat_bridge::{Function, Module, Op, Result, Symbol, bail};
use mountain_goat_passes::DONATIONS;
use mountain_goat_runtime::{Entry, Prototype};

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

/// Lets the entry's callers give some arguments away. Each is named as its source has it, or by its
/// position, and becomes the first result of its type that no other has become.
pub fn donate(
    program: &mut Compilation,
    mut entry: Prototype,
    arguments: &[String],
) -> Result<Prototype> {
    for name in arguments {
        let named = entry.names.arguments.iter().position(|known| known == name);
        let Some(argument) = named.or(name.parse().ok()).filter(|&it| it < entry.arguments.len())
        else {
            bail!("@{} has no argument `{name}` to donate", entry.name);
        };
        let r#type = &entry.arguments[argument];
        let is_free = |result| entry.donations.iter().all(|it| it.result != result);
        let Some(result) =
            (0..entry.results.len()).find(|&it| entry.results[it] == *r#type && is_free(it))
        else {
            bail!(
                "`{name}` cannot be donated: @{} has no result of {type} for it to become",
                entry.name
            );
        };
        entry = entry.donating(argument, result)?;
    }
    let module = program.editor();
    let is_entry = |op: &Op| op.attribute::<String>("sym_name").is_some_and(|it| it == entry.name);
    let pairs = Vec::from_iter(
        entry.donations.iter().flat_map(|it| [it.argument as i64, it.result as i64]),
    );
    if let Some(function) =
        module.root().children().into_iter().find(is_entry).filter(|_| !pairs.is_empty())
    {
        module.set_attribute(function, DONATIONS, pairs);
    }
    Ok(entry)
}
