//! The IR of each program after each stage of each chapter.

use std::collections::HashMap;

use mountain_goat_bridge::Context;
use mountain_goat_driver::{Chapter, Compilation, Source, explore};
use mountain_goat_runtime::Target;
use snapshots::CHAPTERS;

use crate::support::{Example, snapshot};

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
    for &(name, chapter) in CHAPTERS {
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

/// The data of the explorer that each chapter of the book embeds, a line of IR to a line of JSON.
#[test]
fn explorer_data() {
    for &(name, chapter) in CHAPTERS {
        let (chapter, source) = (chapter(), Example::read("example.mlir").source());
        let context = chapter.context();
        let exploration = explore(&source, start(&chapter, &context, &source)).unwrap();
        let json = serde_json::to_string(&exploration).unwrap();
        let json =
            json.replace(r#"{"text":"#, "\n{\"text\":").replace(r#"{"name":"#, "\n{\"name\":");
        snapshot(name, "example.explorer", &json);
    }
}
