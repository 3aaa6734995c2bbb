//! Every route must agree with the interpreter on random programs.
//!
//! `ORACLE_CASES` sets the number of programs, and `ORACLE_SEED` chooses other ones:
//!
//! ```sh
//! ORACLE_CASES=20000 ORACLE_SEED=1 cargo test -p snapshots routes_agree_on_small -- --nocapture
//! ```

mod compare;
mod generate;
mod gpu;
mod known_answers;
mod models;
mod neon;
mod ranges;
mod sensitivity;
mod terms;

use std::cell::Cell;
use std::fmt::Debug;
use std::thread;

use mountain_goat_interpreter::Liberties;
use mountain_goat_runtime::OptLevel::{O0, O1, O2, O3};
use mountain_goat_runtime::Target;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

use crate::support::{setting, targets};
use compare::{Expected, Verdict};
use generate::{Constants, Profile, Recipe};
use terms::Route;

#[test]
fn routes_agree_on_small_programs() {
    agree_on(Profile::Small, 100);
}

#[test]
fn routes_agree_on_long_programs() {
    agree_on(Profile::Long, 2);
}

#[test]
fn routes_agree_on_wide_tensors() {
    agree_on(Profile::Wide, 20);
}

/// On failure, shrinks the program and shows it.
fn agree_on(profile: Profile, cases: u32) {
    let routes: Vec<_> = Route::all().filter(|it| it.terms.profiles.contains(&profile)).collect();
    assert!(!routes.is_empty(), "no route asks for {profile:?}");
    for_cases(cases, any_case(profile), |(recipe, targets)| check(&recipe, &routes, &targets));
}

/// Checks so many cases, unless the environment asks for others.
fn for_cases<S: Strategy>(cases: u32, any: S, check: impl Fn(S::Value) -> Verdict) {
    let (cases, seed) = (setting("ORACLE_CASES", cases), setting("ORACLE_SEED", 0));
    let done = Cell::new(0);
    let outcome = runner(cases, seed).run(&any, |case| {
        if done.replace(done.get() + 1) % 100 == 99 {
            eprintln!(
                "{}: program {} of {cases}",
                thread::current().name().unwrap_or("a test"),
                done.get()
            );
        }
        check(case).map_err(TestCaseError::fail)
    });
    expect_success(outcome, seed);
}

fn expect_success(outcome: Result<(), TestError<impl Debug>>, seed: u32) {
    match outcome {
        Ok(()) => {}
        Err(TestError::Fail(reason, case)) => panic!("seed {seed}, {case:?}\n{reason}"),
        Err(abort) => panic!("{abort}"),
    }
}

/// A program, and a target for each of its two forms. The default level gets extra turns.
fn any_case(profile: Profile) -> impl Strategy<Value = (Recipe, [Target; 2])> {
    let target = || {
        (select(targets()), select(&[O0, O1, O2, O3, O3][..])).prop_map(|(mut target, level)| {
            target.level = level;
            target
        })
    };
    (Recipe::any(profile), [target(), target()])
}

/// Runs a program twice by each route: where its constants can be folded, and where they cannot.
fn check(recipe: &Recipe, routes: &[Route], targets: &[Target; 2]) -> Verdict {
    let programs = [Constants::InPlace, Constants::AsArguments].map(|it| recipe.program(it));
    let [folded, run] = programs.each_ref().map(|it| Expected::of(it, Liberties::NONE).to_string());
    if folded != run {
        return Err(format!("the two forms mean different things:\n{}", programs.concat()));
    }
    for route in routes {
        for (program, target) in programs.iter().zip(targets) {
            let expected = Expected::of(program, route.terms.liberties);
            compare::compiled(route, program, target.clone(), &expected)
                .map_err(|why| format!("{} for {target:?}: {why}\n\n{program}", route.name))?;
        }
    }
    Ok(())
}

fn runner(cases: u32, seed: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(seed.into()),
        max_shrink_iters: 200,
        failure_persistence: None,
        ..Config::default()
    })
}
