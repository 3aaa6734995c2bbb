//! The ops that compute, as methods. `#[track_caller]` gives each the line of the code that calls it.

use mountain_goat_bridge::{Size, bail, ensure};
use mountain_goat_runtime::ElementType;

use super::{Operand, State, Tensor};
use crate::op::{Binary, Op, Unary, Window};
use crate::shapes;

macro_rules! unary {
    ($($(#[$doc:meta])* $method:ident = $function:ident;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $method(&self) -> Self {
            Self::apply(stringify!($method), Op::Unary(Unary::$function), &[self])
        }
    )*};
}

macro_rules! binary {
    ($($(#[$doc:meta])* $method:ident = $function:ident;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $method(&self, other: impl Operand) -> Self {
            Self::apply(stringify!($method), Op::Binary(Binary::$function), &[self, &other.beside(self)])
        }
    )*};
}

impl Tensor {
    binary! {
        /// `self + other`, with numpy's broadcasting. Integers wrap around.
        add = Add;
        /// `self - other`, likewise.
        sub = Sub;
        /// `self * other`, likewise.
        mul = Mul;
    }

    unary! {
        /// `-self`
        negate = Negate;
        /// `1 / self`, of floats.
        reciprocal = Reciprocal;
        /// *e* to the power of each float.
        exp = Exp;
        /// The natural logarithm of each float.
        log = Log;
        /// `1 / (1 + exp(-self))`, of floats.
        sigmoid = Sigmoid;
        /// The hyperbolic tangent of each float.
        tanh = Tanh;
        /// The square root of each float.
        sqrt = Sqrt;
        /// The error function of each float.
        erf = Erf;
        /// The sine of each float.
        sin = Sin;
        /// The cosine of each float.
        cos = Cos;
    }

    /// `self / other`. TOSA divides floats by multiplying with a reciprocal. Integers truncate, and
    /// one divided by zero is an error.
    #[track_caller]
    pub fn div(&self, other: impl Operand) -> Self {
        let other = other.beside(self);
        if !self.spec().element.is_float() || !other.spec().element.is_float() {
            return Self::apply("div", Op::Binary(Binary::Div), &[self, &other]);
        }
        Self::apply("div", Op::Binary(Binary::Mul), &[self, &other.reciprocal()])
    }

    /// Each element, or the bound that it lies beyond. NaN stays NaN.
    #[track_caller]
    pub fn clamp(&self, lowest: impl Operand, highest: impl Operand) -> Self {
        let bounds = [lowest.beside(self), highest.beside(self)];
        let checked = Self::attempt("clamp", &[self, &bounds[0], &bounds[1]], || {
            let [Some(lowest), Some(highest)] =
                bounds.each_ref().map(|it| it.known().filter(|it| it.shape().is_empty()))
            else {
                bail!("needs single constant numbers as its bounds");
            };
            ensure!(
                crate::eager::is_ordered(lowest, highest),
                "needs bounds in rising order, but has {lowest} and {highest}"
            );
            Ok(self.0.clone())
        });
        Self::apply("clamp", Op::Clamp, &[&checked, &bounds[0], &bounds[1]])
    }

    /// The larger of each element and zero.
    #[track_caller]
    pub fn relu(&self) -> Self {
        match self.spec().element {
            ElementType::I32 => self.clamp(0, i32::MAX),
            ElementType::I64 => self.clamp(0, i64::MAX),
            _ => self.clamp(0, f64::INFINITY),
        }
    }

    /// The product of two matrices, or of batches of them. The axes before the last two broadcast.
    #[track_caller]
    pub fn matmul(&self, other: impl Operand) -> Self {
        Self::apply("matmul", Op::Matmul, &[self, &other.beside(self)])
    }

    /// Convolves `[batch, height, width, channels]` with `[outputs, height, width, channels]`, and
    /// adds a bias of `[outputs]`.
    #[track_caller]
    pub fn conv2d(&self, filters: impl Operand, bias: impl Operand, window: Window) -> Self {
        Self::apply("conv2d", Op::Conv(window), &[self, &filters.beside(self), &bias.beside(self)])
    }

    /// The maximum in each window of `[batch, height, width, channels]`. Padding does not count.
    #[track_caller]
    pub fn max_pool2d(&self, size: [usize; 2], window: Window) -> Self {
        Self::apply("max_pool2d", Op::MaxPool(size, window), &[self])
    }

    /// The average in each window, likewise. That of integers is rounded.
    #[track_caller]
    pub fn avg_pool2d(&self, size: [usize; 2], window: Window) -> Self {
        Self::apply("avg_pool2d", Op::AveragePool(size, window), &[self])
    }

    /// The sum along an axis, which stays with size 1.
    #[track_caller]
    pub fn sum(&self, axis: usize) -> Self {
        Self::apply("sum", Op::Sum(axis), &[self])
    }

    /// The maximum along an axis, which stays with size 1. It is NaN if any element is.
    #[track_caller]
    pub fn max(&self, axis: usize) -> Self {
        Self::apply("max", Op::Max(axis), &[self])
    }

    /// Where along an axis the first maximum is, or the first NaN, as `i64`. The axis stays with size 1.
    #[track_caller]
    pub fn argmax(&self, axis: usize) -> Self {
        Self::apply("argmax", Op::Argmax(axis), &[self])
    }

    /// The mean of floats along an axis, which stays with size 1.
    #[track_caller]
    pub fn mean(&self, axis: usize) -> Self {
        let x = self.fit_for("mean", &[Op::Unary(Unary::Reciprocal), Op::Sum(axis)]);
        match x.spec().sizes.get(axis) {
            Some(&Size::Static(count)) => x.sum(axis).div(count as i64),
            // No op gives a dynamic size, so this counts. Nothing is less than itself, not even NaN.
            _ => {
                let ones = x.less(&x).cast(ElementType::I64).add(1);
                x.sum(axis).div(ones.sum(axis).cast(x.spec().element))
            }
        }
    }

    /// Each element as Rust's `as` converts it. As a `bool`, all but 0 is true.
    #[track_caller]
    pub fn cast(&self, to: ElementType) -> Self {
        Self::apply("cast", Op::Cast(to), &[self])
    }

    // ANCHOR: softmax
    /// Floats that are positive, and add up to 1 along an axis.
    #[track_caller]
    pub fn softmax(&self, axis: usize) -> Self {
        let x = self.fit_for("softmax", &[Op::Unary(Unary::Exp), Op::Sum(axis)]);
        let powers = x.sub(x.max(axis)).exp();
        powers.div(powers.sum(axis))
    }
    // ANCHOR_END: softmax

    /// The same tensor if some ops can take it, and otherwise their error under another name.
    #[track_caller]
    pub(super) fn fit_for(&self, name: &str, ops: &[Op]) -> Self {
        Self::attempt(name, &[self], || {
            ops.iter().try_for_each(|op| shapes::result(op, &[self.spec()]).map(drop))?;
            Ok(State::clone(&self.0))
        })
    }
}
