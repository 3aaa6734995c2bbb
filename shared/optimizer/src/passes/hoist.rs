//! A temporary that a loop would allocate and free in each round is allocated once, around the loop.
//! This is for those whose size is dynamic. The others get places in the function's arena.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Op, Pass, Result, Trait, Value, op_view};

use super::arena::freed_by;
use crate::analysis::control::is_sequential;

op_view!(Alloc = "memref.alloc");

/// `--hoist-temporaries`
pub struct HoistTemporaries;

impl Pass for HoistTemporaries {
    const NAME: &str = "hoist-temporaries";
    const DESCRIPTION: &str =
        "Move temporaries of dynamic size out of the loops that do not change that size";
    const CREATES: &[Dialect] = &[];

    fn run(module: &mut Editor) -> Result {
        for alloc in
            module.root().find_all::<Alloc>().into_iter().filter(|alloc| alloc.operands().len() > 0)
        {
            let Some(dealloc) = freed_by(*alloc) else { continue };
            let is_loop = |op: &Op| op.has(Trait::LoopLike) && is_sequential(*op);
            while let Some(r#loop) = alloc.parent().filter(is_loop) {
                let Some(arithmetic) = invariant_ops(*alloc, r#loop) else {
                    alloc.remark(
                        "is allocated in each round of its loop, since its size may change",
                    );
                    break;
                };
                arithmetic.into_iter().for_each(|op| module.move_before(op, r#loop));
                module.move_before(dealloc, r#loop.next().expect("a terminator follows"));
            }
        }
        Ok(())
    }
}

/// An op and those in a loop that compute its operands, in order, if they can all stand before it.
fn invariant_ops<'c>(last: Op<'c>, r#loop: Op<'c>) -> Option<Vec<Op<'c>>> {
    let is_inside = |&value: &Value<'c>| Op::owning(value).is_some_and(|owner| r#loop.holds(owner));
    let (mut needed, mut ahead) = (vec![last], Vec::from_iter(last.operands()));
    while let Some(value) = ahead.pop() {
        if is_inside(&value) {
            let op = value.defining_op().filter(|op| op.is_pure() && op.regions().is_empty())?;
            if !needed.contains(&op) {
                needed.push(op);
                ahead.extend(op.operands());
            }
        }
    }
    needed.sort_by(|&x, &y| y.is_before(x).cmp(&x.is_before(y)));
    Some(needed)
}
