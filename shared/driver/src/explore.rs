//! The data behind the stage explorer: each line of each stage, and where in the source it began.

mod constants;
mod limits;
mod llvm;
pub mod passes;

use std::collections::HashSet;
use std::ffi::OsString;
use std::iter::successors;

use mountain_goat_bridge::{Error, Location, Op, Place, Result, split_label};
use mountain_goat_explorer::{Exploration, Language, Line, Listing, Origin};

use crate::chapter::Job;
use crate::flags::Flags;
use crate::{Chapter, Compilation, Request, Source, call};
use constants::Constants;

/// Takes a program through its remaining stages, and keeps them all.
pub fn explore(source: &Source, mut program: Compilation) -> Result<Exploration> {
    let mut stages = vec![listing(&program)?];
    while program.next_stage().is_some() {
        let constants = Constants::of(program.module());
        program.advance()?;
        constants.relocate(&program.editor());
        stages.push(listing(&program)?);
    }
    limits::cut_long_stages(&mut stages);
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
    let (context, request) =
        (chapter.context(), Request { flags: &flags, names: Default::default() });
    let read = (chapter.front_end.read)(&request)?;
    let (pipeline, _) = chapter.route(&request)?;
    let mut program = Compilation::new(read.import(&context, &request)?.module, &pipeline)?;
    program.set_target(flags.target.clone());
    if let Job::Call(choose_entry) = &chapter.job {
        call::entry(&mut program, choose_entry, (&*read, &flags))?;
    }
    explore(read.source(), program)
}

fn listing(program: &Compilation) -> Result<Listing> {
    let stage = program.stage();
    Ok(Listing {
        name: stage.name.to_owned(),
        summary: stage.summary.to_owned(),
        language: program.language(),
        lines: match program.language() {
            Language::LlvmIr => llvm::lines(program.module())?,
            _ => mlir_lines(Op::root(program.module())),
        },
    })
}

fn mlir_lines(module: Op) -> Vec<Line> {
    let printed = module.print_lines();
    let line = |(index, (text, op)): (usize, &(String, Option<Op>))| {
        let origins = match op {
            Some(op) => op_origins(*op),
            None if text.trim_start().starts_with('^') => {
                let block = successors(printed[index + 1].1, |op| op.next());
                block.last().map(block_origins).unwrap_or_default()
            }
            None => Vec::new(),
        };
        Line { text: limits::without_large_constant(text), origins }
    };
    printed.iter().enumerate().map(line).collect()
}

fn op_origins(op: Op) -> Vec<Origin> {
    origins(split_label(op.location()).0)
}

/// Where the label is of the block that an op ends.
fn block_origins(terminator: Op) -> Vec<Origin> {
    split_label(terminator.location()).1.map(origins).unwrap_or_default()
}

fn origins(location: Location) -> Vec<Origin> {
    let (places, mut seen) = (Place::all(location), HashSet::new());
    let origins = places.into_iter().map(|place| Origin(place.line, place.column));
    origins.filter(|&origin| origin.0 > 0 && seen.insert(origin)).collect()
}
