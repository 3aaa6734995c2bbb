//! The Rust end of `bridge/rewrite.h`, shared by canonicalization, conversion and bufferization.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::c_void;
use std::slice;

use melior::ir::ValueLike;

use crate::callback::shield_op;
use crate::{Builder, Op, Result, Value, ValueExt, View, bail, ensure, ffi, trace, wire};

thread_local! {
    /// The addresses of the block arguments that the running conversion pattern has replaced.
    static REPLACED: RefCell<BTreeSet<*const c_void>> = const { RefCell::new(BTreeSet::new()) };
}

/// A conversion replaces the uses of a value only when it ends. Until then they are no reason to
/// keep the op that holds it.
pub fn await_replacement(arguments: &[Value]) {
    REPLACED.with_borrow_mut(|all| all.extend(arguments.iter().map(|it| it.to_raw().ptr)));
}

/// A Rust closure as a pattern for some ops.
pub struct Pattern {
    /// None stands for any op.
    roots: &'static [&'static str],
    benefit: u16,
    answer: Box<dyn Fn(&ffi::Rewrite) -> bool>,
}

impl Pattern {
    pub fn new<V: View<'static>>(
        name: &'static str,
        benefit: u16,
        replace: impl for<'c> Fn(
            &Builder<'c>,
            V::For<'c>,
            &[Value<'c>],
        ) -> Result<Option<Vec<Value<'c>>>>
        + 'static,
    ) -> Self {
        let answer = move |request: &ffi::Rewrite| {
            // SAFETY: only the hook below calls this, with a request from C++.
            let has_matched =
                unsafe { answer(request, |b, op, operands| replace(b, op, operands)) };
            trace::pattern(name, has_matched);
            has_matched
        };
        // MLIR takes the largest benefit to mean that a pattern never matches.
        Self { roots: V::NAMES, benefit: benefit.min(u16::MAX - 1), answer: Box::new(answer) }
    }

    /// One pattern for each root. They must not outlive this one.
    pub fn to_raw(&self) -> impl Iterator<Item = ffi::Pattern> {
        unsafe extern "C" fn hook(pattern: *const c_void, request: &ffi::Rewrite) -> bool {
            // SAFETY: this function is paired with a `Pattern` below.
            (unsafe { &*pattern.cast::<Pattern>() }.answer)(request)
        }
        let roots = if self.roots.is_empty() { &[""] } else { self.roots };
        roots.iter().map(|root| ffi::Pattern {
            root: ffi::string_ref(root),
            callback: ffi::Callback { hook, data: wire::address(self) },
            benefit: self.benefit,
        })
    }
}

/// Asks `replace` for the values that replace an op, and passes them to C++. Returns whether
/// there were any: `None` means that the pattern does not apply.
///
/// # Safety
///
/// The request must come from C++, and last for `'c`.
pub unsafe fn answer<'c, V: View<'c>>(
    request: &ffi::Rewrite,
    replace: impl FnOnce(&Builder<'c>, V, &[Value<'c>]) -> Result<Option<Vec<Value<'c>>>>,
) -> bool {
    // SAFETY: the caller vouches for the request, which has a value for each operand.
    let (op, b, operands) = unsafe {
        let op = Op::from_raw(request.op);
        let raw = slice::from_raw_parts(request.operands, op.operands().len());
        let operands: Vec<_> = raw.iter().map(|&raw| Value::from_raw(raw)).collect();
        (
            op,
            Builder::before(op, request.rewriter, request.symbols).converting(request.types),
            operands,
        )
    };
    let replacement = shield_op(op, || {
        let Some(view) = op.view() else { return Ok(None) };
        let values = replace(&b, view, &operands)?;
        values.map(|values| check_replacement(op, values)).transpose()
    });
    REPLACED.take();
    let Some(values) = replacement.flatten() else { return false };
    for (index, value) in values.iter().enumerate() {
        // SAFETY: there is room for each result, and as many values as results.
        unsafe { request.results.add(index).write(value.to_raw()) };
    }
    true
}

/// Checks that the values can take the place of the op's results when it is erased.
pub fn check_replacement<'c>(op: Op<'c>, values: Vec<Value<'c>>) -> Result<Vec<Value<'c>>> {
    let (results, given) = (op.results().len(), values.len());
    ensure!(results == given, "has {results} results, but its pattern returned {given} values");
    ensure!(
        !op.results().any(|result| values.contains(&result)),
        "cannot be replaced by its own result"
    );
    op.assert_may_use(&values);
    ensure!(
        !values.iter().copied().filter_map(Op::owning).any(|owner| op.holds(owner)),
        "cannot be replaced by a value from inside it, which is erased with it"
    );
    let inner_values = |inner: Op<'c>| inner.results().chain(inner.block_arguments());
    let inside = op.descendants().into_iter().flat_map(inner_values).chain(op.block_arguments());
    let is_kept = |it: &Value| !REPLACED.with_borrow(|all| all.contains(&it.to_raw().ptr));
    if let Some(user) = inside.filter(is_kept).flat_map(Value::users).find(|&user| !op.holds(user))
    {
        bail!("cannot be erased, since '{}' uses a value from inside it", user.name());
    }
    Ok(values)
}
