use ch09::nn::Net;
use ch14::train::{AnyDifferentiable, Differentiable};
use mountain_goat_bridge::{Builder, Registry, Result, Shaped, Value, op_view};

// ANCHOR: task
op_view!(Atan2 = "math.atan2");

pub fn registry() -> Registry {
    // TODO: write the op's rule, and attach it.
    ch14::registry()
}
// ANCHOR_END: task
