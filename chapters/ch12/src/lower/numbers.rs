//! Between element types, and between tensors and scalars. A fraction never vanishes unasked.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Result, Shaped, ShapedType, Type, Value};
use mountain_goat_tensor::DType::{self, Bool, F64};
use nn::{Net, Term};

/// From here on an `f64` lacks some whole numbers, so it may not be the one that was written.
const MAX_EXACT: f64 = (1_u64 << 53) as f64;

/// A conversion that the program has not written. It fails at run time if integers cannot hold the values.
pub fn convert(term: Term<'_>, to: DType) -> Result<Term<'_>> {
    let term = if to.is_integer() { term.widened()? } else { term };
    let (from, converted) = (term.element(), term.cast(to)?);
    if to.is_integer() && (from.is_float() || from.size() > to.size()) {
        let mut is_exact = converted.cast(from)?.equal(term)?;
        if from.is_float() {
            is_exact = is_exact.min(term.apply("abs")?.less(MAX_EXACT)?)?;
        }
        let all = is_exact.reduce("min", &Vec::from_iter(0..term.rank()), false)?;
        let complaint = format!(
            "a number must become {to} here, but is not whole or is too large; to compute with fractions, convert the integers with `f64`"
        );
        term.net.0.assert(extract(all)?, complaint);
    }
    Ok(converted)
}

/// A tensor's only element, as an `index` or as an `i1`.
pub fn to_scalar<'c>(term: Term<'c>, to: Type<'c>) -> Result<Value<'c>> {
    if !to.is_index() {
        return extract(term.cast(Bool)?);
    }
    let (b, number) = (&term.net.0, extract(term.cast(F64)?)?);
    let limit = b.float(number.r#type(), MAX_EXACT);
    let is_whole = b.cmpf("oeq", number, b.unary("math.floor", number));
    let is_exact = b.cmpf("ole", b.unary("math.absf", number), limit);
    let complaint = "an index or a loop's bound must be a whole number of at most 2^53";
    b.assert(b.binary("arith.andi", is_whole, is_exact), complaint);
    let integer = b.op("arith.fptosi").operand(number).value(b.integer_type(64));
    Ok(b.op("arith.index_cast").operand(integer).value(to))
}

pub fn from_index<'c>(b: &Builder<'c>, index: Value<'c>) -> Value<'c> {
    let integer = b.op("arith.index_cast").operand(index).value(b.integer_type(64));
    let number = b.op("arith.sitofp").operand(integer).value(Type::float64(b.context()));
    b.op("tensor.from_elements").operand(number).value(ShapedType::tensor(&[], number.r#type()))
}

fn extract(term: Term<'_>) -> Result<Value<'_>> {
    let Term { net, value } = term.scalar()?;
    Ok(net.0.op("tensor.extract").operand(value).value(value.shape().element()))
}

/// Below `nn`, a type no longer tells these from the others of their size.
pub fn is_printable(element: DType) -> bool {
    element != DType::I8 && !nn::is_half(element)
}

/// The same numbers, in types that are printable.
pub fn printable<'c>(net: Net<'c>, tensors: &[Value<'c>]) -> Result<Vec<Value<'c>>> {
    let convert = |&tensor: &Value<'c>| match net.term(Shaped::new(tensor)) {
        term if is_printable(term.element()) => Ok(tensor),
        term => Ok(*term.cast(DType::F32)?.value),
    };
    tensors.iter().map(convert).collect()
}
