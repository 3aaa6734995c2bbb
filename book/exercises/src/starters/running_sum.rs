//! `output[i] = input[0] + ... + input[i]`, for as many elements as one workgroup has threads.

use ch16::grid::{self, Guard, Int, THREADS};
use mountain_goat_bridge::{Type, Value};

pub fn running_sum<'c>(input: Value<'c>, output: Value<'c>, count: Int<'c>) {
    let code = count.code();
    let shared = [(THREADS, Type::float32(code.b().context()))];
    grid::launch("running_sum", code.int(1), &shared, |thread| {
        let (me, sums) = (thread.id, thread.shared[0]);
        grid::store(grid::load(input, me), sums, me);
        // TODO: eight steps. `code.b().addf(x, y)` adds, and `grid::barrier(code)` waits.
        grid::store(grid::load(sums, me), output, me);
    });
}
