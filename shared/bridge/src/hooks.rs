//! The methods that ODS declares and leaves to the dialect's author.

use std::cell::Cell;
use std::{ptr, slice};

use melior::ir::{AttributeLike, ValueLike};
use mlir_sys::*;

use crate::callback::{shield, shield_op};
use crate::{Attribute, Builder, Location, Op, Result, Type, Value, View, ensure, ffi, rewrite};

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

/// Exports a hook under the symbol that the generated C++ calls. Each function passes on what C++
/// gave it, which is what its namesake below requires. It is generic over the lifetime, so that a
/// hook cannot be written for `'static` alone and keep its op.
#[doc(hidden)]
#[macro_export]
macro_rules! __hook {
    (verify, $view:ident, $symbol:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $symbol<'c>(op: $crate::__private::sys::MlirOperation) -> bool {
            unsafe { $crate::__private::verify::<$view<'c>>(op) }
        }
    };
    (fold, $view:ident, $symbol:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $symbol<'c>(
            op: $crate::__private::sys::MlirOperation,
            constants: *const $crate::__private::sys::MlirAttribute,
        ) -> $crate::__private::Folded {
            unsafe { $crate::__private::fold::<$view<'c>>(op, constants) }
        }
    };
    (canonicalize, $view:ident, $symbol:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $symbol<'c>(
            _: *const ::std::ffi::c_void,
            request: &$crate::__private::Rewrite,
        ) -> bool {
            unsafe { $crate::__private::canonicalize::<$view<'c>>(request) }
        }
    };
    (materialize, $dialect:ident, $symbol:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $symbol(
            rewriter: $crate::__private::sys::MlirRewriterBase,
            value: $crate::__private::sys::MlirAttribute,
            r#type: $crate::__private::sys::MlirType,
            location: $crate::__private::sys::MlirLocation,
        ) -> $crate::__private::sys::MlirOperation {
            unsafe { $crate::__private::materialize::<$dialect>(rewriter, value, r#type, location) }
        }
    };
}

/// Calls an op's [`Verify`].
///
/// # Safety
///
/// The op must live for `'c`.
pub unsafe fn verify<'c, V: View<'c> + Verify>(op: MlirOperation) -> bool {
    // SAFETY: the caller vouches for the op.
    let op = unsafe { Op::from_raw(op) };
    let outer = VERIFYING.replace(true);
    let outcome = shield_op(op, || op.view::<V>().map_or(Ok(()), V::verify));
    VERIFYING.set(outer);
    outcome.is_some()
}

thread_local!(static VERIFYING: Cell<bool> = const { Cell::new(false) });

/// Whether this thread is inside a [`Verify`].
pub(crate) fn is_verifying() -> bool {
    VERIFYING.get()
}

/// Calls an op's [`Fold`].
///
/// # Safety
///
/// The op must live for `'c`, and `constants` must hold an attribute or null for each operand.
pub unsafe fn fold<'c, V: View<'c> + Fold<'c>>(
    op: MlirOperation,
    constants: *const MlirAttribute,
) -> ffi::Folded {
    // SAFETY: the caller vouches for both.
    let (op, constants) = unsafe {
        let op = Op::from_raw(op);
        let raw = slice::from_raw_parts(constants, op.operands().len());
        (op, raw.iter().map(|&raw| Attribute::from_option_raw(raw)).collect::<Vec<_>>())
    };
    let mut folded = ffi::Folded {
        constant: MlirAttribute { ptr: ptr::null() },
        value: MlirValue { ptr: ptr::null() },
    };
    let found = shield_op(op, || {
        let found = op.view::<V>().and_then(|op| op.fold(&constants));
        // MLIR takes the op's own result to mean that the op has changed, and folds it again.
        if let Some(Folded::Value(value)) = found {
            rewrite::check_replacement(op, vec![value])?;
        }
        Ok(found)
    });
    match found.flatten() {
        Some(Folded::Constant(constant)) => folded.constant = constant.to_raw(),
        Some(Folded::Value(value)) => folded.value = value.to_raw(),
        None => {}
    }
    folded
}

/// Calls an op's [`Canonicalize`].
///
/// # Safety
///
/// The request must come from C++, and last for `'c`.
pub unsafe fn canonicalize<'c, V: View<'c> + Canonicalize<'c>>(request: &ffi::Rewrite) -> bool {
    // SAFETY: the caller vouches for the request.
    unsafe { rewrite::answer(request, |b, op: V, _| Ok(op.canonicalize(b))) }
}

/// Calls a dialect's [`MaterializeConstant`].
///
/// # Safety
///
/// All four must be alive, and the rewriter must have an insertion point.
pub unsafe fn materialize<D: MaterializeConstant>(
    rewriter: MlirRewriterBase,
    value: MlirAttribute,
    r#type: MlirType,
    location: MlirLocation,
) -> MlirOperation {
    // SAFETY: the caller vouches for all four.
    let (b, value, r#type) = unsafe {
        let b = Builder::at_insertion_point(rewriter, Location::from_raw(location));
        (b, Attribute::from_raw(value), Type::from_raw(r#type))
    };
    let op = shield(b.context(), || {
        let Some(op) = D::materialize(&b, value, r#type) else { return Ok(None) };
        ensure!(
            op.results().len() == 1,
            "'{}' cannot hold a constant: that takes one result",
            op.name()
        );
        Ok(Some(op))
    });
    op.flatten().map_or(MlirOperation { ptr: ptr::null_mut() }, Op::to_raw)
}
