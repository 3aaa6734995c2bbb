//! A kernel has no C library. The optimizer has polynomials for the common functions, and this makes
//! the others of `nn` out of those.

mod remainder;

use std::f64::consts::FRAC_PI_2;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, MATH};
use mountain_goat_bridge::{Builder, Dialect, Editor, Op, Pass, Result, Value};

use crate::outline::is_in_kernel;

/// `--expand-math`
pub struct ExpandMath;

impl Pass for ExpandMath {
    const NAME: &str = "expand-math";
    const DESCRIPTION: &str =
        "In kernels, write tan, sinh, asin and their like with other functions";
    const CREATES: &[Dialect] = &[ARITH, MATH];

    fn run(module: &mut Editor) -> Result {
        module.rewrite::<Op>(|b, op| {
            Ok(match op.name() {
                "arith.remf" if is_in_kernel(op) => {
                    Some(remainder::of(b, op.operand(0), op.operand(1)))
                }
                name if op.dialect() == "math" && is_in_kernel(op) => {
                    expand(b, name, op.operand(0))
                }
                _ => None,
            }
            .map(|result| vec![result]))
        })
    }
}

fn expand<'c>(b: &Builder<'c>, name: &str, x: Value<'c>) -> Option<Value<'c>> {
    let number = |number| b.float(x.r#type(), number);
    let (over, root) = (|x, y| b.binary("arith.divf", x, y), |x| b.unary("math.sqrt", x));
    let around_one = || [b.binary("arith.subf", number(1.0), x), b.addf(number(1.0), x)];
    Some(match name {
        "math.absi" => b.binary("arith.maxsi", x, b.binary("arith.subi", b.zero(x.r#type()), x)),
        "math.rsqrt" => over(number(1.0), root(x)),
        "math.tan" => over(b.unary("math.sin", x), b.unary("math.cos", x)),
        "math.cosh" => cosh(b, x),
        // A difference of two exponentials would lose the digits of a small result.
        "math.sinh" => b.mulf(b.unary("math.tanh", x), cosh(b, x)),
        "math.atan" => atan(b, x),
        "math.asin" => {
            let [below, above] = around_one();
            atan(b, over(x, root(b.mulf(below, above))))
        }
        "math.acos" => {
            let [below, above] = around_one();
            b.mulf(number(2.0), atan(b, root(over(below, above))))
        }
        _ => return None,
    })
}

/// From `exp(|x| / 2)`, which overflows no sooner than the result does.
fn cosh<'c>(b: &Builder<'c>, x: Value<'c>) -> Value<'c> {
    let half = b.float(x.r#type(), 0.5);
    let root = b.unary("math.exp", b.mulf(half, b.unary("math.absf", x)));
    b.addf(b.mulf(b.mulf(half, root), root), b.binary("arith.divf", half, b.mulf(root, root)))
}

/// Takes the angle below an eighth of a turn, halves it twice, and sums Taylor's series.
fn atan<'c>(b: &Builder<'c>, x: Value<'c>) -> Value<'c> {
    let number = |number| b.float(x.r#type(), number);
    let (size, one) = (b.unary("math.absf", x), number(1.0));
    let is_steep = b.cmpf("ogt", size, one);
    let halve = |slope| {
        b.binary("arith.divf", slope, b.addf(one, b.unary("math.sqrt", b.fma(slope, slope, one))))
    };
    let slope = halve(halve(b.select(is_steep, b.binary("arith.divf", one, size), size)));

    let (terms, square) = (if x.r#type().is_f64() { 12 } else { 6 }, b.mulf(slope, slope));
    let coefficients =
        (0..terms).rev().map(|term| number(4.0 * (-1_f64).powi(term) / f64::from(2 * term + 1)));
    let series = coefficients.reduce(|sum, next| b.fma(sum, square, next)).expect("it has a term");
    let angle = b.mulf(series, slope);
    let angle = b.select(is_steep, b.binary("arith.subf", number(FRAC_PI_2), angle), angle);
    b.binary("math.copysign", angle, x)
}
