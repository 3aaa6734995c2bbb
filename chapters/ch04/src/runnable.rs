//! What a program needs in order to run. This looks at the program before it is lowered, so that
//! an error speaks of what its author wrote.

use mountain_goat_bridge::{Error, Function, Module, Op, Result, bail};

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
