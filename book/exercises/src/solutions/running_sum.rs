//! `output[i] = input[0] + ... + input[i]`, for as many elements as one workgroup has threads.

use ch16::grid::{self, Guard, Int, THREADS};
use mountain_goat_bridge::{Type, Value};

pub fn running_sum<'c>(input: Value<'c>, output: Value<'c>, count: Int<'c>) {
    let code = count.code();
    let shared = [(THREADS, Type::float32(code.b().context()))];
    grid::launch("running_sum", code.int(1), &shared, |thread| {
        let (me, sums) = (thread.id, thread.shared[0]);
        let mut mine = grid::load(input, me);
        for back in (0..THREADS.ilog2()).map(|step| 1_usize << step) {
            grid::store(mine, sums, me);
            grid::barrier(code);
            let has_neighbour = Guard::below(code.int(back as i64 - 1), me);
            mine = has_neighbour.or(mine, || code.b().addf(grid::load(sums, me - back), mine));
            grid::barrier(code);
        }
        grid::store(mine, output, me);
    });
}
