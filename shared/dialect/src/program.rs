//! What makes a module a program that the chapters can compile and safely run.
//!
//! The verifier accepts any MLIR, such as a load from an arbitrary address. `opt` does too.

use mountain_goat_bridge::melior::ir::r#type::IntegerType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Op, Pass, Result, ShapedType, Type, bail, ensure};
use mountain_goat_passes::program::{check_functions, check_sizes, check_tensor_constant};

/// `--check-mg-program`
pub struct CheckProgram;

impl Pass for CheckProgram {
    const NAME: &str = "check-mg-program";
    const DESCRIPTION: &str = "Refuse what is not a program of mg, func, arith and tensor.cast";
    const CREATES: &[Dialect] = &[];

    fn run(module: &mut Editor) -> Result {
        check_functions(module.root(), check_type, check_op)
    }
}

fn check_op(op: Op) -> Result {
    let types = || op.operands().chain(op.results()).map(|value| value.r#type());
    match (op.dialect(), op.name()) {
        ("mg", _) | (_, "func.call" | "func.return" | "tensor.cast") => {}
        (_, "arith.constant") if types().any(|it| it.is_tensor()) => check_tensor_constant(op)?,
        ("arith", _) => {
            ensure!(!types().any(|it| it.is_tensor()), "cannot be lowered on tensors; use an mg op")
        }
        _ => bail!(
            "cannot be lowered: a program uses mg, arith, func.call and tensor.cast \
             (`opt` takes any op)"
        ),
    }
    types().try_for_each(check_type)
}

fn check_type(r#type: Type) -> Result {
    let is_float = |it: Type| it.is_f32() || it.is_f64();
    let is_integer = |it: IntegerType| it.is_signless() && (1..=64).contains(&it.width());
    if is_float(r#type) || r#type.is_index() || r#type.try_into().is_ok_and(is_integer) {
        return Ok(());
    }
    ensure!(!r#type.is_unranked_tensor(), "uses {type}, but a tensor needs a rank");
    let tensor = ShapedType::of(r#type).filter(|it| it.is_tensor() && !it.has_encoding());
    let Some(tensor) = tensor.filter(|it| is_float(it.element())) else {
        bail!(
            "uses {type}, but a program has only f32, f64, tensors of those, index and i1 to i64"
        );
    };
    check_sizes(tensor)
}
