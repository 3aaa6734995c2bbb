//! Dialects, as things to register and to depend on.

use mlir_sys::MlirDialectHandle;

use crate::ffi;

/// A dialect: one of [`upstream`]'s, or the `DIALECT` that [`include_dialect!`](crate::include_dialect) defines.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Dialect(unsafe extern "C" fn() -> MlirDialectHandle);

impl Dialect {
    /// # Safety
    ///
    /// The function must be the `mlirGetDialectHandle__*__` of a dialect.
    #[doc(hidden)]
    pub const unsafe fn from_raw(handle: unsafe extern "C" fn() -> MlirDialectHandle) -> Self {
        Self(handle)
    }

    /// The prefix of its ops' names.
    pub fn name(self) -> &'static str {
        // SAFETY: a dialect's name is a string literal.
        let name = unsafe { ffi::bytes(mlir_sys::mlirDialectHandleGetNamespace(self.handle())) };
        str::from_utf8(name).unwrap_or_default()
    }

    pub(crate) fn handle(self) -> MlirDialectHandle {
        // SAFETY: `from_raw` requires such a function, which only returns the address of a static.
        unsafe { (self.0)() }
    }
}

/// Dialects that come with MLIR.
pub mod upstream {
    macro_rules! dialects {
        ($($constant:ident = $handle:ident, $documentation:literal;)*) => {$(
            #[doc = $documentation]
            pub const $constant: super::Dialect = super::Dialect(mlir_sys::$handle);
        )*};
    }

    dialects! {
        AFFINE = mlirGetDialectHandle__affine__, "Loops and subscripts that can be analysed exactly.";
        ARITH = mlirGetDialectHandle__arith__, "Arithmetic.";
        BUFFERIZATION = mlirGetDialectHandle__bufferization__, "The border between tensors and memrefs.";
        CF = mlirGetDialectHandle__cf__, "Branches and assertions.";
        FUNC = mlirGetDialectHandle__func__, "Functions and calls.";
        GPU = mlirGetDialectHandle__gpu__, "Kernels, their launches, and the memory of a device.";
        INDEX = mlirGetDialectHandle__index__, "Arithmetic on sizes and subscripts.";
        LINALG = mlirGetDialectHandle__linalg__, "Whole loop nests as single ops.";
        LLVM = mlirGetDialectHandle__llvm__, "LLVM IR, as a dialect.";
        MATH = mlirGetDialectHandle__math__, "Functions such as `exp` and `sqrt`.";
        MEMREF = mlirGetDialectHandle__memref__, "Buffers.";
        NVGPU = mlirGetDialectHandle__nvgpu__, "NVIDIA's tensor cores and asynchronous copies.";
        OPENMP = mlirGetDialectHandle__omp__, "Threads.";
        PDL = mlirGetDialectHandle__pdl__, "Rewrite patterns, as ops.";
        SCF = mlirGetDialectHandle__scf__, "Structured loops and conditionals.";
        SPIRV = mlirGetDialectHandle__spirv__, "SPIR-V, which Vulkan takes, as a dialect.";
        TENSOR = mlirGetDialectHandle__tensor__, "Tensors' sizes, casts and slices.";
        TOSA = mlirGetDialectHandle__tosa__, "A standard set of ops for neural networks.";
        VECTOR = mlirGetDialectHandle__vector__, "Vectors.";
    }
}

/// Includes the Rust side of the dialect that `mountain_goat_build::dialect` has built.
///
/// For a dialect named `mg`, with an op defined as `Mg_AddOp`, that is:
///
/// - `DIALECT`, to give to [`Registry::dialect`](crate::Registry::dialect);
/// - `AddOp`, a [`View`](crate::View) with a method for each operand, attribute and result, and
///   `build`;
/// - `MgOp`, an enum of the views;
/// - a Rust type for each type, attribute and enum, and a trait for each op interface;
/// - `MgDialect`, on which to implement [`MaterializeConstant`](crate::MaterializeConstant);
/// - `REFERENCE`, the documentation.
#[macro_export]
macro_rules! include_dialect {
    ($name:literal) => {
        include!(concat!(env!("OUT_DIR"), "/", $name, ".rs"));
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __dialect {
    ($type:ident, $handle:ident, $name:literal) => {
        #[doc = concat!("The `", $name, "` dialect, to register or to depend on.")]
        pub const DIALECT: $crate::Dialect = {
            unsafe extern "C" {
                fn $handle() -> $crate::__private::sys::MlirDialectHandle;
            }
            // SAFETY: the generated C++ defines this function with MLIR's registration macro.
            unsafe { $crate::Dialect::from_raw($handle) }
        };

        #[doc = concat!("Carries the hooks that belong to the `", $name, "` dialect as a whole.")]
        #[allow(dead_code)]
        pub struct $type;
    };
}
