//! `exp`, `tanh` and `erf` as polynomials. LLVM would call the C library once for each lane.
//!
//! Upstream's approximations clamp their arguments, so infinities and very small results come out
//! wrong, and they cover only `f32`.

mod tables;

use std::f64::consts::LOG2_E;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, MATH, VECTOR};
use mountain_goat_bridge::{Builder, Dialect, Editor, Op, Pass, Result, Type, Value};

use tables::{ERF_FAR_CENTRE, Format};

/// `--approximate-math`
pub struct ApproximateMath;

impl Pass for ApproximateMath {
    const NAME: &str = "approximate-math";
    const DESCRIPTION: &str = "Replace math.exp, math.tanh and math.erf with polynomials";
    const CREATES: &[Dialect] = &[ARITH, MATH, VECTOR];

    fn run(module: &mut Editor) -> Result {
        module.rewrite::<Op>(|b, op| Ok(approximate(b, op).map(|result| vec![result])))
    }
}

fn approximate<'c>(b: &Builder<'c>, op: Op<'c>) -> Option<Value<'c>> {
    let function = match op.name() {
        "math.exp" => Math::exp,
        "math.tanh" => Math::tanh,
        "math.erf" => Math::erf,
        _ => return None,
    };
    let (x, format) = (op.operand(0), Format::of(b.element_type(op.operand(0)))?);
    let vector = if x.r#type().is_vector() { x } else { b.broadcast(x, 1) };
    let result = function(&Math { b: *b, format, like: vector }, vector);
    Some(if vector == x { result } else { b.first_lane(result) })
}

struct Math<'c> {
    b: Builder<'c>,
    format: &'static Format,
    /// A vector of the type that all the floats have.
    like: Value<'c>,
}

impl<'c> Math<'c> {
    // ANCHOR: exp
    /// `exp(x) = 2^n * exp(r)`. A NaN passes every comparison by, and then spreads by itself.
    fn exp(&self, x: Value<'c>) -> Value<'c> {
        let (b, (lowest, highest)) = (&self.b, self.format.exp_range);
        // Arithmetic that underflows is very slow on some CPUs, so those lanes compute exp(0).
        let (vanishes, zero) = (b.cmpf("olt", x, self.float(lowest)), self.float(0.0));
        let (n, excess) = self.split(b.select(vanishes, zero, self.at_most(x, highest)));
        // 2^n itself may be out of range when the result is not.
        let half = b.binary("arith.shrsi", n, self.integer(1));
        let first = self.power_of_two(half);
        let result =
            b.mulf(b.fma(excess, first, first), self.power_of_two(b.binary("arith.subi", n, half)));
        b.select(vanishes, zero, result)
    }

    /// The integer `n` nearest to `x / ln 2`, and `exp(r) - 1` for the rest `r = x - n * ln 2`.
    fn split(&self, x: Value<'c>) -> (Value<'c>, Value<'c>) {
        let b = &self.b;
        // Adding a number this large leaves no bits for a fraction.
        let large = self.float(1.5 * 2_f64.powi(self.format.fraction_bits));
        let sum = b.fma(x, self.float(LOG2_E), large);
        let n = b.binary("arith.subf", sum, large);
        let r = self.format.ln_2.iter().fold(x, |r, &part| b.fma(n, self.float(-part), r));

        let factorials =
            (2..=self.format.exp_degree).map(|degree| (2..=degree).map(f64::from).product());
        let series = self.polynomial(&factorials.map(f64::recip).collect::<Vec<_>>(), r);
        let bits = |float| b.op("arith.bitcast").operand(float).value(self.integers());
        (b.binary("arith.subi", bits(sum), bits(large)), b.fma(series, b.mulf(r, r), r))
    }
    // ANCHOR_END: exp

    /// `tanh(x) = e / (e + 2)`, where `e = exp(2x) - 1` is computed without cancelling.
    fn tanh(&self, x: Value<'c>) -> Value<'c> {
        let b = &self.b;
        let size = self.at_most(b.unary("math.absf", x), 20.0);
        let (n, excess) = self.split(b.addf(size, size));
        let power = self.power_of_two(n);
        let e = b.fma(power, excess, b.addf(power, self.float(-1.0)));
        b.binary("math.copysign", b.binary("arith.divf", e, b.addf(e, self.float(2.0))), x)
    }

    /// An odd polynomial near zero, and `1 - exp(polynomial)` further out.
    fn erf(&self, x: Value<'c>) -> Value<'c> {
        let (b, format) = (&self.b, self.format);
        let size = self.at_most(b.unary("math.absf", x), format.erf_limit);
        let near = b.fma(self.polynomial(format.erf_near, b.mulf(size, size)), size, size);
        let (n, excess) =
            self.split(self.polynomial(format.erf_far, b.addf(size, self.float(-ERF_FAR_CENTRE))));
        let power = self.power_of_two(n);
        let far = b.binary("arith.subf", self.float(1.0), b.fma(excess, power, power));
        b.binary("math.copysign", b.select(b.cmpf("olt", size, self.float(1.0)), near, far), x)
    }

    /// By Horner's rule. The constant term comes first.
    fn polynomial(&self, coefficients: &[f64], x: Value<'c>) -> Value<'c> {
        let terms = coefficients.iter().rev().map(|&number| self.float(number));
        terms.reduce(|sum, term| self.b.fma(sum, x, term)).expect("it has a term")
    }

    fn power_of_two(&self, n: Value<'c>) -> Value<'c> {
        let (b, format) = (&self.b, self.format);
        let exponent = b.binary("arith.addi", n, self.integer(format.exponent_bias));
        let bits = b.binary("arith.shli", exponent, self.integer(format.fraction_bits.into()));
        b.op("arith.bitcast").operand(bits).value(self.like.r#type())
    }

    fn at_most(&self, x: Value<'c>, limit: f64) -> Value<'c> {
        let limit = self.float(limit);
        self.b.select(self.b.cmpf("ogt", x, limit), limit, x)
    }

    fn float(&self, number: f64) -> Value<'c> {
        let scalar = self.b.float(self.b.element_type(self.like), number);
        self.b.op("vector.broadcast").operand(scalar).value(self.like.r#type())
    }

    fn integer(&self, number: i64) -> Value<'c> {
        let scalar = self.b.integer(self.b.integer_type(self.format.bits), number);
        self.b.op("vector.broadcast").operand(scalar).value(self.integers())
    }

    fn integers(&self) -> Type<'c> {
        self.b.type_like(self.like, self.b.integer_type(self.format.bits))
    }
}
