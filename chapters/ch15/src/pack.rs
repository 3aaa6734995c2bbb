//! A matrix, rearranged so that a product reads it from start to end.

use clap::ValueEnum;
use mountain_goat_tensor::{DType, bf16, f16};

/// The most weights that share a scale. Fewer are more exact, and more take less room.
const GROUP: usize = 32;

/// How a model's matrices lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// the upper half of an f32
    Bf16,
    /// IEEE's 16-bit float
    F16,
    /// twice the room, and no more exact than the file
    F32,
    /// whole numbers, with an f32 scale for every 32
    Int8,
}

impl Format {
    pub(crate) fn dtype(self) -> DType {
        match self {
            Self::Bf16 => DType::BF16,
            Self::F16 => DType::F16,
            Self::F32 => DType::F32,
            Self::Int8 => DType::I8,
        }
    }
}

/// How a matrix of `<outputs, inputs>` is cut up. Each output is a column of some panel.
#[derive(Clone, Copy)]
pub struct Panels {
    pub count: usize,
    pub groups: usize,
    pub terms: usize,
    pub columns: usize,
}

impl Panels {
    /// A last panel that is not full is filled with zeros.
    pub fn new([outputs, inputs]: [usize; 2], columns: usize, format: Format) -> Self {
        let terms = if format == Format::Int8 { largest_divisor(inputs, GROUP) } else { inputs };
        Self { count: outputs.div_ceil(columns), groups: inputs / terms, terms, columns }
    }

    /// Calls `action` with the rows that become each panel, as `f32`.
    pub fn for_each(self, (dtype, bytes): (DType, &[u8]), mut action: impl FnMut(&mut [f32])) {
        let (length, mut rows) = (self.columns * self.groups * self.terms, Vec::new());
        for panel in bytes.chunks(length * dtype.size()) {
            rows.clear();
            widen((dtype, panel), &mut rows);
            rows.resize(length, 0.0);
            action(&mut rows);
        }
    }

    // ANCHOR: pack
    /// The rows lie one after another. In a panel, they lie side by side.
    pub fn transpose<T: Copy>(self, rows: &[T], packed: &mut Vec<T>) {
        let length = rows.len() / self.columns;
        for term in 0..length {
            packed.extend((0..self.columns).map(|column| rows[column * length + term]));
        }
    }
    // ANCHOR_END: pack
}

// ANCHOR: quantize
/// Divides some weights by a scale that makes the largest 127, and gives that scale.
pub fn quantize(group: &mut [f32]) -> f32 {
    // Bits are ordered as sizes are, and a NaN comes last, so it is not lost.
    let largest = f32::from_bits(group.iter().map(|it| it.abs().to_bits()).max().unwrap_or(0));
    let scale = largest / 127.0;
    let inverse = if largest == 0.0 { 0.0 } else { scale.recip() };
    group.iter_mut().for_each(|weight| *weight *= inverse);
    scale
}

/// The nearest one. `round` would be a call to the C library on many CPUs.
pub fn to_integer(weight: f32) -> i8 {
    (weight + 0.5_f32.copysign(weight)) as i8
}
// ANCHOR_END: quantize

/// Appends the floats that some bytes of a file hold.
pub fn widen((dtype, bytes): (DType, &[u8]), wide: &mut Vec<f32>) {
    let (halves, wholes) =
        (bytes.as_chunks().0.iter().copied(), bytes.as_chunks().0.iter().copied());
    match dtype {
        DType::BF16 => wide.extend(halves.map(|it| bf16::from_le_bytes(it).to_f32())),
        DType::F16 => wide.extend(halves.map(|it| f16::from_le_bytes(it).to_f32())),
        _ => wide.extend(wholes.map(f32::from_le_bytes)),
    }
}

pub fn largest_divisor(of: usize, most: usize) -> usize {
    (1..=most).rfind(|&divisor| of.is_multiple_of(divisor)).unwrap_or(1)
}
