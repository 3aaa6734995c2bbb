//! For a back end that packs no panels: a product's weights are put in the order in which its tiles
//! read them, a row of columns for each term.

use mountain_goat_bridge::{Dialect, Editor, Pass, Result};

use super::CREATES;
use crate::analysis::arrays::Array;
use crate::plan::{Body, Factors, Nest, NestOp, Role, View};
use crate::program::Program;
use crate::weights;

/// `--transpose-weights`
pub struct TransposeWeights;

impl Pass for TransposeWeights {
    const NAME: &str = "transpose-weights";
    const DESCRIPTION: &str =
        "Lay the constant factor of each product out with its columns innermost";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            for op in program.all::<NestOp>() {
                let mut nest = program.nest(op);
                let Some(factors) = Factors::of(&nest, &Body::of(*op)) else { continue };
                if let Some(view) = transposed(program, &nest, factors) {
                    nest.inputs[factors.vectors] = view;
                    program.update_nest(op, &nest);
                    op.remark("has its constant factor transposed at compile time");
                }
            }
            Ok(())
        })
    }
}

fn transposed<'c>(program: &'c Program<'c>, nest: &Nest<'c>, factors: Factors) -> Option<View<'c>> {
    let factor =
        Some(&nest.inputs[factors.vectors]).filter(|it| !it.strides[factors.column].is(1))?;
    let roles = [Role::Parallel, Role::Reduction, Role::Column];
    let loops = roles.into_iter().flat_map(|role| nest.loops.with(role));
    let order = Vec::from_iter(loops.filter(|&id| nest.moves(factor, id)));
    let array = Array::along(&nest.loops, factor, &order)?;
    let copy = weights::add_constant(program, array.storage, weights::gather(&array)?);
    Some(array.view_of_copy(copy, nest, &order))
}
