//! The execution model, as Rust that writes IR: a grid of workgroups, each of 256 threads.

use std::ops::BitAnd;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Result, Symbol, Type, Value, ensure};
pub use mountain_goat_optimizer::back_end::{Code, Int, IntoInt};

/// The threads in a workgroup: a multiple of every maker's subgroup, and within what their devices allow.
pub const THREADS: usize = 256;

/// Vulkan promises only 65,535 workgroups along a dimension, so a grid has rows of this many.
const GRID_WIDTH: usize = 1 << 15;

/// Subscripts have 32 bits in SPIR-V. This leaves room for a sign, and for a last tile to overshoot.
pub const MAX_COUNT: usize = 1 << 30;

/// lavapipe silently ends all of a thread's loops once they have made 65,535 rounds between them.
pub const MAX_ROUNDS: usize = 60_000;

/// What a kernel knows of the thread that runs it.
#[non_exhaustive]
pub struct Thread<'c> {
    /// The number of its workgroup.
    pub group: Int<'c>,
    /// Its number in that, below [`THREADS`].
    pub id: Int<'c>,
    /// The buffers that it shares with the others there.
    pub shared: Vec<Value<'c>>,
}

// ANCHOR: launch
/// Has each thread of so many workgroups run `body`. Each of `shared` is a size and a type.
pub fn launch<'c>(
    name: &str,
    groups: Int<'c>,
    shared: &[(usize, Type<'c>)],
    body: impl FnOnce(&Thread<'c>),
) {
    let (code, rows) = (groups.code(), groups.div_ceil(GRID_WIDTH));
    let grid = [groups.min(GRID_WIDTH).value(), rows.value()];
    let op = code.b().launch(grid, THREADS, shared, |b, place| {
        code.at(b, || {
            let [x, y] = place.group.map(|value| Int::of(code, value));
            let (group, exists) = match rows.is(1) {
                true => (x, Guard::ALWAYS),
                false => (y * GRID_WIDTH + x, Guard::below(y * GRID_WIDTH + x, groups)),
            };
            let id = Int::of(code, place.thread);
            exists.then(|| body(&Thread { group, id, shared: place.shared }));
        })
    });
    code.b().name_launch(op, Symbol(name.into()));
}
// ANCHOR_END: launch

// ANCHOR: for_each
/// Has one thread run `body` for each number below `count`.
pub fn for_each<'c>(name: &str, count: Int<'c>, body: impl FnOnce(Int<'c>)) {
    launch(name, count.div_ceil(THREADS), &[], |thread| {
        let number = thread.group * THREADS + thread.id;
        Guard::inside(number, count, THREADS).then(|| body(number));
    });
}
// ANCHOR_END: for_each

/// Waits for all threads of the workgroup, and for their stores to shared memory.
pub fn barrier(code: Code) {
    code.b().op("gpu.barrier").insert();
}

/// `buffer[at]`
pub fn load<'c>(buffer: Value<'c>, at: Int<'c>) -> Value<'c> {
    let (at, b) = (at.value(), at.code().b());
    let element = mountain_goat_bridge::Buffer::new(buffer).shape().element();
    b.op("memref.load").operands([buffer, at]).value(element)
}

/// `buffer[at] = value`
pub fn store<'c>(value: Value<'c>, buffer: Value<'c>, at: Int<'c>) {
    at.code().b().op("memref.store").operands([value, buffer, at.value()]).insert();
}

/// Has the host refuse a launch in which a number is too large: now if it is known, or else at run time.
pub fn limit(number: Int, most: usize, what: &str) -> Result {
    let (b, complaint) =
        (number.code().b(), format!("a GPU kernel can have at most {most} {what}"));
    match number.known() {
        Some(known) => ensure!(known as usize <= most, "{complaint}, and this has {known}"),
        None => b.assert(b.cmpi("ule", number.value(), b.index(most)), complaint),
    }
    Ok(())
}

/// A condition under which a thread may touch memory. One that always holds leaves no trace in the IR.
#[derive(Clone, Copy)]
pub struct Guard<'c>(Option<(Code<'c>, Value<'c>)>);

impl<'c> Guard<'c> {
    /// The one that always holds.
    pub const ALWAYS: Self = Self(None);

    /// `index < end`
    pub fn below(index: Int<'c>, end: impl IntoInt<'c>) -> Self {
        let (code, end) = (index.code(), end.into_int(index.code()));
        Self(Some((code, code.b().cmpi("ult", index.value(), end.value()))))
    }

    /// `index < size`, for an index in one of the tiles that cover that size.
    pub fn inside(index: Int<'c>, size: Int<'c>, tile: usize) -> Self {
        let has_no_edge = size.known().is_some_and(|size| size % tile as i64 == 0);
        if has_no_edge { Self::ALWAYS } else { Self::below(index, size) }
    }

    /// Does something if it holds.
    pub fn then(self, body: impl FnOnce()) {
        let Some((code, holds)) = self.0 else { return body() };
        let op = code.b().op("scf.if").operand(holds).region(&[]).empty_region().insert();
        let (b, _) = code.b().enter(op, 0);
        code.at(&b, body);
        b.op("scf.yield").insert();
    }

    /// Computes a value if it holds, and otherwise gives one that is there already.
    pub fn or(self, otherwise: Value<'c>, compute: impl Fn() -> Value<'c>) -> Value<'c> {
        let Some((code, holds)) = self.0 else { return compute() };
        code.b().if_value(holds, otherwise.r#type(), |b, holds| {
            if holds { code.at(b, &compute) } else { otherwise }
        })
    }

    /// An index if it holds, and otherwise 0.
    pub fn or_zero(self, index: Int<'c>) -> Int<'c> {
        let Some((code, holds)) = self.0 else { return index };
        Int::of(code, code.b().select(holds, index.value(), code.int(0).value()))
    }
}

impl BitAnd for Guard<'_> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        match (self.0, other.0) {
            (Some((code, x)), Some((_, y))) => {
                Self(Some((code, code.b().binary("arith.andi", x, y))))
            }
            (x, y) => Self(x.or(y)),
        }
    }
}
