//! What ops give for constants. The importer asks when it needs a shape, and MLIR asks to fold.

use mountain_goat_bridge::{
    Attribute, Builder, Dense, Fold, Folded, MaterializeConstant, Op, Shaped, Subscript, Type,
};
use mountain_goat_tensor::{DType, Tensor, shape};

use crate::constants::{from_dense, to_dense};
use crate::functions::Function;
use crate::*;

/// Weights are left as they are. The optimizer rearranges them once, when it packs them.
const MAX_FOLDED_ELEMENTS: usize = 1 << 14;
/// A fold may make a constant this large out of smaller ones.
const MAX_GROWN_ELEMENTS: usize = 64;

// ANCHOR: evaluate
/// An op's result, given each of its operands.
pub fn evaluate(op: Op, inputs: &[Tensor]) -> Option<Tensor> {
    evaluate_as(op, inputs, element(op.result(0)))
}

pub fn evaluate_as(op: Op, inputs: &[Tensor], holds: DType) -> Option<Tensor> {
    let view = op.view()?;
    let result = &Output { sizes: Shaped::new(op.result(0)).shape().static_sizes()?, holds };
    if let Some(map) = shapes::source_map(view) {
        let apply = |it: &Subscript, at: &[usize]| {
            let moved: i64 = it.steps.iter().zip(at).map(|(step, &i)| step * i as i64).sum();
            (it.offset + moved) as usize
        };
        let source =
            |at: &[usize]| map.subscripts.iter().map(|it| apply(it, at)).collect::<Vec<_>>();
        return result.tabulate(|at| Some(inputs[0].at(&source(at))));
    }
    match view {
        AnyOp::Constant(constant) => from_dense(constant.elements().ok()?),
        AnyOp::Reshape(_) => result.filled_with(&Vec::from_iter(inputs[0].numbers())),
        AnyOp::Map(map) => {
            let function = Function::named(&map.function()).ok()?;
            result.tabulate(|at| {
                function.evaluate(&inputs.iter().map(|it| it.at(at)).collect::<Vec<_>>(), holds)
            })
        }
        // ANCHOR_END: evaluate
        AnyOp::Iota(_) => result.tabulate(|at| Some(Number::Integer(at[0] as i128))),
        AnyOp::Slice(slice) => {
            let (starts, steps) = (slice.starts(), slice.steps());
            let moved =
                |(axis, i): (usize, &usize)| starts[axis] as usize + i * steps[axis] as usize;
            result.tabulate(|at| {
                Some(inputs[0].at(&at.iter().enumerate().map(moved).collect::<Vec<_>>()))
            })
        }
        AnyOp::Pad(pad) => result.tabulate(|at| {
            let axes = at.iter().zip(pad.before()).zip(inputs[0].shape());
            let inside = axes
                .map(|((i, before), size)| i.checked_sub(before as usize).filter(|it| it < size));
            Some(
                inside
                    .collect::<Option<Vec<_>>>()
                    .map_or(inputs[1].at(&[]), |it| inputs[0].at(&it)),
            )
        }),
        AnyOp::Concat(concat) => {
            result.tabulate(|at| concatenated(inputs, concat.axis() as usize, at.to_vec()))
        }
        AnyOp::Gather(gather) => {
            result.tabulate(|at| gathered(&inputs[0], &inputs[1], gather.axis() as usize, at))
        }
        AnyOp::Reduce(reduce) => result.filled_with(&reduced(reduce, &inputs[0])?),
        _ => None,
    }
}

/// The type of an op's result.
struct Output {
    sizes: Vec<usize>,
    holds: DType,
}

impl Output {
    /// From the element at each position. Gives `None` if any element does.
    fn tabulate(&self, number: impl Fn(&[usize]) -> Option<Number>) -> Option<Tensor> {
        let numbers: Option<Vec<_>> = shape::positions(&self.sizes).map(|at| number(&at)).collect();
        self.filled_with(&numbers?)
    }

    /// From its elements in row-major order.
    fn filled_with(&self, numbers: &[Number]) -> Option<Tensor> {
        Tensor::from_numbers(self.holds, &self.sizes, |offset| numbers[offset]).ok()
    }
}

fn concatenated(parts: &[Tensor], axis: usize, mut at: Vec<usize>) -> Option<Number> {
    for part in parts {
        match at[axis].checked_sub(part.shape()[axis]) {
            Some(rest) => at[axis] = rest,
            None => return Some(part.at(&at)),
        }
    }
    None
}

/// An index that is out of range is left for the check at run time.
fn gathered(input: &Tensor, indices: &Tensor, axis: usize, at: &[usize]) -> Option<Number> {
    let (after, size) = (axis + indices.shape().len(), input.shape()[axis] as i128);
    let Number::Integer(index) = indices.at(&at[axis..after]) else { return None };
    let index = (-size..size).contains(&index).then(|| index.rem_euclid(size) as usize)?;
    Some(input.at(&[&at[..axis], &[index], &at[after..]].concat()))
}

fn reduced(op: ReduceOp, input: &Tensor) -> Option<Vec<Number>> {
    let (function, holds) = (Function::named(&op.function()).ok()?, element(op.result()));
    let kept = shapes::known(&shapes::reduce(&dims(op.input()), &op.axes()).ok()?[0])?;
    let mut totals = vec![op.start(); kept.iter().product()];
    for (at, term) in shape::positions(input.shape()).zip(input.numbers()) {
        let at: Vec<_> = at.iter().zip(&kept).map(|(i, size)| i % size).collect();
        let total = &mut totals[shape::offset(&kept, &at)];
        *total = function.evaluate(&[*total, term], holds)?;
    }
    Some(totals)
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
    let made = result.element_count()?;
    let only_moves =
        matches!(op.view()?, AnyOp::Broadcast(_) | AnyOp::Reshape(_) | AnyOp::Transpose(_));
    if let Some(splat) = constants.first().filter(|_| only_moves).and_then(|it| it.splat_element())
    {
        return Some(Folded::Constant(Dense::from_splat(result, splat).into()));
    }
    let read = constants.iter().flat_map(|it| it.shape().element_count()).sum();
    if read > 4 * MAX_FOLDED_ELEMENTS
        || made > usize::clamp(read, MAX_GROWN_ELEMENTS, MAX_FOLDED_ELEMENTS)
    {
        return None;
    }
    let inputs: Vec<_> = constants.into_iter().map(from_dense).collect::<Option<_>>()?;
    Some(Folded::Constant(to_dense(op.context(), &evaluate(op, &inputs)?).into()))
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
        self.attribute("value").map(Folded::Constant)
    }
}

impl MaterializeConstant for NnDialect {
    fn materialize<'c>(b: &Builder<'c>, value: Attribute<'c>, r#type: Type<'c>) -> Option<Op<'c>> {
        Some(b.op("nn.constant").attribute("value", value).result(r#type).insert())
    }
}
