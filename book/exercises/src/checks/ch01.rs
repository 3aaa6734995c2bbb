//! Chapter 1: ODS, verifiers and folds. Each check takes the dialect to examine.

use mountain_goat_bridge::{Context, Dialect, Function};

use super::require;
use crate::dialects::{kid, my};
use crate::program::{Program, context, program_file};
use crate::{Exercise, Verdict};

pub const EXERCISES: &[Exercise] = &[
    Exercise {
        name: "declare-clamp",
        chapter: 1,
        files: &["My.td", "declare_clamp.rs"],
        attempt: || declare_clamp(my::DIALECT),
        solution: || declare_clamp(kid::DIALECT),
    },
    Exercise {
        name: "fold-flip",
        chapter: 1,
        files: &["fold_flip.rs"],
        attempt: || fold_flip(my::DIALECT),
        solution: || fold_flip(kid::DIALECT),
    },
];

/// Bounds and a type that `clamp` must accept.
const GOOD: &[(&str, &str)] = &[
    ("from 0.0 to 1.0", "tensor<4xf64>"),
    ("from -2.5 to -2.5", "tensor<2x?xf32>"),
    ("from 0.0 to 1.0", "tensor<f64>"),
];

/// Bounds and a type that it must refuse, and why.
const BAD: &[(&str, &str, &str)] = &[
    ("from 0.0 to 1.0", "tensor<4xi32>", "the elements are not floats"),
    ("from 0.0 to 1.0", "f64", "the operand is not a tensor"),
    ("from 1.0 to 0.0", "tensor<4xf64>", "the bounds are out of order"),
    ("from 0x7FF8000000000000 to 1.0", "tensor<4xf64>", "the lower bound is NaN"),
    ("from 0.0 to 0x7FF8000000000000", "tensor<4xf64>", "the upper bound is NaN"),
];

fn declare_clamp(dialect: Dialect) -> Verdict {
    let context = context(ch04::registry().dialect(dialect));
    let clamp = format!("{}.clamp", dialect.name());
    require!(context.is_registered_operation(&clamp), "The dialect has no op called `{clamp}`.");

    let op = |bounds, r#type| format!("%r = {clamp} %x {bounds} : {type}");
    for &(bounds, r#type) in GOOD {
        let used = format!("{}\n  mg.print %r : {type}", op(bounds, r#type));
        function(&context, r#type, &used)?;
    }
    for &(bounds, r#type, flaw) in BAD {
        let op = op(bounds, r#type);
        let refused = function(&context, r#type, &op).is_err();
        require!(refused, "This is accepted, although {flaw}:\n  {op}");
    }
    let (bounds, r#type) = GOOD[0];
    let mut unused = function(&context, r#type, &op(bounds, r#type))?;
    unused.passes("canonicalize")?;
    require!(
        count(&unused, "f", &clamp) == 0,
        "`canonicalize` keeps a `{clamp}` whose result is unused, so MLIR must think that the op \
         has a side effect."
    );
    Ok(())
}

/// Parses a function `@f` of one argument, `%x`.
fn function<'c>(context: &'c Context, r#type: &str, body: &str) -> Verdict<Program<'c>> {
    let text = format!("func.func @f(%x: {type}) {{\n  {body}\n  return\n}}");
    Program::parse(context, ("clamp.mlir", &text))
}

fn fold_flip(dialect: Dialect) -> Verdict {
    let context = context(ch04::registry().dialect(dialect));
    let flip = format!("{}.flip", dialect.name());
    let parse = |(path, text): (&str, &str)| {
        let mut program = Program::parse(&context, (path, &text.replace("my.flip", &flip)))?;
        program.passes("canonicalize").map(|()| program)
    };

    let mut program = parse(program_file!("flip.mlir"))?;
    for (function, what) in [("main", "the flip of a constant"), ("twice", "the flip of a flip")] {
        let left = count(&program, function, &flip);
        require!(
            left == 0,
            "`canonicalize` does not fold {what}: @{function} keeps {left} `{flip}`."
        );
    }
    program.stages(ch02::STAGES)?;
    program.lower_and_check_output()?;

    let program = parse(program_file!("flip-odd.mlir"))?;
    for function in ["once", "thrice"] {
        let left = count(&program, function, &flip);
        require!(
            left == 1,
            "@{function} must keep one `{flip}` of its argument, but keeps {left}."
        );
    }
    Ok(())
}

/// The number of ops of some name in a function.
fn count(program: &Program, function: &str, op: &str) -> usize {
    let function = Function::find(program.root(), function).expect("the program has the function");
    function.descendants().iter().filter(|it| it.name() == op).count()
}
