//! Chapter 13: a pattern, a lattice and a FileCheck test.

use std::fs;
use std::process::Command;

use ch11::bril::{BrilOp, EqOp, PrintOp, constant, literal_of};
use ch11::syntax::Literal::{Bool, Int};
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Builder, Editor, ForwardAnalysis, Lattice, Op, Patterns, Value, capture_remarks,
};

use super::require;
use crate::program::{Program, context, program_file};
use crate::{Exercise, Verdict, solutions, starters};

pub const EXERCISES: &[Exercise] = &[
    Exercise {
        name: "difference",
        chapter: 13,
        files: &["difference.rs"],
        attempt: || difference(starters::difference::rewrite),
        solution: || difference(solutions::difference::rewrite),
    },
    Exercise {
        name: "low-zeros",
        chapter: 13,
        files: &["low_zeros.rs"],
        attempt: || low_zeros(starters::low_zeros::LowZeros, |fact| fact.0),
        solution: || low_zeros(solutions::low_zeros::LowZeros, |fact| fact.0),
    },
    Exercise {
        name: "check-hoisting",
        chapter: 13,
        files: &["check_hoisting.mlir"],
        attempt: || check_hoisting(include_str!("../starters/check_hoisting.mlir")),
        solution: || check_hoisting(include_str!("../solutions/check_hoisting.mlir")),
    },
];

const FILE_CHECK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../.llvm/bin/FileCheck");

pub fn difference(rewrite: for<'c> fn(&Builder<'c>, BrilOp<'c>) -> Option<Value<'c>>) -> Verdict {
    let context = context(ch13::registry());
    let mut program = Program::parse(&context, program_file!("differences.mlir"))?;
    let patterns =
        Patterns::new().pattern::<BrilOp>(1, move |b, op| Ok(rewrite(b, op).map(|it| vec![it])));
    program.edit(|module| module.apply_greedily(&patterns))?;
    let text = program.root().to_string();
    for (x, y) in [(4, 4), (5, 4), (3, 4), (i64::MIN, 1), (i64::MAX, -1)] {
        let difference = x.wrapping_sub(y);
        let should = [difference == 0, difference < 0, difference == 1];
        let mut copy = Program::parse(&context, ("rewritten.mlir", &text))?;
        let is = printed_for(&mut copy, [x, y])?;
        require!(
            is == should,
            "For {x} and {y}, the program should print {should:?}, but prints {is:?}."
        );
    }
    let is_direct = |equal: EqOp| equal.operands().all(|operand| operand.defining_op().is_none());
    require!(
        program.root().find_all().into_iter().any(is_direct),
        "`%same` still needs the difference."
    );
    Ok(())
}

/// Makes constants of the arguments, and has the folds do the rest.
fn printed_for(program: &mut Program, arguments: [i64; 2]) -> Verdict<Vec<bool>> {
    program.edit(|module| {
        for (argument, number) in
            module.root().children()[0].block_arguments().into_iter().zip(arguments)
        {
            module
                .replace_uses(argument, constant(&module.after_definition(argument), Int(number)));
        }
        Ok(())
    })?;
    program.passes("canonicalize")?;
    let print = program.root().find_all::<PrintOp>()[0];
    Ok(print.operands().map(|it| literal_of(it) == Some(Bool(true))).collect())
}

fn low_zeros<A: ForwardAnalysis>(analysis: A, zeros: fn(&A::Lattice) -> u32) -> Verdict {
    let top = zeros(&Lattice::top());
    require!(top == 0, "The top must hold of every integer, but 1 does not end in {top} zeros.");
    let context = context(ch13::registry());
    let mut module = Program::parse(&context, program_file!("multiples.mlir"))?.into_module();
    let module = Editor::new(&mut module);
    let facts = module.analyze(&analysis).map_err(|error| error.to_string())?;
    let expected =
        [("i", 2), ("square", 4), ("gap", 4), ("scaled", 5), ("nothing", 64), ("quotient", 0)];
    for (value, (name, should)) in module.root().find_all::<PrintOp>()[0].operands().zip(expected) {
        let is = facts.of(value).map_or(0, zeros);
        require!(
            is == should,
            "`%{name}` should have {should} zeros, but the analysis finds {is}."
        );
    }
    Ok(())
}

/// A test must pass on right output, however its values are numbered, and fail on wrong output.
pub fn check_hoisting(test: &str) -> Verdict {
    let context = context(ch13::registry());
    let mut program = Program::parse(&context, program_file!("invariants.mlir"))?;
    let unchanged = program.root().to_string();
    capture_remarks(&context, || program.passes("hoist-invariants")).0?;
    let right = program.root().to_string();
    program.edit(|module| {
        let find = |name| module.root().descendants().into_iter().find(|op: &Op| op.name() == name);
        let [division, jump] =
            ["bril.div", "bril.jmp"].map(|name| find(name).expect("the program has one"));
        module.move_before(division, jump);
        Ok(())
    })?;

    let renumbered = right.replace("%0", "%7").replace("%1", "%8");
    for (what, output) in
        [("the pass's output", &right), ("other names for its values", &renumbered)]
    {
        file_check(test, output)?.map_err(|said| format!("The test fails on {what}:\n{said}"))?;
    }
    for (what, output) in [
        ("the pass does nothing", unchanged),
        ("the division leaves the loop too", program.root().to_string()),
        ("the division no longer uses the product", right.replace("bril.div %0", "bril.div %arg0")),
    ] {
        require!(file_check(test, &output)?.is_err(), "The test still passes if {what}:\n{output}");
    }
    Ok(())
}

/// FileCheck's own verdict, if it could be run.
fn file_check(test: &str, output: &str) -> Verdict<Verdict> {
    let run = || {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("check_hoisting.mlir"), test)?;
        fs::write(folder.path().join("output"), output)?;
        let arguments = ["check_hoisting.mlir", "--input-file=output"];
        Command::new(FILE_CHECK).args(arguments).current_dir(&folder).output()
    };
    let ran = run().map_err(|error| format!("`.llvm/bin/FileCheck` cannot be run: {error}"))?;
    Ok(ran
        .status
        .success()
        .then_some(())
        .ok_or_else(|| String::from_utf8_lossy(&ran.stderr).into_owned()))
}
