//! The verifier of `my.clamp`. Declare the op in `My.td` first: `ClampOp` is generated from it.

use mountain_goat_bridge::{Result, Verify, ensure};

use crate::dialects::my::*;

// TODO: `impl Verify for ClampOp<'_>`.
