//! Obeys the mappings: each kernel becomes a function that launches it, and a call of that.

use std::cell::Cell;

use mountain_goat_bridge::upstream::*;
use mountain_goat_bridge::{Builder, Dialect, Editor, Op, Pass, Result, Symbol, Value};
use mountain_goat_optimizer::back_end::{Program, Signature, replace_with_calls};

use crate::grid::Code;
use crate::kernels::{self, Work};
use crate::mapping::Mapping;

/// `--emit-launches`
pub struct EmitLaunches;

impl Pass for EmitLaunches {
    const NAME: &str = "emit-launches";
    const DESCRIPTION: &str =
        "Replace each nest with a call to a function that launches it on a GPU";
    const CREATES: &[Dialect] = &[
        ARITH,
        BUFFERIZATION,
        CF,
        FUNC,
        GPU,
        INDEX,
        LLVM,
        MATH,
        MEMREF,
        NVGPU,
        SCF,
        TENSOR,
        VECTOR,
        mountain_goat_optimizer::DIALECT,
    ];

    fn run(module: &mut Editor) -> Result {
        Program::edit(module, |program| {
            replace_with_calls(program, |op| define(program, op), Signature::of)
        })
    }
}

fn define<'c>(module: &'c Editor, op: Op<'c>) -> Result<Symbol> {
    let kernel = Signature::of(op)?;
    let mapping = Mapping::read(op, &kernel).map_err(|error| op.error(error.message))?;
    let (b, mut outcome) = (kernel.locate(module.before(op)), Ok(()));
    let name = b.function(
        &format!("mg.{}", kernel.kind()),
        &kernel.parameter_types(),
        &[],
        |b, parameters| {
            outcome = write(b, &kernel, parameters, mapping);
            Vec::new()
        },
    );
    outcome.map(|()| name).map_err(|error| error.at(b.location()))
}

fn write<'c>(
    b: &Builder<'c>,
    kernel: &Signature<'c>,
    parameters: &[Value<'c>],
    mapping: Mapping,
) -> Result {
    let place = Cell::new(*b);
    kernels::write(&Work::all(Code::new(&place), kernel, parameters), mapping)
}

/// `--drop-barriers`
pub struct DropBarriers;

impl Pass for DropBarriers {
    const NAME: &str = "drop-barriers";
    const DESCRIPTION: &str =
        "Remove every gpu.barrier, which makes most kernels that have one wrong";
    const CREATES: &[Dialect] = &[];

    fn run(module: &mut Editor) -> Result {
        module.erase_where(|op| op.name() == "gpu.barrier");
        Ok(())
    }
}
