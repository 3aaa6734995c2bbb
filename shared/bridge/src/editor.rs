//! Changing a module.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::ffi::c_void;

use melior::ir::{BlockLike, Location, TypeLike, ValueLike};
use mlir_sys::*;

use crate::error::Diagnose;
use crate::pass::PassRun;
use crate::{
    AttributeValue, Block, Builder, Conversion, Module, Op, Patterns, Region, Result, Symbol, Type,
    Value, ValueExt, View, ffi, pass, rewrite,
};

/// Sole access to a module, as a [`Pass`](crate::Pass) has it.
///
/// Adding ops and changing them in place takes `&self`. Whatever erases ops takes `&mut self`, so
/// the borrow checker ends every handle first. A handle into another module is a panic.
pub struct Editor<'m> {
    root: Op<'m>,
    rewriter: MlirRewriterBase,
    /// For the root and each module inside it, by its address. They are made when a builder needs
    /// them, and dropped after anything that may remove or rename a symbol.
    tables: RefCell<HashMap<*mut c_void, MlirSymbolTable>>,
    run: Option<PassRun>,
    /// Whether it may have changed anything, itself or through a builder.
    has_edited: Cell<bool>,
}

impl<'m> Editor<'m> {
    /// Edits a module outside any pass. The context must have loaded the dialects of new ops.
    pub fn new(module: &'m mut Module) -> Self {
        // SAFETY: the module is borrowed mutably.
        unsafe { Self::from_root(Op::root(module), None) }
    }

    /// # Safety
    ///
    /// `root` must be a module or a fenced op, which nothing else uses during `'m`.
    pub(crate) unsafe fn from_root(root: Op<'m>, run: Option<PassRun>) -> Self {
        // SAFETY: the context is alive, and `drop` frees the rewriter.
        let rewriter = unsafe { mlirIRRewriterCreate(root.context().to_raw()) };
        Self { root, rewriter, tables: RefCell::default(), run, has_edited: Cell::new(false) }
    }

    pub(crate) fn pass_run(&self) -> &PassRun {
        self.run.as_ref().expect("only the editor of a pass has options and statistics")
    }

    /// Spares the verifier after this pass, unless the editor has changed something by then. Only a pass that
    /// changes nothing through melior's own methods may ask for that.
    #[doc(hidden)]
    pub fn verify_only_if_edited(&mut self) {
        self.run.iter_mut().for_each(|run| run.edits_only_by_editor = true);
    }

    pub(crate) fn is_known_to_be_unchanged(&self) -> bool {
        self.pass_run().edits_only_by_editor && !self.has_edited.get()
    }

    /// The module, or the function of a pass on functions.
    pub fn root(&self) -> Op<'_> {
        self.root
    }

    /// A builder that inserts just before an op, with that op's location.
    pub fn before<'e>(&'e self, op: Op<'e>) -> Builder<'e> {
        assert!(op != self.root, "nothing can stand beside the module");
        self.will_edit(Some(op));
        let module = op.parent().and_then(Op::nearest_module);
        // SAFETY: the op is in a block, and the editor outlives the builder.
        unsafe { Builder::before(op, self.rewriter, self.symbols(module)) }
    }

    /// A builder that inserts just after an op, with that op's location.
    pub fn after<'e>(&'e self, op: Op<'e>) -> Builder<'e> {
        self.before(op).after(op)
    }

    /// A builder that inserts at the first place where a value can be used, with its location.
    pub fn after_definition<'e>(&'e self, value: Value<'e>) -> Builder<'e> {
        if let Some(op) = value.defining_op() {
            return self.after(op);
        }
        let holder = Op::owning(value).expect("an op holds the argument's block");
        // SAFETY: what is not a result is an argument, which lives as long as its block.
        let block = unsafe { Block::from_raw(mlirBlockArgumentGetOwner(value.to_raw())) };
        self.before(holder).at_end(block).at_start().with_location(value.location())
    }

    /// A builder that appends to the module.
    pub fn append(&self) -> Builder<'_> {
        assert!(self.root.is_module(), "a pass on functions cannot add to the module");
        self.will_edit(Some(self.root));
        // SAFETY: a module has one block, and the editor outlives the builder.
        unsafe { Builder::inside(self.root, self.rewriter, self.symbols(Some(self.root))) }
    }

    /// Sets an attribute of an op.
    pub fn set_attribute<'e>(&'e self, op: Op<'e>, name: &str, value: impl AttributeValue<'e>) {
        self.will_edit(Some(op));
        op.set_attribute(name, value);
    }

    /// Takes an attribute from an op, if it has that.
    pub fn remove_attribute<'e>(&'e self, op: Op<'e>, name: &str) {
        self.will_edit(Some(op));
        // SAFETY: the op is alive, and MLIR keeps no pointer to the name.
        unsafe { mlirOperationRemoveAttributeByName(op.to_raw(), ffi::string_ref(name)) };
    }

    /// Says where an op came from.
    pub fn set_location<'e>(&'e self, op: Op<'e>, location: Location<'e>) {
        self.will_edit(Some(op));
        // SAFETY: the op is alive, and the context owns the location.
        unsafe { mlirOperationSetLocation(op.to_raw(), location.to_raw()) };
    }

    /// Makes an op use another value. Panics if it has too few operands.
    pub fn set_operand<'e>(&'e self, op: Op<'e>, index: usize, value: Value<'e>) {
        self.will_edit(Some(op));
        op.set_operand(index, value);
    }

    /// Gives an op other operands. With several groups, it records their sizes.
    pub fn set_operand_groups<'e>(&'e self, op: Op<'e>, groups: &[Vec<Value<'e>>]) {
        self.will_edit(Some(op));
        op.assert_may_use(&groups.concat());
        let all: Vec<_> = groups.iter().flatten().map(|it| it.to_raw()).collect();
        // SAFETY: the op and the values are alive, and each reader of an operand checks its index.
        unsafe { mlirOperationSetOperands(op.to_raw(), all.len() as isize, all.as_ptr()) };
        if groups.len() > 1 {
            op.set_attribute(
                "operandSegmentSizes",
                groups.iter().map(|it| it.len() as i32).collect::<Vec<_>>(),
            );
        }
    }

    /// Changes the type of a result or of a block's argument, as shape inference does.
    pub fn set_type<'e>(&'e self, value: Value<'e>, r#type: impl Into<Type<'e>>) {
        self.will_edit(Op::owning(value));
        // SAFETY: the value is alive, and the context owns the type.
        unsafe { mlirValueSetType(value.to_raw(), r#type.into().to_raw()) }
    }

    /// Moves an op to just before another. Panics if that is inside it.
    pub fn move_before<'e>(&'e self, op: Op<'e>, other: Op<'e>) {
        assert!(!op.holds(other) && other != self.root, "`{}` cannot move there", op.name());
        let is_symbol = op.attribute::<String>("sym_name").is_some();
        assert!(!is_symbol || op.parent() == other.parent(), "a symbol must stay in its table");
        self.will_edit(Some(op));
        self.will_edit(Some(other));
        // SAFETY: both ops are alive and in blocks, and nothing is erased.
        unsafe { mlirOperationMoveBefore(op.to_raw(), other.to_raw()) }
    }

    /// Moves a block to the end of another op's region. Panics if that is inside it.
    pub fn move_block<'e>(&'e self, block: Block<'e>, to: Region<'e>) {
        // SAFETY: the region is alive.
        let first = unsafe { Op::around(mlirRegionGetFirstBlock(to.to_raw())) };
        let is_inside = |holder: Op<'e>| holder.outwards().any(|op| op.block() == Some(block));
        assert!(first.is_some_and(|holder| !is_inside(holder)), "the block cannot move there");
        assert!(!block.holder().is_some_and(Op::is_module), "a module must keep its body");
        self.will_edit(block.holder());
        self.will_edit(first);
        // SAFETY: the region takes the block over at once, and nothing is erased.
        unsafe {
            mlirBlockDetach(block.to_raw());
            mlirRegionAppendOwnedBlock(to.to_raw(), block.to_raw());
        }
    }

    /// Makes a branch go to another block. Panics if it has too few successors.
    pub fn set_successor<'e>(&'e self, op: Op<'e>, index: usize, block: Block<'e>) {
        assert!(index < op.successors().len(), "`{}` has no successor {index}", op.name());
        self.will_edit(Some(op));
        self.will_edit(block.holder());
        // SAFETY: the op and the block are alive, and the index is checked.
        unsafe { mlirOperationSetSuccessor(op.to_raw(), index as isize, block.to_raw()) }
    }

    /// Gives a block one more argument.
    pub fn add_argument<'e>(&'e self, block: Block<'e>, r#type: Type<'e>) -> Value<'e> {
        self.will_edit(block.holder());
        BlockLike::add_argument(&block.0, r#type, self.root.location())
    }

    /// Makes every op that uses one value use another.
    pub fn replace_uses<'e>(&'e self, old: Value<'e>, new: Value<'e>) {
        self.will_edit(Op::owning(old));
        self.will_edit(Op::owning(new));
        // SAFETY: both values are alive, and no op is erased.
        unsafe { mlirValueReplaceAllUsesOfWith(old.to_raw(), new.to_raw()) }
    }

    /// Runs a pipeline on the root, for a pass that is made of others. Its `CREATES` must have theirs.
    pub fn run_passes(&mut self, pipeline: &str) -> Result {
        self.drop_tables();
        // SAFETY: `&mut self` has ended every handle.
        unsafe { pass::run_on(self.root, pipeline) }
    }

    /// Applies a dialect conversion.
    pub fn convert(&mut self, conversion: &Conversion) -> Result {
        self.drop_tables();
        // SAFETY: `&mut self` has ended every handle.
        unsafe { conversion.apply(self.root) }
    }

    /// Applies patterns with upstream's greedy driver, which also folds and erases dead ops, until
    /// nothing changes. It is an error if that never happens.
    pub fn apply_greedily(&mut self, patterns: &Patterns) -> Result {
        self.drop_tables();
        // SAFETY: `&mut self` has ended every handle.
        unsafe { patterns.apply(self.root, true) }
    }

    /// Applies patterns with upstream's walk driver: to each op once, inner ones first, and not to
    /// the ops that they make.
    pub fn apply_once(&mut self, patterns: &Patterns) -> Result {
        self.drop_tables();
        // SAFETY: `&mut self` has ended every handle.
        unsafe { patterns.apply(self.root, false) }
    }

    /// Visits the ops that `V` views, inner ones before the op that holds them. Where `replace`
    /// returns values, they replace the op's results and the op is erased. New ops are not visited.
    ///
    /// ```
    /// use mountain_goat_bridge::*;
    ///
    /// op_view!(Add = "arith.addf");
    ///
    /// let context = Registry::new().context();
    /// let text = "func.func @f(%x: f32) -> f32 { %y = arith.addf %x, %x : f32  return %y : f32 }";
    /// let mut module = parse(&context, "f.mlir", text)?;
    /// Editor::new(&mut module).rewrite::<Add>(|b, add| {
    ///     let (x, y) = (add.operand(0), add.operand(1));
    ///     Ok((x == y).then(|| vec![b.mulf(x, b.float(b.element_type(x), 2.0))]))
    /// })?;
    /// assert!(print(&module).contains("arith.mulf %arg0, %cst"));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn rewrite<V: View<'static>>(
        &mut self,
        mut replace: impl for<'c> FnMut(&Builder<'c>, V::For<'c>) -> Result<Option<Vec<Value<'c>>>>,
    ) -> Result {
        let mut ops = Vec::new();
        post_order(self.root, &mut ops);
        // `move_body` can put ops that have not had their turn inside the one that is erased.
        let mut erased = HashSet::new();
        for op in ops {
            if erased.contains(&op) {
                continue;
            }
            let Some(view) = op.view() else { continue };
            let replacement = replace(&self.before(op), view).and_then(|values| {
                values.map(|values| rewrite::check_replacement(op, values)).transpose()
            });
            let Some(values) = replacement.map_err(|error| error.blame(op))? else { continue };
            op.results().zip(values).for_each(|(old, new)| self.replace_uses(old, new));
            erased.extend(op.descendants());
            // SAFETY: `check_replacement` has found no other use of what goes with the op, and the
            // callback could not keep a handle.
            unsafe { self.erase(op) };
        }
        Ok(())
    }

    /// Erases each op for which `is_pure` holds, once nothing uses its results.
    pub fn erase_unused(&mut self, is_pure: impl Fn(Op) -> bool) {
        self.erase_where(|op| op.results().len() > 0 && is_pure(op));
    }

    /// Erases each op for which a condition holds, unless something uses its results. An op that is
    /// directly in the module may still be named by its symbol; that is not checked.
    pub fn erase_where(&mut self, condition: impl Fn(Op) -> bool) {
        let mut ops = Vec::new();
        users_first(self.root, &mut ops);
        for op in ops {
            if op.results().all(|it| it.is_unused()) && condition(op) {
                // SAFETY: nothing uses the op, and the ops inside it have had their turn.
                unsafe { self.erase(op) };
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
        self.drop_tables();
    }

    fn will_edit(&self, op: Option<Op>) {
        self.has_edited.set(true);
        assert!(
            op.is_some_and(|op| self.root().holds(op)),
            "an editor changes only its own module"
        );
    }

    /// # Safety
    ///
    /// Neither the op nor anything inside it may be used afterwards, by IR or through a handle.
    unsafe fn erase(&mut self, op: Op) {
        self.has_edited.set(true);
        let is_symbol = op.attribute::<String>("sym_name").is_some();
        if is_symbol || op.is_module() || op.descendants().into_iter().any(Op::is_module) {
            self.drop_tables();
        }
        // SAFETY: the caller vouches for it, and no table holds it.
        unsafe { mlirRewriterBaseEraseOp(self.rewriter, op.to_raw()) };
    }

    /// A pass on functions has no module, and gets null.
    fn symbols(&self, module: Option<Op>) -> MlirSymbolTable {
        let Some(module) = module else { return MlirSymbolTable { ptr: std::ptr::null_mut() } };
        // SAFETY: a module is a symbol table, and `drop_tables` frees this one.
        let create = || unsafe { mlirSymbolTableCreate(module.to_raw()) };
        *self.tables.borrow_mut().entry(module.to_raw().ptr).or_insert_with(create)
    }

    fn drop_tables(&mut self) {
        self.has_edited.set(true);
        for (_, table) in self.tables.get_mut().drain() {
            // SAFETY: `&mut self` has ended every builder that shared the table.
            unsafe { mlirSymbolTableDestroy(table) };
        }
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        self.drop_tables();
        // SAFETY: the editor owns the rewriter, and its builders are gone.
        unsafe { mlirIRRewriterDestroy(self.rewriter) };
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
