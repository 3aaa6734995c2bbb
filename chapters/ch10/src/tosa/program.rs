//! What makes a module a TOSA program that can be compiled and safely run.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Op, Pass, Result, ShapedType, Type, bail, ensure};
use mountain_goat_passes::program::check_functions;
use mountain_goat_tensor::{Size, shape};

use super::rules;

/// Control flow, state and the ops that upstream does not lower.
const REFUSED: &[&str] = &[
    "tosa.cast_from_block_scaled",
    "tosa.cast_to_block_scaled",
    "tosa.cond_if",
    "tosa.custom",
    "tosa.matmul_t_block_scaled",
    "tosa.variable",
    "tosa.variable_read",
    "tosa.variable_write",
    "tosa.while_loop",
    "tosa.yield",
];

/// `--check-tosa-program`
pub struct CheckProgram;

impl Pass for CheckProgram {
    const NAME: &str = "check-tosa-program";
    const DESCRIPTION: &str = "Refuse what is not functions of TOSA ops without control flow";
    const CREATES: &[Dialect] = &[];

    fn run(module: &mut Editor) -> Result {
        check_functions(module.root(), check_type, check_op)
    }
}

fn check_op(op: Op) -> Result {
    let is_glue =
        ["arith.constant", "func.call", "func.return", "tensor.cast"].contains(&op.name());
    ensure!(
        is_glue || op.dialect() == "tosa",
        "cannot be lowered: a program uses tosa, func.call and tensor.cast"
    );
    ensure!(!REFUSED.contains(&op.name()), "is not supported");
    if op.name() == "tosa.const_shape" {
        return Ok(());
    }
    ensure!(
        op.name() != "tosa.dim" && !op.name().ends_with("_shape"),
        "is not supported: each shape must be a `tosa.const_shape`"
    );
    op.results().try_for_each(|it| check_type(it.r#type()))?;
    rules::check(op)
}

fn check_type(r#type: Type) -> Result {
    let Some(tensor) = ShapedType::of(r#type).filter(|it| it.is_tensor() && !it.has_encoding())
    else {
        bail!("uses {type}, but a program has only tensors with a rank");
    };
    let element = tensor.element();
    ensure!(
        element.is_f16() || element.is_f32() || element.is_f64() || element.is_integer(),
        "uses {type}, but elements must be f16, f32, f64 or integers"
    );
    let sizes = tensor.sizes();
    ensure!(
        !sizes.contains(&Size::Static(0)) && !shape::is_too_large(&sizes),
        "uses {type}, which is empty or too large"
    );
    Ok(())
}
