//! Making IR. `new_op` can make any op; the other submodules add a method for each common one.

mod affine;
mod arith;
mod cf;
mod func;
mod gpu;
mod index;
mod linalg;
mod llvm;
mod memref;
mod new_op;
mod regions;
mod scf;
mod symbols;
mod tensor;
mod vector;

pub use cf::Block;
pub use gpu::Launched;
pub use index::Index;
pub use linalg::Indexed;
pub use new_op::NewOp;

use std::ptr;

use mlir_sys::*;

use crate::{Context, Location, Op, Value, ffi, ir};

/// Inserts ops at one place, and gives them one location: that of the op being rewritten.
///
/// ```
/// use mountain_goat_bridge::*;
///
/// /// `result[i, j] = input[j, i]`
/// fn transpose<'c>(b: &Builder<'c>, input: Buffer<'c>, result: Buffer<'c>) {
///     b.for_each_index(result, |b, [i, j]| b.store(b.load(input, [j, i]), result, [i, j]));
/// }
///
/// let context = Registry::new().context();
/// context.load_all_available_dialects();
/// let text = "func.func @f(%in: memref<2x3xf64>, %out: memref<3x2xf64>) { return }";
/// let mut module = parse(&context, "f.mlir", text)?;
/// {
///     let editor = Editor::new(&mut module);
///     let f = editor.root().children()[0];
///     let [input, result] = [0, 1].map(|i| Buffer::new(f.block_arguments()[i]));
///     transpose(&editor.before(f.children()[0]), input, result);
/// }
/// assert!(print(&module).contains("affine.load %arg0[%arg3, %arg2]"));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Builder<'c> {
    /// MLIR's drivers learn of new ops through their rewriter. All these handles last for `'c`.
    rewriter: MlirRewriterBase,
    /// Null where the module may not be touched.
    symbols: MlirSymbolTable,
    /// Null outside a conversion.
    types: ffi::TypeConverter,
    block: MlirBlock,
    /// The op before which to insert, or null for the end of the block.
    next: MlirOperation,
    location: Location<'c>,
}

const END: MlirOperation = MlirOperation { ptr: ptr::null_mut() };

impl<'c> Builder<'c> {
    /// The context, for making types and attributes.
    pub fn context(&self) -> &'c Context {
        // SAFETY: a context outlives its rewriters.
        unsafe { ir::context(mlirRewriterBaseGetContext(self.rewriter)) }
    }

    /// The location that new ops get.
    pub fn location(&self) -> Location<'c> {
        self.location
    }

    /// The same place, with another location.
    pub fn with_location(&self, location: Location<'c>) -> Self {
        Self { location, ..*self }
    }

    /// One location that names several.
    pub fn fused_location(&self, locations: &[Location<'c>]) -> Location<'c> {
        let (context, count) = (self.context().to_raw(), locations.len() as isize);
        let parts: Vec<_> = locations.iter().map(|it| it.to_raw()).collect();
        // SAFETY: MLIR copies the list, and a null attribute stands for no metadata.
        unsafe {
            Location::from_raw(mlirLocationFusedGet(
                context,
                count,
                parts.as_ptr(),
                mlirAttributeGetNull(),
            ))
        }
    }

    /// A builder that inserts at the start of this one's block.
    pub fn at_start(&self) -> Self {
        assert!(!self.block.ptr.is_null(), "the builder stands in no block");
        // SAFETY: the block lasts for `'c`.
        Self { next: unsafe { mlirBlockGetFirstOperation(self.block) }, ..*self }
    }

    /// A builder that appends to the first block of one of an op's regions, and that block's
    /// arguments. Panics if there is no such block.
    pub fn enter(&self, op: Op<'c>, region: usize) -> (Self, Vec<Value<'c>>) {
        self.assert_may_touch([op]);
        // SAFETY: the op is alive, and the indices are checked.
        unsafe {
            let regions = mlirOperationGetNumRegions(op.to_raw()) as usize;
            assert!(region < regions, "`{}` has no region {region}", op.name());
            let block =
                mlirRegionGetFirstBlock(mlirOperationGetRegion(op.to_raw(), region as isize));
            assert!(!block.ptr.is_null(), "region {region} of `{}` is empty", op.name());
            let arguments = (0..mlirBlockGetNumArguments(block))
                .map(|i| Value::from_raw(mlirBlockGetArgument(block, i)));
            (Self { block, next: END, ..*self }, arguments.collect())
        }
    }

    /// Inserts a copy of an op and of all that is inside it. The copy uses `map(value)` wherever
    /// the original uses `value`.
    pub fn copy_op(&self, op: Op<'c>, mut map: impl FnMut(Value<'c>) -> Value<'c>) -> Op<'c> {
        self.assert_may_touch([op]);
        // SAFETY: the op is alive, and nothing else owns its clone.
        let copy = unsafe { self.insert(mlirOperationClone(op.to_raw())) };
        for op in [copy].into_iter().chain(copy.descendants()) {
            for (index, operand) in op.operands().enumerate() {
                op.set_operand(index, map(operand));
            }
        }
        copy
    }

    /// # Safety
    ///
    /// The op must be in a block. The rewriter, and the table unless null, must last for `'c`.
    pub(crate) unsafe fn before(
        op: Op<'c>,
        rewriter: MlirRewriterBase,
        symbols: MlirSymbolTable,
    ) -> Self {
        // SAFETY: the op is alive.
        let block = unsafe { mlirOperationGetBlock(op.to_raw()) };
        Self {
            rewriter,
            symbols,
            types: ptr::null(),
            block,
            next: op.to_raw(),
            location: op.location(),
        }
    }

    /// # Safety
    ///
    /// As for [`before`](Self::before), but the op must hold a block instead of being in one.
    pub(crate) unsafe fn inside(
        op: Op<'c>,
        rewriter: MlirRewriterBase,
        symbols: MlirSymbolTable,
    ) -> Self {
        Self {
            rewriter,
            symbols,
            types: ptr::null(),
            block: op.raw_blocks()[0],
            next: END,
            location: op.location(),
        }
    }

    /// # Safety
    ///
    /// The rewriter must last for `'c`.
    pub(crate) unsafe fn at_insertion_point(
        rewriter: MlirRewriterBase,
        location: Location<'c>,
    ) -> Self {
        let symbols = MlirSymbolTable { ptr: ptr::null_mut() };
        // SAFETY: the rewriter is alive, and has a next op only if it has a block.
        unsafe {
            let block = mlirRewriterBaseGetInsertionBlock(rewriter);
            let next = match block.ptr.is_null() {
                true => END,
                false => mlirRewriterBaseGetOperationAfterInsertion(rewriter),
            };
            Self { rewriter, symbols, types: ptr::null(), block, next, location }
        }
    }

    /// # Safety
    ///
    /// The converter must be null, or that of the conversion whose rewriter this has.
    pub(crate) unsafe fn converting(self, types: ffi::TypeConverter) -> Self {
        Self { types, ..self }
    }

    /// The op that holds its block.
    fn holder(&self) -> Option<Op<'c>> {
        // SAFETY: the block, unless it is null, lasts for `'c`.
        unsafe { Op::around(self.block) }
    }

    /// Panics if any of the ops is in another module than the builder.
    fn assert_may_touch(&self, ops: impl IntoIterator<Item = Op<'c>>) {
        if let Some(holder) = self.holder() {
            holder.assert_same_module(ops);
        }
    }

    /// Moves past an op in the same block.
    pub(crate) fn after(self, op: Op<'c>) -> Self {
        Self { next: op.next().map_or(END, Op::to_raw), ..self }
    }

    /// # Safety
    ///
    /// The op must be alive and in no block. The block takes it over.
    unsafe fn insert(&self, op: MlirOperation) -> Op<'c> {
        // SAFETY: see the fields. Without a block, whoever asked for the op owns it.
        unsafe {
            if !self.next.ptr.is_null() {
                mlirRewriterBaseSetInsertionPointBefore(self.rewriter, self.next);
            } else if !self.block.ptr.is_null() {
                mlirRewriterBaseSetInsertionPointToEnd(self.rewriter, self.block);
            }
            Op::from_raw(mlirRewriterBaseInsert(self.rewriter, op))
        }
    }
}
