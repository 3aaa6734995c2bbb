//! What the canonicalizer can work out before the program runs.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Attribute, Builder, Canonicalize, Dense, Fold, Folded, MaterializeConstant, Op, Shaped, Size,
    Type, Value,
};

use crate::{AddOp, ConstantOp, DivOp, GeOp, MgDialect, MulOp, SubOp, TransposeOp};

/// A result with more elements than this is left to run time, unless they are all the same. A
/// context never frees an attribute, so a chain of larger folds would keep every step in memory.
pub const MAX_FOLDED_ELEMENTS: usize = 16_384;

// ANCHOR: constant
impl<'c> Fold<'c> for ConstantOp<'c> {
    fn fold(self, _: &[Option<Attribute<'c>>]) -> Option<Folded<'c>> {
        Some(Folded::Constant(self.value().into()))
    }
}

impl MaterializeConstant for MgDialect {
    fn materialize<'c>(b: &Builder<'c>, value: Attribute<'c>, r#type: Type<'c>) -> Option<Op<'c>> {
        Some(ConstantOp::build(b, Dense::of(value)?, r#type).op())
    }
}
// ANCHOR_END: constant

// ANCHOR: add
impl<'c> Fold<'c> for AddOp<'c> {
    fn fold(self, constants: &[Option<Attribute<'c>>]) -> Option<Folded<'c>> {
        elementwise(constants, self.result(), |x, y| x + y)
    }
}

fn elementwise<'c>(
    constants: &[Option<Attribute<'c>>],
    result: Shaped<'c>,
    combine: fn(f64, f64) -> f64,
) -> Option<Folded<'c>> {
    let (lhs, rhs) = (Dense::of(constants[0]?)?, Dense::of(constants[1]?)?);
    // A constant's shape is static, so it cannot stand in for a result with a `?`.
    let count = result.shape().element_count()?;
    let values: Vec<_> = match (lhs.splat(), rhs.splat()) {
        (Some(x), Some(y)) => vec![combine(x, y)],
        _ if count > MAX_FOLDED_ELEMENTS => return None,
        _ => lhs.floats().zip(rhs.floats()).map(|(x, y)| combine(x, y)).collect(),
    };
    // An f64 has over twice the digits of an f32, so rounding these gives what f32 arithmetic would.
    Some(Folded::Constant(Dense::from_floats(result.shape(), &values).into()))
}
// ANCHOR_END: add

// ANCHOR: transpose
/// `transpose(transpose(x))` is `x`.
impl<'c> Canonicalize<'c> for TransposeOp<'c> {
    fn canonicalize(self, _: &Builder<'c>) -> Option<Vec<Value<'c>>> {
        let inner: TransposeOp = self.input().defining_op()?.view()?;
        let original = inner.input();
        let types_agree = original.shape() == self.result().shape();
        (types_agree && !checks_a_size(inner)).then(|| vec![*original])
    }
}
// ANCHOR_END: transpose

/// Whether the result states a size that the operand leaves open, which is checked at run time.
fn checks_a_size(op: TransposeOp) -> bool {
    let (from, to) = (op.input().shape().sizes(), op.result().shape().sizes());
    from.iter().rev().zip(&to).any(|pair| matches!(pair, (Size::Dynamic, Size::Static(_))))
}

/// The other elementwise ops on two tensors fold as `mg.add` does.
macro_rules! fold {
    ($($view:ident => $combine:expr,)+) => {$(
        impl<'c> Fold<'c> for $view<'c> {
            fn fold(self, constants: &[Option<Attribute<'c>>]) -> Option<Folded<'c>> {
                elementwise(constants, self.result(), $combine)
            }
        }
    )+};
}

fold! {
    SubOp => |x, y| x - y,
    MulOp => |x, y| x * y,
    DivOp => |x, y| x / y,
    GeOp => |x, y| f64::from(x >= y),
}
