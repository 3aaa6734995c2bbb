//! Chapter 7: indexing maps, and destinations.

use mountain_goat_bridge::melior::ir::r#type::FunctionType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Function, Op, Shaped, Type, Value};

use super::require;
use crate::program::{Program, context, program_file};
use crate::{Exercise, Verdict, solutions, starters};

pub const EXERCISES: &[Exercise] = &[
    Exercise {
        name: "distances",
        chapter: 7,
        files: &["distances.rs"],
        attempt: || distances(starters::distances::distances),
        solution: || distances(solutions::distances::distances),
    },
    Exercise {
        name: "one-buffer",
        chapter: 7,
        files: &["one_buffer.mlir"],
        attempt: || one_buffer(include_str!("../starters/one_buffer.mlir")),
        solution: || one_buffer(include_str!("../solutions/one_buffer.mlir")),
    },
];

type Body = for<'c> fn(&Builder<'c>, Shaped<'c>, Shaped<'c>) -> Shaped<'c>;

fn distances(body: Body) -> Verdict {
    let context = context(ch07::registry());
    let mut program = Program::parse(&context, program_file!("distances.mlir"))?;
    program.define("distances", |module| {
        let [points, centres, result] = ["tensor<2x4xf64>", "tensor<3x4xf64>", "tensor<2x3xf64>"]
            .map(|text| Type::parse(module.context(), text).expect("it is a type"));
        let signature: Type =
            FunctionType::new(module.context(), &[points, centres], &[result]).into();
        let function = module.op("func.func").attribute("function_type", signature);
        let function = function.region(&[points, centres]).insert();
        let (b, arguments) = module.enter(function, 0);
        let result = body(&b, Shaped::new(arguments[0]), Shaped::new(arguments[1]));
        b.op("func.return").operand(result).insert();
        function
    })?;

    let function = Function::find(program.root(), "distances").expect("it has just been defined");
    let generics = function.children().iter().filter(|op| op.name() == "linalg.generic").count();
    run(&mut program)?;
    require!(generics == 1, "The numbers are right, but take {generics} `linalg.generic` ops.");
    Ok(())
}

/// How often `dense.mlir` calls the function.
const CALLS: usize = 2;

pub fn one_buffer(function: &str) -> Verdict {
    let context = context(ch07::registry());
    let text = format!("{function}\n{}", program_file!("dense.mlir").1);
    let mut program = Program::parse(&context, ("one_buffer.mlir", &text))?;
    let buffers = run(&mut program)?.div_ceil(CALLS);
    require!(
        buffers == 1,
        "The numbers are right, but @dense allocates {buffers} buffers. It needs only the result's."
    );
    Ok(())
}

/// Runs a program without fusing it, checks its output, and counts its allocations.
fn run(program: &mut Program) -> Verdict<usize> {
    // Such a program may print the right numbers, by the luck of what its memory holds.
    if let Some(op) = program.root().descendants().into_iter().find(|&op| reads_empty(op)) {
        let name = op.name();
        return Err(format!("A `{name}` reads a `tensor.empty`, whose elements may be anything."));
    }
    program.stages(&[ch07::LINALG, ch07::BUFFERIZED, ch07::AFFINE])?;
    Ok(program.lower_and_check_output()?.allocations)
}

/// Whether a structured op uses an element of a `tensor.empty`. A named op has a body too.
fn reads_empty(op: Op) -> bool {
    let is_empty = |it: Value| it.defining_op().is_some_and(|it| it.name() == "tensor.empty");
    let elements = op.block_list().into_iter().flat_map(|body| body.arguments());
    let mut used = op.operands().zip(elements).filter(|(_, element)| !element.users().is_empty());
    op.dialect() == "linalg" && used.any(|(operand, _)| is_empty(operand))
}
