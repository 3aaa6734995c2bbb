//! What each op gives for constant operands. Chapter 13 explains this.

use mountain_goat_bridge::{Fold, Folded, MaterializeConstant};

use super::*;

// ANCHOR: evaluate
/// `None` where the op would fail, since that is for the running program to do.
fn evaluate(name: &str, operands: &[Literal]) -> Option<Literal> {
    use Literal::{Bool, Char, Float, Int};
    Some(match (name, operands) {
        ("add", &[Int(x), Int(y)]) => Int(x.wrapping_add(y)),
        ("sub", &[Int(x), Int(y)]) => Int(x.wrapping_sub(y)),
        ("mul", &[Int(x), Int(y)]) => Int(x.wrapping_mul(y)),
        ("div", &[Int(x), Int(y)]) if y != 0 => Int(x.wrapping_div(y)),
        (_, &[Int(x), Int(y)]) => Bool(compare(name, x, y)?),
        // ANCHOR_END: evaluate
        ("fadd", &[Float(x), Float(y)]) => Float(x + y),
        ("fsub", &[Float(x), Float(y)]) => Float(x - y),
        ("fmul", &[Float(x), Float(y)]) => Float(x * y),
        ("fdiv", &[Float(x), Float(y)]) => Float(x / y),
        (_, &[Float(x), Float(y)]) => Bool(compare(&name[1..], x, y)?),
        (_, &[Char(x), Char(y)]) => Bool(compare(&name[1..], x, y)?),
        ("and", &[Bool(x), Bool(y)]) => Bool(x && y),
        ("or", &[Bool(x), Bool(y)]) => Bool(x || y),
        ("not", &[Bool(x)]) => Bool(!x),
        ("char2int", &[Char(x)]) => Int(u32::from(x).into()),
        ("int2char", &[Int(x)]) => Char(char::from_u32(x.try_into().ok()?)?),
        ("float2bits", &[Float(x)]) => Int(x.to_bits() as i64),
        ("bits2float", &[Int(x)]) => Float(f64::from_bits(x as u64)),
        _ => return None,
    })
}

fn compare<T: PartialOrd>(name: &str, x: T, y: T) -> Option<bool> {
    Some(match name {
        "eq" => x == y,
        "lt" => x < y,
        "gt" => x > y,
        "le" => x <= y,
        "ge" => x >= y,
        _ => return None,
    })
}

fn fold<'c>(op: Op<'c>, constants: &[Option<Attribute<'c>>]) -> Option<Folded<'c>> {
    let literal =
        |(constant, operand): (&Option<_>, Value)| from_attribute((*constant)?, operand.r#type());
    let operands: Vec<_> =
        constants.iter().zip(op.operands()).map(literal).collect::<Option<_>>()?;
    match evaluate(&op.name()["bril.".len()..], &operands)? {
        // Bril's JSON has no way to write these.
        Literal::Float(number) if !number.is_finite() => None,
        result => Some(Folded::Constant(to_attribute(op.context(), result))),
    }
}

macro_rules! fold_by_evaluating {
    ($($op:ident)*) => {$(
        impl<'c> Fold<'c> for $op<'c> {
            fn fold(self, constants: &[Option<Attribute<'c>>]) -> Option<Folded<'c>> {
                fold(*self, constants)
            }
        }
    )*};
}

fold_by_evaluating! {
    AddOp SubOp MulOp DivOp EqOp LtOp GtOp LeOp GeOp AndOp OrOp NotOp
    FaddOp FsubOp FmulOp FdivOp FeqOp FltOp FgtOp FleOp FgeOp Float2bitsOp Bits2floatOp
    CeqOp CltOp CgtOp CleOp CgeOp Char2intOp Int2charOp
}

impl<'c> Fold<'c> for ConstOp<'c> {
    fn fold(self, _: &[Option<Attribute<'c>>]) -> Option<Folded<'c>> {
        Some(Folded::Constant(self.value()))
    }
}

impl<'c> Fold<'c> for IdOp<'c> {
    fn fold(self, _: &[Option<Attribute<'c>>]) -> Option<Folded<'c>> {
        Some(Folded::Value(self.input()))
    }
}

impl MaterializeConstant for BrilDialect {
    fn materialize<'c>(b: &Builder<'c>, value: Attribute<'c>, r#type: Type<'c>) -> Option<Op<'c>> {
        Some(*ConstOp::build(b, value, r#type))
    }
}
