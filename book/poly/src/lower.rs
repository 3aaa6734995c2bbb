//! From `poly` to upstream's dialects. A polynomial becomes a vector, and a cell a memref.

use mountain_goat_bridge::melior::ir::r#type::{IntegerType, MemRefType};
use mountain_goat_bridge::upstream::{ARITH, FUNC, MEMREF, SCF, VECTOR};
use mountain_goat_bridge::*;

use crate::values::length;
use crate::*;

/// `--lower-poly`
pub struct LowerPoly;

impl Pass for LowerPoly {
    const NAME: &str = "lower-poly";
    const DESCRIPTION: &str = "Lower poly to arith, func, memref, scf and vector";
    const CREATES: &[Dialect] = &[ARITH, FUNC, MEMREF, SCF, VECTOR];

    // ANCHOR: conversion
    fn run(module: &mut Editor) -> Result {
        let conversion = Conversion::new(convert_type)
            .illegal(DIALECT)
            .pattern::<PolyOp>(lower)
            .structured_control_flow()
            .function_signatures()
            .calls()
            .returns();
        module.convert(&conversion)
    }
    // ANCHOR_END: conversion
}

fn convert_type(old: Type) -> Type {
    match (PolyType::of(old), CellType::of(old)) {
        (Some(it), _) => {
            Type::vector(&[it.length().into()], IntegerType::new(it.context(), 32).into())
        }
        (_, Some(it)) => {
            MemRefType::new(IntegerType::new(it.context(), 32).into(), &[], None, None).into()
        }
        _ => old,
    }
}

fn lower<'c>(b: &Builder<'c>, op: PolyOp<'c>, operands: &[Value<'c>]) -> Result<Vec<Value<'c>>> {
    use mountain_goat_bridge::prelude::*;
    let number = |it: i32| b.integer(b.integer_type(32), it.into());
    let new_type = || convert_type(op.op().result(0).r#type());
    let vector = |elements: Vec<Value<'c>>| {
        b.op("vector.from_elements").operands(elements).value(new_type())
    };
    let result = match op {
        PolyOp::Constant(it) => vector(it.terms().coefficients().into_iter().map(number).collect()),
        PolyOp::Add(_) => b.binary("arith.addi", operands[0], operands[1]),
        PolyOp::Neg(it) => {
            b.binary("arith.subi", vector(vec![number(0); length(it.input())]), operands[0])
        }
        PolyOp::Widen(it) => {
            let mut all = coefficients(b, operands[0], length(it.input()));
            all.resize(length(it.result()), number(0));
            vector(all)
        }
        PolyOp::Eval(it) => {
            let step =
                |sum, term| b.binary("arith.addi", b.binary("arith.muli", sum, operands[1]), term);
            coefficients(b, operands[0], length(it.polynomial())).into_iter().rfold(number(0), step)
        }
        PolyOp::Halve(it) => {
            let down = b.binary("arith.shrsi", operands[0], number(1));
            if it.rounding() == Rounding::Down {
                down
            } else {
                b.binary("arith.subi", operands[0], down)
            }
        }
        PolyOp::Cell(_) => {
            let cell = b.op("memref.alloca").operand_groups(&[&[], &[]]).value(new_type());
            b.op("memref.store").operands([number(0), cell]).insert();
            cell
        }
        PolyOp::Load(_) => b.op("memref.load").operand(operands[0]).value(new_type()),
        PolyOp::Repeat(it) => return Ok(loops::lower(b, it, operands)),
        PolyOp::Store(_) => {
            return Ok(same(b, "memref.store", operands).insert().results().collect());
        }
        PolyOp::Return(_) => {
            return Ok(same(b, "func.return", operands).insert().results().collect());
        }
        PolyOp::Call(it) => {
            let types: Vec<_> = it.outputs().iter().map(|it| convert_type(it.r#type())).collect();
            return Ok(b.call(&it.callee(), operands, &types));
        }
        PolyOp::Func(it) => {
            let new = b.op("func.func").attribute("sym_name", it.sym_name());
            b.move_body(
                *it,
                new.attribute("function_type", it.function_type()).empty_region().insert(),
            );
            return Ok(Vec::new());
        }
        PolyOp::Field(_) | PolyOp::Pack(_) | PolyOp::Yield(_) => bail!("must be folded away first"),
    };
    Ok(vec![result])
}

fn same<'b, 'c>(b: &'b Builder<'c>, name: &'b str, operands: &[Value<'c>]) -> NewOp<'b, 'c> {
    b.op(name).operands(operands.iter().copied())
}

fn coefficients<'c>(b: &Builder<'c>, vector: Value<'c>, length: usize) -> Vec<Value<'c>> {
    let all = b.op("vector.to_elements").operand(vector).results(vec![b.integer_type(32); length]);
    all.insert().results().collect()
}
