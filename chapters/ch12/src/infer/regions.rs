//! Inference where paths meet: at the start of each round of a loop, and after branches.
//!
//! An op with `n` results passes `n` values along each edge. They are the last operands of a loop and
//! of each terminator, and the last arguments of a loop's regions.

use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Attribute, AttributeValue, Builder, Context, Error, Op, Region, Result, Trait, Type, Value,
};

use super::{Inference, blame};
use crate::toy::{self, Array, FieldOp, PackOp, StructType, VARIABLES, types};

impl<'c> Inference<'c> {
    // ANCHOR: loop
    /// A round may widen an element type, as when a lone number meets a tensor. Then the body is
    /// inferred again. That ends, since there are few element types and none ever narrows.
    pub(super) fn r#loop(&mut self, op: Op<'c>) -> Result {
        let mut carried = types(passed(op, op.operands()));
        // If a loop around this one is in a later round, start where the last one ended.
        carried = join_all(op, &carried, &types(op.results())).unwrap_or(carried);
        loop {
            let mut next = carried.clone();
            for region in op.regions() {
                self.set_types(passed(op, region.arguments()), &carried);
                self.block(region.entry())?;
                next = join_all(op, &next, &yielded(op, region))?;
            }
            if next == carried {
                self.set_types(op.results(), &carried);
                return Ok(());
            }
            carried = next;
        }
    }

    pub(super) fn branches(&mut self, op: Op<'c>) -> Result {
        op.regions().into_iter().try_for_each(|region| self.block(region.entry()))?;
        let mut results = yielded(op, op.regions()[0]);
        for region in op.regions() {
            results = join_all(op, &results, &yielded(op, region))?;
        }
        self.set_types(op.results(), &results);
        Ok(())
    }
    // ANCHOR_END: loop

    fn set_types(&self, values: impl IntoIterator<Item = Value<'c>>, types: &[Type<'c>]) {
        zip(values, types).for_each(|(value, &r#type)| self.module.set_type(value, r#type));
    }

    /// Casts each value that goes along an edge of an op to the type that it has at the other end.
    pub(super) fn convert_what_is_passed(&self, op: Op<'c>) {
        let ends = op.regions().into_iter().filter_map(|region| region.entry().terminator());
        for sender in ends.chain(op.has(Trait::LoopLike).then_some(op)) {
            let b = self.module.before(sender);
            for (index, result) in zip((0..sender.operands().len()).rev(), op.results().rev()) {
                let converted = convert(&b, sender.operand(index), result.r#type());
                self.module.set_operand(sender, index, converted);
            }
        }
    }
}

fn passed<'c>(op: Op, values: impl IntoIterator<Item = Value<'c>>) -> Vec<Value<'c>> {
    let mut values = Vec::from_iter(values);
    values.split_off(values.len().saturating_sub(op.results().len()))
}

fn yielded<'c>(op: Op, region: Region<'c>) -> Vec<Type<'c>> {
    types(passed(op, region.entry().terminator().into_iter().flat_map(Op::operands)))
}

fn join_all<'c>(op: Op<'c>, these: &[Type<'c>], those: &[Type<'c>]) -> Result<Vec<Type<'c>>> {
    let join =
        |(index, (&x, &y))| join(op.context(), x, y).map_err(|both| mismatch(op, index, both));
    zip(these, those).enumerate().map(join).collect()
}

// ANCHOR: join
/// The type that can hold a value of either. If there is none, it gives the two that clash.
fn join<'c>(context: &'c Context, x: Type<'c>, y: Type<'c>) -> Result<Type<'c>, [Type<'c>; 2]> {
    if let (Some(x), Some(y)) = (StructType::of(x), StructType::of(y)) {
        let fields = zip(x.fields(), y.fields()).map(|(x, y)| join(context, x, y));
        return Ok(StructType::new(context, &fields.collect::<Result<Vec<_>, _>>()?).into());
    }
    let arrays = Array::of_type(x).zip(Array::of_type(y)).filter(|(x, y)| x.shape == y.shape);
    let widest = |x: Array, y| Array { element: Array::common_element([&x, &y]), ..x };
    let joined = arrays.map(|(x, y)| if x == y { x } else { widest(x, y) });
    joined.and_then(|array| array.to_type(context).ok()).ok_or([x, y])
}
// ANCHOR_END: join

fn mismatch(op: Op, index: usize, types: [Type; 2]) -> Error {
    let names: Vec<Attribute> = op.attribute(VARIABLES).unwrap_or_default();
    let name = names.get(index).and_then(|&name| String::from_attribute(name));
    let mut what = name.map_or("its result".to_owned(), |name| format!("`{name}`"));
    if StructType::of(op.result(index).r#type()).is_some() {
        what = format!("a field of {what}");
    }
    let [x, y] = types.map(|it| Array::of_type(it).map_or(it.to_string(), |it| it.to_string()));
    let message = match op.has(Trait::LoopLike) {
        true => format!(
            "cannot change the shape of {what}, which is {x} before a round and {y} after it"
        ),
        false => format!("gives {what} the shape {x} in one branch, and {y} in the other"),
    };
    blame(op, Error::new(message))
}

fn convert<'c>(b: &Builder<'c>, value: Value<'c>, to: Type<'c>) -> Value<'c> {
    match StructType::of(to).filter(|_| value.r#type() != to) {
        Some(to) => {
            let fields =
                zip(FieldOp::all(b, value), to.fields()).map(|(it, to)| convert(b, it, to));
            PackOp::of_fields(b, &Vec::from_iter(fields))
        }
        None => toy::cast(b, value, to),
    }
}
