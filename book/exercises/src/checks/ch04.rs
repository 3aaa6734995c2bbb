//! Chapter 4: the way to the LLVM dialect, and memref descriptors.

use std::collections::BTreeSet;

use mountain_goat_bridge::{Builder, Type, Value};

use super::require;
use crate::program::{Program, context, program_file};
use crate::{Exercise, Verdict, solutions, starters};

pub const EXERCISES: &[Exercise] = &[
    Exercise {
        name: "finish-pipeline",
        chapter: 4,
        files: &["finish_pipeline.rs"],
        attempt: || finish_pipeline(starters::finish_pipeline::PASSES),
        solution: || finish_pipeline(solutions::finish_pipeline::PASSES),
    },
    Exercise {
        name: "read-descriptor",
        chapter: 4,
        files: &["read_descriptor.rs"],
        attempt: || read_descriptor(starters::read_descriptor::element),
        solution: || read_descriptor(solutions::read_descriptor::element),
    },
];

fn finish_pipeline(passes: &str) -> Verdict {
    let context = context(ch04::registry());
    let mut program = Program::parse(&context, program_file!("row.mlir"))?;
    program.passes(passes)?;
    let foreign = program.root().descendants().into_iter().filter(|op| op.dialect() != "llvm");
    let names: BTreeSet<_> = foreign.map(|op| format!("\n  {}", op.name())).collect();
    require!(
        names.is_empty(),
        "These ops are left, and LLVM cannot translate them:{}",
        String::from_iter(names)
    );
    program.check_output().map(drop)
}

type Body = for<'c> fn(&Builder<'c>, [Value<'c>; 9]) -> Value<'c>;

/// Upstream lowers the caller, so the attempt has to agree with upstream on what each value means.
fn read_descriptor(body: Body) -> Verdict {
    let context = context(ch04::registry());
    let mut program = Program::parse(&context, program_file!("views.mlir"))?;
    program.stages(&[ch03::STAGES, ch04::STAGES].concat())?;
    program.define("element", |module| {
        let mut types = [module.integer_type(64); 9];
        types[..2].fill(module.pointer_type());
        let function = module.llvm_function(&types, Some(Type::float64(module.context())));
        let function = function.region(&types).insert();
        let (b, arguments) = module.enter(function, 0);
        let element = body(&b, arguments.try_into().expect("there is a value for each type"));
        b.op("llvm.return").operand(element).insert();
        function
    })?;
    program.passes("convert-arith-to-llvm")?;
    program.check_output().map(drop)
}
