//! Gives a function's temporaries places in one allocation, where those that never live at the same
//! time share memory. The next kernel then writes to lines that are still in the cache, and a loop
//! allocates nothing in its rounds.

use std::collections::{BTreeMap, HashMap};

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, MEMREF};
use mountain_goat_bridge::{
    Buffer, Dialect, Editor, Function, Op, Pass, PassOption, Result, Trait, ensure, op_view,
};

use crate::analysis::control::is_sequential;
use crate::plan::{bytes_of, is_number};

/// A larger buffer keeps its own allocation, so that a failure names the op that wanted it.
const MAX_PLANNED_BYTES: usize = 1 << 28;

op_view!(Dealloc = "memref.dealloc");

/// `--plan-buffers`
pub struct PlanBuffers;

impl Pass for PlanBuffers {
    const NAME: &str = "plan-buffers";
    const DESCRIPTION: &str = "Place a function's temporaries of static size in one allocation";
    const CREATES: &[Dialect] = &[ARITH, MEMREF];
    const OPTIONS: &[PassOption] =
        &[PassOption::new("alignment", "64", "Each place starts at a multiple of so many bytes")];

    fn run(module: &mut Editor) -> Result {
        let alignment = module.option::<u16>("alignment")?.into();
        ensure!(usize::is_power_of_two(alignment), "the alignment must be a power of two");
        for block in
            module.root().find_all::<Function>().iter().flat_map(|function| function.blocks())
        {
            share_one_allocation(module, &block, alignment);
        }
        module.erase_where(|op| {
            op.view().is_some_and(|dealloc: Dealloc| {
                dealloc.operand(0).defining_op().is_some_and(is_place)
            })
        });
        module.erase_unused(|op| op.has(Trait::DeadIfUnused));
        Ok(())
    }
}

fn share_one_allocation<'e>(module: &'e Editor, block: &[Op<'e>], alignment: usize) {
    let (mut arena, mut live) = (Arena::default(), HashMap::new());
    let (mut places, mut users) = (Vec::new(), Vec::new());
    for &outer in block {
        for op in in_running_order(outer) {
            if let Some(bytes) = temporary_size(op) {
                let offset = arena.take(bytes.max(1).next_multiple_of(alignment));
                live.insert(op.result(0).id(), offset);
                places.push((op, offset));
            } else if let Some(offset) =
                op.view::<Dealloc>().and_then(|dealloc| live.remove(&dealloc.operand(0).id()))
            {
                arena.release(offset);
            } else {
                continue;
            }
            users.push(outer);
        }
    }
    // A lone temporary gains nothing, unless it is in a loop.
    let (&[first, .., last], &[(first_alloc, _), ..]) = (&users[..], &places[..]) else { return };
    if places.len() == 1 && first == first_alloc {
        return;
    }

    let b = module.before(first).with_location(first_alloc.location());
    let memory = b.alloc_aligned(&[arena.size.into()], b.integer_type(8), alignment);
    module.after(last).dealloc(memory);
    for (alloc, offset) in places {
        let (b, old) = (module.before(alloc), alloc.result(0));
        module.replace_uses(
            old,
            b.op("memref.view").operands([*memory, b.index(offset)]).value(old.r#type()),
        );
    }
}

/// An op, and those in its loops and branches. A temporary there lives for less than one round.
fn in_running_order(op: Op<'_>) -> Vec<Op<'_>> {
    let inner = if is_sequential(op) { op.children() } else { Vec::new() };
    [op].into_iter().chain(inner.into_iter().flat_map(in_running_order)).collect()
}

fn is_place(op: Op) -> bool {
    op.name() == "memref.view"
}

/// The op in the same block that frees what an op allocates.
pub fn freed_by(alloc: Op<'_>) -> Option<Op<'_>> {
    let mut users = alloc.result(0).users().into_iter();
    users.find(|user| user.view::<Dealloc>().is_some() && user.block() == alloc.block())
}

/// The bytes that an op allocates, if they are known and its block frees them again.
fn temporary_size(op: Op) -> Option<usize> {
    let shape = Buffer::of(op.results().next().filter(|_| op.name() == "memref.alloc")?)?.shape();
    let is_plain =
        is_number(shape.element()) && shape == shape.to_memref() && freed_by(op).is_some();
    let bytes =
        shape.element_count().filter(|_| is_plain)?.checked_mul(bytes_of(shape.element()))?;
    (bytes <= MAX_PLANNED_BYTES).then_some(bytes)
}

#[derive(Default)]
struct Arena {
    /// The start and the end of each piece in use.
    taken: BTreeMap<usize, usize>,
    size: usize,
}

impl Arena {
    /// The start of the first gap that is long enough.
    fn take(&mut self, bytes: usize) -> usize {
        let mut start = 0;
        for (&next, &end) in &self.taken {
            if start + bytes <= next {
                break;
            }
            start = end;
        }
        self.taken.insert(start, start + bytes);
        self.size = self.size.max(start + bytes);
        start
    }

    fn release(&mut self, start: usize) {
        self.taken.remove(&start);
    }
}
