//! What a compiler knows: dialects, external models and passes.

use melior::dialect::DialectRegistry;
use melior::utility::{register_all_dialects, register_all_llvm_translations, register_all_passes};
use mlir_sys::{MlirDialectRegistry, mlirDialectHandleInsertDialect};

use crate::{Bufferizable, Context, Dialect, Interface, Pass, bufferize, ffi, pass};

/// All of upstream's dialects and passes, and whatever is added to them.
///
/// ```
/// use mountain_goat_bridge::{Registry, parse};
///
/// let context = Registry::new().context();
/// assert!(parse(&context, "known.mlir", "%one = arith.constant 1 : i32").is_ok());
/// // A dialect of your own needs `Registry::new().dialect(DIALECT)`.
/// assert!(parse(&context, "unknown.mlir", "%one = tiny.number 1").is_err());
/// ```
pub struct Registry(DialectRegistry);

impl Registry {
    /// Upstream's dialects and passes.
    pub fn new() -> Self {
        let dialects = DialectRegistry::new();
        register_all_dialects(&dialects);
        let _table = pass::registered();
        register_all_passes();
        Self(dialects)
    }

    /// Adds a dialect. A context loads it when a program or a pass first needs it.
    pub fn dialect(self, dialect: Dialect) -> Self {
        // SAFETY: the registry is alive, and the handle is static.
        unsafe { mlirDialectHandleInsertDialect(dialect.handle(), self.to_raw()) };
        self
    }

    /// Adds an external model for One-Shot Bufferize. An op keeps the first model that it gets.
    pub fn bufferizable<M: Bufferizable>(self) -> Self {
        // SAFETY: the registry is alive.
        unsafe { bufferize::register::<M>(self.to_raw()) };
        self
    }

    /// Attaches one of a dialect's own interfaces to the ops that `V` views, as in
    /// `interface::<AnyShapeInference, AddF>()`. As with passes, that holds for the whole process, and
    /// an op keeps the first model that it gets.
    pub fn interface<I: Interface<V>, V>(self) -> Self {
        I::attach();
        self
    }

    /// Adds a pass. MLIR has one table of passes for the whole process, so other registries see
    /// it too, and the first pass to take a name keeps it. Panics if upstream has the name.
    pub fn pass<P: Pass>(self) -> Self {
        pass::register::<P>();
        self
    }

    /// A new context that knows all this. It starts no threads, so that errors come in the
    /// program's order and memory does not grow with the number of cores.
    pub fn context(&self) -> Context {
        let context = Context::new_with_registry(&self.0, false);
        register_all_llvm_translations(&context);
        // SAFETY: the context is alive.
        unsafe { ffi::bridgeQuietDiagnostics(context.to_raw()) };
        context
    }

    pub(crate) fn to_raw(&self) -> MlirDialectRegistry {
        self.0.to_raw()
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}
