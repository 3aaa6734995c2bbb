//! Frees each buffer after its last use.
//!
//! A block *owns* the buffers that it allocates and those that calls return to it, and frees those
//! that it does not return. It only borrows arguments and globals. Without branches, all of this is
//! known at compile time. Upstream's `--buffer-deallocation-pipeline` handles branches too, and
//! pays for it with comparisons of pointers at run time and of all pairs of buffers at compile time.

use std::collections::{HashMap, HashSet};

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, MEMREF};
use mountain_goat_bridge::{Buffer, Dialect, Editor, Op, Pass, Result, Value};

/// `--free-buffers`
pub struct FreeBuffers;

impl Pass for FreeBuffers {
    const NAME: &str = "free-buffers";
    const DESCRIPTION: &str = "Free each buffer after its last use, in functions without branches";
    const CREATES: &[Dialect] = &[ARITH, MEMREF];

    fn run(module: &mut Editor) -> Result {
        let ops = module.root().descendants();
        ops.iter().copied().try_for_each(check_ownership_is_plain)?;
        for &op in ops.iter().filter(|op| op.name() == "func.return") {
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
        if last.name() != "func.return" {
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

/// Ops whose result is a new buffer, a buffer that is never freed, or a view of their operand.
const ALLOCATING: &[&str] = &["memref.alloc", "func.call"];
const LENDING: &[&str] = &["memref.alloca", "memref.get_global"];
const VIEWING: &[&str] = &[
    "memref.cast",
    "memref.collapse_shape",
    "memref.expand_shape",
    "memref.reinterpret_cast",
    "memref.subview",
    "memref.view",
];

/// The buffer that a value is a view of, or else the value itself.
fn origin(mut value: Value) -> Value {
    while let Some(view) = value.defining_op().filter(|op| VIEWING.contains(&op.name())) {
        value = view.operand(0);
    }
    value
}

fn is_owned(value: Value) -> bool {
    is_buffer(value) && value.defining_op().is_some_and(|op| ALLOCATING.contains(&op.name()))
}

fn is_buffer(value: Value) -> bool {
    value.r#type().is_mem_ref()
}

/// Refuses the IR that `opt` can be given and these rules do not cover.
fn check_ownership_is_plain(op: Op) -> Result {
    let is_known = [ALLOCATING, LENDING, VIEWING].concat().contains(&op.name());
    let branches = op.name().starts_with("cf.") && op.name() != "cf.assert";
    if branches || op.name() == "memref.dealloc" || (op.results().any(is_buffer) && !is_known) {
        return Err(op.error("hides who owns a buffer; use --buffer-deallocation-pipeline"));
    }
    Ok(())
}
