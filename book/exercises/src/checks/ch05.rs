//! Chapter 5: working in place, and who frees a buffer.

use mountain_goat_bridge::Bufferizable;

use super::require;
use crate::dialects::kid;
use crate::program::{Program, context, program_file};
use crate::{Exercise, Verdict, solutions, starters};

pub const EXERCISES: &[Exercise] = &[
    Exercise {
        name: "in-place",
        chapter: 5,
        files: &["in_place.rs"],
        attempt: in_place::<starters::in_place::AxpyModel>,
        solution: in_place::<solutions::in_place::AxpyModel>,
    },
    Exercise {
        name: "who-frees",
        chapter: 5,
        files: &["who_frees.mlir"],
        attempt: || who_frees(include_str!("../starters/who_frees.mlir")),
        solution: || who_frees(include_str!("../solutions/who_frees.mlir")),
    },
];

pub fn in_place<Model: Bufferizable>() -> Verdict {
    let context = context(ch05::registry().dialect(kid::DIALECT).bufferizable::<Model>());
    let run = |file| {
        let mut program = Program::parse(&context, file)?;
        program.stages(ch05::STAGES)?;
        program.lower_and_check_output()
    };

    let chain = program_file!("axpy-chain.mlir");
    let buffers = run(chain)?.allocations;
    require!(
        buffers == 2,
        "{} prints the right numbers, but allocates {buffers} buffers.\n\
         Two are enough: one for %x and one for %y.",
        chain.0
    );
    run(program_file!("axpy-conflicts.mlir"))?;
    // This one comes last, because a wrong model makes it crash, which says less.
    run(program_file!("axpy-read-only.mlir"))?;

    // These programs come out right whatever the last answers are, but others would not.
    let program = Program::parse(&context, chain)?;
    let op = *program.root().find_all::<Model::Op<'_>>().first().ok_or("The model has no op.")?;
    require!(
        Model::aliases(op, 1, 0) && !Model::aliases(op, 0, 0),
        "The result lives in the buffer of `y`, but `aliases` says otherwise."
    );
    require!(!Model::allocates(op, 0), "The op allocates nothing, but `allocates` says it does.");
    Ok(())
}

/// Numbers of times to double `[1, 2]`, and what comes of it.
const DOUBLINGS: &[(usize, &str)] = &[(1, "[2, 4]"), (3, "[8, 16]"), (0, "[1, 2]")];

fn who_frees(function: &str) -> Verdict {
    let context = context(ch04::registry());
    for (times, expected) in DOUBLINGS {
        let caller = program_file!("doubling.mlir").1;
        let caller = caller.replace("constant 3 : index", &format!("constant {times} : index"));
        let text = format!("{function}\n{}", caller.replace("[8, 16]", expected));
        let in_this_case = |complaint: String| format!("With %times = {times}: {complaint}");
        let run = Program::parse(&context, ("who_frees.mlir", &text))?.lower_and_check_output();
        let run = run.map_err(in_this_case)?;
        require!(
            run.allocations == run.frees,
            "With %times = {times}, the program leaks: it allocates {} buffers and frees {}.",
            run.allocations,
            run.frees
        );
    }
    Ok(())
}
