//! Chapter 6: calling compiled code from Rust and from C.

use std::fs;
use std::path::Path;
use std::process::Command;

use mountain_goat_bridge::Result;
use mountain_goat_driver::Source;
use mountain_goat_runtime::{Target, Tensor, aot};

use super::require;
use crate::program::program_file;
use crate::step::{Step, Usage};
use crate::{Exercise, Verdict, solutions, starters};

pub const EXERCISES: &[Exercise] = &[
    Exercise {
        name: "two-buffers",
        chapter: 6,
        files: &["two_buffers.rs"],
        attempt: || two_buffers(starters::two_buffers::iterate),
        solution: || two_buffers(solutions::two_buffers::iterate),
    },
    Exercise {
        name: "call-from-c",
        chapter: 6,
        files: &["call_from_c.c"],
        attempt: || call_from_c(include_str!("../starters/call_from_c.c")),
        solution: || call_from_c(include_str!("../solutions/call_from_c.c")),
    },
];

/// Numbers of steps from `[0, 1]`, and where they lead.
const FIBONACCI: &[(usize, [f64; 2])] = &[(10, [55.0, 89.0]), (7, [13.0, 21.0]), (0, [0.0, 1.0])];

pub fn two_buffers(iterate: fn(&Step, Tensor, usize) -> Result<Tensor>) -> Verdict {
    let function = ch06::compile(program_file!("step.mlir").1, "step").map_err(text)?;
    let pair = |numbers: [f64; 2]| Tensor::new(&[1, 2], numbers.to_vec()).map_err(text);
    for &(times, expected) in FIBONACCI {
        let (step, expected) = (Step::new(&function), pair(expected)?);
        let state = iterate(&step, pair([0.0, 1.0])?, times)
            .map_err(|error| format!("`iterate` fails: {error}"))?;
        require!(
            state == expected,
            "After {times} steps the state is wrong.\n  expected  {expected}\n  but got   {state}"
        );
        let Usage { calls, allocations, buffers, .. } = step.into_usage();
        require!(calls == times, "For {times} steps, `iterate` calls `step` {calls} times.");
        require!(
            allocations == 0,
            "The answer is right, but {allocations} of the {times} steps allocate their result."
        );
        require!(
            buffers <= 2,
            "The answer is right, but {times} steps use {buffers} buffers. Two are enough.\n\
             Make them before the loop, and do not clear them: a step writes its whole result."
        );
    }
    Ok(())
}

pub fn call_from_c(caller: &str) -> Verdict {
    let (library, header) = score_library().map_err(text)?;
    let folder = tempfile::tempdir().map_err(text)?;
    let folder = folder.path();
    for (name, contents) in [
        ("libscore.so", &library[..]),
        ("libscore.h", header.as_bytes()),
        ("call_from_c.c", caller.as_bytes()),
        ("watch_caller.c", include_bytes!("watch_caller.c")),
    ] {
        fs::write(folder.join(name), contents).map_err(text)?;
    }
    let flags =
        ["-Werror=incompatible-pointer-types", "watch_caller.c", "./libscore.so", "-o", "check"];
    run(Command::new("cc").args(flags), folder)
        .map_err(|complaint| format!("The C compiler refuses it:\n{complaint}"))?;
    run(&mut Command::new(folder.join("check")), folder)
}

/// What `--emit shared` makes of `score.mlir`.
fn score_library() -> Result<(Vec<u8>, String)> {
    let (chapter, (path, text)) = (ch06::chapter(), program_file!("score.mlir"));
    let context = chapter.context();
    let (mut program, entry) = chapter.start_entry(&context, &Source::new(path, text)?, "score")?;
    program.finish()?;
    Ok((aot::shared_library(program.module(), &entry, &Target::default())?, aot::header(&entry)?))
}

/// Runs a command. Its complaint is what it says on standard error, or else how it ended.
fn run(command: &mut Command, folder: &Path) -> Verdict {
    let output = command.current_dir(folder).output().map_err(text)?;
    let complaint = match String::from_utf8_lossy(&output.stderr) {
        said if said.is_empty() => format!("The program ends with {}.", output.status),
        said => said.into_owned(),
    };
    require!(output.status.success(), "{complaint}");
    Ok(())
}

fn text(error: impl ToString) -> String {
    error.to_string()
}
