//! Makes the use of an undefined value a failure that no pass can lose.
//!
//! Folding `x * 0`, or dropping an unused sum, would take a use of `x` away. So chapter 11's checks
//! are made first, and said in Bril. Each is a branch to a block that prints a `bril.undef`, which fails
//! with the same message. No other value is undefined any more.

use std::iter::successors;

use ch11::UNASSIGNED_NAME;
use ch11::bril::{self, PtrType, UndefOp, constant};
use ch11::syntax::Literal;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, CF};
use mountain_goat_bridge::{Builder, Dialect, Editor, Op, Pass, Result, Type, Value, op_view};

use crate::edges::jump;

op_view!(State = "arith.constant");
op_view!(IsAtMost = "arith.cmpi");
op_view!(Assert = "cf.assert");

/// `--guard-undefined`
pub struct GuardUndefined;

impl Pass for GuardUndefined {
    const NAME: &str = "guard-undefined";
    const DESCRIPTION: &str = "Branch to a failure before any use of an undefined value";
    const CREATES: &[Dialect] = &[ARITH, CF, bril::DIALECT];

    fn run(module: &mut Editor) -> Result {
        module.run_passes("check-bril-program, check-undefined")?;
        module.rewrite::<UndefOp>(|b, op| Ok(Some(vec![anything(b, op.result().r#type())?])))?;
        module.rewrite::<State>(|b, op| {
            Ok(op.attribute("value").map(|state| vec![constant(b, Literal::Int(state))]))
        })?;
        module.rewrite::<IsAtMost>(|b, op| {
            Ok(Some(vec![b.op("bril.le").operands(op.operands()).value(b.integer_type(1))]))
        })?;
        // From the last to the first, so that no op moves twice.
        for assert in module.root().find_all::<Assert>().into_iter().rev() {
            branch_at(module, assert);
        }
        module.erase_where(|op| op.view::<Assert>().is_some());
        Ok(())
    }
}

/// Ends a block at an assertion, which goes with the rest into a new block.
fn branch_at<'c>(module: &'c Editor, assert: Assert<'c>) {
    let b = module.before(*assert);
    let [rest, failure, never] = [(); 3].map(|()| b.new_block(&[]));
    let later: Vec<Op> = successors(Some(*assert), |op| op.next()).collect();
    let branch = b.op("bril.br").operand_groups(&[&[assert.operand(0)], &[], &[]]);
    branch.successor(rest).successor(failure).insert();
    let end = b.at_end(rest).copy_op(*assert, |value| value);
    later.into_iter().for_each(|op| module.move_before(op, end));

    let (b, name) = (b.at_end(failure), assert.attribute::<String>(UNASSIGNED_NAME));
    let undefined =
        b.op("bril.undef").optional_attribute("unassigned", name).value(b.integer_type(64));
    b.op("bril.print").operand(undefined).insert();
    // After inlining, a `bril.ret` would lead on into the caller, and perhaps around a loop.
    jump(&b, never, Vec::new());
    jump(&b.at_end(never), never, Vec::new());
}

/// Some value of a type. Bril has no literal for a pointer.
fn anything<'c>(b: &Builder<'c>, r#type: Type<'c>) -> Result<Value<'c>> {
    if PtrType::of(r#type).is_none() {
        let zero = bril::from_mlir(r#type)?.zero().expect("it is no pointer");
        return Ok(constant(b, zero));
    }
    let pointer = b.op("bril.alloc").operand(constant(b, Literal::Int(1))).value(r#type);
    b.op("bril.free").operand(pointer).insert();
    Ok(pointer)
}
