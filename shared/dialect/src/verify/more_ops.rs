//! The verifiers of the ops that Part I does not narrate.

use mountain_goat_bridge::{Result, Shaped, Size, Verify, bail, ensure};
use mountain_goat_tensor::shape::broadcast_static;

use super::{elementwise, expect_result, same_elements};
use crate::*;

/// Gives several ops the same verifier.
macro_rules! verify {
    ($($view:ident),+ => |$op:ident| $check:expr) => {$(
        impl Verify for $view<'_> {
            fn verify(self) -> Result {
                let $op = self;
                $check
            }
        }
    )+};
}

verify!(SubOp, MulOp, DivOp, GeOp => |op| elementwise(op.lhs(), op.rhs(), op.result()));
verify!(NegOp, ReluOp, ExpOp, SqrtOp, LogOp => |op| keeps_shape(op.input(), op.result()));

fn keeps_shape(input: Shaped, result: Shaped) -> Result {
    expect_result(result, &input.shape().sizes(), &[input.shape()])
}

impl Verify for ScalarOp<'_> {
    fn verify(self) -> Result {
        // MLIR lets any op carry extra attributes, so a slip in an optional one would go unnoticed.
        for (name, _) in self.attributes() {
            let is_slip = name != "reversed" && name.to_lowercase().starts_with("rev");
            ensure!(!is_slip, "has no attribute `{name}`; did you mean `reversed`?");
        }
        keeps_shape(self.input(), self.result())
    }
}

impl Verify for MatmulOp<'_> {
    fn verify(self) -> Result {
        let (lhs, rhs) = (self.lhs().shape(), self.rhs().shape());
        same_elements(lhs, rhs)?;
        let (&[rows, lhs_columns], &[rhs_rows, columns]) = (&*lhs.sizes(), &*rhs.sizes()) else {
            bail!("needs matrices, but has {lhs} and {rhs}");
        };
        ensure!(
            lhs_columns.merge(rhs_rows).is_some(),
            "needs as many columns on the left as rows on the right, but has {lhs} and {rhs}"
        );
        expect_result(self.result(), &[rows, columns], &[lhs, rhs])
    }
}

impl Verify for ReduceOp<'_> {
    fn verify(self) -> Result {
        let (input, result, axis) = (self.input().shape(), self.result().shape(), self.axis());
        let mut sizes = input.sizes();
        let Some(size) = usize::try_from(axis).ok().and_then(|axis| sizes.get_mut(axis)) else {
            bail!("cannot reduce {input} to {result} along axis {axis}: there is no such axis");
        };
        *size = Size::Static(1);
        expect_result(self.result(), &sizes, &[input])
    }
}

impl Verify for BroadcastOp<'_> {
    fn verify(self) -> Result {
        let (from, to) = static_sizes(self.input(), self.result())?;
        let (input, result) = (self.input().shape(), self.result().shape());
        ensure!(from.len() == to.len(), "must keep the rank, but goes from {input} to {result}");
        ensure!(
            broadcast_static(&from, &to) == Some(to),
            "can change only sizes of 1, but goes from {input} to {result}"
        );
        Ok(())
    }
}

impl Verify for ReshapeOp<'_> {
    fn verify(self) -> Result {
        static_sizes(self.input(), self.result())?;
        let (input, result) = (self.input().shape(), self.result().shape());
        let (Some(from), Some(to)) = (input.element_count(), result.element_count()) else {
            bail!("has too many elements to count in going from {input} to {result}");
        };
        ensure!(
            from == to,
            "must keep the number of elements, but {input} has {from} and {result} has {to}"
        );
        Ok(())
    }
}

impl Verify for PermuteOp<'_> {
    fn verify(self) -> Result {
        let (from, _) = static_sizes(self.input(), self.result())?;
        let (input, result) = (self.input().shape(), self.result().shape());
        let permutation = self.permutation();
        let mut sorted = permutation.clone();
        sorted.sort_unstable();
        ensure!(
            sorted.into_iter().eq(0..from.len() as i64),
            "must name each axis once in going from {input} to {result}, but has {permutation:?}"
        );
        let size = |&axis: &i64| Size::Static(from[axis as usize]);
        expect_result(self.result(), &permutation.iter().map(size).collect::<Vec<_>>(), &[input])
    }
}

/// The sizes of the operand and of the result, for an op that allows no `?`.
fn static_sizes(input: Shaped, result: Shaped) -> Result<(Vec<usize>, Vec<usize>)> {
    let (input, result) = (input.shape(), result.shape());
    same_elements(input, result)?;
    let Some(sizes) = input.static_sizes().zip(result.static_sizes()) else {
        bail!("needs static shapes, but goes from {input} to {result}");
    };
    Ok(sizes)
}
