//! Runs a chain of sweeps one row at a time, while the row is in the cache.
//!
//! A softmax is a maximum, an exponential, a sum and a division. No one nest can do that, since each
//! step needs a whole row of the one before. But none needs any other row.

use std::collections::HashMap;

use super::{Event, Plan};
use crate::extent::Extent;
use crate::kernel::{Kernel, row_spacing};
use crate::machine::Machine;
use crate::nest::{Nest, Role};
use crate::view::{Storage, View};

/// Longer chains would only make kernels that are slow to compile and seldom alike.
const MAX_CHAIN: usize = 8;

pub fn group(mut plan: Plan, machine: Machine) -> Plan {
    let mut events = Vec::new();
    for (at, event) in plan.events {
        let chain = match (events.last(), &event) {
            (Some((_, Event::Launch(earlier))), Event::Launch(Kernel::Sweep(next))) => {
                extended(earlier, next)
            }
            _ => None,
        };
        if chain.is_some() {
            events.pop();
        }
        events.push((at, chain.map_or(event, Event::Launch)));
    }
    plan.events = events;
    shrink_private_buffers(&mut plan, machine);
    plan
}

fn extended<'c>(earlier: &Kernel<'c>, next: &Nest<'c>) -> Option<Kernel<'c>> {
    let chain = earlier.nests();
    let is_alike = |it: &Nest| has_rows(it) && it.loops[0] == next.loops[0];
    if matches!(earlier, Kernel::Product(..))
        || chain.len() == MAX_CHAIN
        || !has_rows(next)
        || !chain.iter().all(is_alike)
    {
        return None;
    }
    let mut links = Vec::new();
    for writer in chain {
        let is_shared = |it: &&View| it.storage == writer.output().storage;
        links.extend(
            next.operands.iter().filter(is_shared).map(|it| stays_in_row(next, it, writer)),
        );
    }
    let nests = [chain, std::slice::from_ref(next)].concat();
    (!links.is_empty() && links.iter().all(|&it| it))
        .then_some(Kernel::Rows { nests, private: Vec::new() })
}

/// Whether its first loop picks a row, and its other loops have work to do in it.
fn has_rows(nest: &Nest) -> bool {
    let is_across = |it: &View| it.strides[0].is(1) && it.strides[1..].iter().any(|it| !it.is(0));
    nest.loops.len() > 1
        && nest.loops[0].role == Role::Parallel
        && !nest.operands.iter().any(is_across)
}

/// Whether a reader's view touches, in each round of the first loop, only what the writer has
/// written in that round.
fn stays_in_row(reader: &Nest, view: &View, writer: &Nest) -> bool {
    let inner = |nest: &Nest, view: &View| {
        let axes = nest.loops.iter().zip(&view.strides).skip(1).filter(|(_, stride)| !stride.is(0));
        axes.map(|(r#loop, stride)| (r#loop.size.clone(), stride.clone())).collect::<Vec<_>>()
    };
    let written = writer.output();
    view.offset == written.offset
        && view.strides[0] == written.strides[0]
        && inner(reader, view) == inner(writer, written)
        && view != reader.output()
}

/// A buffer that only one chain uses needs room for just one row for each thread.
fn shrink_private_buffers(plan: &mut Plan, machine: Machine) {
    let mut users: HashMap<usize, usize> = HashMap::new();
    for (_, event) in &plan.events {
        let storages = match event {
            Event::Launch(kernel) => kernel.storages(),
            Event::Export { buffer, .. } => vec![Storage::Buffer(*buffer)],
            Event::Measure { .. } => Vec::new(),
        };
        for storage in storages {
            if let Storage::Buffer(buffer) = storage {
                *users.entry(buffer).or_default() += 1;
            }
        }
    }
    for (_, event) in &mut plan.events {
        let Event::Launch(Kernel::Rows { nests, private }) = event else { continue };
        for (position, nest) in nests.iter().enumerate() {
            let View { storage: Storage::Buffer(buffer), strides, offset, .. } = nest.output()
            else {
                continue;
            };
            if users[buffer] == 1 && offset.is(0) {
                let rows = Extent::from(machine.threads * row_spacing(&strides[0]));
                plan.buffers[*buffer].sizes = vec![rows, strides[0].clone()];
                private.push(position);
            }
        }
    }
}
