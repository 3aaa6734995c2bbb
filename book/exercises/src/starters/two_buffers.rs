//! Calling a function in a loop.

use mountain_goat_bridge::Result;
use mountain_goat_runtime::Tensor;

use crate::step::Step;

/// Applies `step` to `state` so many times. `Step` has the `call` and `call_into` of a `Function`.
pub fn iterate(step: &Step, mut state: Tensor, times: usize) -> Result<Tensor> {
    for _ in 0..times {
        // TODO: allocate nothing inside the loop.
        state = step.call(&[state.view()])?.remove(0);
    }
    Ok(state)
}
