//! What a program needs in order to run. These look at the program before it is lowered, so that
//! an error speaks of what its author wrote.

use std::collections::HashSet;

use mountain_goat_bridge::{Error, Function, Module, Op, Result, Symbol, bail};

/// There must be a `@main` that takes nothing, and returns nothing or an `i32`.
pub fn check_main(module: &Module) -> Result {
    let Some(main) = Function::find(Op::root(module), "main") else {
        bail!("there is no @main to run; add one, or stop at a stage with --emit");
    };
    let results: Vec<_> = main.result_types().iter().map(ToString::to_string).collect();
    let complaint = if main.is_external() {
        "@main has no body".to_owned()
    } else if !main.argument_types().is_empty() {
        "@main takes arguments, but there are no inputs to give it".to_owned()
    } else if !results.is_empty() && results != ["i32"] {
        format!(
            "@main returns {}, but may return only an i32; show a tensor with mg.print",
            results.join(", ")
        )
    } else {
        return Ok(());
    };
    Err(Error::new(complaint).at(main.location()))
}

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
