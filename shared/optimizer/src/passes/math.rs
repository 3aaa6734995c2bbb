//! Elementary functions as polynomials. LLVM would call the C library once for each lane.
//!
//! Upstream's approximations clamp their arguments, so infinities and very small results come out
//! wrong, and they cover only `f32`.

mod exp;
mod far_angles;
mod log;
mod tables;
mod waves;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, MATH, SCF, VECTOR};
use mountain_goat_bridge::{Builder, Dialect, Editor, Op, Pass, PassOption, Result, Type, Value};

use tables::Format;

/// `--approximate-math`
pub struct ApproximateMath;

impl Pass for ApproximateMath {
    const NAME: &str = "approximate-math";
    const DESCRIPTION: &str = "Replace exp, tanh, erf, log, powf, sin and cos with polynomials";
    const CREATES: &[Dialect] = &[ARITH, MATH, SCF, VECTOR];
    const OPTIONS: &[PassOption] = &[PassOption::new(
        "standalone",
        "false",
        "For a target with neither vectors nor a C library: work only in a gpu.module, and on scalars",
    )];

    fn run(module: &mut Editor) -> Result {
        let standalone = module.option("standalone")?;
        module.rewrite::<Op>(|b, op| Ok(approximate(b, op, standalone).map(|result| vec![result])))
    }
}

/// The ops that become a long chain of steps.
pub fn is_approximated(op: Op) -> bool {
    matches!(
        op.name(),
        "math.exp" | "math.tanh" | "math.erf" | "math.log" | "math.powf" | "math.sin" | "math.cos"
    )
}

/// Has an `exp` give 0 where its result would be near the smallest normal number, or below.
pub const MAY_VANISH: &str = "plan.may_vanish";

fn approximate<'c>(b: &Builder<'c>, op: Op<'c>, standalone: bool) -> Option<Value<'c>> {
    let x = is_approximated(op).then(|| op.operand(0))?;
    let is_on_host = || op.outwards().all(|holder| holder.name() != "gpu.module");
    let format = Format::of(b.element_type(x)).filter(|_| !(standalone && is_on_host()))?;
    let apply = |function: &dyn Fn(&Math<'c>, Value<'c>) -> Value<'c>| {
        let like = if standalone || x.r#type().is_vector() { x } else { b.broadcast(x, 1) };
        let result = function(&Math { b: *b, format, like }, like);
        if like == x { result } else { b.first_lane(result) }
    };
    Some(match op.name() {
        "math.exp" if op.attribute::<()>(MAY_VANISH).is_some() || is_added_to_one(b, op) => {
            apply(&Math::exp_or_zero)
        }
        "math.exp" => apply(&Math::exp),
        "math.tanh" => apply(&Math::tanh),
        "math.erf" if format.bits == 32 && is_added_to_one(b, op) => apply(&Math::coarse_erf),
        "math.erf" => apply(&Math::erf),
        // For one number at a time, the C library is as quick.
        _ if b.lanes(x).is_none() && !standalone => return None,
        "math.log" => apply(&Math::log),
        "math.sin" => apply(&Math::sin),
        "math.cos" => apply(&Math::cos),
        _ => small_power(b, x, op.operand(1))
            .unwrap_or_else(|| apply(&|math, x| math.pow(x, op.operand(1)))),
    })
}

/// A sigmoid adds 1 to its `exp`, and a GELU to its `erf`. Beside that, a small number's digits are lost anyway.
fn is_added_to_one<'c>(b: &Builder<'c>, op: Op<'c>) -> bool {
    let is_one = |value| b.splat_float(value) == Some(1.0);
    op.result(0)
        .users()
        .iter()
        .all(|user| user.name() == "arith.addf" && user.operands().any(is_one))
}

fn small_power<'c>(b: &Builder<'c>, x: Value<'c>, exponent: Value<'c>) -> Option<Value<'c>> {
    Some(match b.splat_float(exponent)? {
        1.0 => x,
        2.0 => b.mulf(x, x),
        3.0 => b.mulf(b.mulf(x, x), x),
        _ => return None,
    })
}

struct Math<'c> {
    b: Builder<'c>,
    format: &'static Format,
    /// A value of the type that all the floats have.
    like: Value<'c>,
}

impl<'c> Math<'c> {
    /// By Horner's rule. The constant term comes first.
    fn polynomial(&self, coefficients: &[f64], x: Value<'c>) -> Value<'c> {
        let terms = coefficients.iter().rev().map(|&number| self.float(number));
        terms.reduce(|sum, term| self.b.fma(sum, x, term)).expect("it has a term")
    }

    /// The whole number nearest to `x * factor`, as a float and as an integer. Adding a number this
    /// large leaves no bits for a fraction.
    fn nearest(&self, x: Value<'c>, factor: f64) -> (Value<'c>, Value<'c>) {
        let (b, large) = (&self.b, self.large());
        let sum = b.fma(x, self.float(factor), large);
        (self.minus(sum, large), b.binary("arith.subi", self.bits(sum), self.bits(large)))
    }

    fn large(&self) -> Value<'c> {
        self.float(1.5 * 2_f64.powi(self.format.fraction_bits))
    }

    fn minus(&self, x: Value<'c>, y: Value<'c>) -> Value<'c> {
        self.b.binary("arith.subf", x, y)
    }

    fn bits(&self, float: Value<'c>) -> Value<'c> {
        self.b.op("arith.bitcast").operand(float).value(self.integers())
    }

    fn with_bits(&self, bits: Value<'c>) -> Value<'c> {
        self.b.op("arith.bitcast").operand(bits).value(self.like.r#type())
    }

    fn power_of_two(&self, n: Value<'c>) -> Value<'c> {
        let (b, format) = (&self.b, self.format);
        let exponent = b.binary("arith.addi", n, self.integer(format.exponent_bias));
        self.with_bits(b.binary("arith.shli", exponent, self.integer(format.fraction_bits.into())))
    }

    fn at_most(&self, x: Value<'c>, limit: f64) -> Value<'c> {
        let limit = self.float(limit);
        self.b.select(self.b.cmpf("ogt", x, limit), limit, x)
    }

    fn float(&self, number: f64) -> Value<'c> {
        self.spread(self.b.float(self.b.element_type(self.like), number))
    }

    fn integer(&self, number: i64) -> Value<'c> {
        self.spread(self.b.integer(self.b.integer_type(self.format.bits), number))
    }

    fn spread(&self, scalar: Value<'c>) -> Value<'c> {
        match self.b.type_like(self.like, scalar.r#type()) {
            vector if vector.is_vector() => {
                self.b.op("vector.broadcast").operand(scalar).value(vector)
            }
            _ => scalar,
        }
    }

    fn integers(&self) -> Type<'c> {
        self.b.type_like(self.like, self.b.integer_type(self.format.bits))
    }
}
