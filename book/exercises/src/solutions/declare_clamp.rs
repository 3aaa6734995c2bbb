//! The verifier of `kid.clamp`.

use mountain_goat_bridge::{Result, Verify, ensure};

use crate::dialects::kid::ClampOp;

// ANCHOR: solution
impl Verify for ClampOp<'_> {
    fn verify(self) -> Result {
        let (low, high) = (self.low(), self.high());
        // This is false if either bound is NaN.
        let ordered = low <= high;
        ensure!(ordered, "needs its bounds in order, but goes from {low} to {high}");
        Ok(())
    }
}
// ANCHOR_END: solution
