//! From `bril` to `arith`, `cf`, `func` and `llvm`.

mod checks;
mod memory;
mod scalars;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, CF, FUNC, LLVM};
use mountain_goat_bridge::{
    Builder, Conversion, Dialect, Editor, Function, Legality, Op, Pass, Result, Type, Value,
    op_view,
};

use crate::bril::{self, BrilOp, FuncOp, from_mlir};
use crate::{profile, syntax};
use memory::{Checked, Memory, Unchecked};

/// The attribute of a module that asks for plain pointers.
pub const UNCHECKED: &str = "bril.unchecked";

op_view!(Assert = "cf.assert");

// ANCHOR: pass
/// `--convert-bril-to-std`
pub struct ConvertBrilToStd;

impl Pass for ConvertBrilToStd {
    const NAME: &str = "convert-bril-to-std";
    const DESCRIPTION: &str = "Lower bril ops to arith, cf, func and llvm";
    const CREATES: &[Dialect] = &[ARITH, CF, FUNC, LLVM];

    fn run(module: &mut Editor) -> Result {
        let is_checked = module.root().attribute::<()>(UNCHECKED).is_none();
        swap_functions(module)?;
        module.convert(&conversion(is_checked).function_signatures().branches())
    }
}

/// The conversion of every op. It still lacks the patterns for the types of functions and blocks.
pub fn conversion(is_checked: bool) -> Conversion {
    if is_checked { conversion_with::<Checked>() } else { conversion_with::<Unchecked>() }
}

fn conversion_with<M: Memory>() -> Conversion {
    Conversion::new(M::convert)
        .illegal(bril::DIALECT)
        .legality(
            |op| if op.view::<Assert>().is_some() { Legality::Illegal } else { Legality::Unknown },
        )
        .pattern::<BrilOp>(|b, op, operands| {
            profile::lower(b, op.op());
            Ok(lower::<M>(b, op, operands)?.into_iter().collect())
        })
        .pattern::<Assert>(|b, op, operands| {
            checks::require(b, operands[0], &op.attribute::<String>("msg").unwrap_or_default());
            Ok(Vec::new())
        })
}
// ANCHOR_END: pass

/// Moves the body of each `bril.func` into a `func.func` of the same type.
pub fn swap_functions(module: &mut Editor) -> Result {
    module.rewrite::<FuncOp>(|b, old| {
        let new = b
            .op("func.func")
            .attribute("sym_name", old.sym_name())
            .attribute("function_type", old.function_type());
        b.move_body(*old, new.empty_region().insert());
        Ok(Some(Vec::new()))
    })
}

// ANCHOR: lower
fn lower<'c, M: Memory>(
    b: &Builder<'c>,
    op: BrilOp<'c>,
    operands: &[Value<'c>],
) -> Result<Option<Value<'c>>> {
    let (old, result) = (op.op(), op.op().results().next().map(|it| M::convert(it.r#type())));
    let same_operands = |name| b.op(name).operands(operands.iter().copied());
    let new = match op {
        BrilOp::Jmp(_) => same_operands("cf.br").successor(old.successors()[0]),
        BrilOp::Br(br) => {
            let (yes, no) = operands[1..].split_at(br.true_operands().len());
            let new = b.op("cf.cond_br").operand_groups(&[&operands[..1], yes, no]);
            old.successors().into_iter().fold(new, |new, it| new.successor(it))
        }
        BrilOp::Call(call) => same_operands("func.call").attribute("callee", call.callee()),
        BrilOp::Ret(_) if lacks_its_value(old) => {
            checks::fail(b, "this function has a type, but ends without returning a value");
            b.op("llvm.unreachable")
        }
        BrilOp::Ret(_) => same_operands("func.return"),
        BrilOp::Const(it) => b.op("arith.constant").attribute("value", it.value()),
        BrilOp::Undef(_) => b.op("llvm.mlir.zero"),
        BrilOp::Id(_) => return Ok(Some(operands[0])),
        BrilOp::Nop(_) => return Ok(None),
        BrilOp::Print(_) => return print(b, old, operands).map(|()| None),
        _ => {
            return Ok(memory::lower::<M>(b, op, operands)
                .unwrap_or_else(|| Some(scalars::lower(b, old, operands))));
        }
    };
    Ok(new.results(result).insert().results().next())
}
// ANCHOR_END: lower

fn lacks_its_value(r#return: Op) -> bool {
    let function = r#return.parent().and_then(Op::view::<Function>);
    function.is_some_and(|it| it.result_types().len() > r#return.operands().len())
}

fn print<'c>(b: &Builder<'c>, op: Op<'c>, operands: &[Value<'c>]) -> Result {
    let character = |it: u8| {
        _ = b.llvm_call("bril_print_char", &[b.integer(b.integer_type(32), it.into())], None)
    };
    for (index, (old, &value)) in op.operands().zip(operands).enumerate() {
        if index > 0 {
            character(b' ');
        }
        match from_mlir(old.r#type())? {
            syntax::Type::Ptr(_) => b.llvm_call("bril_print_pointer", &[], None),
            syntax::Type::Bool => b.llvm_call(
                "bril_print_bool",
                &[cast(b, "arith.extui", value, b.integer_type(64))],
                None,
            ),
            other => b.llvm_call(&format!("bril_print_{other}"), &[value], None),
        };
    }
    character(b'\n');
    Ok(())
}

fn cast<'c>(b: &Builder<'c>, name: &str, value: Value<'c>, to: Type<'c>) -> Value<'c> {
    b.op(name).operand(value).value(to)
}

fn int<'c>(b: &Builder<'c>, number: i64) -> Value<'c> {
    b.integer(b.integer_type(64), number)
}
