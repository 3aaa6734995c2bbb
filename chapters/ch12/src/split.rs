//! Passes a struct's fields wherever the struct was passed: into functions, around loops and out of
//! branches. After that each `toy.field` meets a `toy.pack`, and both fold away.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Dialect, Editor, NewOp, Op, Pass, Result, Type, Value};

use crate::toy::{
    self, AnyInferShape, FieldOp, FuncOp, PackOp, StructType, VARIABLES, leaves, types,
};

/// `--split-structs`
pub struct SplitStructs;

impl Pass for SplitStructs {
    const NAME: &str = "split-structs";
    const DESCRIPTION: &str = "Have functions, loops and branches pass the fields of structs";
    const CREATES: &[Dialect] = &[toy::DIALECT];

    // ANCHOR: split
    fn run(module: &mut Editor) -> Result {
        module.rewrite::<Op>(|b, op| Ok(passes_struct(op).then(|| split(b, op))))?;
        module.root().find_all::<FuncOp>().into_iter().for_each(|it| it.restate(module));
        Ok(())
    }
}

/// Makes the op again with fields for structs, and gives structs for its old results.
fn split<'c>(b: &Builder<'c>, op: Op<'c>) -> Vec<Value<'c>> {
    let new = like(b, op, &unpack(b, op.operands())).results(leaves(types(op.results())));
    let new = op.regions().iter().fold(new, |new, old| new.region(&leaves(types(old.arguments()))));
    let new = new.insert();
    for (index, old) in op.regions().into_iter().enumerate() {
        let (b, fields) = b.enter(new, index);
        let end = old.entry().terminator().expect("the op has been verified");
        let arguments = pack(&b, &types(old.arguments()), &mut fields.into_iter());
        let passed = b.inline_block(old.entry(), &arguments);
        like(&b.with_location(end.location()), end, &passed).insert();
    }
    pack(b, &types(op.results()), &mut new.results())
}

pub fn unpack<'c>(b: &Builder<'c>, values: impl IntoIterator<Item = Value<'c>>) -> Vec<Value<'c>> {
    let fields =
        |value| if is_struct(value) { unpack(b, FieldOp::all(b, value)) } else { vec![value] };
    values.into_iter().flat_map(fields).collect()
}

pub fn pack<'c>(
    b: &Builder<'c>,
    types: &[Type<'c>],
    leaves: &mut dyn Iterator<Item = Value<'c>>,
) -> Vec<Value<'c>> {
    let value = |&r#type| match StructType::of(r#type) {
        Some(whole) => PackOp::of_fields(b, &pack(b, &whole.fields(), leaves)),
        None => leaves.next().expect("there is a value for each leaf"),
    };
    types.iter().map(value).collect()
}
// ANCHOR_END: split

/// An op that has a rule for its shape looks into a struct. Any other only hands it on.
fn passes_struct(op: Op) -> bool {
    let mut values = op.operands().chain(op.results()).chain(op.block_arguments());
    op.view::<AnyInferShape>().is_none() && values.any(is_struct)
}

fn is_struct(value: Value) -> bool {
    StructType::of(value.r#type()).is_some()
}

/// The start of an op of the same kind. The names of the variables would no longer fit.
fn like<'b, 'c: 'b>(b: &'b Builder<'c>, op: Op<'c>, operands: &[Value<'c>]) -> NewOp<'b, 'c> {
    let attributes = op.attributes().into_iter().filter(|(name, _)| name != VARIABLES);
    let new = b.op(op.name()).operands(operands.iter().copied());
    attributes.fold(new, |new, (name, value)| new.attribute(&name, value))
}
