//! The data behind the stage explorer: each line of each stage, and where in the source it began.

use std::collections::HashMap;
use std::ffi::OsString;

use mountain_goat_bridge::{Error, Module, Place, Result, duplicate, print_lines, run_passes};
use mountain_goat_explorer::{Exploration, Language, Line, Listing, Origin};
use mountain_goat_runtime::to_llvm_ir;

use crate::chapter::Job;
use crate::flags::Flags;
use crate::{Chapter, Compilation, Request, Source};

/// Takes a program through its remaining stages, and keeps them all.
pub fn explore(source: &Source, program: Compilation) -> Result<Exploration> {
    let stages = program.map_stages(|program| {
        let stage = program.stage();
        Ok(Listing {
            name: stage.name.to_owned(),
            summary: stage.summary.to_owned(),
            language: stage.language(),
            lines: match stage.language() {
                Language::LlvmIr => llvm_lines(program.module())?,
                _ => mlir_lines(program.module()),
            },
        })
    })?;
    Ok(Exploration {
        title: source.name().to_owned(),
        source: source.text().unwrap_or_default().to_owned(),
        stages,
    })
}

/// [`explore`], for the program and the target that some words of a chapter's command line name.
/// This works with any front end.
pub fn explore_command(chapter: &Chapter, words: Vec<OsString>) -> Result<Exploration> {
    let flags = Flags::parse(chapter, words).map_err(|error| Error::new(error.to_string()))?;
    let (context, request) = (chapter.context(), Request { flags: &flags });
    let read = (chapter.front_end.read)(&request)?;
    let pipeline = chapter.pipeline_at(flags.target.level);
    let mut program = Compilation::new(read.import(&context, &request)?.module, pipeline)?;
    program.set_target(flags.target.clone());
    if let Job::Call(choose_entry) = chapter.job {
        choose_entry(&mut program, flags.call.entry_name())?;
    }
    explore(read.source(), program)
}

fn mlir_lines(module: &Module) -> Vec<Line> {
    let lines = print_lines(module).into_iter().map(|(text, op)| {
        let places = op.map(|op| Place::all(op.location())).unwrap_or_default();
        let places = places.into_iter().filter(|place| place.line > 0);
        Line { text, origins: places.map(|place| Origin(place.line, place.column)).collect() }
    });
    lines.collect()
}

/// LLVM IR has locations only as debug information, which would clutter the listing. So this
/// translates twice, and pairs the instructions of the two texts.
fn llvm_lines(module: &Module) -> Result<Vec<Line>> {
    let mut with_scopes = duplicate(module);
    run_passes(&mut with_scopes, "ensure-debug-info-scope-on-llvm-func")?;
    let annotated = to_llvm_ir(&with_scopes)?;

    let locations: HashMap<_, _> = annotated.lines().filter_map(debug_location).collect();
    let is_instruction = |line: &str| line.starts_with("  ");
    let mut origins = annotated.lines().filter(|line| is_instruction(line)).map(|line| {
        let (_, rest) = line.rsplit_once("!dbg ")?;
        locations.get(rest.split(',').next()?).copied()
    });
    let line = |text: &str| {
        let origin = if is_instruction(text) { origins.next().flatten() } else { None };
        Line { text: text.to_owned(), origins: origin.into_iter().collect() }
    };
    Ok(to_llvm_ir(module)?.lines().map(line).collect())
}

/// Reads `!7 = !DILocation(line: 2, column: 10, scope: !3)`.
fn debug_location(line: &str) -> Option<(&str, Origin)> {
    let (name, rest) = line.split_once(" = !DILocation(line: ")?;
    let (line, rest) = rest.split_once(", column: ")?;
    let (column, _) = rest.split_once(',')?;
    Some((name, Origin(line.parse().ok()?, column.parse().ok()?)))
}
