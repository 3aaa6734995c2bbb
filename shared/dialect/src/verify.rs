//! The rules about shapes, which ODS cannot state.

mod more_ops;

use mountain_goat_bridge::{Result, Shaped, ShapedType, Size, Verify, bail, ensure};

use crate::{AddOp, TransposeOp};

// ANCHOR: add
impl Verify for AddOp<'_> {
    fn verify(self) -> Result {
        elementwise(self.lhs(), self.rhs(), self.result())
    }
}

fn elementwise(lhs: Shaped, rhs: Shaped, result: Shaped) -> Result {
    let (lhs, rhs) = (lhs.shape(), rhs.shape());
    same_elements(lhs, rhs)?;
    let Some(sizes) = merge(&lhs.sizes(), &rhs.sizes()) else {
        bail!("needs operands of the same shape, but has {lhs} and {rhs}");
    };
    expect_result(result, &sizes, &[lhs, rhs])
}
// ANCHOR_END: add

// ANCHOR: transpose
impl Verify for TransposeOp<'_> {
    fn verify(self) -> Result {
        let (input, result) = (self.input().shape(), self.result().shape());
        let [rows, columns] = input.sizes()[..] else {
            bail!("needs matrices, but goes from {input} to {result}");
        };
        expect_result(self.result(), &[columns, rows], &[input])
    }
}
// ANCHOR_END: transpose

/// Checks the result's type against the sizes that follow from the operands.
fn expect_result(result: Shaped, sizes: &[Size], operands: &[ShapedType]) -> Result {
    let (declared, expected) = (result.shape(), ShapedType::tensor(sizes, operands[0].element()));
    if declared.element() != expected.element() || merge(&declared.sizes(), sizes).is_none() {
        let operands: Vec<_> = operands.iter().map(ShapedType::to_string).collect();
        let operands = operands.join(" and ");
        bail!("makes {expected} from {operands}, but its result is declared as {declared}");
    }
    Ok(())
}

fn same_elements(a: ShapedType, b: ShapedType) -> Result {
    ensure!(a.element() == b.element(), "needs one element type, but has {a} and {b}");
    Ok(())
}

/// What is known of a tensor that has both shapes, or `None` if no tensor can.
fn merge(a: &[Size], b: &[Size]) -> Option<Vec<Size>> {
    if a.len() != b.len() {
        return None;
    }
    a.iter().zip(b).map(|(a, &b)| a.merge(b)).collect()
}
