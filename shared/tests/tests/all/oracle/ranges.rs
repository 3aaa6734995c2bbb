//! A range must hold what a fast compiler gives, and nothing that is plainly wrong.

use indoc::indoc;
use mountain_goat_interpreter::Precision::F32;
use mountain_goat_interpreter::{Liberties, Tensor};
use proptest::collection::vec;
use proptest::num::f32::ANY;
use proptest::prelude::*;

use super::known_answers::{apply, call, vector};
use super::runner;
use super::terms::{FAST, PLAIN};

#[test]
fn a_product_holds_every_order_with_and_without_fma() {
    let number = || prop_oneof![20 => -4.0_f32..4.0, 1 => ANY];
    let holds = |terms: Vec<(f32, f32)>| {
        let row = Tensor::new(F32, &[1, terms.len()], terms.iter().map(|it| it.0.into()));
        let column = Tensor::new(F32, &[terms.len(), 1], terms.iter().map(|it| it.1.into()));
        let range = apply("matmul %0, %1", &[row, column], &[1, 1], FAST).elements()[0];

        let fused = |sum, &(a, b): &(f32, f32)| a.mul_add(b, sum);
        let lane = |first| terms.iter().skip(first).step_by(4).fold(-0.0, fused);
        let sums = [
            terms.iter().rev().map(|(a, b)| a * b).sum(),
            terms.iter().fold(0.0, fused),
            (lane(0) + lane(2)) + (lane(1) + lane(3)),
        ];
        prop_assert!(sums.iter().all(|&sum| range.contains(sum.into())), "{sums:?}: {range}");
        Ok(())
    };
    runner(300, 0).run(&vec((number(), number()), 1..30), holds).unwrap();
}

#[test]
fn a_contracted_product_may_keep_its_low_digits() {
    let program = indoc! {"
        !t = tensor<1xf64>
        func.func @f(%x: !t) -> !t {
          %square = mg.mul %x, %x : !t, !t -> !t
          %r = mg.sub %square, %x : !t, !t -> !t
          return %r : !t
        }
    "};
    let x = 1.0 + 2_f64.powi(-30);
    let range = |liberties| call(program, &[vector(&[x])], liberties).unwrap()[0].elements()[0];
    let (rounded, fused) = (x * x - x, x.mul_add(x, -x));
    assert!(range(PLAIN).contains(rounded) && !range(PLAIN).contains(fused));
    assert!(range(FAST).contains(rounded) && range(FAST).contains(fused));
    assert!(range(FAST).width() < 1e-15);
}

#[test]
fn doubt_about_a_sign_reaches_the_ops_that_follow() {
    let program = indoc! {"
        !t = tensor<1xf64>
        func.func @f(%x: !t, %y: !t) -> (!t, !t, !t) {
          %e = mg.exp %x : !t -> !t
          %nearly_zero = mg.sub %e, %y : !t, !t -> !t
          %root = mg.sqrt %nearly_zero : !t -> !t
          %ge = mg.ge %e, %y : !t, !t -> !t
          %quotient = mg.div %y, %nearly_zero : !t, !t -> !t
          return %root, %ge, %quotient : !t, !t, !t
        }
    "};
    let ranges = |liberties| {
        let results = call(program, &[vector(&[0.5]), vector(&[0.5_f64.exp()])], liberties);
        results.unwrap().iter().map(|it| it.elements()[0].to_string()).collect::<Vec<_>>()
    };
    assert_eq!(ranges(Liberties::NONE), ["0.0", "1.0", "inf"]);
    let root = format!("-0.0 to {:?} or NaN", f64::EPSILON.sqrt());
    assert_eq!(ranges(PLAIN), [&*root, "0.0 to 1.0", "-inf to inf"]);
}
