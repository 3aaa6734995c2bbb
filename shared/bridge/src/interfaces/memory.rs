//! Memory that `--mem2reg` can turn into SSA values.

use melior::ir::ValueLike;

use crate::callback::shield_op;
use crate::wire::Call;
use crate::{Builder, Op, Type, Value, View, ensure};

/// The Rust end of `PromotableAllocationOpInterface`. The op's one result points to the memory.
#[diagnostic::on_unimplemented(note = "its ODS declares `PromotableAllocationOpInterface`")]
pub trait PromotableAllocation<'c> {
    /// The type of the one value that the memory holds, or `None` if it must stay memory.
    fn element_type(self) -> Option<Type<'c>>;

    /// Makes what a load gives before any store.
    fn initial_value(self, b: &Builder<'c>) -> Value<'c>;
}

/// The Rust end of `PromotableMemOpInterface`.
#[diagnostic::on_unimplemented(note = "its ODS declares `PromotableMemOpInterface`")]
pub trait PromotableAccess<'c> {
    /// What the op does, or `None` if it must stay.
    fn access(self) -> Option<Access<'c>>;
}

/// All that a load or a store does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Access<'c> {
    /// Its one result is what this operand points to.
    Load(Value<'c>),
    /// It has no result, and writes one operand where another points.
    Store {
        /// Where it writes.
        pointer: Value<'c>,
        /// What it writes.
        value: Value<'c>,
    },
}

#[allow(missing_docs, clippy::missing_safety_doc)]
pub mod glue {
    use super::*;

    pub unsafe fn slot_type<'c, V: View<'c> + PromotableAllocation<'c>>(call: &mut Call) -> bool {
        let element_type = |view: V, ()| {
            ensure!(view.op().results().len() == 1, "needs one result to be promoted");
            Ok(view.element_type())
        };
        // SAFETY: the glue passes the op.
        unsafe { call.about(None, element_type) }
    }

    pub unsafe fn initial_value<'c, V: View<'c> + PromotableAllocation<'c>>(
        call: &mut Call,
    ) -> bool {
        // SAFETY: the glue passes a builder, the op and the element's type.
        let (b, op, element): (Builder, Op, Type) = unsafe { call.take() };
        let value = shield_op(op, || {
            let value = op.view::<V>().expect("the hook is this op's").initial_value(&b);
            op.assert_may_use(&[value]);
            ensure!(value.r#type() == element, "holds {element}, but starts as {}", value.r#type());
            // MLIR erases the op, so the value must not be or need its result.
            let maker = Op::owning(value).filter(|&it| it != op);
            let is_free =
                maker.is_some_and(|it| it.operands().all(|it| Op::owning(it) != Some(op)));
            ensure!(is_free, "cannot start as a value that needs the op itself");
            Ok(value)
        });
        call.reply(
            value.unwrap_or_else(|| b.op("builtin.unrealized_conversion_cast").value(element)),
        )
    }

    pub unsafe fn access<'c, V: View<'c> + PromotableAccess<'c>>(call: &mut Call) -> bool {
        let access = |view: V, ()| {
            let (op, (pointer, stored)) = match view.access() {
                Some(Access::Load(pointer)) => (view.op(), (pointer, None)),
                Some(Access::Store { pointer, value }) => (view.op(), (pointer, Some(value))),
                None => return Ok((None, None)),
            };
            let is_operand = |value| op.operands().any(|it| it == value);
            ensure!(
                is_operand(pointer) && stored.is_none_or(is_operand),
                "accesses what is not its operand"
            );
            ensure!(
                op.results().len() == usize::from(stored.is_none()),
                "has the wrong number of results for its access"
            );
            Ok((Some(pointer), stored))
        };
        // SAFETY: the glue passes the op.
        unsafe { call.about((None, None), access) }
    }
}
