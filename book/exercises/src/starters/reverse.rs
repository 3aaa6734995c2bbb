//! `output[i] = input[count - 1 - i]`, on a GPU.

use ch16::grid::{self, Guard, Int, THREADS};
use mountain_goat_bridge::Value;

pub fn reverse<'c>(input: Value<'c>, output: Value<'c>, count: Int<'c>) {
    // TODO: this is right only if `count` is a multiple of `THREADS`.
    grid::launch("reverse", count / THREADS, &[], |thread| {
        let place = thread.group * THREADS + thread.id;
        grid::store(grid::load(input, count - 1 - place), output, place);
    });
}
