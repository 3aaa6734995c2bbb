//! Each `mg` op as a structured op. Tensors stay tensors, so no type needs converting.

use std::array::from_fn;

use mg::MgOp;
use mountain_goat_bridge::upstream::{ARITH, CF, LINALG, MATH, TENSOR};
use mountain_goat_bridge::{
    Builder, Dense, Dialect, Editor, Index, IndexingMap, Op, Pass, Result, Shaped, Value,
};

use crate::more_ops;
use crate::sizes::Lowering;

// ANCHOR: pass
/// `--convert-mg-to-linalg`
pub struct ConvertMgToLinalg;

impl Pass for ConvertMgToLinalg {
    const NAME: &str = "convert-mg-to-linalg";
    const DESCRIPTION: &str = "Lower mg ops, all but mg.print, to linalg ops on tensors";
    const CREATES: &[Dialect] = &[ARITH, CF, LINALG, MATH, TENSOR];

    fn run(module: &mut Editor) -> Result {
        module.rewrite::<Op>(|b, op| {
            let b = &Lowering::new(b, op);
            Ok(lower(b, op).map(|result| vec![b.as_declared(result)]))
        })
    }
}

/// The tensor that takes the place of an op's result, or `None` for an op that stays.
fn lower<'c>(b: &Lowering<'c>, op: Op<'c>) -> Option<Shaped<'c>> {
    Some(match op.view() {
        Some(MgOp::Constant(op)) => constant(b, op.value()),
        Some(MgOp::Add(_)) => elementwise(b, |b, [x, y]| b.addf(x, y)),
        Some(MgOp::Transpose(_)) => permute(b, &[1, 0]),
        Some(MgOp::Matmul(_)) => matmul(b),
        Some(MgOp::Print(_)) => return None,
        Some(other) => more_ops::lower(b, other),
        None => return b.checked_cast(),
    })
}
// ANCHOR_END: pass

// ANCHOR: elementwise
/// `result[i, j] = compute(operands[i, j])`
pub fn elementwise<'c, const N: usize>(
    b: &Lowering<'c>,
    compute: impl FnOnce(&Builder<'c>, [Value<'c>; N]) -> Value<'c>,
) -> Shaped<'c> {
    let sizes = b.result_sizes(&b.common_sizes());
    let same_place = IndexingMap::identity(sizes.len());
    let inputs: [_; N] = from_fn(|i| (b.operand_as(i, &sizes), same_place.clone()));
    let output = (b.destination(&sizes), same_place);
    b.generic(&inputs, &[output], |b, elements| vec![compute(b, from_fn(|i| elements[i]))])[0]
}
// ANCHOR_END: elementwise

// ANCHOR: permute
/// `result[i, j] = input[j, i]`. Only the input's map tells this from a copy.
pub fn permute<'c>(b: &Lowering<'c>, permutation: &[usize]) -> Shaped<'c> {
    let (rank, old_sizes) = (permutation.len(), b.operand_sizes(0));
    let sizes: Vec<_> = permutation.iter().map(|&axis| old_sizes[axis]).collect();
    // Loop `n` walks the result's axis `n`, which is the input's axis `permutation[n]`.
    let loop_of = |axis| permutation.iter().position(|&it| it == axis);
    copy(b, IndexingMap::select(rank, (0..rank).map(loop_of)), &b.result_sizes(&sizes))
}

/// `result[i, j] = input[map(i, j)]`
pub fn copy<'c>(b: &Lowering<'c>, map: IndexingMap, sizes: &[Index<'c>]) -> Shaped<'c> {
    let output = (b.destination(sizes), IndexingMap::identity(sizes.len()));
    b.generic(&[b.operand_in(0, map, sizes)], &[output], |_, elements| vec![elements[0]])[0]
}
// ANCHOR_END: permute

// ANCHOR: matmul
/// `linalg.matmul` adds to its destination, so that must start out as zeros.
fn matmul<'c>(b: &Lowering<'c>) -> Shaped<'c> {
    let (left, right) = (b.operand_sizes(0), b.operand_sizes(1));
    let depth =
        b.common_size(left[1], right[0], "needs as many columns on the left as rows on the right");
    let sizes = b.result_sizes(&[left[0], right[1]]);
    let (lhs, rhs) = (b.operand_as(0, &[sizes[0], depth]), b.operand_as(1, &[depth, sizes[1]]));
    b.matmul(lhs, rhs, filled(b, &sizes, 0.0))
}

/// A destination that holds one number throughout.
pub fn filled<'c>(b: &Lowering<'c>, sizes: &[Index<'c>], number: f64) -> Shaped<'c> {
    let destination = b.destination(sizes);
    b.fill(b.float(destination.shape().element(), number), destination)
}
// ANCHOR_END: matmul

/// A splat becomes a fill, because an `arith.constant` would put each of its elements in the binary.
fn constant<'c>(b: &Lowering<'c>, elements: Dense<'c>) -> Shaped<'c> {
    let sizes: Vec<_> = elements.sizes().into_iter().map(Index::Static).collect();
    match elements.splat() {
        Some(number) => filled(b, &sizes, number),
        None if sizes.contains(&Index::Static(0)) => b.destination(&sizes),
        None => b.dense(elements),
    }
}
