//! What `memref.load` becomes.

use mountain_goat_bridge::{Builder, Value};

use crate::pointer::load;

// ANCHOR: solution
/// `aligned[offset + i * down + j * across]`
pub fn element<'c>(b: &Builder<'c>, arguments: [Value<'c>; 9]) -> Value<'c> {
    let [_allocated, aligned, offset, _rows, _columns, down, across, i, j] = arguments;
    let row = b.binary("llvm.add", offset, b.binary("llvm.mul", i, down));
    load(b, aligned, b.binary("llvm.add", row, b.binary("llvm.mul", j, across)))
}
// ANCHOR_END: solution
