//! A model is one function, so `--entry` does not choose among several: it gives that one its name.

use std::iter::zip;

use mountain_goat_bridge::{Function, Module, Op, Result, ShapedType, bail};
use mountain_goat_driver::Compilation;
use mountain_goat_passes::program::check_name;
use mountain_goat_runtime::{Prototype, find_prototype};
use nn::only_function;

/// A library's exports take the name too, so one program can link several models.
pub fn name_entry(program: &mut Compilation, name: &str) -> Result<Prototype> {
    let module = program.editor();
    if let Some(function) = only_function(module.root()) {
        module.set_attribute(*function, "sym_name", name.to_owned());
        check_name(function).or_else(|error| bail!("the entry {error}"))?;
    }
    drop(module);
    let prototype = prototype(program.module(), name)?;
    ch06::add_c_wrapper(program, name)?;
    Ok(prototype)
}

/// What a function takes and returns, where an `i8` has no sign.
pub fn prototype(module: &Module, name: &str) -> Result<Prototype> {
    let mut prototype = find_prototype(module, name)?;
    let function = Function::find(Op::root(module), name).expect("it has a prototype");
    let ports = prototype.arguments.iter_mut().chain(&mut prototype.results);
    for (port, r#type) in zip(ports, [function.argument_types(), function.result_types()].concat())
    {
        port.dtype = ShapedType::of(r#type).and_then(nn::element_of).unwrap_or(port.dtype);
    }
    Ok(prototype)
}
