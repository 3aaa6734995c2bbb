//! Chapter 2: patterns, legality and type conversion.

use mg::MgOp;
use mountain_goat_bridge::{Builder, Conversion, Result, Value};

use crate::dialects::kid::{self, ClampOp};
use crate::program::{Program, context, program_file};
use crate::{Exercise, Verdict, solutions, starters};

pub const EXERCISES: &[Exercise] = &[
    Exercise {
        name: "lower-clamp",
        chapter: 2,
        files: &["lower_clamp.rs"],
        attempt: || lower_clamp(starters::lower_clamp::lower),
        solution: || lower_clamp(solutions::lower_clamp::lower),
    },
    Exercise {
        name: "convert-calls",
        chapter: 2,
        files: &["convert_calls.rs"],
        attempt: || convert(starters::convert_calls::conversion(), CALLS),
        solution: || convert(solutions::convert_calls::conversion(), CALLS),
    },
];

const CALLS: (&str, &str) = program_file!("calls.mlir");

type Pattern = for<'c> fn(&Builder<'c>, ClampOp<'c>, &[Value<'c>]) -> Result<Vec<Value<'c>>>;

fn lower_clamp(pattern: Pattern) -> Verdict {
    let conversion = Conversion::new(ch02::tensor_to_memref)
        .pattern::<MgOp>(|b, op, operands| Ok(ch02::lower(b, op, operands)))
        .pattern::<ClampOp>(pattern);
    convert(conversion, program_file!("clamp.mlir"))
}

fn convert(conversion: Conversion, file: (&str, &str)) -> Verdict {
    let context = context(ch04::registry().dialect(kid::DIALECT));
    let mut program = Program::parse(&context, file)?;
    program.edit(|module| module.convert(&conversion))?;
    program.lower_and_check_output().map(drop)
}
