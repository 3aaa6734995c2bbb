//! Chapter 8: schedules. Their tiles have fixed sizes, so no verdict depends on the CPU.

use std::iter::successors;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Function, Op};

use super::require;
use crate::program::{Program, context, program_file};
use crate::{Exercise, Verdict};

pub const EXERCISES: &[Exercise] = &[
    Exercise {
        name: "register-tile",
        chapter: 8,
        files: &["register_tile.mlir"],
        attempt: || register_tile(include_str!("../starters/register_tile.mlir")),
        solution: || register_tile(include_str!("../solutions/register_tile.mlir")),
    },
    Exercise {
        name: "fuse-tiles",
        chapter: 8,
        files: &["fuse_tiles.mlir"],
        attempt: || fuse_tiles(include_str!("../starters/fuse_tiles.mlir")),
        solution: || fuse_tiles(include_str!("../solutions/fuse_tiles.mlir")),
    },
];

/// The ops that may add a step of a product to its sums.
const SUMS: &[&str] = &["arith.addf", "vector.contract", "vector.multi_reduction"];

fn register_tile(schedule: &str) -> Verdict {
    check(("register_tile.mlir", schedule), program_file!("product.mlir"), |function| {
        let ops = function.descendants();
        if let Some(product) = ops.iter().find(|op| op.name() == "linalg.matmul") {
            return Err(format!(
                "There is still a `linalg.matmul`. It gives a {}, inside {} of the 3 loops.",
                result_type(product),
                loops_around(product)
            ));
        }
        let sum = ops.iter().find(|op| SUMS.contains(&op.name())).ok_or("Nothing is added up.")?;
        let (sums, loops) = (result_type(sum), loops_around(sum));
        require!(sums == "vector<4x8xf32>", "The sums have type {sums}, not vector<4x8xf32>.");
        require!(loops == 3, "The sums are inside {loops} loops. Rows, columns and depth make 3.");
        Ok(())
    })
}

pub fn fuse_tiles(schedule: &str) -> Verdict {
    check(("fuse_tiles.mlir", schedule), program_file!("product-relu.mlir"), |function| {
        let is_structured = |op: &Op| op.dialect() == "linalg" && op.results().len() == 1;
        for op in function.descendants().into_iter().filter(is_structured) {
            let (name, result) = (op.name(), result_type(&op));
            require!(result == "tensor<4x8xf32>", "`{name}` gives a {result}, not a 4x8 tile.");
        }
        if let Some(op) = function.children().iter().find(|op| op.dialect() == "vector") {
            return Err(format!("A `{}` still works outside the loops.", op.name()));
        }
        let nests = function.children().into_iter().filter(is_loop).count();
        require!(nests == 1, "The function has {nests} loop nests, and should have one.");
        Ok(())
    })
}

/// Applies a schedule, inspects what it makes of the program's first function, and runs the result.
fn check(schedule: (&str, &str), file: (&str, &str), inspect: fn(Op) -> Verdict) -> Verdict {
    let context = context(ch08::registry());
    let mut program = Program::parse(&context, file)?;
    program.stages(&[ch07::LINALG])?;
    program.schedule(schedule)?;
    // Fusing an op into a loop leaves the original behind, unused.
    program.passes("canonicalize")?;
    inspect(**program.root().find_all::<Function>().first().ok_or("No function is left.")?)?;

    let after_the_optimizer = ch08::STAGES.iter().skip_while(|it| it.name != "bufferized");
    program.stages(&after_the_optimizer.copied().collect::<Vec<_>>())?;
    program.check_output().map(drop)
}

fn is_loop(op: &Op) -> bool {
    ["scf.for", "scf.forall"].contains(&op.name())
}

fn loops_around(op: &Op) -> usize {
    successors(op.parent(), |it| it.parent()).filter(is_loop).count()
}

fn result_type(op: &Op) -> String {
    op.result(0).r#type().to_string()
}
