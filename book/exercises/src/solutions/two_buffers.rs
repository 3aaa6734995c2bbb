//! Calling a function in a loop.

use mountain_goat_bridge::Result;
use mountain_goat_runtime::Tensor;

use crate::step::Step;

// ANCHOR: solution
pub fn iterate(step: &Step, mut state: Tensor, times: usize) -> Result<Tensor> {
    let mut next = Tensor::zeros(state.dtype(), state.shape())?;
    for _ in 0..times {
        step.call_into(&[state.view()], &mut [next.view_mut()])?;
        std::mem::swap(&mut state, &mut next);
    }
    Ok(state)
}
// ANCHOR_END: solution
