//! Chapter 3: what affine loops allow, and loops without any loop op.

use mountain_goat_bridge::melior::ir::r#type::FunctionType;
use mountain_goat_bridge::{Builder, Function, Op, Type, Value};

use super::require;
use crate::program::{Program, context, program_file};
use crate::{Exercise, Verdict, solutions, starters};

pub const EXERCISES: &[Exercise] = &[
    Exercise {
        name: "fuse-loops",
        chapter: 3,
        files: &["fuse_loops.rs"],
        attempt: || fuse_loops(starters::fuse_loops::PASSES),
        solution: || fuse_loops(solutions::fuse_loops::PASSES),
    },
    Exercise {
        name: "euclid",
        chapter: 3,
        files: &["euclid.rs"],
        attempt: || euclid(starters::euclid::gcd),
        solution: || euclid(solutions::euclid::gcd),
    },
];

fn fuse_loops(passes: &str) -> Verdict {
    let context = context(ch04::registry());
    let mut program = Program::parse(&context, program_file!("layer.mlir"))?;
    program.stages(ch02::STAGES)?;
    program.passes(passes)?;

    let layer = Function::find(program.root(), "layer").ok_or("The passes remove @layer.")?;
    let is_loop = |op: &Op| ["affine.for", "affine.parallel"].contains(&op.name());
    let nests: Vec<_> = layer.children().into_iter().filter(is_loop).collect();
    let [nest] = nests[..] else {
        return Err(format!("@layer has {} affine loop nests, and should have one.", nests.len()));
    };
    let buffers = layer.descendants().iter().filter(|op| op.name() == "memref.alloc").count();
    require!(
        buffers == 1,
        "The loops are fused, but @layer allocates {buffers} buffers. It needs only the result's."
    );
    let holds = |op: Op, name| op.descendants().iter().any(|inner| inner.name() == name);
    require!(!holds(nest, "arith.constant"), "The loops still make a constant on every turn.");
    require!(!holds(*layer, "affine.for"), "A loop is still an `affine.for`, so not parallel.");
    program.lower_and_check_output().map(drop)
}

/// Pairs of numbers, and their greatest common divisors.
const DIVISORS: &[[i32; 3]] = &[[12, 18, 6], [1071, 462, 21], [89, 55, 1], [7, 0, 7], [0, 5, 5]];

type Body = for<'c> fn(&Builder<'c>, Value<'c>, Value<'c>);

fn euclid(body: Body) -> Verdict {
    let context = context(ch04::registry());
    for [x, y, expected] in DIVISORS {
        let mut program = Program::parse(&context, ("gcd.mlir", &caller(*x, *y)))?;
        program.define("gcd", |module| {
            let i32 = module.integer_type(32);
            let signature: Type = FunctionType::new(module.context(), &[i32; 2], &[i32]).into();
            let function = module.op("func.func").attribute("function_type", signature);
            let function = function.region(&[i32; 2]).insert();
            let (b, arguments) = module.enter(function, 0);
            body(&b, arguments[0], arguments[1]);
            function
        })?;

        let gcd = Function::find(program.root(), "gcd").expect("it has just been defined");
        for op in gcd.descendants() {
            let is_plain = ["arith", "cf"].contains(&op.dialect()) || op.name() == "func.return";
            require!(is_plain, "@gcd uses `{}`. Build the loop from branches.", op.name());
        }
        let listing = gcd.to_string();
        program.stages(ch04::STAGES)?;
        let built = format!("You have built:\n{listing}");
        let (run, _) = program
            .run()
            .map_err(|error| format!("{}\nThe call is @gcd({x}, {y}). {built}", error.trim()))?;
        let result = run.result.expect("@main returns a number");
        require!(
            result == *expected,
            "@gcd({x}, {y}) should be {expected}, but is {result}. {built}"
        );
    }
    Ok(())
}

/// A program that returns `@gcd(x, y)`.
fn caller(x: i32, y: i32) -> String {
    format!(
        "func.func private @gcd(i32, i32) -> i32
        func.func @main() -> i32 {{
          %x = arith.constant {x} : i32
          %y = arith.constant {y} : i32
          %divisor = call @gcd(%x, %y) : (i32, i32) -> i32
          return %divisor : i32
        }}"
    )
}
