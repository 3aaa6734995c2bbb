//! Functions, calls and casts, and what upstream's inliner asks about them.

use std::iter::zip;

use mountain_goat_bridge::melior::ir::r#type::FunctionType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Builder, Cast, Editor, Inline, Op, Result, Symbol, Type, Value, Verify, VerifySymbolUses, bail,
    ensure,
};

use super::{Array, CallOp, CastOp, FuncOp, ReturnOp, StructType, ToyDialect, types};

// ANCHOR: inline
/// The most ops that a call may turn into. With any such limit a program grows in step with its calls.
const MAX_INLINED_OPS: usize = 64;

impl Inline for ToyDialect {
    fn may_inline_call(call: Op, callee: Op) -> bool {
        let size = callee.descendants().len();
        if call.attribute::<()>(CallOp::KEEP).is_some() {
            call.remark("stays a call: it is marked `keep`, as all are for a debugger");
        } else if size > MAX_INLINED_OPS {
            call.remark(format!("stays a call for now: its function has {size} ops"));
        } else {
            return true;
        }
        false
    }

    fn convert<'c>(b: &Builder<'c>, value: Value<'c>, to: Type<'c>) -> Option<Op<'c>> {
        may_be_same(value.r#type(), to).then(|| *CastOp::build(b, value, to))
    }
}

impl Cast for CastOp<'_> {
    fn can_cast(from: &[Type], to: &[Type]) -> bool {
        zip(from, to).all(|(&from, &to)| may_be_same(from, to))
    }
}

fn may_be_same(x: Type, y: Type) -> bool {
    match (StructType::of(x).map(|x| x.fields()), StructType::of(y).map(|y| y.fields())) {
        (Some(x), Some(y)) => x.len() == y.len() && CastOp::can_cast(&x, &y),
        (None, None) => {
            Array::of_type(x).zip(Array::of_type(y)).is_none_or(|(x, y)| x.shape == y.shape)
        }
        _ => false,
    }
}
// ANCHOR_END: inline

impl CallOp<'_> {
    /// The attribute that keeps a call from being inlined.
    pub const KEEP: &'static str = "keep";
}

impl<'c> VerifySymbolUses<'c> for CallOp<'c> {
    fn verify_symbol_uses(self, find: &dyn Fn(&Symbol) -> Option<Op<'c>>) -> Result {
        let Some(callee) = find(&self.callee()).and_then(Op::view::<FuncOp>) else {
            bail!("calls {}, which is no `toy.func`", self.callee());
        };
        let counts = (callee.signature().input_count(), callee.signature().result_count());
        ensure!(
            (self.inputs().len(), self.outputs().len()) == counts,
            "does not fit its function, which has the type {}",
            callee.signature()
        );
        Ok(())
    }
}

impl Verify for ReturnOp<'_> {
    fn verify(self) -> Result {
        let function = self.parent().and_then(Op::view::<FuncOp>).expect("ODS has verified it");
        ensure!(
            types(self.values()) == function.result_types(),
            "does not fit its function, which has the type {}",
            function.signature()
        );
        Ok(())
    }
}

impl<'c> FuncOp<'c> {
    /// What it takes and returns.
    pub fn signature(self) -> FunctionType<'c> {
        let stated = self.attribute::<Type>("function_type");
        stated.and_then(|it| it.try_into().ok()).expect("ODS has verified the attribute")
    }

    /// The types of what it returns.
    pub fn result_types(self) -> Vec<Type<'c>> {
        let signature = self.signature();
        (0..signature.result_count()).flat_map(|index| signature.result(index)).collect()
    }

    /// Whether something outside the module may call it.
    pub fn is_public(self) -> bool {
        self.attribute::<String>("sym_visibility").is_none_or(|word| word == "public")
    }

    /// Makes its type say what its body takes and returns.
    pub fn restate(self, module: &'c Editor) {
        let returned = self.body().entry().terminator().into_iter().flat_map(Op::operands);
        let arguments = types(self.body().arguments());
        let signature = FunctionType::new(self.context(), &arguments, &types(returned));
        module.set_attribute(*self, "function_type", Type::from(signature));
    }
}
