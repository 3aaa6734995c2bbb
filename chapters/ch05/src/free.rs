//! Frees each buffer after its last use.
//!
//! A block *owns* the buffers that it allocates and those that calls return to it, and frees those
//! that it does not return. It only borrows arguments and globals. Without branches, all of this is
//! known at compile time. Upstream's `--buffer-deallocation-pipeline` handles branches too, and
//! pays for it with comparisons of pointers at run time and of all pairs of buffers at compile time.

use std::collections::{HashMap, HashSet};

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, MEMREF};
use mountain_goat_bridge::{
    Buffer, Dialect, Editor, Effect, EffectKind, Op, Pass, Result, Trait, Value,
};

/// `--free-buffers`
pub struct FreeBuffers;

impl Pass for FreeBuffers {
    const NAME: &str = "free-buffers";
    const DESCRIPTION: &str = "Free each buffer after its last use, in functions without branches";
    const CREATES: &[Dialect] = &[ARITH, MEMREF];

    fn run(module: &mut Editor) -> Result {
        let ops = module.root().descendants();
        ops.iter().copied().try_for_each(check_ownership_is_plain)?;
        for &op in ops.iter().filter(|op| returns(**op)) {
            return_only_owned_buffers(module, op);
        }
        for block in ops.iter().flat_map(|op| op.blocks()) {
            free_after_last_use(module, &block);
        }
        Ok(())
    }
}

// ANCHOR: free
fn free_after_last_use<'e>(module: &'e Editor, block: &[Op<'e>]) {
    let mut last_use = HashMap::new();
    for &op in block {
        let nested = op.descendants().into_iter().flat_map(Op::operands);
        for value in op.operands().chain(op.results()).chain(nested) {
            last_use.insert(origin(value).id(), op);
        }
    }
    for buffer in block.iter().flat_map(|op| op.results()).filter(|&it| is_owned(it)) {
        let last = last_use[&buffer.id()];
        if !returns(last) {
            module.after(last).with_location(buffer.location()).dealloc(Buffer::new(buffer));
        }
    }
}
// ANCHOR_END: free

// ANCHOR: return
/// The caller will free each result. So an argument, a global, or a buffer that is being returned
/// already, goes back as a copy.
fn return_only_owned_buffers<'e>(module: &'e Editor, r#return: Op<'e>) {
    let mut returned = HashSet::new();
    for (index, value) in r#return.operands().enumerate() {
        let can_give_away = is_owned(origin(value)) && returned.insert(origin(value).id());
        if is_buffer(value) && !can_give_away {
            let copy = module.before(r#return).duplicate(Buffer::new(value));
            module.set_operand(r#return, index, *copy);
        }
    }
}
// ANCHOR_END: return

/// The buffer that a value is a view of, or else the value itself.
fn origin(mut value: Value) -> Value {
    while let Some(source) = value.defining_op().and_then(Op::view_source) {
        value = source;
    }
    value
}

/// A buffer on the stack is allocated too, but goes by itself.
fn is_owned(value: Value) -> bool {
    let is_from =
        |op: Op| op.has(Trait::Call) || allocation(op, value).is_some_and(|it| !it.is_automatic);
    is_buffer(value) && value.defining_op().is_some_and(is_from)
}

fn allocation<'c>(op: Op<'c>, buffer: Value<'c>) -> Option<Effect<'c>> {
    op.effects()?.into_iter().find(|it| it.kind == EffectKind::Allocate && it.value == Some(buffer))
}

fn returns(op: Op) -> bool {
    op.has(Trait::ReturnLike) && op.parent().is_some_and(|it| it.has(Trait::Function))
}

fn is_buffer(value: Value) -> bool {
    value.r#type().is_mem_ref()
}

/// Refuses the IR that `opt` can be given and these rules do not cover.
fn check_ownership_is_plain(op: Op) -> Result {
    let takes_buffer = op.operands().any(is_buffer);
    let is_global = || op.is_pure() && !takes_buffer && op.regions().is_empty();
    let is_plain = |buffer| {
        op.has(Trait::Call)
            || op.view_source().is_some()
            || allocation(op, buffer).is_some()
            || is_global()
    };
    let frees =
        takes_buffer && op.effects().into_iter().flatten().any(|it| it.kind == EffectKind::Free);
    if frees
        || !op.successors().is_empty()
        || !op.results().filter(|&it| is_buffer(it)).all(is_plain)
    {
        return Err(op.error("hides who owns a buffer; use --buffer-deallocation-pipeline"));
    }
    Ok(())
}
