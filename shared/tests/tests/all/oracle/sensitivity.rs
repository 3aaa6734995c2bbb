//! The property test is worth only as much as its programs reach and its ranges exclude.

use std::cell::RefCell;
use std::num::FpCategory;

use mg::MgOp;
use mountain_goat_bridge::View;
use mountain_goat_interpreter::{Liberties, Range, Tensor};
use mountain_goat_runtime::{OptLevel, Printed};

use super::terms::{FAST, PLAIN};
use super::{Constants, Expected, Profile, Route, any_case, compare, runner};
use crate::support::{assert_contains, emit};

/// The first programs of the property test, with its default seed.
fn programs(profile: Profile, count: u32) -> Vec<String> {
    let programs = RefCell::new(Vec::new());
    let outcome = runner(count, 0).run(&any_case(profile), |(recipe, _)| {
        programs.borrow_mut().push(recipe.program(Constants::InPlace));
        Ok(())
    });
    outcome.unwrap();
    programs.into_inner()
}

fn printed(programs: &[String], liberties: Liberties) -> Vec<Tensor> {
    programs.iter().flat_map(|program| Expected::of(program, liberties).printed).collect()
}

#[test]
fn programs_reach_every_op_rank_and_kind_of_number() {
    let programs = programs(Profile::Small, 100);
    let live = programs.iter().map(|it| emit(&ch01::chapter(), it, "canonical").unwrap());
    let live: String = live.collect();
    for name in MgOp::NAMES.iter().chain(&["tensor.cast", "arith.constant", "call"]) {
        assert_contains(&live, &format!(" {name} "));
    }

    let tensors = printed(&programs, Liberties::NONE);
    assert!((0..=4).all(|rank| tensors.iter().any(|it| it.sizes().len() == rank)));
    assert!(tensors.iter().any(|it| it.elements().is_empty()));
    let values: Vec<_> = tensors.iter().flat_map(|it| it.values().unwrap()).collect();
    for wanted in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -0.0] {
        assert!(values.iter().any(|&it| Range::exactly(wanted).contains(it)), "no {wanted:?}");
    }
    assert!(values.iter().any(|it| it.classify() == FpCategory::Subnormal));

    let failures = programs.iter().filter(|it| Expected::of(it, PLAIN).outcome.is_err()).count();
    assert!((5..30).contains(&failures), "{failures} of 100 programs fail a check");
}

#[test]
fn long_programs_have_their_loops_outlined() {
    let programs = programs(Profile::Long, 2);
    assert!(programs.iter().any(|it| Expected::of(it, PLAIN).outcome.is_ok()));
    for program in programs {
        let functions =
            |stage| emit(&ch04::chapter(), &program, stage).unwrap().matches("func.func").count();
        assert!(functions("cf") > functions("affine") + 4);
    }
}

#[test]
fn most_elements_are_finite_and_have_a_tight_range() {
    for (profile, count) in [(Profile::Small, 200), (Profile::Wide, 20)] {
        let programs = programs(profile, count);
        let elements = |liberties| -> Vec<Range> {
            printed(&programs, liberties).iter().flat_map(Tensor::elements).copied().collect()
        };
        let exact: Vec<_> =
            elements(Liberties::NONE).iter().map(|it| it.value().unwrap()).collect();
        let share = |count: usize| count as f64 / exact.len() as f64;
        let finite = share(exact.iter().filter(|it| it.is_finite()).count());
        assert!(finite > 0.75, "{profile:?}: {finite} are finite");

        for (liberties, tolerance) in [(PLAIN, 1e-5), (FAST, 1e-2)] {
            let ranges = elements(liberties);
            let pairs = || ranges.iter().zip(&exact);
            assert!(pairs().all(|(range, &x)| range.contains(x)));
            let is_tight =
                |(range, x): &(&Range, &f64)| range.width() <= tolerance * x.abs().max(1.0);
            let tight = share(pairs().filter(is_tight).count());
            assert!(tight > 0.9, "{profile:?}, {liberties:?}: {tight} are tight");
        }
    }
}

/// A wrong lowering of an op is a right lowering of another op. So each row stands for a bug.
const BUGS: &[(&str, &str)] = &[
    ("mg.sub", "mg.add"),
    ("mg.relu", "mg.neg"),
    ("mg.log", "mg.sqrt"),
    ("reversed = true", "reversed = false"),
    (r#"kind = "max""#, r#"kind = "sum""#),
];

#[test]
fn a_wrong_lowering_is_caught_even_with_every_liberty() {
    let (programs, route) = (programs(Profile::Small, 100), Route::all().next().unwrap());
    for (right, wrong) in BUGS {
        let is_caught = |program: &String| {
            let (broken, expected) = (program.replace(right, wrong), Expected::of(program, FAST));
            let verdict = compare::compiled(&route, &broken, OptLevel::O0, &expected);
            verdict.is_err_and(|why| why.starts_with("print"))
        };
        assert!(programs.iter().filter(|it| it.contains(right)).any(is_caught), "{wrong}");
    }
}

#[test]
fn an_index_that_is_off_by_one_is_caught_even_with_every_liberty() {
    let programs = programs(Profile::Wide, 20);
    let (mut changed, mut caught) = (0, 0);
    for (exact, loose) in printed(&programs, Liberties::NONE).iter().zip(printed(&programs, FAST)) {
        let mut values = exact.values().unwrap();
        let Some(&first) = values.first() else { continue };
        if !values.iter().all(|&it| Range::exactly(first).contains(it)) {
            values.rotate_left(1);
            let shifted = Printed { sizes: exact.sizes().to_vec(), values };
            changed += 1;
            caught += usize::from(compare::prints(&[shifted], &[loose]).is_err());
        }
    }
    assert!(changed >= 10 && caught * 10 >= changed * 9, "{caught} of {changed}");
}
