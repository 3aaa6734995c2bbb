//! The `nn` dialect. `Nn.td` declares its ops.

mod array;
mod build;
mod fold;
pub(crate) mod functions;
pub(crate) mod shapes;
mod stabilize;
mod verify;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Pass, Result, Shaped, Value};
use mountain_goat_runtime::ElementType;

use crate::entry::only_function;

pub(crate) use array::{Array, Number};
pub(crate) use build::{Net, Operand, Term};
pub(crate) use fold::evaluate;

mountain_goat_bridge::include_dialect!("nn");

/// The sizes of a tensor that ODS has verified.
pub(crate) fn sizes<'c>(tensor: impl Into<Value<'c>>) -> Vec<usize> {
    Shaped::new(tensor.into()).shape().static_sizes().expect("`nn` has only static sizes")
}

/// The element type of a tensor that ODS has verified.
pub(crate) fn element<'c>(tensor: impl Into<Value<'c>>) -> ElementType {
    ElementType::of(Shaped::new(tensor.into()).shape().element()).expect("`nn` has no other types")
}

/// `--check-nn-program`
pub struct CheckProgram;

impl Pass for CheckProgram {
    const NAME: &str = "check-nn-program";
    const DESCRIPTION: &str = "Refuse what is not one function of nn ops";
    const CREATES: &[Dialect] = &[];

    fn run(module: &mut Editor) -> Result {
        let root = module.root();
        let model = only_function(root).filter(|it| it.blocks().len() == 1);
        for op in [root].into_iter().chain(root.descendants()) {
            let known: &[_] = match op.name() {
                _ if op.dialect() == "nn" => continue,
                _ if model.is_some_and(|it| *it == op) => {
                    &["sym_name", "function_type", "llvm.emit_c_interface"]
                }
                _ if op == root => &[],
                "func.return" => &[],
                _ => {
                    return Err(op.error("cannot be lowered: a model is one @main, made of nn ops"));
                }
            };
            if let Some((name, _)) = op.attributes().iter().find(|it| !known.contains(&&*it.0)) {
                return Err(op.error(format!("cannot have the attribute `{name}`")));
            }
            for argument in op.block_arguments() {
                shapes::check_type(argument.r#type()).map_err(|it| op.error(it.message))?;
            }
        }
        Ok(())
    }
}
