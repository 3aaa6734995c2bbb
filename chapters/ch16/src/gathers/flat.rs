//! A buffer of any rank and layout, as the flat one that a kernel can take.

use std::iter::zip;

use mountain_goat_bridge::{Buffer, Result, Value};

use crate::grid::{Code, Int};
use crate::wide;

pub struct Flat<'c> {
    /// From the start of the memory behind the buffer, to its last element.
    pub elements: Buffer<'c>,
    pub sizes: Vec<Int<'c>>,
    offset: Int<'c>,
    strides: Vec<Int<'c>>,
}

impl<'c> Flat<'c> {
    pub fn of(code: Code<'c>, buffer: Value<'c>) -> Result<Self> {
        let b = code.b();
        let parts = b.op("memref.extract_strided_metadata").operand(buffer).infer()?;
        let numbers = Vec::from_iter(parts.results().skip(1).map(|number| Int::of(code, number)));
        let (offset, (sizes, strides)) = (numbers[0], numbers[1..].split_at(numbers.len() / 2));

        let last =
            zip(sizes, strides).fold(offset, |last, (&size, &stride)| last + (size - 1) * stride);
        let span = sizes.iter().fold(last + 1, |span, size| span * size.min(1));
        let elements = b.reinterpret(Buffer::new(parts.result(0)), &[span.value().into()]);
        let elements = Buffer::new(wide::operand(&b, *elements));
        Ok(Self { elements, sizes: sizes.to_vec(), offset, strides: strides.to_vec() })
    }

    pub fn position(&self, subscripts: impl IntoIterator<Item = Int<'c>>) -> Int<'c> {
        zip(subscripts, &self.strides)
            .fold(self.offset, |sum, (subscript, &stride)| sum + subscript * stride)
    }
}
