//! What the book shows: the output of its commands, and the references that are generated.

use std::env;

use mountain_goat_book::Run;
use snapshots::{Shell, Snapshot, root, snapshot};

use crate::map_on_all_cores;
use crate::stages::await_review;

#[test]
fn every_command_gives_the_output_shown() {
    let of = |run: &Run| Snapshot::new(&run.folder, &run.name);
    let waits = |run: &Run| await_review() || (checks_an_attempt(run) && is_kept(&of(run)));
    let (later, now): (Vec<_>, Vec<_>) =
        mountain_goat_book::runs(&root()).unwrap().into_iter().partition(waits);
    later.iter().for_each(|run| of(run).pass_over());

    let transcripts =
        map_on_all_cores(&now, |run| Shell::new().run(&run.command).transcript(&run.command));
    for (run, transcript) in now.iter().zip(transcripts) {
        match transcript.contains("there is no Vulkan device") && env::var_os("CI").is_none() {
            true => of(run).pass_over(),
            false => of(run).assert(&transcript),
        }
    }
}

/// What such a command prints changes as a reader works on the exercise.
fn checks_an_attempt(run: &Run) -> bool {
    run.command.starts_with("cargo run -p exercises")
        && !run.command.contains(" demo ")
        && !run.command.contains(" --solution")
}

/// Only CI knows that the starters are untouched, and an author who asks to record them anew.
fn is_kept(snapshot: &Snapshot) -> bool {
    let is_recording = env::var("INSTA_UPDATE").is_ok_and(|it| it == "always");
    env::var_os("CI").is_none() && !is_recording && snapshot.path().exists()
}

#[test]
fn the_reference_follows_the_ods_file() {
    snapshot("appendix", "mg-reference", mg::REFERENCE);
}

#[test]
fn the_reference_of_the_optimizer_follows_its_ods_file() {
    snapshot("appendix", "plan-reference", mountain_goat_optimizer::REFERENCE);
}

#[test]
fn the_reference_of_chapter_12_follows_its_ods_file() {
    snapshot("appendix", "toy-reference", ch12::toy::REFERENCE);
}

#[test]
fn the_reference_of_chapter_14_follows_its_ods_file() {
    snapshot("appendix", "train-reference", ch14::train::REFERENCE);
}

#[test]
fn the_reference_of_chapter_11_follows_its_ods_file() {
    snapshot("appendix", "bril-reference", ch11::bril::REFERENCE);
}

#[test]
fn the_references_of_chapter_9_follow_its_code() {
    // ODS lists the element types for every operand. The page has them once, at its top.
    let elements = " of 32-bit float or 64-bit float or 1-bit signless integer or 8-bit signless \
                    integer or 32-bit signless integer or 64-bit signless integer values";
    snapshot("appendix", "nn-reference", &ch09::nn::REFERENCE.replace(elements, ""));
    snapshot("appendix", "onnx-operators", &ch09::operator_reference());
}
