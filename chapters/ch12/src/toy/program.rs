//! What makes a module a Toy program. The importer makes only such, but `ch12` also reads MLIR.

use mountain_goat_bridge::{Dialect, Editor, Op, Pass, Result};
use mountain_goat_passes::program::{check_attributes, check_symbol};

use super::{AnyInferShape, FuncOp, ToyOp};

/// `--check-toy-program`
pub struct CheckProgram;

impl Pass for CheckProgram {
    const NAME: &str = "check-toy-program";
    const DESCRIPTION: &str = "Refuse what is not functions of toy ops";
    const CREATES: &[Dialect] = &[];

    fn run(module: &mut Editor) -> Result {
        check_attributes(module.root())?;
        for op in module.root().children() {
            let is_whole = |function: &FuncOp| function.body().blocks().len() == 1;
            let Some(function) = op.view().filter(is_whole) else {
                return Err(op.error("cannot be lowered: a program is `toy.func`s of one block"));
            };
            // The others get new names.
            if function.is_public() {
                check_symbol(&function.sym_name()).map_err(|error| op.error(error.message))?;
            }
            check_attributes(op)?;
            op.descendants().into_iter().try_for_each(check_op)?;
        }
        Ok(())
    }
}

fn check_op(op: Op) -> Result {
    match op.view() {
        // A larger language brings such ops.
        None if op.view::<AnyInferShape>().is_some() => check_attributes(op),
        None | Some(ToyOp::Func(_)) => Err(op.error("cannot be in a function of a Toy program")),
        Some(_) => check_attributes(op),
    }
}
