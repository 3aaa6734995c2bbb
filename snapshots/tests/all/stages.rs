//! The IR of each program after each stage of each chapter.
//!
//! A change to one stage changes most that come after it. So a review gets only the first stage
//! that has changed, in the first chapter that has one, and `./run-all.sh accept` takes the rest.

use std::collections::HashMap;
use std::env;
use std::sync::LazyLock;

use mountain_goat_driver::explore_command;
use mountain_goat_driver::output::say;
use mountain_goat_explorer::Exploration;
use snapshots::{CHAPTERS, Example, Mode, Snapshot, chapter, emit, root};

use crate::map_on_all_cores;

/// Programs that have snapshots in one chapter: the chapter, a name for the snapshots, and the
/// words that make the chapter compile the program, the same on any host.
const OWN_PROGRAMS: &[(&str, &str, &str)] = &[
    ("ch06", "add", "shared/examples/library/add.mlir --entry add"),
    ("ch07", "layer", "book/programs/ch07/layer.mlir --entry layer"),
    ("ch08", "small", "book/programs/ch08/small.mlir --entry dense --cpu x86-64-v3"),
    ("ch08", "steps", "book/programs/ch08/steps.mlir --entry f --cpu x86-64-v3 --threads 2"),
    ("ch09", "add", "shared/examples/onnx/add.onnx --cpu x86-64-v3"),
    ("ch09", "flatten", "shared/examples/onnx/flatten.onnx --dim batch=4 --cpu x86-64-v3"),
    ("ch10", "add", "--example add --cpu x86-64-v3"),
    ("ch10", "conv", "--example conv --cpu x86-64-v3"),
    ("ch10", "conv-plain", "--example conv -O2 --cpu x86-64-v3"),
    ("ch11", "gcd", "shared/examples/bril/gcd.bril"),
    ("ch11", "maybe", "shared/examples/bril/maybe.bril"),
    ("ch11", "walk", "shared/examples/bril/walk.bril --unchecked"),
    ("ch12", "gram", "book/programs/ch12/gram.toy --cpu x86-64-v3"),
    ("ch12", "pair", "book/programs/ch12/pair.toy --cpu x86-64-v3"),
    ("ch12", "total", "book/programs/ch12/total.toy --cpu x86-64-v3"),
    ("ch13", "divisors", "shared/examples/bril/divisors.bril"),
    ("ch14", "three", "book/programs/ch14/three.toy --entry slope --cpu x86-64-v3"),
    ("ch15", "cache", "book/programs/ch15/cache.toy --entry append --donate cache --cpu x86-64-v3"),
    ("ch16", "scale", "book/programs/ch16/scale.mlir"),
];

/// The chapters up to this one read `mg`, and have snapshots of every example.
const LAST_READER_OF_MG: &str = "ch08";

/// The stages at which the long programs have snapshots: where each `mg` op has just been lowered.
const STAGES_OF_LONG_PROGRAMS: &[(&str, &str)] =
    &[("ch02", "affine"), ("ch05", "deallocated"), ("ch07", "linalg")];

/// What a review shows above each diff.
const ADVICE: &str =
    "If this is right, `./run-all.sh accept` takes it and all that follows from it.";

/// One program's way through one chapter.
pub struct Route {
    pub chapter: &'static str,
    pub program: String,
    pub exploration: Exploration,
}

pub static ROUTES: LazyLock<Vec<Route>> = LazyLock::new(|| {
    // A program's path goes into its IR.
    env::set_current_dir(root()).unwrap();
    let mut commands = Vec::new();
    for &(name, _) in CHAPTERS.iter().filter(|(name, _)| *name <= LAST_READER_OF_MG) {
        let cpu = if name == LAST_READER_OF_MG { " --cpu x86-64-v3" } else { "" };
        commands.extend(Example::programs().into_iter().map(|it| (name, it.name, it.path + cpu)));
    }
    commands.extend(OWN_PROGRAMS.iter().map(|&(name, it, words)| (name, it.into(), words.into())));
    commands.sort_by_key(|&(name, ..)| name);
    map_on_all_cores(&commands, |(name, program, words)| {
        let flags = words.split(' ').chain(["--emit", "html"]).map(Into::into).collect();
        let exploration = explore_command(&chapter(name), flags)
            .unwrap_or_else(|error| panic!("`{name} {words}` fails: {error}"));
        Route { chapter: name, program: program.clone(), exploration }
    })
});

/// A program's text at one stage.
struct Record {
    snapshot: Snapshot,
    text: String,
    standing: Standing,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Unchanged,
    FirstChange,
    LaterChange,
}

static RECORDS: LazyLock<Vec<Record>> = LazyLock::new(|| {
    let mut records = records_of_routes();
    // The same change is easier to read in a short program.
    for &(name, stage) in STAGES_OF_LONG_PROGRAMS {
        let has_changed = records.iter().any(|it| it.standing != Standing::Unchanged);
        for program in Example::folder("models").into_iter().chain([every_op()]) {
            let text = emit(&chapter(name), &program.text, stage).unwrap();
            records.push(Record::new(name, &program.name, stage, text, has_changed));
        }
    }
    records
});

#[test]
fn every_stage_of_every_chapter() {
    let waits = |it: &&Record| it.standing == Standing::LaterChange && await_review();
    let (later, now): (Vec<_>, Vec<_>) = RECORDS.iter().partition(waits);
    if await_review() {
        let first = now.iter().filter(|it| it.standing == Standing::FirstChange);
        let names: String = first.map(|it| format!("  {}\n", it.snapshot)).collect();
        say(&format!(
            "\nThe IR first changes in:\n{names}\
             {} more snapshots of stages follow from these, and so may the book's output.\n\
             Read the diffs with `cargo insta review`. If they are right, take all the rest with\n  \
             ./run-all.sh accept\n",
            later.len()
        ));
    }
    later.iter().for_each(|it| it.snapshot.pass_over());
    now.iter().for_each(|it| it.snapshot.assert(&it.text));
}

/// Whether a stage has changed. All that could follow from it then waits.
pub fn await_review() -> bool {
    Mode::current() != Mode::Accept && RECORDS.iter().any(|it| it.standing != Standing::Unchanged)
}

/// A stage's snapshot is in the folder of the first chapter that reaches it from the same text by
/// the same passes. Later chapters must give the same text.
fn records_of_routes() -> Vec<Record> {
    let mut records = Vec::<Record>::new();
    let (mut first_seen, mut first_to_change) = (HashMap::new(), None);
    for Route { chapter: name, program, exploration } in &*ROUTES {
        let source = (*name > LAST_READER_OF_MG).then(|| ("source", exploration.source.clone()));
        let stages = exploration.stages.iter().map(|stage| {
            let lines: Vec<_> = stage.lines.iter().map(|line| &*line.text).collect();
            (&*stage.name, lines.join("\n"))
        });
        let texts: Vec<_> = source.into_iter().chain(stages).collect();

        let mut has_changed = first_to_change.is_some_and(|earlier| earlier < name);
        let compiler = chapter(name);
        let mut way = format!("{program} {}", texts[0].1);
        for (stage, text) in texts {
            way += &format!("{stage} {:?}", compiler.pipeline().iter().find(|it| it.name == stage));
            let index = *first_seen.entry(way.clone()).or_insert_with(|| {
                records.push(Record::new(name, program, stage, text.clone(), has_changed));
                records.len() - 1
            });
            assert_eq!(text, records[index].text, "{name} changes `{stage}`");
            has_changed |= records[index].standing != Standing::Unchanged;
        }
        first_to_change = first_to_change.or(has_changed.then_some(name));
    }
    records
}

impl Record {
    fn new(chapter: &str, program: &str, stage: &str, text: String, follows: bool) -> Self {
        let snapshot = Snapshot::new(chapter, &format!("{program}.{stage}")).described(ADVICE);
        let standing = match (snapshot.holds(&text), follows) {
            (true, _) => Standing::Unchanged,
            (false, false) => Standing::FirstChange,
            (false, true) => Standing::LaterChange,
        };
        Self { snapshot, text, standing }
    }
}

fn every_op() -> Example {
    Example::read("shared/examples/every-op.mlir")
}
