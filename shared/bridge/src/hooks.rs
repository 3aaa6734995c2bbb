//! The methods that ODS declares and leaves to the dialect's author.

use std::cell::Cell;
use std::ffi::c_void;

use crate::wire::{self, Call, Take};
use crate::{
    Attribute, AttributeValue, Builder, Op, Result, Symbol, Type, Value, View, ensure, ffi,
    rewrite, trace,
};

/// The verifier of an op with `let hasVerifier = 1`.
#[diagnostic::on_unimplemented(note = "its ODS says `let hasVerifier = 1`")]
pub trait Verify {
    /// Checks what ODS cannot. It runs after ODS's own checks have passed, and an error becomes
    /// `'dialect.op' op <message>`.
    fn verify(self) -> Result;
}

/// The folder of an op with `let hasFolder = 1`.
#[diagnostic::on_unimplemented(note = "its ODS says `let hasFolder = 1`")]
pub trait Fold<'c> {
    /// Finds the op's result without making any op. `constants` has the value of each operand
    /// that is a constant.
    fn fold(self, constants: &[Option<Attribute<'c>>]) -> Option<Folded<'c>>;
}

/// What an op folds to. It must have the type of the op's result.
#[derive(Clone, Copy, Debug)]
pub enum Folded<'c> {
    /// A constant, for [`MaterializeConstant`] to turn into an op.
    Constant(Attribute<'c>),
    /// A value that exists already.
    Value(Value<'c>),
}

/// The canonicalization pattern of an op with `let hasCanonicalizeMethod = 1`.
#[diagnostic::on_unimplemented(note = "its ODS says `let hasCanonicalizeMethod = 1`")]
pub trait Canonicalize<'c> {
    /// Returns simpler values to replace the op's results. Unlike a fold it may make ops, but only
    /// when it goes on to return `Some`.
    fn canonicalize(self, b: &Builder<'c>) -> Option<Vec<Value<'c>>>;
}

/// The constant materializer of a dialect with `let hasConstantMaterializer = 1`.
#[diagnostic::on_unimplemented(note = "its ODS says `let hasConstantMaterializer = 1`")]
pub trait MaterializeConstant {
    /// Makes the constant op that holds what a fold has returned.
    fn materialize<'c>(b: &Builder<'c>, value: Attribute<'c>, r#type: Type<'c>) -> Option<Op<'c>>;
}

/// The verifier of an op with `let hasRegionVerifier = 1`.
#[diagnostic::on_unimplemented(note = "its ODS says `let hasRegionVerifier = 1`")]
pub trait VerifyRegions {
    /// As [`Verify::verify`], but it runs after the ops in the regions have been verified.
    fn verify_regions(self) -> Result;
}

/// The Rust end of `SymbolUserOpInterface`.
#[diagnostic::on_unimplemented(note = "its ODS declares `SymbolUserOpInterface`")]
pub trait VerifySymbolUses<'c> {
    /// Checks the symbols that the op names. `find` looks one up without walking the module.
    fn verify_symbol_uses(self, find: &dyn Fn(&Symbol) -> Option<Op<'c>>) -> Result;
}

/// [`__serve`](crate::__serve), for the hook that is a pattern.
#[doc(hidden)]
#[macro_export]
macro_rules! __canonicalize {
    ($symbol:ident, $view:ty) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $symbol<'c>(
            _: *const ::std::ffi::c_void,
            request: &$crate::__private::Rewrite,
        ) -> bool {
            unsafe { $crate::__private::canonicalize::<$view>(request) }
        }
    };
}

thread_local!(static VERIFYING: Cell<bool> = const { Cell::new(false) });

/// Whether this thread is inside a verifier.
pub(crate) fn is_verifying() -> bool {
    VERIFYING.get()
}

/// What the generated glue calls. Each is safe only with the arguments that the glue gives it.
#[allow(missing_docs, clippy::missing_safety_doc)]
pub mod glue {
    use super::*;

    unsafe fn verifying<'c, V: View<'c>, A: Take<'c>>(
        call: &mut Call,
        verify: impl FnOnce(V, A) -> Result,
    ) -> bool {
        let outer = VERIFYING.replace(true);
        // SAFETY: the caller vouches for the arguments.
        unsafe { call.about(false, |op, rest| verify(op, rest).map(|()| true)) };
        VERIFYING.set(outer);
        true
    }

    pub unsafe fn verify<'c, V: View<'c> + Verify>(call: &mut Call) -> bool {
        // SAFETY: the glue passes the op.
        unsafe { verifying(call, |op: V, ()| op.verify()) }
    }

    pub unsafe fn verify_regions<'c, V: View<'c> + VerifyRegions>(call: &mut Call) -> bool {
        // SAFETY: the glue passes the op.
        unsafe { verifying(call, |op: V, ()| op.verify_regions()) }
    }

    pub unsafe fn verify_symbol_uses<'c, V: View<'c> + VerifySymbolUses<'c>>(
        call: &mut Call,
    ) -> bool {
        // SAFETY: the glue passes the op and its tables, which last for the call.
        unsafe {
            verifying(call, |view: V, tables: *const c_void| {
                let op = view.op();
                view.verify_symbol_uses(&|symbol| {
                    let name = symbol.clone().into_attribute(op.context());
                    wire::call::<Option<Op>>(ffi::bridgeLookUp, (tables, op, name)).flatten()
                })
            })
        }
    }

    pub unsafe fn fold<'c, V: View<'c> + Fold<'c>>(call: &mut Call) -> bool {
        let fold = |view: V, constants: Vec<_>| match view.fold(&constants) {
            // MLIR takes the op's own result to mean that the op has changed, and folds it again.
            Some(Folded::Value(value)) => {
                trace::fold(view.op(), "a value that exists");
                rewrite::check_replacement(view.op(), vec![value]).map(|_| (Some(value), None))
            }
            Some(Folded::Constant(constant)) => {
                if view.op().operands().len() > 0 {
                    trace::fold(view.op(), constant);
                }
                Ok((None, Some(constant)))
            }
            None => Ok((None, None)),
        };
        // SAFETY: the glue passes the op, and an attribute or null for each operand.
        unsafe { call.about((None, None), fold) }
    }

    pub unsafe fn canonicalize<'c, V: View<'c> + Canonicalize<'c>>(request: &ffi::Rewrite) -> bool {
        // SAFETY: the request comes from C++.
        let has_matched = unsafe { rewrite::answer(request, |b, op: V, _| Ok(op.canonicalize(b))) };
        trace::pattern("its `Canonicalize`", has_matched);
        has_matched
    }

    pub unsafe fn materialize<D: MaterializeConstant>(call: &mut Call) -> bool {
        // SAFETY: the glue passes a builder, the value and its type.
        unsafe {
            call.building(|b, (value, r#type)| {
                let Some(op) = D::materialize(b, value, r#type) else { return Ok(None) };
                let name = op.name();
                ensure!(
                    op.results().len() == 1,
                    "'{name}' cannot hold a constant: that takes one result"
                );
                Ok(Some(op))
            })
        }
    }
}
