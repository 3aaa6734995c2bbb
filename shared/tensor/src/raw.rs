//! The loops that go over every weight of a model, on the bytes that a constant has.
//!
//! They are here, and none is generic, so that they are optimized in a debug build of the compiler.

use std::ops::{Mul, Range, RangeInclusive};

use crate::DType;

/// Where an array's elements are in some storage.
pub struct Strided {
    /// In elements, as the strides are.
    pub offset: i64,
    /// From the outermost.
    pub axes: Vec<Axis>,
    /// The bytes in an element.
    pub width: usize,
}

/// An axis of a [`Strided`].
pub struct Axis {
    /// How many places it has.
    pub size: i64,
    /// How far apart they are.
    pub stride: i64,
}

impl Strided {
    /// Its elements in row-major order, if the storage has them all.
    pub fn gather(&self, storage: &[u8]) -> Option<Vec<u8>> {
        let count = self.axes.iter().try_fold(1_i64, |count, axis| count.checked_mul(axis.size))?;
        let mut gathered = Vec::with_capacity(count as usize * self.width);
        self.for_each_run(|run| storage.get(run).map(|run| gathered.extend_from_slice(run)))?;
        Some(gathered)
    }

    /// The other way: puts elements in row-major order into their places.
    pub fn scatter(&self, mut elements: &[u8], storage: &mut [u8]) -> Option<()> {
        self.for_each_run(|run| {
            let next = elements.split_off(..run.len())?;
            storage.get_mut(run).map(|run| run.copy_from_slice(next))
        })
    }

    /// Visits its bytes in runs of neighbours, until a visit gives `None`.
    fn for_each_run(&self, mut visit: impl FnMut(Range<usize>) -> Option<()>) -> Option<()> {
        walk(self.offset, &self.axes, &mut |first, length| {
            let start = usize::try_from(first).ok()?.checked_mul(self.width)?;
            visit(start..start.checked_add(length as usize * self.width)?)
        })
    }
}

fn walk(offset: i64, axes: &[Axis], visit: &mut impl FnMut(i64, i64) -> Option<()>) -> Option<()> {
    match axes {
        [] => visit(offset, 1),
        [Axis { size, stride: 1 }] => visit(offset, *size),
        [Axis { size, stride }, inner @ ..] => (0..*size)
            .try_for_each(|i| walk(offset.checked_add(i.checked_mul(*stride)?)?, inner, visit)),
    }
}

/// Some planes of `f32`, each times its factor, added up in `f64`.
pub fn weighted_sum(planes: &[u8], factors: &[f64]) -> Vec<u8> {
    let planes = planes.as_chunks().0;
    let mut sums = vec![0.0; planes.len() / factors.len()];
    for (plane, factor) in planes.chunks(sums.len()).zip(factors) {
        for (sum, &weight) in sums.iter_mut().zip(plane) {
            *sum += factor * f64::from(f32::from_ne_bytes(weight));
        }
    }
    sums.into_iter().flat_map(|sum| (sum as f32).to_ne_bytes()).collect()
}

/// Multiplies each row of `f32` or `f64` by a row of factors, if the sizes of those are all allowed.
pub fn scale_rows(
    dtype: DType,
    rows: &mut [u8],
    factors: &[u8],
    allowed: RangeInclusive<f64>,
) -> Option<()> {
    match dtype {
        DType::F32 => scale(rows, factors, allowed, f32::from_ne_bytes, f32::to_ne_bytes),
        DType::F64 => scale(rows, factors, allowed, f64::from_ne_bytes, f64::to_ne_bytes),
        _ => None,
    }
}

fn scale<T: Copy + Into<f64> + Mul<Output = T>, const N: usize>(
    rows: &mut [u8],
    factors: &[u8],
    allowed: RangeInclusive<f64>,
    read: fn([u8; N]) -> T,
    write: fn(T) -> [u8; N],
) -> Option<()> {
    let factors: Vec<_> = factors.as_chunks().0.iter().copied().map(read).collect();
    factors.iter().all(|&factor| allowed.contains(&factor.into().abs())).then_some(())?;
    for (weight, &factor) in rows.as_chunks_mut().0.iter_mut().zip(factors.iter().cycle()) {
        *weight = write(read(*weight) * factor);
    }
    Some(())
}

/// The least and the greatest of some signed integers, each of so many bytes.
pub fn signed_range(bytes: &[u8], width: usize) -> Option<[i64; 2]> {
    let numbers = || bytes.chunks(width).map(signed);
    Some([numbers().min()?, numbers().max()?])
}

/// A little-endian integer of any width.
pub fn signed(bytes: &[u8]) -> i64 {
    let (&highest, lower) = bytes.split_last().expect("it has a byte");
    lower.iter().rev().fold(i64::from(highest as i8), |number, &byte| number << 8 | i64::from(byte))
}
