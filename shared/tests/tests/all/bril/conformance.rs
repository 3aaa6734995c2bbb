//! Bril's own benchmarks, from the corpus.

use std::fs;
use std::path::PathBuf;

use super::{ROUND_TRIP, count};
use crate::support::{Shell, corpus};

#[test]
fn every_benchmark_prints_its_output_in_the_jit() {
    check_each(&[
        "ch11 TEXT ARGS",
        "ch11 - ARGS < JSON",
        &format!("ch11 TEXT {ROUND_TRIP} | ch11 - ARGS"),
    ]);
}

#[test]
fn every_benchmark_prints_its_output_as_an_executable() {
    check_each(&[
        "ch11 TEXT --emit exe -o p && ./p ARGS",
        "ch11 JSON --unchecked --emit exe -o p && ./p ARGS",
    ]);
}

#[test]
fn and_after_it_has_been_optimized() {
    check_each(&["ch13 TEXT ARGS"]);
}

#[test]
fn the_count_of_instructions_is_that_of_brili() {
    for program in programs() {
        let Ok(expected) = fs::read_to_string(program.path.with_extension("prof")) else {
            continue;
        };
        assert_eq!(program.check("ch11 -p -O0 TEXT ARGS"), expected, "{:?}", program.path);
    }
}

/// A count is no timing: it is the same on every machine.
#[test]
fn optimized_programs_execute_fewer_instructions() {
    let mut logarithms = Vec::new();
    for program in programs() {
        let [before, after] =
            ["ch11 -p -O0 TEXT ARGS", "ch13 JSON --emit json | ch11 -p -O0 - ARGS"]
                .map(|command| count(&program.check(command)) as f64);
        assert!(after <= 1.05 * before, "{:?}: {before}, and then {after}", program.path);
        logarithms.push((after / before).ln());
    }
    let mean = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
    assert!(logarithms.is_empty() || mean <= 0.75, "{mean}");
}

fn check_each(commands: &[&str]) {
    for program in programs() {
        commands.iter().for_each(|command| assert_eq!(program.check(command), ""));
    }
}

struct Benchmark {
    path: PathBuf,
    arguments: String,
}

fn programs() -> Vec<Benchmark> {
    let Some(root) = corpus("bril") else { return Vec::new() };
    let paths = |folder| fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path());
    let files =
        paths(root).flat_map(paths).filter(|it| it.extension().is_some_and(|it| it == "bril"));
    let read = |path| {
        let text = fs::read_to_string(&path).unwrap();
        let arguments = text.lines().find_map(|it| it.split_once("ARGS:"));
        Benchmark { arguments: arguments.map_or("", |it| it.1.trim()).to_owned(), path }
    };
    let programs: Vec<_> = files.map(read).collect();
    assert!(!programs.is_empty());
    programs
}

impl Benchmark {
    /// Runs a command that must print the program's output, and gives its standard error.
    fn check(&self, command: &str) -> String {
        let command = command
            .replace("ARGS", &self.arguments)
            .replace("JSON", &format!("{:?}", self.path.with_extension("json")))
            .replace("TEXT", &format!("{:?}", self.path));
        let outcome = Shell::new().run(&command);
        assert_eq!(outcome.status, 0, "`{command}`: {}", outcome.stderr);
        let expected = fs::read_to_string(self.path.with_extension("out")).unwrap();
        assert!(outcome.stdout == expected, "`{command}` prints something else");
        outcome.stderr
    }
}
