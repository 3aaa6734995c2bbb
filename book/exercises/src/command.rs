//! The command line.

use std::ffi::OsString;
use std::process::ExitCode;

use mountain_goat_runtime::signals;

use crate::{Exercise, Verdict, all, child, demos, starters, toy};

const USAGE: &str = "\
usage: cargo run -p exercises                      list the exercises and their state
       cargo run -p exercises -- NAME              check your attempt
       cargo run -p exercises -- NAME --solution   check the solution, and the check itself
       cargo run -p exercises -- optimizer FILE    run ch08, with your pass from merge-exps
       cargo run -p exercises -- toy NAME FILE     run ch12, with your answer to one of its exercises
       cargo run -p exercises -- demo lying-model  run chapter 5's demonstration
       cargo run -p exercises -- demo shape-error  run chapter 10's
       cargo run -p exercises -- demo blocks       run chapter 11's
       cargo run -p exercises -- demo wrong-rule   run chapter 14's";

/// The whole of `main`, given the words that follow the program's name. The status is 1 for an
/// exercise that is not solved, and 2 for bad usage.
pub fn main(words: Vec<OsString>) -> ExitCode {
    signals::exit_quietly_on_closed_pipe();
    if let Some(status) = child::serve() {
        return status;
    }
    if words.first().is_some_and(|word| word == "optimizer") {
        return mountain_goat_driver::main_with(starters::merge_exps::chapter, words[1..].to_vec());
    }
    if let [first, name, rest @ ..] = &words[..]
        && first == "toy"
    {
        let chapter = match name.to_str() {
            Some("diagonal") => toy::chapter::<starters::diagonal::Diagonal>,
            Some("repeat") => toy::chapter::<starters::repeat::Repeat>,
            Some("round") => toy::chapter::<starters::round::Round>,
            _ => return misused("after `toy` comes diagonal, repeat or round"),
        };
        return mountain_goat_driver::main_with(chapter, rest.to_vec());
    }
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    match words.iter().map(|word| &**word).collect::<Vec<_>>()[..] {
        [] => list(),
        ["-h" | "--help"] => {
            println!("{USAGE}");
            ExitCode::SUCCESS
        }
        ["demo", "lying-model"] => finish(demos::lying_model::run()),
        ["demo", "shape-error"] => finish(demos::shape_error::run()),
        ["demo", "blocks"] => finish(demos::forgotten_blocks::run()),
        ["demo", "wrong-rule"] => finish(demos::wrong_rule::run()),
        [name] => check(name, false),
        [name, "--solution"] => check(name, true),
        _ => misused("these arguments make no sense"),
    }
}

fn list() -> ExitCode {
    for exercise in all() {
        let state = if child::check(exercise, false).is_ok() { "solved" } else { "to do" };
        println!("ch{:02}  {:16}  {state}", exercise.chapter, exercise.name);
    }
    ExitCode::SUCCESS
}

fn check(name: &str, solution: bool) -> ExitCode {
    let Some(exercise) = all().into_iter().find(|exercise| exercise.name == name) else {
        return misused(&format!("there is no exercise called `{name}`"));
    };
    match child::check(exercise, solution) {
        Ok(()) => {
            println!("{name}: solved");
            ExitCode::SUCCESS
        }
        Err(complaint) => {
            println!("{name}: not solved yet\n\n{}\n\n{}", complaint.trim(), files(exercise));
            ExitCode::FAILURE
        }
    }
}

fn files(exercise: Exercise) -> String {
    let line = |file| format!("Edit book/exercises/src/starters/{file}");
    exercise.files.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn finish(verdict: Verdict) -> ExitCode {
    let Err(complaint) = verdict else { return ExitCode::SUCCESS };
    eprintln!("error: {complaint}");
    ExitCode::FAILURE
}

fn misused(complaint: &str) -> ExitCode {
    eprintln!("error: {complaint}\n\n{USAGE}");
    ExitCode::from(2)
}
