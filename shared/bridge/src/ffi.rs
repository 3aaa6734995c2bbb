//! The functions of the C++ layer, and twins of its structs.

use std::ffi::{c_char, c_int, c_void};
use std::slice;

use mlir_sys::*;

use crate::wire::{Call, Function};
use crate::{Dialect, Legality};

/// An op to replace, and room for the values that replace it.
#[repr(C)]
pub struct Rewrite {
    pub(crate) op: MlirOperation,
    pub(crate) rewriter: MlirRewriterBase,
    pub(crate) symbols: MlirSymbolTable,
    pub(crate) types: TypeConverter,
    pub(crate) operands: *const MlirValue,
    pub(crate) results: *mut MlirValue,
}

#[repr(C)]
pub struct Callback {
    pub hook: unsafe extern "C" fn(*const c_void, &Rewrite) -> bool,
    pub data: *const c_void,
}

/// A `const TypeConverter *`.
pub type TypeConverter = *const c_void;

#[repr(C)]
pub struct Pattern {
    pub root: MlirStringRef,
    pub callback: Callback,
    pub benefit: u16,
}

#[repr(C)]
pub struct Conversion {
    pub data: *const c_void,
    pub legality: unsafe extern "C" fn(*const c_void, MlirOperation) -> Legality,
    pub convert_type: unsafe extern "C" fn(*const c_void, MlirType) -> MlirType,
    pub patterns: *const Pattern,
    pub pattern_count: usize,
    pub upstream: UpstreamPatterns,
    pub leave_casts: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct UpstreamPatterns {
    pub functions: bool,
    pub calls: bool,
    pub returns: bool,
    pub branches: bool,
    pub structural: bool,
}

#[repr(C)]
pub struct Bufferizable {
    pub op: MlirStringRef,
    pub creates: *const Dialect,
    pub create_count: usize,
    pub reads: unsafe extern "C" fn(MlirOperation, usize) -> bool,
    pub writes: unsafe extern "C" fn(MlirOperation, usize) -> bool,
    pub aliases: unsafe extern "C" fn(MlirOperation, usize, usize) -> bool,
    pub allocates: unsafe extern "C" fn(MlirOperation, usize) -> bool,
    pub writable: unsafe extern "C" fn(MlirOperation, usize) -> bool,
    pub bufferize: Callback,
    pub contiguous: bool,
}

#[repr(C)]
pub struct PassDescription {
    pub name: MlirStringRef,
    pub description: MlirStringRef,
    pub anchor: MlirStringRef,
    pub creates: *const MlirDialectHandle,
    pub create_count: usize,
    pub options: *const [MlirStringRef; 3],
    pub option_count: usize,
    pub run: Function,
}

#[repr(C)]
pub struct Solver {
    pub start: Function,
    pub transfer: Function,
    pub join: Function,
    pub data: *const c_void,
}

unsafe extern "C" {
    pub fn bridgeConvert(root: MlirOperation, conversion: &Conversion) -> bool;
    pub fn bridgeAddBufferizable(registry: MlirDialectRegistry, model: &Bufferizable);
    pub fn bridgeQuietDiagnostics(context: MlirContext);
    pub fn bridgeParse(
        context: MlirContext,
        name: MlirStringRef,
        contents: MlirStringRef,
    ) -> MlirModule;
    pub fn bridgePrintWithLines(
        op: MlirOperation,
        write: MlirStringCallback,
        text: *mut c_void,
        report: unsafe extern "C" fn(MlirOperation, usize, *mut c_void),
        lines: *mut c_void,
    );
    pub fn bridgeResourceBytes(attribute: MlirAttribute) -> MlirStringRef;
    pub fn bridgeHasPass(name: MlirStringRef) -> bool;
    pub fn bridgeRegisterPass(pass: &'static PassDescription);
    pub fn bridgeError(
        count: usize,
        locations: *const MlirLocation,
        messages: *const MlirStringRef,
    );
    pub fn bridgeRemark(location: MlirLocation, message: MlirStringRef);
    pub fn bridgeServeLanguage(
        argc: c_int,
        argv: *const *const c_char,
        registry: MlirDialectRegistry,
    ) -> bool;
    pub fn bridgeMoveRegion(
        rewriter: MlirRewriterBase,
        types: TypeConverter,
        from: MlirRegion,
        to: MlirRegion,
    ) -> bool;
    pub fn bridgeConverted(rewriter: MlirRewriterBase, value: MlirValue) -> MlirValue;
    pub fn bridgeMoveOp(
        rewriter: MlirRewriterBase,
        op: MlirOperation,
        block: MlirBlock,
        next: MlirOperation,
    );
    pub fn bridgeApplyPatterns(call: &mut Call) -> bool;
    pub fn bridgeHasTrait(op: MlirOperation, which: c_int) -> bool;
    pub fn bridgeViewSource(call: &mut Call) -> bool;
    pub fn bridgeEffects(call: &mut Call) -> bool;
    pub fn bridgeLookUp(call: &mut Call) -> bool;
    pub safe fn bridgeNewDominance() -> *mut c_void;
    pub fn bridgeFreeDominance(dominance: *mut c_void);
    pub fn bridgeOpDominates(dominance: *mut c_void, x: MlirOperation, y: MlirOperation) -> bool;
    pub fn bridgeBlockDominates(
        dominance: *mut c_void,
        x: MlirBlock,
        y: MlirBlock,
        post: bool,
    ) -> bool;
    pub fn bridgeSolve(call: &mut Call) -> bool;
    pub fn bridgeOptParseFlags(call: &mut Call) -> bool;
    pub safe fn bridgeOptExpectsErrors() -> bool;
    pub fn bridgeOptRun(
        registry: MlirDialectRegistry,
        name: MlirStringRef,
        contents: MlirStringRef,
        write: MlirStringCallback,
        output: *mut c_void,
        prepare: Function,
        data: *const c_void,
    ) -> bool;
    pub fn bridgeWatchActions(context: MlirContext, begin: Function, end: Function);
}

/// Lends bytes to MLIR. The result must not outlive them.
pub fn string_ref(bytes: &(impl AsRef<[u8]> + ?Sized)) -> MlirStringRef {
    let bytes = bytes.as_ref();
    MlirStringRef { data: bytes.as_ptr().cast(), length: bytes.len() }
}

/// Borrows MLIR's bytes. Unlike melior's `StringRef`, this copes with an empty string.
///
/// # Safety
///
/// The bytes must live for `'a`.
pub unsafe fn bytes<'a>(string: MlirStringRef) -> &'a [u8] {
    match string.length {
        0 => &[],
        // SAFETY: the caller vouches for the bytes.
        length => unsafe { slice::from_raw_parts(string.data.cast(), length) },
    }
}

/// Gathers what an MLIR function writes through a string callback.
pub fn collect(produce: impl FnOnce(MlirStringCallback, *mut c_void)) -> Vec<u8> {
    unsafe extern "C" fn append(chunk: MlirStringRef, all: *mut c_void) {
        // SAFETY: `all` is the vector below, and MLIR keeps the chunk alive during the call.
        unsafe { (*all.cast::<Vec<u8>>()).extend_from_slice(bytes(chunk)) }
    }
    let mut all = Vec::new();
    produce(Some(append), (&raw mut all).cast());
    all
}

/// [`collect`], for text. MLIR's strings are bytes, and those that are not UTF-8 are replaced.
pub fn collect_text(produce: impl FnOnce(MlirStringCallback, *mut c_void)) -> String {
    String::from_utf8_lossy(&collect(produce)).into_owned()
}
