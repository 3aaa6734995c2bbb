//! The ops that upstream lowers wrongly for some operands, or not at all.
//!
//! Each becomes `linalg` here, or a simpler TOSA op that upstream gets right. The formulas are those
//! of the TOSA specification.

mod build;
mod pools;
mod quantized;
mod resize;
mod scalars;
mod transposed;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, BUFFERIZATION, LINALG, MATH, TENSOR, TOSA};
use mountain_goat_bridge::{
    Builder, Dialect, Editor, Index, IndexingMap, Op, Pass, Result, Shaped, ShapedType, Value,
};

use super::ops::{self, element, has_mode};
use super::sizes::{OpSizes, Sizes};
use build::cast;
pub use build::like;
use scalars::Scalars;

/// `--lower-tosa-exceptions`
pub struct LowerExceptions;

impl Pass for LowerExceptions {
    const NAME: &str = "lower-tosa-exceptions";
    const DESCRIPTION: &str = "Lower the TOSA ops that upstream's passes get wrong or refuse";
    const CREATES: &[Dialect] = &[ARITH, BUFFERIZATION, LINALG, MATH, TENSOR, TOSA];

    fn run(module: &mut Editor) -> Result {
        module.rewrite::<Op>(agree_on_sizes)?;
        module.rewrite::<Op>(|b, op| {
            let Some(lower) = exception(op) else { return Ok(None) };
            let lowering = Lowering { b: *b, op, sizes: Sizes::of_op(*b, op)?.result };
            let result = lower(&lowering)?;
            Ok(Some(vec![cast(b, *result, op.result(0).r#type())]))
        })
    }
}

/// Upstream fails where one type of an op has a `?` for a size that another states. So this gives
/// the op types that all state it, with a `tensor.cast` on either side.
fn agree_on_sizes<'c>(b: &Builder<'c>, op: Op<'c>) -> Result<Option<Vec<Value<'c>>>> {
    if ops::name(op).is_none() || op.operands().chain(op.results()).all(ops::is_static) {
        return Ok(None);
    }
    let OpSizes { operands, result } = Sizes::of_op(*b, op)?;
    let typed = |tensor, sizes: &[Index]| {
        *ShapedType::tensor(&sizes.iter().map(|it| it.size()).collect::<Vec<_>>(), element(tensor))
    };
    let operands = op.operands().zip(operands).map(|(operand, sizes)| match sizes {
        Some(sizes) => cast(b, operand, typed(operand, &sizes)),
        None => operand,
    });
    let results = op.results().map(|it| typed(it, &result));
    let new = like(b, op, op.name(), &[]).operands(operands).results(results).insert();
    Ok(Some(new.results().zip(op.results()).map(|(new, old)| cast(b, new, old.r#type())).collect()))
}

/// An op that is being lowered, and the sizes of its result.
struct Lowering<'c> {
    b: Builder<'c>,
    op: Op<'c>,
    sizes: Vec<Index<'c>>,
}

type Lower<'c> = fn(&Lowering<'c>) -> Result<Shaped<'c>>;

/// How to lower an op, if it is an exception. The comments say what upstream does with it.
fn exception(op: Op) -> Option<Lower> {
    let name = ops::name(op)?;
    let input = Shaped::of(op.operands().next()?)?.shape();
    let (is_float, is_static) = (input.element().is_float(), ops::is_static(op.operand(0)));
    let has_open_size = || ops::constant_shape(op.operand(1)).is_ok_and(|it| it.contains(&-1));
    let is_constant = |index| ops::constant(op.operand(index)).is_some();
    let is_padded = ops::numbers(op, "pad").iter().any(|&pad| pad > 0);
    Some(match name {
        // It starts at a number, so a NaN that is ignored can still win, or be lost.
        "argmax" => Lowering::argmax,
        "max_pool2d" if is_float && has_mode(op, "nan_mode", "IGNORE") => Lowering::max_pool,
        // It pads with the lowest finite number, and lacks `f64`.
        "max_pool2d" if is_float && (is_padded || input.element().is_f64()) => Lowering::max_pool,
        // It fails on a size of -1 that static sizes settle.
        "slice" => Lowering::slice,
        "reshape" if is_static && has_open_size() => Lowering::reshape,
        // It leaves the integer for a NaN undefined.
        "cast" if is_float && !element(op.result(0)).is_float() => Lowering::cast_float,
        // It calls the C library for each element.
        "pow" if is_half(op.operand(1)) => Lowering::square_root,
        // It rounds a negative position up.
        "resize" => Lowering::resize,
        // It pads the filters with zeros, which make NaN of an infinite pixel.
        "transpose_conv2d" => Lowering::transposed_convolution,
        // It writes into its input, which may be a broadcast, whose elements share memory.
        "scatter" => Lowering::scatter,
        // It lacks some of their types, modes, variable parameters or dynamic sizes.
        "apply_scale" => Lowering::apply_scale,
        "avg_pool2d" => Lowering::average_pool,
        "rescale" => Lowering::rescale,
        "negate" => Lowering::negate,
        "mul" if !ops::is_zero(op.operand(2)) => Lowering::shifted_product,
        "tile" if !is_static => Lowering::tile,
        _ if !ops::zero_points(op).all(is_constant) => Lowering::without_zero_points,
        _ => return None,
    })
}

/// Whether a tensor is the one number 0.5.
fn is_half(tensor: Value) -> bool {
    ops::constant(tensor)
        .is_some_and(|it| it.shape().element_count() == Some(1) && it.splat() == Some(0.5))
}

impl<'c> Lowering<'c> {
    fn square_root(&self) -> Result<Shaped<'c>> {
        Ok(self.map(self.input(0), self.element(), |b, x| b.unary("math.sqrt", x)))
    }

    /// The index of the first maximum. A NaN is above all numbers, or if ignored below them.
    fn argmax(&self) -> Result<Shaped<'c>> {
        let (b, x, axis) = (&self.b, self.input(0), ops::axis(self.op));
        let (rank, ignores) = (x.shape().rank(), has_mode(self.op, "nan_mode", "IGNORE"));
        let start = match element(x).is_float() {
            true => b.float(element(x), if ignores { f64::NAN } else { f64::NEG_INFINITY }),
            false => b.integer(element(x), i64::MIN >> (64 - ops::width(element(x)))),
        };
        let others = IndexingMap::select(rank, (0..rank).filter(|&it| it != axis));
        let outputs = [b.zero(self.element()), start]
            .map(|start| (b.fill(start, b.empty(&self.sizes, start.r#type())), others.clone()));

        Ok(b.generic(&[(x, IndexingMap::identity(rank))], &outputs, |b, it| {
            let (next, index, best) = (it[0], it[1], it[2]);
            let wins = if element(x).is_float() {
                let number = if ignores { next } else { best };
                b.binary("arith.andi", b.cmpf("ugt", next, best), b.cmpf("ord", number, number))
            } else {
                b.cmpi("sgt", next, best)
            };
            let here = b.convert(b.loop_index(axis), self.element());
            vec![b.select(wins, here, index), b.select(wins, next, best)]
        })[0])
    }

    /// TOSA does not say which integer a NaN becomes. Here it is 0, as in Rust, and `true` as a Boolean.
    fn cast_float(&self) -> Result<Shaped<'c>> {
        let (x, is_boolean) = (self.input(0), ops::width(self.element()) == 1);
        let numbers = self.map(x, element(x), |b, x| {
            b.select(b.cmpf("ord", x, x), x, b.float(x.r#type(), u8::from(is_boolean).into()))
        });
        Ok(self.again([*numbers]))
    }

    fn scatter(&self) -> Result<Shaped<'c>> {
        let (x, [indices, rows]) = (self.op.operand(0), [1, 2].map(|it| self.op.operand(it)));
        let copy = self.b.op("bufferization.alloc_tensor").operand_groups(&[&[], &[x], &[]]);
        Ok(self.again([copy.value(x.r#type()), indices, rows]))
    }

    fn slice(&self) -> Result<Shaped<'c>> {
        let (starts, strides) =
            (ops::constant_shape(self.op.operand(1))?, vec![1.into(); self.sizes.len()]);
        Ok(self.b.slice(self.input(0), &starts, &self.sizes, &strides))
    }

    fn reshape(&self) -> Result<Shaped<'c>> {
        let sizes: Vec<_> = self.sizes.iter().filter_map(|it| it.size().known()).collect();
        Ok(self.b.reshape(self.input(0), &sizes))
    }

    /// `result[i, j] = x[i % rows, j % columns]`
    fn tile(&self) -> Result<Shaped<'c>> {
        let (x, sizes) = (self.input(0), self.b.sizes(self.input(0)));
        Ok(self.generate(&self.sizes, self.element(), |b, position| {
            let wrap = |(&index, &size)| b.binary("arith.remui", index, b.index(size));
            b.extract(x, position.iter().zip(&sizes).map(wrap))
        }))
    }
}
