//! What a tensor function is made of. The eager code and the TOSA emitter both read these.

use mountain_goat_runtime::ElementType;

#[derive(Clone, Debug)]
pub enum Op {
    Unary(Unary),
    Binary(Binary),
    /// Its second and third inputs are the bounds, which are constants.
    Clamp,
    Matmul,
    /// Of an image, filters and a bias.
    Conv(Window),
    MaxPool([usize; 2], Window),
    AveragePool([usize; 2], Window),
    /// One size may be -1.
    Reshape(Vec<isize>),
    Transpose(Vec<usize>),
    Sum(usize),
    Max(usize),
    Argmax(usize),
    Compare(Comparison),
    /// Of a mask and two choices.
    Select,
    Cast(ElementType),
    /// Without an end, it takes the rest of the axis.
    Slice {
        axis: usize,
        start: usize,
        end: Option<usize>,
    },
    Concat(usize),
    /// Of a tensor and indices into its first axis.
    Gather,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unary {
    Negate,
    Reciprocal,
    Exp,
    Log,
    Sigmoid,
    Tanh,
    Sqrt,
    Erf,
    Sin,
    Cos,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// Of integers. TOSA has no division of floats.
    Div,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Greater,
    GreaterEqual,
    Less,
    LessEqual,
}

/// How a window slides over an image. Each pair is for the height and then the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// The distance between two places of the window.
    pub stride: [usize; 2],
    /// The distance between two of its elements. Pooling has none but 1.
    pub dilation: [usize; 2],
    /// What is added before and after: `[[top, bottom], [left, right]]`.
    pub padding: [[usize; 2]; 2],
}

impl Default for Window {
    fn default() -> Self {
        Self::stride(1)
    }
}

impl Window {
    /// One stride both ways, without dilation or padding.
    pub fn stride(stride: usize) -> Self {
        Self { stride: [stride; 2], dilation: [1; 2], padding: [[0; 2]; 2] }
    }

    /// The same, with so much padding on all four sides.
    pub fn padded(self, padding: usize) -> Self {
        Self { padding: [[padding; 2]; 2], ..self }
    }

    /// The same, with one dilation both ways.
    pub fn dilated(self, dilation: usize) -> Self {
        Self { dilation: [dilation; 2], ..self }
    }

    /// How far a window of some size can move along an axis, if it fits at all.
    pub(crate) fn room(&self, axis: usize, length: usize, size: usize) -> Option<usize> {
        let [before, after] = self.padding[axis];
        (before + length + after).checked_sub((size - 1) * self.dilation[axis] + 1)
    }
}
