//! Chapter 8: schedules, and a pass. Their tiles have fixed sizes, so no verdict depends on the CPU.

use std::iter::successors;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Function, Op};
use mountain_goat_driver::{Chapter, Source};
use mountain_goat_runtime::{Target, Tensor};

use super::require;
use crate::program::{Program, context, explain, program_file};
use crate::{Exercise, Verdict, solutions, starters};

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
    Exercise {
        name: "merge-exps",
        chapter: 8,
        files: &["merge_exps.rs"],
        attempt: || merge_exps(&starters::merge_exps::chapter()),
        solution: || merge_exps(&solutions::merge_exps::chapter()),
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
        require!(
            sums == "vector<4x8xf32>",
            "The sums have type {sums}. Count its registers and its loads: another tile is better."
        );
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

fn merge_exps(chapter: &Chapter) -> Verdict {
    let (path, text) = program_file!("three-exps.mlir");
    let source = Source::new(path, text).map_err(|error| error.to_string())?;
    let failed = |error| explain("The compiler fails", &error, &source);
    let has_stage = chapter.pipeline().iter().any(|stage| stage.passes.contains("merge-exps"));
    require!(has_stage, "No stage runs `merge-exps`.");

    let context = chapter.context();
    let mut program = chapter.start(&context, &source).map_err(failed)?;
    program.advance_to("blocked").map_err(failed)?;
    let ops = Function::find(Op::root(program.module()), "f").ok_or("@f is gone.")?.descendants();
    let exps = ops.iter().filter(|op| op.name() == "math.exp").count();
    require!(exps == 1, "At the stage `blocked`, @f has {exps} exps, and should have one.");

    let [x, y, z] = [0.5_f32, -1.25, 2.0];
    let inputs = [x, y, z].map(|number| Tensor::from(vec![number; 4096]));
    for (entry, should) in [("f", (x + y + z).exp()), ("others", z.exp() * (x.exp() + y.exp()) * z)]
    {
        let function = chapter.compile(&source, entry, &Target::default()).map_err(failed)?;
        let results = function.call(&inputs.each_ref().map(Tensor::view)).map_err(failed)?;
        let is = results[0].as_slice::<f32>().map_err(failed)?[0];
        require!(
            (is - should).abs() < 1e-4,
            "For {x}, {y} and {z}, @{entry} should give {should}, but gives {is}."
        );
    }
    Ok(())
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
