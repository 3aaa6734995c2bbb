use std::fmt::{self, Debug, Display};
use std::hash::{Hash, Hasher};
use std::iter::successors;
use std::marker::PhantomData;

use melior::ir::{AttributeLike, ValueLike};
use mlir_sys::*;

use crate::error::Diagnose;
use crate::{
    Attribute, AttributeValue, Block, Context, Error, Location, Module, Value, View, ffi, hooks,
};

/// An operation of any dialect.
#[derive(Clone, Copy)]
pub struct Op<'c> {
    /// Valid for `'c`. Every `unsafe` block in this file rests on that, and on its index checks.
    raw: MlirOperation,
    _ir: PhantomData<&'c Context>,
}

impl<'c> Op<'c> {
    /// The `builtin.module` op that holds a program.
    pub fn root(module: &'c Module) -> Self {
        // SAFETY: the module is borrowed for `'c`.
        unsafe { Self::from_raw(mlirModuleGetOperation(module.to_raw())) }
    }

    /// Wraps a handle from MLIR's C API.
    ///
    /// # Safety
    ///
    /// The op must live for `'c`.
    pub(crate) unsafe fn from_raw(raw: MlirOperation) -> Self {
        Self { raw, _ir: PhantomData }
    }

    /// The handle for MLIR's C API.
    pub fn to_raw(self) -> MlirOperation {
        self.raw
    }

    /// A number that no other living op has. Unlike a handle, it can be kept while ops are erased.
    pub fn id(self) -> usize {
        self.raw.ptr.addr()
    }

    /// Its name, such as `arith.addf`.
    pub fn name(self) -> &'c str {
        // SAFETY: names live as long as the context.
        let name = unsafe { ffi::bytes(mlirIdentifierStr(mlirOperationGetName(self.raw))) };
        str::from_utf8(name).unwrap_or("<not UTF-8>")
    }

    /// The name of its dialect, such as `arith`.
    pub fn dialect(self) -> &'c str {
        self.name().split('.').next().unwrap_or_default()
    }

    /// A typed view of the op, if it is of that kind.
    pub fn view<V: View<'c>>(self) -> Option<V> {
        V::of(self)
    }

    /// Where it came from.
    pub fn location(self) -> Location<'c> {
        // SAFETY: see `raw`.
        unsafe { Location::from_raw(mlirOperationGetLocation(self.raw)) }
    }

    /// The context that owns its types and attributes.
    pub fn context(self) -> &'c Context {
        // SAFETY: a context outlives its ops.
        unsafe { super::context(mlirOperationGetContext(self.raw)) }
    }

    /// An error about this op, at its location: `'mg.add' op ...`.
    pub fn error(self, message: impl Into<String>) -> Error {
        Error::new(message).blame(self)
    }

    /// Its operands.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Value<'c>> + ExactSizeIterator {
        // An editor may take operands away meanwhile, so each index is checked again.
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    /// Its results.
    pub fn results(self) -> impl DoubleEndedIterator<Item = Value<'c>> + ExactSizeIterator {
        (0..self.result_count()).map(move |index| self.result(index))
    }

    /// One operand. Panics if there are too few.
    pub fn operand(self, index: usize) -> Value<'c> {
        assert!(index < self.operand_count(), "`{}` has no operand {index}", self.name());
        // SAFETY: see `raw`.
        unsafe { Value::from_raw(mlirOperationGetOperand(self.raw, index as isize)) }
    }

    /// One result. Panics if there are too few.
    pub fn result(self, index: usize) -> Value<'c> {
        assert!(index < self.result_count(), "`{}` has no result {index}", self.name());
        // SAFETY: see `raw`.
        unsafe { Value::from_raw(mlirOperationGetResult(self.raw, index as isize)) }
    }

    /// One group of its operands, for an op that records their sizes. Panics if it has no such group.
    pub fn operand_group(self, index: usize) -> Vec<Value<'c>> {
        let sizes: Vec<i32> = self.attribute("operandSegmentSizes").unwrap_or_default();
        self.operands()
            .skip(sizes[..index].iter().sum::<i32>() as usize)
            .take(sizes[index] as usize)
            .collect()
    }

    /// The blocks that it may branch to.
    pub fn successors(self) -> Vec<Block<'c>> {
        // SAFETY: see `raw`. The blocks are in the op's own region.
        unsafe {
            let indices = 0..mlirOperationGetNumSuccessors(self.raw);
            indices.map(|i| Block::from_raw(mlirOperationGetSuccessor(self.raw, i))).collect()
        }
    }

    /// The blocks in its regions, in the order of [`blocks`](Self::blocks).
    pub fn block_list(self) -> Vec<Block<'c>> {
        // SAFETY: the blocks belong to this op.
        self.raw_blocks().into_iter().map(|it| unsafe { Block::from_raw(it) }).collect()
    }

    /// An attribute, if the op has one of that name and type.
    pub fn attribute<T: AttributeValue<'c>>(self, name: &str) -> Option<T> {
        // SAFETY: see `raw`.
        let attribute = unsafe {
            Attribute::from_option_raw(mlirOperationGetAttributeByName(
                self.raw,
                ffi::string_ref(name),
            ))
        };
        T::from_attribute(attribute?)
    }

    /// All its attributes, with their names.
    pub fn attributes(self) -> Vec<(String, Attribute<'c>)> {
        // SAFETY: see `raw`.
        unsafe {
            let read = |i| {
                let MlirNamedAttribute { name, attribute } = mlirOperationGetAttribute(self.raw, i);
                let name = String::from_utf8_lossy(ffi::bytes(mlirIdentifierStr(name)));
                (name.into_owned(), Attribute::from_raw(attribute))
            };
            (0..mlirOperationGetNumAttributes(self.raw)).map(read).collect()
        }
    }

    /// The op whose region holds this one. A pass on functions does not see past its function.
    pub fn parent(self) -> Option<Self> {
        // SAFETY: see `raw`.
        self.beyond(|| unsafe { mlirOperationGetParentOperation(self.raw) })
    }

    /// The next op in the same block.
    pub fn next(self) -> Option<Self> {
        // SAFETY: see `raw`.
        self.beyond(|| unsafe { mlirOperationGetNextInBlock(self.raw) })
    }

    fn beyond(self, step: impl FnOnce() -> MlirOperation) -> Option<Self> {
        if self.is_fenced() { None } else { self.neighbour(step()) }
    }

    /// The ops of each block in its regions, without the ops nested in those.
    pub fn blocks(self) -> Vec<Vec<Self>> {
        let ops = |block| {
            // SAFETY: the block belongs to this op.
            let first = self.neighbour(unsafe { mlirBlockGetFirstOperation(block) });
            successors(first, |op| op.next()).collect()
        };
        self.raw_blocks().into_iter().map(ops).collect()
    }

    /// The ops directly inside it.
    pub fn children(self) -> Vec<Self> {
        self.blocks().concat()
    }

    /// The ops inside it at any depth, in the order in which they are printed.
    pub fn descendants(self) -> Vec<Self> {
        let mut found = Vec::new();
        let mut pending = vec![self];
        while let Some(op) = pending.pop() {
            found.push(op);
            pending.extend(op.children().into_iter().rev());
        }
        found.split_off(1)
    }

    /// The ops of one kind inside it, at any depth.
    pub fn find_all<V: View<'c>>(self) -> Vec<V> {
        self.descendants().into_iter().filter_map(V::of).collect()
    }

    /// The arguments of every block in its regions: a function's parameters, a loop's index.
    pub fn block_arguments(self) -> Vec<Value<'c>> {
        // SAFETY: the blocks belong to this op.
        let arguments = |block| unsafe {
            (0..mlirBlockGetNumArguments(block))
                .map(move |i| Value::from_raw(mlirBlockGetArgument(block, i)))
        };
        self.raw_blocks().into_iter().flat_map(arguments).collect()
    }

    pub(crate) fn raw_blocks(self) -> Vec<MlirBlock> {
        let mut blocks = Vec::new();
        // SAFETY: see `raw`.
        unsafe {
            for i in 0..mlirOperationGetNumRegions(self.raw) {
                let mut block = mlirRegionGetFirstBlock(mlirOperationGetRegion(self.raw, i));
                while !block.ptr.is_null() {
                    blocks.push(block);
                    block = mlirBlockGetNextInRegion(block);
                }
            }
        }
        blocks
    }

    pub(crate) fn set_attribute(self, name: &str, value: impl AttributeValue<'c>) {
        let value = value.into_attribute(self.context()).to_raw();
        // SAFETY: see `raw`. No handle points into an op's attributes.
        unsafe { mlirOperationSetAttributeByName(self.raw, ffi::string_ref(name), value) }
    }

    pub(crate) fn set_operand(self, index: usize, value: Value<'c>) {
        assert!(index < self.operand_count(), "`{}` has no operand {index}", self.name());
        self.assert_may_use(&[value]);
        // SAFETY: see `raw`.
        unsafe { mlirOperationSetOperand(self.raw, index as isize, value.to_raw()) }
    }

    fn operand_count(self) -> usize {
        // SAFETY: see `raw`.
        unsafe { mlirOperationGetNumOperands(self.raw) as usize }
    }

    fn result_count(self) -> usize {
        // SAFETY: see `raw`.
        unsafe { mlirOperationGetNumResults(self.raw) as usize }
    }

    /// Wraps an op that lives as long as this one, unless it is null.
    fn neighbour(self, raw: MlirOperation) -> Option<Self> {
        (!raw.ptr.is_null()).then_some(Self { raw, ..self })
    }
}

impl PartialEq for Op<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.raw.ptr == other.raw.ptr
    }
}

impl Eq for Op<'_> {}

impl Hash for Op<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.raw.ptr.hash(state);
    }
}

impl Display for Op<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // SAFETY: see `raw`. The flags are freed once.
        let print = |write, text| unsafe {
            let flags = mlirOpPrintingFlagsCreate();
            // MLIR would read the module's other functions, which other threads may be changing.
            if self.parent().is_some() || self.is_fenced() {
                mlirOpPrintingFlagsUseLocalScope(flags);
            }
            // MLIR verifies what it prints in any other form, so a verifier would call itself.
            if hooks::is_verifying() {
                mlirOpPrintingFlagsPrintGenericOpForm(flags);
            }
            mlirOperationPrintWithFlags(self.raw, flags, write, text);
            mlirOpPrintingFlagsDestroy(flags);
        };
        f.write_str(&ffi::collect_text(print))
    }
}

impl Debug for Op<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(self, f)
    }
}
