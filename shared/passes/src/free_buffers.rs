//! Frees each buffer after its last use.
//!
//! A block *owns* the buffers that it allocates and those that calls return to it, and frees those
//! that it does not give away. It only borrows a function's arguments, globals, and the buffers of
//! the blocks around it. A loop or a conditional is given its buffers, and gives its results.
//!
//! So all of this is known at compile time, at the price of a copy wherever a borrowed buffer would
//! be given away. A program that was made from tensors cannot tell that from the original.
//! Upstream's `--buffer-deallocation-pipeline` makes fewer copies, and pays with comparisons of
//! pointers at run time and of all pairs of buffers at compile time.

use std::collections::{HashMap, HashSet};

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, MEMREF};
use mountain_goat_bridge::{
    Block, Buffer, Dialect, Editor, Effect, EffectKind, Op, Pass, Result, Trait, Value,
};

/// `--free-buffers`
pub struct FreeBuffers;

impl Pass for FreeBuffers {
    const NAME: &str = "free-buffers";
    const DESCRIPTION: &str =
        "Free each buffer after its last use, in functions whose only branches are those of scf";
    const CREATES: &[Dialect] = &[ARITH, MEMREF];

    fn run(module: &mut Editor) -> Result {
        let ops = module.root().descendants();
        ops.iter().copied().try_for_each(check_ownership_is_plain)?;
        for block in ops.iter().flat_map(|op| op.block_list()) {
            let given = give_only_owned_buffers(module, block);
            free_after_last_use(module, block, &given);
        }
        Ok(())
    }
}

// ANCHOR: free
fn free_after_last_use<'e>(module: &'e Editor, block: Block<'e>, given: &HashSet<usize>) {
    let last_use = last_uses(block);
    for buffer in owned_by(block).filter(|buffer| !given.contains(&buffer.id())) {
        let b = match last_use.get(&buffer.id()) {
            Some(&last) => module.after(last),
            None => module.after_definition(buffer),
        };
        b.with_location(buffer.location()).dealloc(Buffer::new(buffer));
    }
}

/// For each buffer, by its id, the last op that uses it or a view of it.
fn last_uses(block: Block<'_>) -> HashMap<usize, Op<'_>> {
    let mut last_use = HashMap::new();
    for op in block.ops() {
        for buffer in buffers_behind(op.operands().chain(used_inside(op))) {
            last_use.insert(buffer, op);
        }
    }
    last_use
}
// ANCHOR_END: free

// ANCHOR: return
/// The caller will free each result. So an argument, a global, or a buffer that is being returned
/// already, goes back as a copy. The same holds for what goes into a loop, or out of its body.
fn give_only_owned_buffers<'e>(module: &'e Editor, block: Block<'e>) -> HashSet<usize> {
    let (owned, last_use) =
        (HashSet::<_>::from_iter(owned_by(block).map(Value::id)), last_uses(block));
    let mut given = HashSet::new();
    for op in block.ops().into_iter().filter(|&op| takes_buffers_over(op)) {
        let chosen = op.operands().filter(|&value| is_choice(origin(value)));
        let lent = buffers_behind(used_inside(op).chain(chosen));
        for (index, value) in op.operands().enumerate().filter(|&(_, value)| is_buffer(value)) {
            let id = origin(value).id();
            let is_spare = owned.contains(&id) && last_use[&id] == op && !lent.contains(&id);
            if !(is_spare && given.insert(id)) {
                let copy = copy(module, op, value);
                given.insert(origin(copy).id());
                module.set_operand(op, index, copy);
            }
        }
    }
    given
}
// ANCHOR_END: return

fn copy<'e>(module: &'e Editor, before: Op<'e>, buffer: Value<'e>) -> Value<'e> {
    let b = module.before(before);
    let copy = b.duplicate(Buffer::new(buffer));
    if copy.r#type() == buffer.r#type() { *copy } else { b.cast(copy, buffer.r#type()) }
}

fn used_inside(op: Op<'_>) -> impl Iterator<Item = Value<'_>> {
    op.descendants().into_iter().flat_map(Op::operands)
}

/// The buffer that a value is a view of, or else the value itself.
fn origin(mut value: Value) -> Value {
    while let Some(source) = value.defining_op().and_then(Op::view_source) {
        value = source;
    }
    value
}

/// The ids of the buffers that some values may be views of.
fn buffers_behind<'c>(values: impl Iterator<Item = Value<'c>>) -> HashSet<usize> {
    let (mut found, mut ahead) = (HashSet::new(), Vec::from_iter(values));
    while let Some(value) = ahead.pop().map(origin) {
        if is_buffer(value) && found.insert(value.id()) && is_choice(value) {
            ahead.extend(value.defining_op().into_iter().flat_map(Op::operands));
        }
    }
    found
}

/// Whether a buffer can only be a global or one of its op's operands, as that of an `arith.select` is.
/// It borrows them all.
fn is_choice(buffer: Value) -> bool {
    buffer.defining_op().is_some_and(|op| op.is_pure() && op.regions().is_empty())
}

/// A buffer on the stack is allocated too, but goes by itself.
fn owned_by(block: Block<'_>) -> impl Iterator<Item = Value<'_>> {
    let is_given_arguments =
        block.ops().first().and_then(|op| op.parent()).is_some_and(carries_buffers);
    let arguments = block.arguments().into_iter().filter(move |_| is_given_arguments);
    let results = block.ops().into_iter().flat_map(|op| {
        let gives = op.has(Trait::Call) || carries_buffers(op);
        op.results().filter(move |&it| {
            gives || allocation(op, it).is_some_and(|effect| !effect.is_automatic)
        })
    });
    arguments.chain(results).filter(|&value| is_buffer(value))
}

fn allocation<'c>(op: Op<'c>, buffer: Value<'c>) -> Option<Effect<'c>> {
    op.effects()?.into_iter().find(|it| it.kind == EffectKind::Allocate && it.value == Some(buffer))
}

/// Whether buffers pass through an op's blocks, as they may through an `scf.for` or an `scf.if`.
fn carries_buffers(op: Op) -> bool {
    !op.regions().is_empty()
        && !op.has(Trait::Function)
        && op.results().chain(op.block_arguments()).any(is_buffer)
}

fn takes_buffers_over(op: Op) -> bool {
    carries_buffers(op) || op.has(Trait::Terminator)
}

fn is_buffer(value: Value) -> bool {
    value.r#type().is_mem_ref()
}

/// Refuses the IR that `opt` can be given and these rules do not cover.
fn check_ownership_is_plain(op: Op) -> Result {
    let takes_buffer = op.operands().any(is_buffer);
    let is_plain = |buffer| {
        op.has(Trait::Call)
            || carries_buffers(op)
            || op.view_source().is_some()
            || allocation(op, buffer).is_some()
            || is_choice(buffer)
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
