//! From `toy` to `nn`, `scf` and `func`. Only `toy.print` stays, until there are buffers.

mod arithmetic;
mod numbers;
mod subscripts;

use mountain_goat_bridge::melior::ir::r#type::FunctionType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, CF, FUNC, MATH, SCF, TENSOR};
use mountain_goat_bridge::{
    Builder, Conversion, Dialect, Editor, Legality, NewOp, Op, Pass, Result, Shaped, ShapedType,
    Type, Value, ensure,
};
use nn::{Net, Term};

pub use numbers::convert as convert_elements;

use crate::toy::{self, Array, FuncOp, PrintOp, StructType, ToyOp, types};

// ANCHOR: pass
/// `--convert-toy-to-nn`
pub struct ConvertToyToNn;

impl Pass for ConvertToyToNn {
    const NAME: &str = "convert-toy-to-nn";
    const DESCRIPTION: &str = "Lower toy ops that have shapes and no structs to nn, scf and func";
    const CREATES: &[Dialect] = &[ARITH, CF, FUNC, MATH, SCF, TENSOR, nn::DIALECT];

    fn run(module: &mut Editor) -> Result {
        module.convert(&conversion())
    }
}

/// The pass's conversion, to which a larger language can add patterns.
pub fn conversion() -> Conversion {
    Conversion::new(convert_type).illegal(toy::DIALECT).legality(legality).pattern::<ToyOp>(lower)
}

/// `nn` has only tensors, so a lone number becomes one with no axes.
fn convert_type(old: Type) -> Type {
    if old.is_f64() { ShapedType::tensor(&[], old).into() } else { old }
}
// ANCHOR_END: pass

/// Which ops may stay. The scalars that the patterns make are no lone numbers.
pub fn legality(op: Op) -> Legality {
    let is_printable =
        |value| Array::of(value).is_ok_and(|it| it.element.is_some_and(numbers::is_printable));
    let prints = op.view::<PrintOp>().is_some() && op.operands().all(is_printable);
    if prints || op.dialect() != toy::DIALECT.name() { Legality::Legal } else { Legality::Illegal }
}

// ANCHOR: lower
fn lower<'c>(b: &Builder<'c>, op: ToyOp<'c>, operands: &[Value<'c>]) -> Result<Vec<Value<'c>>> {
    check_types(op.op())?;
    let like = |name, operands: &[Value<'c>]| {
        let results = op.op().results().map(|result| convert_type(result.r#type()));
        b.op(name).operands(operands.iter().copied()).results(results)
    };
    let new = match op {
        ToyOp::For(_) => like("scf.for", &[&operands[..2], &[b.index(1)], &operands[2..]].concat()),
        ToyOp::While(_) => like("scf.while", operands),
        ToyOp::If(_) => like("scf.if", operands),
        ToyOp::Yield(_) => like("scf.yield", operands),
        ToyOp::Condition(_) => like("scf.condition", operands),
        ToyOp::Return(_) => like("func.return", operands),
        ToyOp::Print(_) => like("toy.print", &numbers::printable(Net(*b), operands)?),
        ToyOp::Call(call) => with_attributes(like("func.call", operands), *call),
        ToyOp::Func(function) => with_signature(like("func.func", operands), function),
        _ => return Ok(vec![compute(Net(*b), op, operands)?]),
    };
    let regions = op.op().regions().len();
    let new = (0..regions).fold(new, |new, _| new.empty_region()).insert();
    (0..regions).for_each(|region| b.move_region((op.op(), region), (new, region)));
    Ok(new.results().collect())
}
// ANCHOR_END: lower

fn check_types(op: Op) -> Result {
    for r#type in types(op.operands().chain(op.results()).chain(op.block_arguments())) {
        ensure!(StructType::of(r#type).is_none(), "still has a struct; run --split-structs first");
        ensure!(!r#type.is_unranked_tensor(), "has no shape yet; run --infer-shapes first");
    }
    Ok(())
}

fn with_signature<'b, 'c>(new: NewOp<'b, 'c>, old: FuncOp<'c>) -> NewOp<'b, 'c> {
    let convert = |types: Vec<Type<'c>>| Vec::from_iter(types.into_iter().map(convert_type));
    let (arguments, results) =
        (convert(types(old.body().arguments())), convert(old.result_types()));
    let signature = Type::from(FunctionType::new(old.context(), &arguments, &results));
    with_attributes(new, *old).attribute("function_type", signature)
}

/// All of an op's but its type.
fn with_attributes<'b, 'c>(new: NewOp<'b, 'c>, old: Op<'c>) -> NewOp<'b, 'c> {
    let attributes = old.attributes().into_iter().filter(|(name, _)| name != "function_type");
    attributes.fold(new, |new, (name, value)| new.attribute(&name, value))
}

fn compute<'c>(net: Net<'c>, op: ToyOp<'c>, operands: &[Value<'c>]) -> Result<Value<'c>> {
    let term = |value| Term { net, value: Shaped::new(value) };
    let inputs: Vec<_> = match op {
        ToyOp::FromIndex(_) => return Ok(numbers::from_index(&net.0, operands[0])),
        ToyOp::ToScalar(op) => return numbers::to_scalar(term(operands[0]), op.result().r#type()),
        _ => operands.iter().copied().map(term).collect(),
    };
    let result = Array::of(op.op().result(0))?;
    Ok(*match op {
        ToyOp::Subscript(op) => subscripts::read(op, &inputs)?,
        ToyOp::Assign(op) => subscripts::write(op, &inputs)?,
        _ => arithmetic::lower(net, op, &inputs, &result)?,
    }
    .value)
}
