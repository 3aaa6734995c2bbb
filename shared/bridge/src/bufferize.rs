//! External models of `BufferizableOpInterface`.

use std::ffi::c_void;
use std::ptr;

use mlir_sys::{MlirDialectRegistry, MlirOperation};

use crate::callback::shield_op;
use crate::{Builder, Dialect, Op, Result, Value, View, ffi, rewrite};

/// Answers One-Shot Bufferize's questions about some ops.
/// [`Registry::bufferizable`](crate::Registry::bufferizable) attaches it to them.
///
/// It is an *external* model: the dialect does not know of it. Operands and results go by their
/// numbers, and only tensors are asked about. A wrong answer is not detected; it miscompiles.
pub trait Bufferizable {
    /// The ops that it answers for.
    type Op<'c>: View<'c>;

    /// The dialects whose ops [`bufferize`](Self::bufferize) makes.
    const CREATES: &'static [Dialect];

    /// Whether each result's buffer has the identity layout. If not, it has the layout of the operand
    /// that it aliases.
    const IS_CONTIGUOUS: bool = false;

    /// Does the op read the operand's buffer?
    fn reads(op: Self::Op<'_>, operand: usize) -> bool;

    /// Does the op write to the operand's buffer?
    fn writes(op: Self::Op<'_>, operand: usize) -> bool;

    /// Is the result's buffer the operand's buffer?
    fn aliases(op: Self::Op<'_>, operand: usize, result: usize) -> bool;

    /// Is the result's buffer a new allocation?
    fn allocates(op: Self::Op<'_>, result: usize) -> bool;

    /// May a later op write to the result's buffer?
    fn writable(op: Self::Op<'_>, result: usize) -> bool;

    /// Does the op's work on buffers. Tensor operands arrive as memrefs, and tensor results are
    /// returned as memrefs.
    fn bufferize<'c>(
        b: &Builder<'c>,
        op: Self::Op<'c>,
        operands: &[Value<'c>],
    ) -> Result<Vec<Value<'c>>>;
}

/// Has every context made from the registry attach `M` to its ops.
///
/// # Safety
///
/// The registry must be alive.
pub(crate) unsafe fn register<M: Bufferizable>(registry: MlirDialectRegistry) {
    for name in M::Op::NAMES {
        let model = ffi::Bufferizable {
            op: ffi::string_ref(name),
            creates: M::CREATES.as_ptr(),
            create_count: M::CREATES.len(),
            reads: reads::<M>,
            writes: writes::<M>,
            aliases: aliases::<M>,
            allocates: allocates::<M>,
            writable: writable::<M>,
            bufferize: ffi::Callback { hook: bufferize::<M>, data: ptr::null() },
            contiguous: M::IS_CONTIGUOUS,
        };
        // SAFETY: C++ copies the struct, which points only to static data.
        unsafe { ffi::bridgeAddBufferizable(registry, &model) };
    }
}

/// Puts a question about an op that C++ lends. After a panic, which is reported as an error, the
/// answer is no.
fn ask<M: Bufferizable>(op: MlirOperation, question: impl FnOnce(M::Op<'_>) -> bool) -> bool {
    // SAFETY: the op outlives the call from C++, and the question cannot keep it.
    let op = unsafe { Op::from_raw(op) };
    shield_op(op, || Ok(op.view().is_some_and(question))).unwrap_or(false)
}

extern "C" fn reads<M: Bufferizable>(op: MlirOperation, operand: usize) -> bool {
    ask::<M>(op, |op| M::reads(op, operand))
}

extern "C" fn writes<M: Bufferizable>(op: MlirOperation, operand: usize) -> bool {
    ask::<M>(op, |op| M::writes(op, operand))
}

extern "C" fn aliases<M: Bufferizable>(op: MlirOperation, operand: usize, result: usize) -> bool {
    ask::<M>(op, |op| M::aliases(op, operand, result))
}

extern "C" fn allocates<M: Bufferizable>(op: MlirOperation, result: usize) -> bool {
    ask::<M>(op, |op| M::allocates(op, result))
}

extern "C" fn writable<M: Bufferizable>(op: MlirOperation, result: usize) -> bool {
    ask::<M>(op, |op| M::writable(op, result))
}

extern "C" fn bufferize<M: Bufferizable>(_: *const c_void, request: &ffi::Rewrite) -> bool {
    // SAFETY: only C++ calls this.
    unsafe { rewrite::answer(request, |b, op, operands| M::bufferize(b, op, operands).map(Some)) }
}
