//! The IR of each program after each stage of each chapter.

use std::collections::HashMap;

use mountain_goat_bridge::Context;
use mountain_goat_driver::{Chapter, Compilation, Source, explore, explore_command};
use mountain_goat_explorer::Exploration;
use mountain_goat_runtime::Target;
use snapshots::{CHAPTERS, Named};

use crate::support::{Example, snapshot};

/// The programs of the chapters that do not read `mg`: the chapter, a name for the snapshots, and
/// the words that make the chapter compile the program, the same on any host.
const OWN_PROGRAMS: &[(&str, &str, &str)] = &[
    ("ch09", "add", "shared/examples/onnx/add.onnx --cpu x86-64-v3"),
    ("ch09", "flatten", "shared/examples/onnx/flatten.onnx --dim batch=4 --cpu x86-64-v3"),
    ("ch10", "add", "--example add --cpu x86-64-v3"),
    ("ch10", "conv", "--example conv --cpu x86-64-v3"),
    ("ch10", "conv-plain", "--example conv -O2 --cpu x86-64-v3"),
    ("ch11", "gcd", "shared/examples/bril/gcd.bril"),
    ("ch11", "maybe", "shared/examples/bril/maybe.bril"),
    ("ch11", "walk", "shared/examples/bril/walk.bril --unchecked"),
];

fn readers_of_mg() -> impl Iterator<Item = Named> {
    CHAPTERS.iter().copied().filter(|(name, _)| OWN_PROGRAMS.iter().all(|it| it.0 != *name))
}

/// Starts as the command line does: with `@main` as the entry, in a chapter that has entries.
/// The CPU is a fixed one.
fn start<'c>(chapter: &'c Chapter, context: &'c Context, source: &Source) -> Compilation<'c> {
    let with_entry = chapter.start_entry(context, source, "main").map(|(program, _)| program);
    let mut program = with_entry.or_else(|_| chapter.start(context, source)).unwrap();
    program.set_target(Target::default().with_cpu("x86-64-v3").unwrap());
    program
}

/// A stage's snapshot is in the folder of the first chapter that reaches it from the same text
/// by the same passes. Later chapters must give the same text.
#[test]
fn every_stage_of_every_chapter() {
    let mut first_seen = HashMap::new();
    for (name, chapter) in readers_of_mg() {
        let chapter = chapter();
        for program in Example::programs() {
            let context = chapter.context();
            let compilation = start(&chapter, &context, &program.source());
            let mut route = program.name.clone() + &compilation.text().unwrap();
            for (stage, text) in compilation.map_stages(|it| Ok((it.stage(), it.text()?))).unwrap()
            {
                route += &format!("{stage:?}");
                match first_seen.get(&route) {
                    Some(earlier) => assert_eq!(&text, earlier, "{name} changes `{}`", stage.name),
                    None => snapshot(name, &format!("{}.{}", program.name, stage.name), &text),
                }
                first_seen.insert(route.clone(), text);
            }
        }
    }
}

/// The data of the explorer that each chapter of the book embeds.
#[test]
fn explorer_data() {
    for (name, chapter) in readers_of_mg() {
        let (chapter, source) = (chapter(), Example::read("example.mlir").source());
        let context = chapter.context();
        let exploration = explore(&source, start(&chapter, &context, &source)).unwrap();
        snapshot(name, "example.explorer", &json(&exploration));
    }
}

#[test]
fn the_stages_and_explorers_of_other_front_ends() {
    for &(name, program, words) in OWN_PROGRAMS {
        let (_, chapter) = CHAPTERS.iter().find(|it| it.0 == name).unwrap();
        // Tests run in `snapshots/`. A path from the root would put its length into the IR.
        let rooted = |word: &str| format!("{}{word}", if word.contains('/') { "../" } else { "" });
        let record = |stage: &str, text: &str| snapshot(name, &format!("{program}.{stage}"), text);
        let words = words.split(' ').chain(["--emit", "html"]).map(|it| rooted(it).into());
        let mut exploration = explore_command(&chapter(), words.collect()).unwrap();
        exploration.title = exploration.title.replace("../", "");

        record("explorer", &json(&exploration));
        record("source", &exploration.source);
        for stage in &exploration.stages {
            let lines: Vec<_> = stage.lines.iter().map(|line| &*line.text).collect();
            record(&stage.name, &lines.join("\n"));
        }
    }
}

/// A line of IR to a line of JSON.
fn json(exploration: &Exploration) -> String {
    let json = serde_json::to_string(exploration).unwrap();
    json.replace(r#"{"text":"#, "\n{\"text\":").replace(r#"{"name":"#, "\n{\"name\":")
}
