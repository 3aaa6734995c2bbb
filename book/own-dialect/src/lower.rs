//! From `clock` to `arith`.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::ARITH;
use mountain_goat_bridge::{Builder, Conversion, Dialect, Editor, Pass, Result, Value};

use crate::dialect::{DIALECT, WrapOp};

/// `--convert-clock-to-arith`
pub struct ConvertClockToArith;

impl Pass for ConvertClockToArith {
    const NAME: &str = "convert-clock-to-arith";
    const DESCRIPTION: &str = "Lower clock ops to integer arithmetic";
    const CREATES: &[Dialect] = &[ARITH];

    fn run(module: &mut Editor) -> Result {
        module.convert(&Conversion::new(|same| same).illegal(DIALECT).pattern::<WrapOp>(wrap))
    }
}

/// The remainder of a negative number is negative, and then needs one more period.
fn wrap<'c>(b: &Builder<'c>, op: WrapOp<'c>, operands: &[Value<'c>]) -> Result<Vec<Value<'c>>> {
    let hours = operands[0];
    let [zero, period] = [0, op.period()].map(|number| b.integer(hours.r#type(), number));
    let remainder = b.binary("arith.remsi", hours, period);
    let raised = b.binary("arith.addi", remainder, period);
    Ok(vec![b.select(b.cmpi("slt", remainder, zero), raised, remainder)])
}
