//! A lowering cannot change unless its snapshots do.

use std::env;
use std::process::{Command, Output};

use mg::MgOp;
use mountain_goat_bridge::{Buffer, Builder, Conversion, Editor, Value, print, run_passes};
use mountain_goat_driver::explore;

use crate::support::{Example, assert_contains, root, snapshot};

type Lowering = for<'c> fn(&Builder<'c>, MgOp<'c>, &[Value<'c>]) -> Vec<Value<'c>>;

/// Names the lowering that a copy of the test below is to compare with the snapshot.
const LOWERING: &str = "MOUNTAIN_GOAT_LOWERING";

/// insta takes its orders from the environment, so the comparison runs in a process of its own,
/// where it can neither write a snapshot nor be told to pass.
#[test]
fn a_changed_lowering_fails_against_its_snapshot() {
    if let Ok(name) = env::var(LOWERING) {
        let lowering: Lowering =
            if name == "changed" { with_operands_swapped } else { ch02::lower };
        return snapshot("ch02", "example.affine", &lower("example.mlir", lowering));
    }
    let committed = || std::fs::read(root().join("snapshots/ch02/example.affine.snap")).unwrap();
    let before = committed();

    let same = compare_in_a_child("unchanged");
    assert!(same.status.success(), "{same:?}");
    assert_contains(&String::from_utf8_lossy(&same.stdout), "1 passed");

    let changed = compare_in_a_child("changed");
    assert!(!changed.status.success(), "{changed:?}");
    let report = String::from_utf8_lossy(&changed.stdout);
    assert_contains(&report, "snapshot assertion for 'example.affine' failed");
    assert_eq!(committed(), before);
}

fn compare_in_a_child(lowering: &str) -> Output {
    let is_kept = |name: &str| !name.starts_with("INSTA_") && !name.starts_with("RUST_TEST_");
    Command::new(env::current_exe().unwrap())
        .args(["--exact", "drift::a_changed_lowering_fails_against_its_snapshot"])
        .env_clear()
        .envs(env::vars_os().filter(|(name, _)| is_kept(&name.to_string_lossy())))
        .env("INSTA_UPDATE", "no")
        .env("INSTA_WORKSPACE_ROOT", root())
        .env(LOWERING, lowering)
        .output()
        .unwrap()
}

/// `rhs + lhs`, which no test of a program's output could tell from `lhs + rhs`.
fn with_operands_swapped<'c>(
    b: &Builder<'c>,
    op: MgOp<'c>,
    operands: &[Value<'c>],
) -> Vec<Value<'c>> {
    match op {
        MgOp::Add(_) => ch02::lower(b, op, &[operands[1], operands[0]]),
        _ => ch02::lower(b, op, operands),
    }
}

/// The change that chapter 2's last exercise asks for, so that its page can show the diff.
#[test]
fn a_transpose_that_walks_its_input() {
    let text = lower("shared/examples/programs/transpose.mlir", |b, op, operands| {
        let MgOp::Transpose(_) = op else { return ch02::lower(b, op, operands) };
        let input = Buffer::new(operands[0]);
        let sizes = b.sizes(input);
        let result = b.alloc(&[sizes[1], sizes[0]], input.shape().element());
        // ANCHOR: by_input
        b.for_each_index(input, |b, [i, j]| b.store(b.load(input, [i, j]), result, [j, i]));
        // ANCHOR_END: by_input
        vec![*result]
    });
    snapshot("exercises", "transpose.by-input", &text);
}

/// The explorer on chapter 6's page, whose program needs an entry to show the chapter's stage.
#[test]
fn the_explorer_of_an_entry() {
    let source = Example::read("shared/examples/library/add.mlir").source();
    let chapter = ch06::chapter();
    let context = chapter.context();
    let (program, _) = chapter.start_entry(&context, &source, "add").unwrap();
    let json = serde_json::to_string(&explore(&source, program).unwrap()).unwrap();
    let json = json.replace(r#"{"text":"#, "\n{\"text\":").replace(r#"{"name":"#, "\n{\"name\":");
    snapshot("ch06", "add.explorer", &json);
}

/// A program at the stage `affine`, had chapter 2 used another lowering.
fn lower(path: &str, lowering: Lowering) -> String {
    let context = ch02::registry().context();
    context.load_all_available_dialects();
    let mut module = Example::read(path).source().parse(&context).unwrap();
    run_passes(&mut module, "canonicalize").unwrap();
    let conversion = Conversion::new(ch02::tensor_to_memref)
        .pattern::<MgOp>(move |b, op, operands| Ok(lowering(b, op, operands)))
        .function_signatures()
        .calls()
        .returns();
    Editor::new(&mut module).convert(&conversion).unwrap();
    print(&module)
}
