//! Changing a module.

use std::collections::HashMap;

use melior::ir::{BlockLike, ValueLike};
use mlir_sys::*;

use crate::{
    AttributeValue, Block, Builder, Conversion, Module, Op, Result, Symbol, Type, Value, ValueExt,
    View, rewrite,
};

/// Sole access to a module, as a [`Pass`](crate::Pass) has it.
///
/// Adding ops and changing them in place takes `&self`. Whatever erases ops takes `&mut self`, so
/// the borrow checker ends every handle first.
pub struct Editor<'m> {
    root: Op<'m>,
    rewriter: MlirRewriterBase,
    /// Made again after anything that may remove or rename a symbol.
    symbols: MlirSymbolTable,
}

impl<'m> Editor<'m> {
    /// Edits a module outside any pass. The context must have loaded the dialects of new ops.
    pub fn new(module: &'m mut Module) -> Self {
        // SAFETY: the module is borrowed mutably.
        unsafe { Self::from_root(Op::root(module)) }
    }

    /// # Safety
    ///
    /// `root` must be a `builtin.module` that nothing else uses during `'m`.
    pub(crate) unsafe fn from_root(root: Op<'m>) -> Self {
        // SAFETY: a module is a symbol table. `drop` frees both.
        unsafe {
            Self {
                root,
                rewriter: mlirIRRewriterCreate(root.context().to_raw()),
                symbols: mlirSymbolTableCreate(root.to_raw()),
            }
        }
    }

    /// The module.
    pub fn root(&self) -> Op<'_> {
        self.root
    }

    /// A builder that inserts just before an op, with that op's location.
    pub fn before<'e>(&'e self, op: Op<'e>) -> Builder<'e> {
        assert!(op != self.root, "nothing can stand beside the module");
        // SAFETY: the op is in a block, and the editor outlives the builder.
        unsafe { Builder::before(op, self.rewriter, self.symbols) }
    }

    /// A builder that inserts just after an op, with that op's location.
    pub fn after<'e>(&'e self, op: Op<'e>) -> Builder<'e> {
        self.before(op).after(op)
    }

    /// A builder that appends to the module.
    pub fn append(&self) -> Builder<'_> {
        // SAFETY: a module has one block, and the editor outlives the builder.
        unsafe { Builder::inside(self.root, self.rewriter, self.symbols) }
    }

    /// Sets an attribute of an op.
    pub fn set_attribute<'e>(&'e self, op: Op<'e>, name: &str, value: impl AttributeValue<'e>) {
        op.set_attribute(name, value);
    }

    /// Makes an op use another value. Panics if it has too few operands.
    pub fn set_operand<'e>(&'e self, op: Op<'e>, index: usize, value: Value<'e>) {
        op.set_operand(index, value);
    }

    /// Gives an op other operands. With several groups, it records their sizes.
    pub fn set_operand_groups<'e>(&'e self, op: Op<'e>, groups: &[Vec<Value<'e>>]) {
        let all: Vec<_> = groups.iter().flatten().map(|it| it.to_raw()).collect();
        // SAFETY: the op and the values are alive, and no handle points into an op's operands.
        unsafe { mlirOperationSetOperands(op.to_raw(), all.len() as isize, all.as_ptr()) };
        if groups.len() > 1 {
            op.set_attribute(
                "operandSegmentSizes",
                groups.iter().map(|it| it.len() as i32).collect::<Vec<_>>(),
            );
        }
    }

    /// Gives a block one more argument.
    pub fn add_argument<'e>(&'e self, block: Block<'e>, r#type: Type<'e>) -> Value<'e> {
        BlockLike::add_argument(&block.0, r#type, self.root.location())
    }

    /// Makes every op that uses one value use another.
    pub fn replace_uses<'e>(&'e self, old: Value<'e>, new: Value<'e>) {
        // SAFETY: both values are alive, and no op is erased.
        unsafe { mlirValueReplaceAllUsesOfWith(old.to_raw(), new.to_raw()) }
    }

    /// Applies a dialect conversion.
    pub fn convert(&mut self, conversion: &Conversion) -> Result {
        // SAFETY: `&mut self` has ended every handle.
        let result = unsafe { conversion.apply(self.root) };
        self.refresh_symbols();
        result
    }

    /// Visits the ops that `V` views, inner ones before the op that holds them. Where `replace`
    /// returns values, they replace the op's results and the op is erased. New ops are not visited.
    pub fn rewrite<V: View<'static>>(
        &mut self,
        mut replace: impl for<'c> FnMut(&Builder<'c>, V::For<'c>) -> Result<Option<Vec<Value<'c>>>>,
    ) -> Result {
        let mut ops = Vec::new();
        post_order(self.root, &mut ops);
        for op in ops {
            let Some(view) = op.view() else { continue };
            let replacement = replace(&self.before(op), view).and_then(|values| {
                values.map(|values| rewrite::check_replacement(op, values)).transpose()
            });
            let Some(values) = replacement.map_err(|error| error.blame(op))? else { continue };
            let values: Vec<_> = values.iter().map(|value| value.to_raw()).collect();
            let is_symbol = op.attribute::<String>("sym_name").is_some();
            // SAFETY: there is a value for each result. The ops inside this one have had their
            // turn, and the callback could not keep a handle.
            unsafe {
                let count = values.len() as isize;
                mlirRewriterBaseReplaceOpWithValues(
                    self.rewriter,
                    op.to_raw(),
                    count,
                    values.as_ptr(),
                );
            }
            if is_symbol {
                self.refresh_symbols();
            }
        }
        Ok(())
    }

    /// Erases each op for which `is_pure` holds, once nothing uses its results.
    pub fn erase_unused(&mut self, is_pure: impl Fn(Op) -> bool) {
        let mut ops = Vec::new();
        users_first(self.root, &mut ops);
        for op in ops {
            if op.results().len() > 0 && op.results().all(|it| it.is_unused()) && is_pure(op) {
                // SAFETY: nothing uses the op, and `&mut self` has ended every handle.
                unsafe { mlirRewriterBaseEraseOp(self.rewriter, op.to_raw()) };
            }
        }
    }

    /// Renames the functions and globals for which `rename` returns a name, and the calls and
    /// `llvm.mlir.addressof` ops that refer to them.
    pub fn rename_symbols(&mut self, mut rename: impl FnMut(Op, &str) -> Option<String>) {
        let mut renamed = HashMap::new();
        for symbol in self.root.children() {
            let Some(old) = symbol.attribute::<String>("sym_name") else { continue };
            if let Some(new) = rename(symbol, &old) {
                symbol.set_attribute("sym_name", new.clone());
                renamed.insert(Symbol(old), Symbol(new));
            }
        }
        // MLIR's own renaming walks the whole module once for each symbol.
        for op in self.root.descendants() {
            for name in ["callee", "global_name"] {
                if let Some(new) = op.attribute(name).and_then(|old: Symbol| renamed.get(&old)) {
                    op.set_attribute(name, new.clone());
                }
            }
        }
        self.refresh_symbols();
    }

    fn refresh_symbols(&mut self) {
        // SAFETY: `&mut self` has ended every builder that shared the table.
        unsafe {
            mlirSymbolTableDestroy(self.symbols);
            self.symbols = mlirSymbolTableCreate(self.root.to_raw());
        }
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        // SAFETY: the editor owns both, and its builders are gone.
        unsafe {
            mlirSymbolTableDestroy(self.symbols);
            mlirIRRewriterDestroy(self.rewriter);
        }
    }
}

fn post_order<'c>(parent: Op<'c>, ops: &mut Vec<Op<'c>>) {
    for op in parent.children() {
        post_order(op, ops);
        ops.push(op);
    }
}

/// Like [`post_order`], but from the end of each block to its start.
fn users_first<'c>(parent: Op<'c>, ops: &mut Vec<Op<'c>>) {
    for op in parent.children().into_iter().rev() {
        users_first(op, ops);
        ops.push(op);
    }
}
