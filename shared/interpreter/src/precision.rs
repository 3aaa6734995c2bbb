//! The two element types. An `f64` holds the numbers of both.

use std::fmt::{self, Display};

/// The type of a tensor's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// `f32`
    F32,
    /// `f64`
    F64,
}

impl Precision {
    /// The nearest number of this type.
    ///
    /// An `f64` has over twice the digits of an `f32`, so `+`, `-`, `*`, `/` or `sqrt` in `f64`
    /// and then this gives exactly what the operation gives in `f32`.
    pub fn round(self, x: f64) -> f64 {
        self.pick((x as f32).into(), x)
    }

    /// The distance from 1.0 to the next number.
    pub fn epsilon(self) -> f64 {
        self.pick(f32::EPSILON.into(), f64::EPSILON)
    }

    /// The largest finite number.
    pub fn largest(self) -> f64 {
        self.pick(f32::MAX.into(), f64::MAX)
    }

    /// The smallest positive number, which is a denormal.
    pub fn smallest(self) -> f64 {
        self.pick(f32::from_bits(1).into(), f64::from_bits(1))
    }

    /// The number that is `ulps` numbers above `x`.
    pub(crate) fn above(self, x: f64, ulps: u32) -> f64 {
        (0..ulps).fold(x, |x, _| self.pick((x as f32).next_up().into(), x.next_up()))
    }

    fn pick(self, single: f64, double: f64) -> f64 {
        match self {
            Self::F32 => single,
            Self::F64 => double,
        }
    }
}

impl Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::F32 => "f32",
            Self::F64 => "f64",
        })
    }
}
