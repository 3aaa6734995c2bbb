//! What makes a module a program of upstream's ops that the optimizer can compile. With the checks
//! of [`bounds`](super::bounds), such a program stays inside its buffers.

use mountain_goat_bridge::melior::ir::r#type::IntegerType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    DType, Dialect, Editor, Function, Op, Pass, Result, Shaped, ShapedType, Type, bail, ensure,
};
use mountain_goat_passes::program::{
    check_attributes, check_attributes_but, check_name, check_sizes, check_tensor_constant,
    refuse_recursion,
};

use crate::machine;

/// The ops of `tensor`, `scf`, `cf` and `func` that have checks where they need them, and lowerings.
const ADMITTED: &[&str] = &[
    "cf.assert",
    "func.call",
    "func.return",
    "linalg.index",
    "linalg.yield",
    "scf.condition",
    "scf.for",
    "scf.if",
    "scf.while",
    "scf.yield",
    "tensor.cast",
    "tensor.collapse_shape",
    "tensor.concat",
    "tensor.dim",
    "tensor.expand_shape",
    "tensor.extract",
    "tensor.extract_slice",
    "tensor.from_elements",
    "tensor.generate",
    "tensor.insert",
    "tensor.insert_slice",
    "tensor.pad",
    "tensor.splat",
    "tensor.yield",
];

/// `--check-linalg-program`
pub struct CheckProgram;

impl Pass for CheckProgram {
    const NAME: &str = "check-linalg-program";
    const DESCRIPTION: &str =
        "Refuse what is not functions of linalg, tensor, arith, math and scf on tensors";
    const CREATES: &[Dialect] = &[];

    fn run(module: &mut Editor) -> Result {
        check_program(module.root(), |_| false)
    }
}

/// What [`CheckProgram`] does, for a front end that has ops of its own beside upstream's.
pub fn check_program(module: Op, is_own: fn(Op) -> bool) -> Result {
    check(module, is_own, &[DType::F32, DType::F64])
}

/// [`check_program`], for a target that also has `f16`.
pub fn check_program_with_halves(module: Op, is_own: fn(Op) -> bool) -> Result {
    check(module, is_own, &[DType::F16, DType::F32, DType::F64])
}

fn check(module: Op, is_own: fn(Op) -> bool, floats: &[DType]) -> Result {
    // A stage that the optimizer has printed has these. The driver overwrites them.
    check_attributes_but(module, machine::ATTRIBUTES)?;
    for op in module.children() {
        let Some(function) = op.view::<Function>() else {
            return Err(op.error("cannot be lowered: a program holds only `func.func` ops"));
        };
        let types = [function.argument_types(), function.result_types()].concat();
        check_name(function)
            .and_then(|()| types.into_iter().try_for_each(|it| check_type(it, floats)))
            .map_err(|error| op.error(error.message))?;
        check_attributes(op)?;
        for op in op.descendants() {
            check_attributes(op)?;
            check_op(op, is_own, floats).map_err(|error| op.error(error.message))?;
        }
        if op.blocks().len() > 1 {
            return Err(op.error("has more than one block; write its branches with `scf`"));
        }
    }
    refuse_recursion(module, "but no function may call itself; write a loop with `scf`")
}

fn check_op(op: Op, is_own: fn(Op) -> bool, floats: &[DType]) -> Result {
    let values = || op.operands().chain(op.results()).chain(op.block_arguments());
    match (op.dialect(), op.name()) {
        (_, "arith.constant") if op.result(0).r#type().is_tensor() => check_tensor_constant(op)?,
        (_, "math.ipowi") => bail!("cannot be lowered; use `math.fpowi` or `math.powf`"),
        (_, "plan.call") => {
            bail!("is past the last stage that can be run again, which is `blocked`")
        }
        ("arith" | "math" | "plan", _) => {}
        (_, "tensor.empty") => {
            let has_elements =
                Shaped::new(op.result(0)).shape().element_count().is_some_and(|count| count > 0);
            let is_shown = op
                .result(0)
                .users()
                .into_iter()
                .any(|user| is_own(user) || user.name() == "func.return");
            ensure!(
                !(has_elements && is_shown),
                "cannot be lowered as a value: it holds nothing until an op fills it"
            );
        }
        (_, "tensor.reshape") => {
            let is_static = |tensor| {
                Shaped::of(tensor).is_some_and(|tensor| tensor.shape().static_sizes().is_some())
            };
            ensure!(
                values().all(is_static),
                "needs static sizes; use `tensor.collapse_shape` and `tensor.expand_shape`"
            );
        }
        (_, name) => ensure!(
            is_own(op) || ADMITTED.contains(&name) || op.indexing_maps().is_some(),
            "cannot be lowered: a program uses the structured ops of linalg, most of tensor, arith, math, \
             scf.for, scf.while, scf.if and func.call (`opt` takes any op)"
        ),
    }
    values().try_for_each(|value| check_type(value.r#type(), floats))
}

fn check_type(r#type: Type, floats: &[DType]) -> Result {
    let is_number = |r#type: Type| {
        let is_integer =
            |integer: IntegerType| integer.is_signless() && (1..=64).contains(&integer.width());
        DType::of(r#type).is_some_and(|dtype| floats.contains(&dtype))
            || r#type.is_index()
            || r#type.try_into().is_ok_and(is_integer)
    };
    if is_number(r#type) {
        return Ok(());
    }
    ensure!(!r#type.is_unranked_tensor(), "uses {type}, but a tensor needs a rank");
    let holds_numbers =
        |tensor: &ShapedType| is_number(tensor.element()) && DType::of(tensor.element()).is_some();
    let tensor = ShapedType::of(r#type).filter(|shape| shape.is_tensor() && !shape.has_encoding());
    match tensor.filter(holds_numbers) {
        Some(tensor) => check_sizes(tensor),
        None => bail!(
            "uses {type}, but a program has only {}, index, i1 to i64, and tensors of those with \
             whole bytes or i1",
            Vec::from_iter(floats.iter().map(|float| float.name())).join(", ")
        ),
    }
}
