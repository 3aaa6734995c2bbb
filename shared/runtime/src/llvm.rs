//! From the LLVM dialect to LLVM's own IR, and on to machine code.

mod machine;

use std::ffi::{CStr, c_char};

use mlir_sys::{LLVMContextRef, LLVMModuleRef, mlirTranslateModuleToLLVMIR};
use mountain_goat_bridge::{Module, Op, Result, capture};

use crate::{Target, debug};
use machine::Machine;
pub use machine::{FileType, register_back_ends};

// LLVM's C API is linked in already, but mlir-sys does not bind it.
unsafe extern "C" {
    fn LLVMContextCreate() -> LLVMContextRef;
    fn LLVMContextDispose(context: LLVMContextRef);
    fn LLVMPrintModuleToString(module: LLVMModuleRef) -> *mut c_char;
    fn LLVMDisposeMessage(message: *mut c_char);
}

/// Translates a module in the LLVM dialect to the text of LLVM IR.
pub fn to_llvm_ir(module: &Module) -> Result<String> {
    let module = LlvmModule::translate(module)?;
    // SAFETY: the module is alive.
    Ok(unsafe { take_message(LLVMPrintModuleToString(module.raw)) })
}

/// Optimizes a module in the LLVM dialect, and returns its assembly or object code.
pub fn compile(module: &Module, target: &Target, file_type: FileType) -> Result<Vec<u8>> {
    let described = debug::described(module, target);
    let module = LlvmModule::translate(described.as_ref().unwrap_or(module))?;
    Machine::new(target)?.compile(&module, file_type)
}

/// An LLVM module, with a context of its own.
struct LlvmModule {
    raw: LLVMModuleRef,
    context: LLVMContextRef,
}

impl LlvmModule {
    fn translate(module: &Module) -> Result<Self> {
        let root = Op::root(module);
        // SAFETY: the MLIR module is alive, and `drop` frees the context whether or not this works.
        capture(root.context(), || unsafe {
            let context = LLVMContextCreate();
            let module = Self { raw: mlirTranslateModuleToLLVMIR(root.to_raw(), context), context };
            (!module.raw.is_null()).then_some(module)
        })
    }
}

impl Drop for LlvmModule {
    fn drop(&mut self) {
        // SAFETY: this owns the context, which owns the module.
        unsafe { LLVMContextDispose(self.context) }
    }
}

/// # Safety
///
/// The message must be one that LLVM has allocated for its caller.
unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: the caller vouches for the message, which is copied before it is freed.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        text
    }
}
