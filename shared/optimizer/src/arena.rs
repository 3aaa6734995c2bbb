//! Gives a function's temporaries places in one allocation, where those that never live at the same
//! time share memory. The next kernel then writes to lines that are still in the cache.

use std::collections::{BTreeMap, HashMap};

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, MEMREF};
use mountain_goat_bridge::{Buffer, Dialect, Editor, Function, Op, Pass, Result, Trait, op_view};

use crate::launch::ALIGNMENT;
use crate::nest::size_of;

/// A larger buffer keeps its own allocation, so that a failure names the op that wanted it.
const MAX_PLANNED_BYTES: usize = 1 << 28;

op_view!(Dealloc = "memref.dealloc");

/// `--plan-buffers`
pub struct PlanBuffers;

impl Pass for PlanBuffers {
    const NAME: &str = "plan-buffers";
    const DESCRIPTION: &str = "Place a function's temporaries of static size in one allocation";
    const CREATES: &[Dialect] = &[ARITH, MEMREF];

    fn run(module: &mut Editor) -> Result {
        for block in module.root().find_all::<Function>().iter().flat_map(|it| it.blocks()) {
            share_one_allocation(module, &block);
        }
        let is_view =
            |it: Dealloc| it.operand(0).defining_op().is_some_and(|op| op.name() == "memref.view");
        module.rewrite::<Dealloc>(|_, dealloc| Ok(is_view(dealloc).then(Vec::new)))?;
        module.erase_unused(|op| op.has(Trait::DeadIfUnused));
        Ok(())
    }
}

fn share_one_allocation<'e>(module: &'e Editor, block: &[Op<'e>]) {
    let (mut arena, mut live) = (Arena::default(), HashMap::new());
    let (mut places, mut last_free) = (Vec::new(), None);
    for &op in block {
        if let Some(bytes) = temporary_size(op) {
            places.push((op, *live.entry(op.result(0).id()).or_insert(arena.take(bytes))));
        } else if let Some(offset) =
            op.view::<Dealloc>().and_then(|it| live.remove(&it.operand(0).id()))
        {
            arena.release(offset);
            last_free = Some(op);
        }
    }
    let ([(first, _), _, ..], Some(last_free)) = (&places[..], last_free) else { return };

    let b = module.before(*first);
    let memory = b.alloc_aligned(&[arena.size.into()], b.integer_type(8), ALIGNMENT);
    module.after(last_free).dealloc(memory);
    for (alloc, offset) in places {
        let (b, old) = (module.before(alloc), alloc.result(0));
        module.replace_uses(
            old,
            b.op("memref.view").operands([*memory, b.index(offset)]).value(old.r#type()),
        );
    }
}

/// The bytes that an op allocates, if they are known and its block frees them again.
fn temporary_size(op: Op) -> Option<usize> {
    let shape = Buffer::of(op.results().next().filter(|_| op.name() == "memref.alloc")?)?.shape();
    let is_freed = op
        .result(0)
        .users()
        .iter()
        .any(|it| it.view::<Dealloc>().is_some() && it.parent() == op.parent());
    let bytes = shape.element_count()?.checked_mul(size_of(shape.element()))?;
    let is_number = !shape.element().is_vector() && !shape.element().is_mem_ref();
    (is_freed && is_number && shape == shape.to_memref() && bytes <= MAX_PLANNED_BYTES)
        .then_some(bytes)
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
        let (bytes, mut start) = (bytes.max(1).next_multiple_of(ALIGNMENT), 0);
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
