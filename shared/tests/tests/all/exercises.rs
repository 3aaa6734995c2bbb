//! The book's exercises. A reader edits the starters, so only CI expects them to be unsolved.

use std::env;

use mountain_goat_book::Run;

use crate::support::{Shell, assert_contains, root};

fn starters_are_untouched() -> bool {
    env::var_os("CI").is_some()
}

#[test]
fn every_solution_passes() {
    for exercise in ::exercises::all() {
        let command = format!("cargo run -p exercises -- {} --solution", exercise.name);
        assert_eq!(Shell::new().stdout(&command), format!("{}: solved\n", exercise.name));
    }
}

#[test]
fn every_starter_gets_a_verdict_and_in_ci_fails() {
    for exercise in ::exercises::all() {
        let outcome = Shell::new().run(&format!("cargo run -p exercises -- {}", exercise.name));
        let is_unsolved = starters_are_untouched() || outcome.status != 0;
        let (status, verdict) = if is_unsolved { (1, "not solved yet") } else { (0, "solved") };
        assert_eq!(outcome.status, status, "{outcome:#?}");
        assert_contains(&outcome.stdout, &format!("{}: {verdict}\n", exercise.name));
    }
}

#[test]
fn every_exercise_has_its_files_and_is_on_its_page() {
    let runs = mountain_goat_book::runs(&root()).unwrap();
    for exercise in ::exercises::all() {
        for file in exercise.files {
            assert!(root().join("book/exercises/src/starters").join(file).exists(), "{file}");
        }
        let command = format!("cargo run -p exercises -- {}", exercise.name);
        let page = format!("exercises/ch{:02}.md", exercise.chapter);
        let shows_it = |run: &Run| run.command == command && run.place.to_string().contains(&page);
        assert!(runs.iter().any(shows_it), "{page} does not run `{command}`");
    }
}

#[test]
fn an_unknown_name_is_bad_usage() {
    let outcome = Shell::new().run("cargo run -p exercises -- climb");
    assert_eq!(outcome.status, 2);
    assert_contains(&outcome.stderr, "there is no exercise called `climb`");
}

#[test]
fn only_the_lying_model_corrupts_its_operand() {
    let output = Shell::new().stdout("cargo run -p exercises -- demo lying-model");
    let (truthful, lying) = output.split_once("\n\n").unwrap();
    assert_contains(truthful, "%a   = [1, 2, 3]");
    assert_contains(lying, "%a   = [11, 22, 33]");
}
