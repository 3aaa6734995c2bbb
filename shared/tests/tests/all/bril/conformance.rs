//! Bril's own benchmarks, from the corpus.

use std::fs;

use super::ROUND_TRIP;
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

fn check_each(commands: &[&str]) {
    let Some(root) = corpus("bril") else { return };
    let paths = |folder| fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path());
    let files = paths(root).flat_map(paths);
    let programs: Vec<_> =
        files.filter(|it| it.extension().is_some_and(|it| it == "bril")).collect();
    assert!(!programs.is_empty());

    let shell = Shell::new();
    for path in programs {
        let text = fs::read_to_string(&path).unwrap();
        let arguments =
            text.lines().find_map(|it| it.split_once("ARGS:")).map_or("", |it| it.1.trim());
        let expected = fs::read_to_string(path.with_extension("out")).unwrap();
        for command in commands {
            let command = command
                .replace("ARGS", arguments)
                .replace("JSON", &format!("{:?}", path.with_extension("json")))
                .replace("TEXT", &format!("{path:?}"));
            assert!(shell.stdout(&command) == expected, "`{command}` prints something else");
        }
    }
}
