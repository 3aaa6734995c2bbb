//! From the elements of a file to those that an argument needs.

use half::f16;
use mountain_goat_bridge::{Result, bail, ensure};
use mountain_goat_runtime::{Element, ElementType, Tensor, TensorView};

use super::interface::Port;

/// Elements as a file holds them.
pub struct Stored<'a> {
    pub kind: Kind,
    /// Of one element, in bytes: 1, 2, 4 or 8.
    pub width: usize,
    pub big_endian: bool,
    /// Whether the first axis varies fastest, as in Fortran.
    pub column_major: bool,
    pub shape: Vec<usize>,
    /// Exactly as many as the shape needs.
    pub bytes: &'a [u8],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Float,
    Signed,
    Unsigned,
    Bool,
}

impl Kind {
    pub fn of(element: ElementType) -> Self {
        match element {
            ElementType::F32 | ElementType::F64 => Self::Float,
            ElementType::I32 | ElementType::I64 => Self::Signed,
            ElementType::U8 => Self::Unsigned,
            ElementType::Bool => Self::Bool,
        }
    }
}

impl<'a> Stored<'a> {
    /// The elements of a tensor in memory.
    pub fn of(tensor: TensorView<'a>) -> Self {
        Self::native(tensor.element_type(), tensor.shape().to_vec(), tensor.as_bytes())
    }

    /// Elements of the type of an argument or a result.
    pub fn raw(port: Port, shape: Vec<usize>, bytes: &'a [u8]) -> Self {
        let native = Self::native(port.parameter.element, shape, bytes);
        if port.is_i8 { Self { kind: Kind::Signed, ..native } } else { native }
    }

    /// Little-endian and row-major.
    fn native(element: ElementType, shape: Vec<usize>, bytes: &'a [u8]) -> Self {
        Self {
            kind: Kind::of(element),
            width: element.size(),
            big_endian: false,
            column_major: false,
            shape,
            bytes,
        }
    }

    /// As Rust would name the elements' type.
    pub fn type_name(&self) -> String {
        match self.kind {
            Kind::Float => format!("f{}", 8 * self.width),
            Kind::Signed => format!("i{}", 8 * self.width),
            Kind::Unsigned => format!("u{}", 8 * self.width),
            Kind::Bool => "bool".to_owned(),
        }
    }

    /// Floats become floats, and integers integers, as long as each is in range. Whether a pixel of
    /// 255 means 255.0 or 1.0 is not for the driver to guess.
    pub fn convert(&self, to: ElementType) -> Result<Tensor> {
        use {ElementType::*, Kind::*};
        match (self.kind, to) {
            (Float, F32) => self.map(to.name(), |i| {
                Some(self.float(i) as f32).filter(|it| it.is_finite() == self.float(i).is_finite())
            }),
            (Float, F64) => self.map(to.name(), |i| Some(self.float(i))),
            (Signed | Unsigned, I32) => {
                self.map(to.name(), |i| i32::try_from(self.integer(i)).ok())
            }
            (Signed | Unsigned, I64) => {
                self.map(to.name(), |i| i64::try_from(self.integer(i)).ok())
            }
            (Signed | Unsigned, U8) => self.map(to.name(), |i| u8::try_from(self.integer(i)).ok()),
            (Kind::Bool, ElementType::Bool) => self.map(to.name(), |i| Some(self.bits(i) != 0)),
            _ => bail!("holds {}; convert it to {to} yourself", self.type_name()),
        }
    }

    /// [`convert`](Self::convert), to the bits of `i8`s.
    pub fn convert_to_i8(&self) -> Result<Tensor> {
        let is_integer = matches!(self.kind, Kind::Signed | Kind::Unsigned);
        ensure!(is_integer, "holds {}; convert it to i8 yourself", self.type_name());
        self.map("i8", |i| i8::try_from(self.integer(i)).ok().map(i8::cast_unsigned))
    }

    fn map<T: Element>(&self, to: &str, element: impl Fn(usize) -> Option<T>) -> Result<Tensor> {
        let mut misfit = None;
        let tensor = Tensor::from_fn(&self.shape, |position| {
            element(self.index_in_file(position)).unwrap_or_else(|| {
                misfit.get_or_insert(position);
                T::default()
            })
        });
        match misfit {
            Some(position) => {
                bail!("holds {}, and element {position} is out of range for {to}", self.type_name())
            }
            None => tensor.or_else(|error| bail!("cannot be held: {error}")),
        }
    }

    fn index_in_file(&self, mut row_major: usize) -> usize {
        if !self.column_major {
            return row_major;
        }
        self.shape.iter().rev().fold(0, |index, size| {
            let subscript = row_major % size;
            row_major /= size;
            index * size + subscript
        })
    }

    fn bits(&self, index: usize) -> u64 {
        let bytes = self.bytes[index * self.width..][..self.width].iter();
        let append = |bits, &byte| bits << 8 | u64::from(byte);
        if self.big_endian { bytes.fold(0, append) } else { bytes.rfold(0, append) }
    }

    fn float(&self, index: usize) -> f64 {
        match self.width {
            2 => f16::from_bits(self.bits(index) as u16).into(),
            4 => f32::from_bits(self.bits(index) as u32).into(),
            _ => f64::from_bits(self.bits(index)),
        }
    }

    fn integer(&self, index: usize) -> i128 {
        let unused = 64 - 8 * self.width;
        match self.kind {
            Kind::Signed => ((self.bits(index) << unused) as i64 >> unused).into(),
            _ => self.bits(index).into(),
        }
    }
}
