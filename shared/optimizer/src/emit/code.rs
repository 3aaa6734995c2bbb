//! Index arithmetic and loops that are written as Rust, and come out as IR. What is known at compile
//! time is worked out at once, so one generator serves static and dynamic sizes.

use std::cell::Cell;
use std::ops::{Add, Div, Mul, Rem, Sub};

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Index, Op, Type, Value};

/// The place where the next op goes.
#[derive(Clone, Copy)]
pub struct Code<'c>(&'c Cell<Builder<'c>>);

/// An index. Its operators write `arith` and `index` ops.
#[derive(Clone, Copy)]
pub struct Int<'c> {
    code: Code<'c>,
    /// A negative number is in two's complement.
    index: Index<'c>,
}

/// `first..first + count`
#[derive(Clone, Copy)]
pub struct Span<'c> {
    pub first: Int<'c>,
    pub count: Int<'c>,
}

impl<'c> Code<'c> {
    pub fn new(place: &'c Cell<Builder<'c>>) -> Self {
        Self(place)
    }

    pub fn b(self) -> Builder<'c> {
        self.0.get()
    }

    pub fn int(self, number: i64) -> Int<'c> {
        Int { code: self, index: Index::Static(number as usize) }
    }

    /// `for i in 0..count`
    pub fn repeat(self, count: Int<'c>, body: impl FnOnce(Int<'c>)) {
        self.fold(count, Vec::new(), |i, nothing| {
            body(i);
            nothing
        });
    }

    /// A loop that hands values from round to round.
    pub fn fold(
        self,
        count: Int<'c>,
        start: Vec<Value<'c>>,
        body: impl FnOnce(Int<'c>, Vec<Value<'c>>) -> Vec<Value<'c>>,
    ) -> Vec<Value<'c>> {
        match count.known() {
            Some(0) => start,
            Some(1) => body(self.int(0), start),
            _ => self.b().for_loop(count.value(), &start, |b, i, carried| {
                self.at(b, || body(Int::of(self, i), carried.to_vec()))
            }),
        }
    }

    /// Keeps LLVM from unrolling the innermost of the loops that have made a value, if any have.
    pub fn keep_rolled(self, carried: Value<'c>) {
        let is_loop = |op: &Op| op.name() == "scf.for";
        if let Some(outermost) = carried.defining_op().filter(is_loop) {
            self.b().keep_rolled(
                outermost.descendants().into_iter().rfind(is_loop).unwrap_or(outermost),
            );
        }
    }

    /// `if x == y`. `branch` is told which side it is writing.
    pub fn if_equal(self, x: Int<'c>, y: Int<'c>, mut branch: impl FnMut(bool)) {
        if let (Some(x), Some(y)) = (x.known(), y.known()) {
            return branch(x == y);
        }
        let b = self.b();
        b.if_else(b.cmpi("eq", x.value(), y.value()), |b, holds| self.at(b, || branch(holds)));
    }

    /// One value if `x == number`, and another if not.
    pub fn choose(
        self,
        (x, number): (Int<'c>, usize),
        r#type: Type<'c>,
        value: impl Fn(bool) -> Value<'c>,
    ) -> Value<'c> {
        let b = self.b();
        b.if_value(b.cmpi("eq", x.value(), b.index(number)), r#type, |b, holds| {
            self.at(b, || value(holds))
        })
    }

    /// Writes somewhere else for a while.
    pub fn at<T>(self, place: &Builder<'c>, write: impl FnOnce() -> T) -> T {
        let outer = self.0.replace(*place);
        let written = write();
        self.0.set(outer);
        written
    }
}

impl<'c> Int<'c> {
    pub fn of(code: Code<'c>, value: Value<'c>) -> Self {
        Self { code, index: Index::Dynamic(value) }
    }

    pub fn code(self) -> Code<'c> {
        self.code
    }

    pub fn known(self) -> Option<i64> {
        self.index.size().known().map(|number| number as i64)
    }

    pub fn is(self, number: usize) -> bool {
        self.known() == Some(number as i64)
    }

    pub fn value(self) -> Value<'c> {
        let b = self.code.b();
        match self.index {
            Index::Static(number) => b.integer(b.index_type(), number as i64),
            Index::Dynamic(value) => value,
        }
    }

    /// This, `max`, `/` and `%` are for numbers that are not negative.
    pub fn min(self, other: impl IntoInt<'c>) -> Self {
        self.apply("index.minu", other.into_int(self.code), i64::min)
    }

    pub fn max(self, other: impl IntoInt<'c>) -> Self {
        self.apply("index.maxu", other.into_int(self.code), i64::max)
    }

    pub fn div_ceil(self, other: impl IntoInt<'c>) -> Self {
        let other = other.into_int(self.code);
        (self + (other - 1)) / other
    }

    /// Where a nest of loops of these sizes stands after so many rounds, from the outermost loop.
    pub fn unflatten(mut self, sizes: &[Self]) -> Vec<Self> {
        let mut indices = vec![self; sizes.len()];
        for (index, &size) in indices.iter_mut().zip(sizes).skip(1).rev() {
            (*index, self) = (self % size, self / size);
        }
        indices.iter_mut().take(1).for_each(|outermost| *outermost = self);
        indices
    }

    /// The items that one of several takers gets, out of this many.
    pub fn share(self, taker: Self, takers: Self) -> Span<'c> {
        let first = self * taker / takers;
        Span { first, count: self * (taker + 1) / takers - first }
    }

    /// All of this many items.
    pub fn all(self) -> Span<'c> {
        Span { first: self.code.int(0), count: self }
    }

    fn apply(self, name: &str, other: Self, compute: fn(i64, i64) -> i64) -> Self {
        match (name, self.known(), other.known()) {
            (_, Some(x), Some(y)) => self.code.int(compute(x, y)),
            ("arith.addi" | "arith.subi", _, Some(0))
            | ("arith.muli" | "index.divu", _, Some(1)) => self,
            ("arith.addi", Some(0), _) | ("arith.muli", Some(1), _) => other,
            ("arith.muli" | "index.divu" | "index.remu", Some(0), _)
            | ("arith.muli", _, Some(0))
            | ("index.remu", _, Some(1)) => self.code.int(0),
            _ => Self::of(self.code, self.code.b().binary(name, self.value(), other.value())),
        }
    }
}

/// What can stand on the right of an operator.
pub trait IntoInt<'c> {
    fn into_int(self, code: Code<'c>) -> Int<'c>;
}

impl<'c> IntoInt<'c> for Int<'c> {
    fn into_int(self, _: Code<'c>) -> Int<'c> {
        self
    }
}

impl<'c> IntoInt<'c> for usize {
    fn into_int(self, code: Code<'c>) -> Int<'c> {
        code.int(self as i64)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $name:literal $compute:ident;)*) => {$(
        impl<'c, T: IntoInt<'c>> $trait<T> for Int<'c> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.apply($name, other.into_int(self.code), i64::$compute)
            }
        }
    )*};
}

operators! {
    Add add "arith.addi" wrapping_add;
    Sub sub "arith.subi" wrapping_sub;
    Mul mul "arith.muli" wrapping_mul;
    Div div "index.divu" wrapping_div;
    Rem rem "index.remu" wrapping_rem;
}
