//! The ops that the chapter does not narrate. Their arithmetic is chapter 2's.

use mg::{MgOp, ReduceOp};
use mountain_goat_bridge::{Index, IndexingMap, Shaped};

use crate::convert::{copy, elementwise, filled, permute};
use crate::sizes::Lowering;

pub fn lower<'c>(b: &Lowering<'c>, op: MgOp<'c>) -> Shaped<'c> {
    let binary = |name| elementwise(b, |b, [x, y]| b.binary(name, x, y));
    let unary = |name| elementwise(b, |b, [x]| b.unary(name, x));
    match op {
        MgOp::Sub(_) => binary("arith.subf"),
        MgOp::Mul(_) => binary("arith.mulf"),
        MgOp::Div(_) => binary("arith.divf"),
        MgOp::Ge(_) => elementwise(b, |b, [x, y]| ch02::greater_or_equal(b, x, y)),
        MgOp::Neg(_) => unary("arith.negf"),
        MgOp::Exp(_) => unary("math.exp"),
        MgOp::Sqrt(_) => unary("math.sqrt"),
        MgOp::Log(_) => unary("math.log"),
        MgOp::Relu(_) => elementwise(b, |b, [x]| ch02::relu(b, x)),
        MgOp::Scalar(op) => elementwise(b, |b, [x]| ch02::scalar(b, op, x)),
        MgOp::Reduce(op) => reduce(b, op),
        MgOp::Broadcast(op) => broadcast(b, &b.sizes(op.result())),
        MgOp::Reshape(op) => {
            let sizes = op.result().shape().static_sizes().expect("the verifier has checked");
            b.reshape(op.input(), &sizes)
        }
        MgOp::Permute(op) => {
            permute(b, &op.permutation().iter().map(|&axis| axis as usize).collect::<Vec<_>>())
        }
        MgOp::Constant(_)
        | MgOp::Add(_)
        | MgOp::Transpose(_)
        | MgOp::Matmul(_)
        | MgOp::Print(_) => {
            unreachable!("`convert::lower` has these")
        }
    }
}

/// `result[i, 0] = combine(result[i, 0], input[i, j])`
fn reduce<'c>(b: &Lowering<'c>, op: ReduceOp<'c>) -> Shaped<'c> {
    let ((combine, start), axis) = (ch02::reduction(op), op.axis() as usize);
    let with_axis =
        |sizes: &[Index<'c>], size| [&sizes[..axis], &[size], &sizes[axis + 1..]].concat();
    let old_sizes = b.operand_sizes(0);
    let sizes = b.result_sizes(&with_axis(&old_sizes, Index::Static(1)));
    let (rank, loops) = (sizes.len(), with_axis(&sizes, old_sizes[axis]));

    let input = b.operand_in(0, IndexingMap::identity(rank), &loops);
    let all_but_axis = IndexingMap::select(rank, (0..rank).map(|it| (it != axis).then_some(it)));
    let output = (filled(b, &sizes, start), all_but_axis);
    b.generic(&[input], &[output], |b, elements| {
        let (next, so_far) = (elements[0], elements[1]);
        vec![b.binary(combine, so_far, next)]
    })[0]
}

/// `result[i, j] = input[i, 0]`
fn broadcast<'c>(b: &Lowering<'c>, sizes: &[Index<'c>]) -> Shaped<'c> {
    let old_sizes = b.operand_sizes(0);
    let kept = (0..sizes.len()).map(|axis| (old_sizes[axis] == sizes[axis]).then_some(axis));
    copy(b, IndexingMap::select(sizes.len(), kept), sizes)
}
