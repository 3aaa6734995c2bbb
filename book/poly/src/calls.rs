//! Calls, and what the inliner needs.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::*;

use crate::*;

// ANCHOR: inline
impl Inline for PolyDialect {
    fn may_inline_call(call: Op, _: Op) -> bool {
        call.attribute::<()>("keep").is_none()
    }

    fn convert<'c>(b: &Builder<'c>, value: Value<'c>, to: Type<'c>) -> Option<Op<'c>> {
        WidenOp::can_cast(&[value.r#type()], &[to]).then(|| *WidenOp::build(b, value, to))
    }
}

impl Cast for WidenOp<'_> {
    fn can_cast(from: &[Type], to: &[Type]) -> bool {
        let length = |types: &[Type]| Some(PolyType::of(*types.first()?)?.length());
        length(from).zip(length(to)).is_some_and(|(from, to)| from <= to)
    }
}

impl<'c> VerifySymbolUses<'c> for CallOp<'c> {
    fn verify_symbol_uses(self, find: &dyn Fn(&Symbol) -> Option<Op<'c>>) -> Result {
        let Some(callee) = find(&self.callee()).and_then(Op::view::<FuncOp>) else {
            bail!("calls {}, which is no `poly.func`", self.callee());
        };
        let (given, wanted) = (self.inputs().len(), callee.body().arguments().len());
        ensure!(given == wanted, "passes {given} values, but its callee takes {wanted}");
        Ok(())
    }
}
// ANCHOR_END: inline
