//! What the inliner asks of a dialect, and of its casts.

use melior::ir::ValueLike;

use crate::callback::shield;
use crate::wire::Call;
use crate::{Builder, Op, Type, Value, ValueExt, ensure, ir};

/// The inliner's questions, for a dialect with `let hasInliner = 1`. A dialect without it gets these
/// defaults. A terminator that returns from a function must be `ReturnLike`.
#[diagnostic::on_unimplemented(note = "its ODS says `let hasInliner = 1`")]
pub trait Inline {
    /// The op that takes the place of a return, where the callee has several blocks. It has one
    /// successor, and passes it all its operands.
    const JUMP: &'static str = "cf.br";

    /// May one of the dialect's calls be replaced by the callee's body?
    fn may_inline_call(_call: Op, _callee: Op) -> bool {
        true
    }

    /// May one of the dialect's ops move into another function?
    fn may_inline_op(_op: Op) -> bool {
        true
    }

    /// Where a call and its callee disagree on a type, makes the op that casts a value to that type.
    /// It must be a new op with that one operand and one result.
    fn convert<'c>(_b: &Builder<'c>, _value: Value<'c>, _to: Type<'c>) -> Option<Op<'c>> {
        None
    }
}

/// The Rust end of `CastOpInterface`.
#[diagnostic::on_unimplemented(note = "its ODS declares `CastOpInterface`")]
pub trait Cast {
    /// Whether the op can cast values of some types to others. The verifier asks.
    fn can_cast(from: &[Type], to: &[Type]) -> bool;
}

#[allow(missing_docs, clippy::missing_safety_doc)]
pub mod glue {
    use super::*;

    pub unsafe fn may_inline<D: Inline>(call: &mut Call) -> bool {
        // SAFETY: C++ passes an op, and for a call its callee.
        unsafe {
            call.about(false, |op: Op, callee: Option<Op>| {
                Ok(callee
                    .map_or_else(|| D::may_inline_op(op), |callee| D::may_inline_call(op, callee)))
            })
        }
    }

    pub unsafe fn convert_for_call<D: Inline>(call: &mut Call) -> bool {
        // SAFETY: C++ passes a builder, the value and the type.
        unsafe {
            call.building(|b, (value, to): (Value, Type)| {
                let earlier = value.users();
                let Some(cast) = D::convert(b, value, to) else { return Ok(None) };
                // The inliner erases the cast if it gives up.
                let is_cast = !earlier.contains(&cast)
                    && cast.operands().eq([value])
                    && cast.results().map(|it| (it.r#type(), it.is_unused())).eq([(to, true)]);
                ensure!(is_cast, "'{}' is no new cast of the value to {to}", cast.name());
                Ok(Some(cast))
            })
        }
    }

    pub unsafe fn jump<D: Inline>(call: &mut Call) -> bool {
        call.reply(D::JUMP)
    }

    pub unsafe fn can_cast<V: Cast>(call: &mut Call) -> bool {
        // SAFETY: the glue passes two lists of types.
        let (from, to): (Vec<Type>, Vec<Type>) = unsafe { call.take() };
        let context = from.iter().chain(&to).next().copied().map(ir::context_of);
        call.reply(context.and_then(|it| shield(it, || Ok(V::can_cast(&from, &to)))) == Some(true))
    }
}
