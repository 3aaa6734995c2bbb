//! Chapter 11: branches and block arguments.

use std::collections::HashMap;

use ch11::bril::{BrOp, FuncOp};
use ch11::syntax::{Code, Function, Literal};
use mountain_goat_bridge::{Builder, Editor, Op};

use super::require;
use crate::program::{Program, context, program_file};
use crate::{Exercise, Verdict, solutions, starters};

pub const EXERCISES: &[Exercise] = &[
    Exercise {
        name: "known-condition",
        chapter: 11,
        files: &["known_condition.rs"],
        attempt: || known_condition(starters::known_condition::rewrite),
        solution: || known_condition(solutions::known_condition::rewrite),
    },
    Exercise {
        name: "count-branches",
        chapter: 11,
        files: &["count_branches.rs"],
        attempt: || count_branches(starters::count_branches::instrument),
        solution: || count_branches(solutions::count_branches::instrument),
    },
];

fn known_condition(rewrite: for<'c> fn(&Builder<'c>, BrOp<'c>) -> Option<Op<'c>>) -> Verdict {
    let context = context(ch11::registry());
    let mut program = Program::parse(&context, program_file!("known-conditions.mlir"))?;
    program
        .edit(|module| module.rewrite::<BrOp>(|b, op| Ok(rewrite(b, op).map(|_| Vec::new()))))?;
    let left = program.root().find_all::<BrOp>().len();
    check(program, &[(3, &[3, 10, 3, 10]), (12, &[12, 10, 12, 10])])?;
    require!(
        left == 2,
        "Two of the four `bril.br` ops have a constant condition, but {left} remain."
    );
    Ok(())
}

fn count_branches(instrument: for<'c> fn(&'c Editor, FuncOp<'c>)) -> Verdict {
    let context = context(ch11::registry());
    let mut program = Program::parse(&context, program_file!("countdown.mlir"))?;
    program.edit(|module| {
        instrument(module, module.root().find_all::<FuncOp>()[0]);
        Ok(())
    })?;
    check(program, &[(1, &[1, 2]), (7, &[1, 8]), (10, &[0, 12])])
}

/// Each case is an argument, and the numbers that the program should print for it.
fn check(program: Program, cases: &[(i64, &[i64])]) -> Verdict {
    let bril = ch11::export(&program.into_module()).map_err(|error| error.to_string())?;
    for &(argument, should) in cases {
        let is = interpret(&bril.functions[0], argument)?;
        require!(
            is == should,
            "For {argument}, the program should print {should:?}, but prints {is:?}."
        );
    }
    Ok(())
}

/// Runs a function of integers and Booleans, and returns what it prints.
fn interpret(function: &Function, argument: i64) -> Verdict<Vec<i64>> {
    let mut variables = HashMap::from([(&function.args[0].0, argument)]);
    let (mut shadows, mut printed, mut next) = (HashMap::new(), Vec::new(), 0);
    let place = |label: &String| {
        let is_it = |it: &Code| matches!(it, Code::Label(name, _) if name == label);
        function.code.iter().position(is_it).expect("the program is verified")
    };
    loop {
        next += 1;
        let Code::Instruction(it) = &function.code[next - 1] else { continue };
        let read = |index: usize| variables[&it.args[index]];
        match (&*it.op, &it.dest) {
            ("ret", _) => return Ok(printed),
            ("jmp", _) => next = place(&it.labels[0]),
            ("br", _) => next = place(&it.labels[usize::from(read(0) == 0)]),
            ("set", _) => _ = shadows.insert(&it.args[0], read(1)),
            ("print", _) => printed.extend((0..it.args.len()).map(read)),
            (op, Some(dest)) => {
                let value = match (op, it.value) {
                    (_, Some(Literal::Int(value))) => value,
                    (_, Some(Literal::Bool(value))) => value.into(),
                    ("get", _) => shadows[dest],
                    ("id", _) => read(0),
                    ("add", _) => read(0).wrapping_add(read(1)),
                    ("sub", _) => read(0).wrapping_sub(read(1)),
                    ("lt", _) => (read(0) < read(1)).into(),
                    _ => return Err(format!("The exercise needs no `bril.{op}`.")),
                };
                variables.insert(dest, value);
            }
            (op, None) => return Err(format!("The exercise needs no `bril.{op}`.")),
        }
    }
}
