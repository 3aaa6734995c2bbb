//! What ops give for constants. The importer asks when it needs a shape, and MLIR asks to fold.

use mountain_goat_bridge::{
    Attribute, Builder, Dense, Fold, Folded, MaterializeConstant, Op, Shaped, Subscript, Type,
};

use super::array::positions;
use super::functions::Function;
use super::*;

/// Weights are left as they are. The optimizer rearranges them once, when it packs them.
const MAX_FOLDED_ELEMENTS: usize = 1 << 14;
/// A fold may make a constant this large out of smaller ones.
const MAX_GROWN_ELEMENTS: usize = 64;

// ANCHOR: evaluate
/// An op's result, given each of its operands.
pub fn evaluate(op: Op, inputs: &[Array]) -> Option<Array> {
    let (view, shape, holds) = (op.view()?, &sizes(op.result(0)), element(op.result(0)));
    if let Some(map) = shapes::source_map(view) {
        let apply = |it: &Subscript, at: &[usize]| {
            it.steps.iter().zip(at).map(|(&step, i)| step as usize * i).sum()
        };
        let source =
            |at: &[usize]| map.subscripts.iter().map(|it| apply(it, at)).collect::<Vec<_>>();
        return Array::from_fn(shape, |at| Some(inputs[0].at(&source(at))));
    }
    match view {
        NnOp::Constant(op) => Some(Array::from_dense(op.value())),
        NnOp::Reshape(_) => Some(Array { sizes: shape.clone(), ..inputs[0].clone() }),
        NnOp::Map(op) => {
            let function = Function::named(&op.function()).ok()?;
            Array::from_fn(shape, |at| {
                function.evaluate(&inputs.iter().map(|it| it.at(at)).collect::<Vec<_>>(), holds)
            })
        }
        // ANCHOR_END: evaluate
        NnOp::Iota(_) => Array::from_fn(shape, |at| Some(Number::Integer(at[0] as i64))),
        NnOp::Slice(op) => {
            let (starts, steps) = (op.starts(), op.steps());
            let moved =
                |(axis, i): (usize, &usize)| starts[axis] as usize + i * steps[axis] as usize;
            Array::from_fn(shape, |at| {
                Some(inputs[0].at(&at.iter().enumerate().map(moved).collect::<Vec<_>>()))
            })
        }
        NnOp::Pad(op) => Array::from_fn(shape, |at| {
            let axes = at.iter().zip(op.before()).zip(&inputs[0].sizes);
            let inside = axes
                .map(|((i, before), size)| i.checked_sub(before as usize).filter(|it| it < size));
            Some(
                inside
                    .collect::<Option<Vec<_>>>()
                    .map_or(inputs[1].at(&[]), |it| inputs[0].at(&it)),
            )
        }),
        NnOp::Concat(op) => {
            Array::from_fn(shape, |at| concatenated(inputs, op.axis() as usize, at.to_vec()))
        }
        NnOp::Gather(op) => {
            Array::from_fn(shape, |at| gathered(&inputs[0], &inputs[1], op.axis() as usize, at))
        }
        NnOp::Reduce(op) => reduced(op, &inputs[0]),
        _ => None,
    }
}

fn concatenated(parts: &[Array], axis: usize, mut at: Vec<usize>) -> Option<Number> {
    for part in parts {
        match at[axis].checked_sub(part.sizes[axis]) {
            Some(rest) => at[axis] = rest,
            None => return Some(part.at(&at)),
        }
    }
    None
}

/// An index that is out of range is left for the check at run time.
fn gathered(input: &Array, indices: &Array, axis: usize, at: &[usize]) -> Option<Number> {
    let (after, size) = (axis + indices.sizes.len(), input.sizes[axis] as i64);
    let Number::Integer(index) = indices.at(&at[axis..after]) else { return None };
    let index = (-size..size).contains(&index).then(|| index.rem_euclid(size) as usize)?;
    Some(input.at(&[&at[..axis], &[index], &at[after..]].concat()))
}

fn reduced(op: ReduceOp, input: &Array) -> Option<Array> {
    let (function, holds) = (Function::named(&op.function()).ok()?, element(op.result()));
    let [kept, _] = shapes::reduce(&input.sizes, &op.axes()).ok()?;
    let mut result = Array::from_fn(&kept, |_| Some(op.start()))?;
    for (at, &term) in positions(&input.sizes).zip(&input.numbers) {
        let offset =
            result.offset(&at.iter().zip(&kept).map(|(i, size)| i % size).collect::<Vec<_>>());
        result.numbers[offset] = function.evaluate(&[result.numbers[offset], term], holds)?;
    }
    Some(Array { sizes: sizes(op.result()), ..result })
}

impl ReduceOp<'_> {
    /// What it gives for no elements.
    pub(crate) fn start(self) -> Number {
        let holds = element(self.result());
        match &*self.function() {
            "max" => Number::range(holds)[0],
            "min" => Number::range(holds)[1],
            _ => Number::Integer(0).to(holds),
        }
    }
}

fn fold<'c>(op: Op<'c>, constants: &[Option<Attribute<'c>>]) -> Option<Folded<'c>> {
    let constants: Vec<_> = constants.iter().map(|&it| Dense::of(it?)).collect::<Option<_>>()?;
    let result = Shaped::new(op.result(0)).shape();
    let only_moves =
        matches!(op.view()?, NnOp::Broadcast(_) | NnOp::Reshape(_) | NnOp::Transpose(_));
    if let Some(splat) = constants.first().filter(|_| only_moves).and_then(|it| it.splat_element())
    {
        return Some(Folded::Constant(Dense::from_splat(result, splat).into()));
    }
    let (made, read) =
        (result.element_count()?, constants.iter().flat_map(|it| it.shape().element_count()).sum());
    if read > 4 * MAX_FOLDED_ELEMENTS
        || made > usize::clamp(read, MAX_GROWN_ELEMENTS, MAX_FOLDED_ELEMENTS)
    {
        return None;
    }
    let array = evaluate(op, &constants.into_iter().map(Array::from_dense).collect::<Vec<_>>())?;
    Some(Folded::Constant(array.to_dense(op.context(), element(op.result(0))).into()))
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
    BroadcastOp ConcatOp GatherOp IotaOp MapOp PadOp ReduceOp ReshapeOp SliceOp TransposeOp WindowsOp
}

impl<'c> Fold<'c> for ConstantOp<'c> {
    fn fold(self, _: &[Option<Attribute<'c>>]) -> Option<Folded<'c>> {
        Some(Folded::Constant(self.value().into()))
    }
}

impl MaterializeConstant for NnDialect {
    fn materialize<'c>(b: &Builder<'c>, value: Attribute<'c>, r#type: Type<'c>) -> Option<Op<'c>> {
        Some(*ConstantOp::build(b, Dense::of(value)?, r#type))
    }
}
