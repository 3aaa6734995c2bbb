//! Each `mg` op as loops over buffers. Chapter 5 reaches the same loops by another way.

use mg::MgOp;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{AFFINE, ARITH, CF, FUNC, MATH, MEMREF};
use mountain_goat_bridge::{Buffer, Builder, Dense, Dialect, Index, Value};

use crate::more_ops;
use crate::sizes::Lowering;

/// The dialects that the loops are made of.
pub const CREATES: &[Dialect] = &[AFFINE, ARITH, CF, FUNC, MATH, MEMREF];

// ANCHOR: lower
/// Does an op's work on the buffers of its operands, and returns the buffers of its results.
pub fn lower<'c>(b: &Builder<'c>, op: MgOp<'c>, operands: &[Value<'c>]) -> Vec<Value<'c>> {
    let b = &Lowering::new(b, op.op());
    let operand = |index: usize| Buffer::new(operands[index]);
    let result = match op {
        MgOp::Constant(op) => constant(b, op.value()),
        MgOp::Add(_) => elementwise(b, operand(0), operand(1), |b, x, y| b.addf(x, y)),
        MgOp::Transpose(_) => transpose(b, operand(0)),
        MgOp::Print(_) => {
            print(b, operand(0));
            return vec![];
        }
        _ => more_ops::lower(b, op, operands),
    };
    vec![*result]
}
// ANCHOR_END: lower

// ANCHOR: elementwise
/// `result[index] = combine(lhs[index], rhs[index])`
pub fn elementwise<'c>(
    b: &Lowering<'c>,
    lhs: Buffer<'c>,
    rhs: Buffer<'c>,
    combine: impl Fn(&Builder<'c>, Value<'c>, Value<'c>) -> Value<'c>,
) -> Buffer<'c> {
    let result = b.alloc_result(&b.common_sizes(lhs, rhs));
    b.for_each(result, |b, index| {
        b.store(combine(b, b.load(lhs, index), b.load(rhs, index)), result, index);
    });
    result
}
// ANCHOR_END: elementwise

// ANCHOR: transpose
/// `result[i, j] = input[j, i]`
fn transpose<'c>(b: &Lowering<'c>, input: Buffer<'c>) -> Buffer<'c> {
    let sizes = b.sizes(input);
    let result = b.alloc_result(&[sizes[1], sizes[0]]);
    b.for_each_index(result, |b, [i, j]| b.store(b.load(input, [j, i]), result, [i, j]));
    result
}
// ANCHOR_END: transpose

// ANCHOR: print
/// The runner library has one function for all ranks, so the buffer's type must forget its rank.
fn print<'c>(b: &Builder<'c>, input: Buffer<'c>) {
    let shape = input.shape();
    let printer = if shape.element().is_f32() { "printMemrefF32" } else { "printMemrefF64" };
    b.call_c(printer, &[b.cast(input, shape.to_unranked_memref())]);
}
// ANCHOR_END: print

// ANCHOR: constant
/// The most elements that get a store each.
const SMALL: usize = 8;

/// Whether a constant becomes a read-only global, so that the IR does not grow with its data.
pub fn is_global(elements: Dense) -> bool {
    elements.splat().is_none() && elements.shape().element_count() > Some(SMALL)
}

pub fn constant<'c>(b: &Builder<'c>, elements: Dense<'c>) -> Buffer<'c> {
    if is_global(elements) {
        return b.global(elements);
    }
    let (sizes, element) = (elements.sizes(), elements.shape().element());
    let result = b.alloc(&sizes.iter().copied().map(Index::Static).collect::<Vec<_>>(), element);
    if let Some(value) = elements.splat() {
        fill(b, result, value);
    } else {
        for (position, value) in elements.floats().enumerate() {
            b.store(b.float(element, value), result, unflatten(position, &sizes));
        }
    }
    result
}
// ANCHOR_END: constant

/// `buffer[index] = value`
pub fn fill<'c>(b: &Builder<'c>, buffer: Buffer<'c>, value: f64) {
    let value = b.float(buffer.shape().element(), value);
    b.for_each(buffer, |b, index| b.store(value, buffer, index));
}

/// The index of the element at a position in row-major order.
fn unflatten<'c>(position: usize, sizes: &[usize]) -> Vec<Index<'c>> {
    let stride = |axis: usize| sizes[axis + 1..].iter().product::<usize>();
    (0..sizes.len()).map(|axis| Index::Static(position / stride(axis) % sizes[axis])).collect()
}
