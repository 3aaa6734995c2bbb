//! Adding functions and globals to the module, from wherever a builder stands.

use mlir_sys::*;

use crate::{Builder, Op, Symbol, ffi};

impl<'c> Builder<'c> {
    /// The function or global of that name in the module.
    ///
    /// Like all that concerns symbols, this panics in a canonicalization pattern, since MLIR may
    /// be working on the module's other functions at the same time.
    pub fn find_symbol(&self, name: &str) -> Option<Op<'c>> {
        // SAFETY: the table lasts for `'c`, and holds only living ops.
        unsafe {
            let op = mlirSymbolTableLookup(self.symbol_table(), ffi::string_ref(name));
            (!op.ptr.is_null()).then(|| Op::from_raw(op))
        }
    }

    /// Has `make` insert an op at the start of the module, and gives the op a name: `name`, with a
    /// number added if that is taken.
    pub fn define_symbol(&self, name: &str, make: impl FnOnce(&Self) -> Op<'c>) -> Symbol {
        let table = self.symbol_table();
        let module = self.holder().and_then(Op::nearest_module);
        let module = module.expect("a builder with a table stands inside a module");
        let op = make(&self.enter(module, 0).0.at_start());
        assert!(op.parent() == Some(module), "`{}` is not directly in the module", op.name());
        op.set_attribute("sym_name", name.to_owned());
        // SAFETY: the op has a name, and whoever erases such an op drops the table.
        unsafe { mlirSymbolTableInsert(table, op.to_raw()) };
        Symbol(op.attribute("sym_name").unwrap_or_default())
    }

    /// [`define_symbol`](Self::define_symbol), unless the module has that very name already.
    pub fn define_symbol_once(&self, name: &str, make: impl FnOnce(&Self) -> Op<'c>) -> Symbol {
        match self.find_symbol(name) {
            Some(_) => Symbol(name.to_owned()),
            None => self.define_symbol(name, make),
        }
    }

    fn symbol_table(&self) -> MlirSymbolTable {
        assert!(!self.symbols.ptr.is_null(), "this kind of pattern may not touch the module");
        self.symbols
    }
}
