//! Weights of 8 or 16 bits are widened by a kernel of their own, which stores them all again. A sum of
//! products can instead widen them in registers, and so read a half or a quarter of the memory.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Pass, Result, Trait};

use super::CREATES;
use crate::analysis::tensor_ops::behind_reshapes;
use crate::compose::{Composition, Part};
use crate::cost::pays_to_widen_late;
use crate::plan::{InputId, Role, bytes_of};
use crate::program::Program;

/// `--widen-in-registers`
pub struct WidenInRegisters;

impl Pass for WidenInRegisters {
    const NAME: &str = "widen-in-registers";
    const DESCRIPTION: &str = "Have products read narrow weights as they are";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            for op in program.kernels_without_layout() {
                let product = Part::read(program, op);
                let Some([x, y]) = product.body.multiplied_floats().filter(|[x, y]| x != y) else {
                    continue;
                };
                let found = [(y, x), (x, y)]
                    .into_iter()
                    .find_map(|pair| Some((pair.0, widener(program, &product, pair)?)));
                let Some((factor, widener)) = found else { continue };
                if pays(&product, factor, &widener) {
                    Composition::new(&product, |input| (input == factor).then_some(&widener))
                        .replace_consumer(program);
                    op.remark("reads its narrow weights as they are, and widens them in registers");
                } else {
                    op.remark("has its narrow weights widened first: it uses each too often to widen it each time");
                }
            }
            Ok(())
        })
    }
}

/// The kernel that makes one factor from narrower numbers, which the program has not computed.
fn widener<'c>(
    program: &Program<'c>,
    product: &Part<'c>,
    (factor, other): (InputId, InputId),
) -> Option<Part<'c>> {
    let inputs = &product.kernel.inputs;
    let widener = Part::elementwise_behind(program, inputs[factor].source.tensor()?)?;
    let body = &widener.body;
    let narrow = body.elements.indices().min_by_key(|&id| bytes_of(body.elements[id].r#type()))?;
    let stored = behind_reshapes(widener.kernel.inputs[narrow].source.tensor()?);
    let is_given = stored
        .defining_op()
        .map_or(inputs[other].source.weights().is_none(), |op| op.has(Trait::ConstantLike));
    let is_narrow = stored.shape().element_size()? < bytes_of(body.result.r#type());
    let has_them_all = widener
        .kernel
        .loops
        .indices()
        .all(|id| widener.kernel.moves(narrow, id) || !widener.kernel.loops.counts(id));
    (is_given && is_narrow && has_them_all && product.body.pooling.is_none()).then_some(widener)
}

fn pays(Part { kernel, .. }: &Part, factor: InputId, widener: &Part) -> bool {
    // A language model that writes has one row, so a dynamic number of them counts as that.
    let rows = kernel.loops.with(Role::Parallel).filter(|&id| !kernel.moves(factor, id));
    let rows = rows.map(|id| kernel.loops[id].size.known().unwrap_or(1) as f64).product();
    let steps = widener
        .body
        .ops
        .iter()
        .filter(|op| !op.has(Trait::ConstantLike) && op.name() != "arith.bitcast");
    pays_to_widen_late(rows, steps.count())
}
