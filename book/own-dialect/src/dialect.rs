//! The `clock` dialect: the code that `build.rs` generates, and the hooks that `Clock.td` asks for.

use mountain_goat_bridge::melior::ir::attribute::IntegerAttribute;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Attribute, Builder, Fold, Folded, MaterializeConstant, Op, Result, Type, Verify, ensure,
};

mountain_goat_bridge::include_dialect!("clock");

impl Verify for WrapOp<'_> {
    fn verify(self) -> Result {
        let period = self.period();
        ensure!(period > 0, "needs a positive period, but has {period}");
        ensure!(i32::try_from(period).is_ok(), "needs a period that fits an i32");
        Ok(())
    }
}

impl<'c> Fold<'c> for WrapOp<'c> {
    fn fold(self, constants: &[Option<Attribute<'c>>]) -> Option<Folded<'c>> {
        let hours = IntegerAttribute::try_from(constants[0]?).ok()?.value();
        let hour = IntegerAttribute::new(self.result().r#type(), hours.rem_euclid(self.period()));
        Some(Folded::Constant(hour.into()))
    }
}

impl MaterializeConstant for ClockDialect {
    fn materialize<'c>(b: &Builder<'c>, value: Attribute<'c>, r#type: Type<'c>) -> Option<Op<'c>> {
        Some(b.op("arith.constant").attribute("value", value).result(r#type).insert())
    }
}
