//! LLVM's `TargetMachine`, through the part of its C API that mlir-sys does not bind.

use std::env::consts::ARCH;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::sync::Once;
use std::{ptr, slice};

use mlir_sys::LLVMModuleRef;
use mountain_goat_bridge::{Result, bail, ensure};

use super::{LlvmModule, take_message};
use crate::{Cpu, OptLevel, Target};

/// `LLVMCodeGenFileType`
#[derive(Clone, Copy)]
#[repr(C)]
pub enum FileType {
    Assembly,
    Object,
}

const POSITION_INDEPENDENT: c_int = 2;
const DEFAULT_CODE_MODEL: c_int = 0;

type Handle = *mut c_void;

unsafe extern "C" {
    fn LLVMGetDefaultTargetTriple() -> *mut c_char;
    fn LLVMGetHostCPUName() -> *mut c_char;
    fn LLVMGetHostCPUFeatures() -> *mut c_char;
    fn LLVMGetTargetFromTriple(
        triple: *const c_char,
        target: &mut Handle,
        error: &mut *mut c_char,
    ) -> c_int;
    fn LLVMCreateTargetMachine(
        target: Handle,
        triple: *const c_char,
        cpu: *const c_char,
        features: *const c_char,
        level: c_int,
        relocation: c_int,
        code_model: c_int,
    ) -> Handle;
    fn LLVMDisposeTargetMachine(machine: Handle);
    fn LLVMCreateTargetDataLayout(machine: Handle) -> Handle;
    fn LLVMDisposeTargetData(layout: Handle);
    fn LLVMSetModuleDataLayout(module: LLVMModuleRef, layout: Handle);
    fn LLVMSetTarget(module: LLVMModuleRef, triple: *const c_char);
    fn LLVMCreatePassBuilderOptions() -> Handle;
    fn LLVMPassBuilderOptionsSetSLPVectorization(options: Handle, enabled: c_int);
    fn LLVMDisposePassBuilderOptions(options: Handle);
    fn LLVMRunPasses(
        module: LLVMModuleRef,
        passes: *const c_char,
        machine: Handle,
        options: Handle,
    ) -> Handle;
    fn LLVMConsumeError(error: Handle);
    fn LLVMTargetMachineEmitToMemoryBuffer(
        machine: Handle,
        module: LLVMModuleRef,
        file_type: FileType,
        error: &mut *mut c_char,
        buffer: &mut Handle,
    ) -> c_int;
    fn LLVMGetBufferStart(buffer: Handle) -> *const u8;
    fn LLVMGetBufferSize(buffer: Handle) -> usize;
    fn LLVMDisposeMemoryBuffer(buffer: Handle);
}

/// Fills LLVM's list of back ends, which has no lock. The JIT would add the host's by itself, so it
/// calls this first, or two threads could add the same one at once.
pub fn register_back_ends() {
    macro_rules! call {
        ($($function:ident)*) => {$({
            unsafe extern "C" {
                safe fn $function();
            }
            $function();
        })*};
    }
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        call!(LLVMInitializeX86TargetInfo LLVMInitializeX86Target LLVMInitializeX86TargetMC LLVMInitializeX86AsmPrinter);
        call!(LLVMInitializeAArch64TargetInfo LLVMInitializeAArch64Target LLVMInitializeAArch64TargetMC LLVMInitializeAArch64AsmPrinter);
    });
}

pub struct Machine {
    raw: Handle,
    triple: CString,
    level: OptLevel,
}

impl Machine {
    pub fn new(target: &Target) -> Result<Self> {
        register_back_ends();
        let c_string = |text: String| CString::new(text).unwrap_or_default();
        // SAFETY: LLVM allocates the messages for us, and copies the strings that it is given.
        unsafe {
            let [triple, cpu, features] =
                [LLVMGetDefaultTargetTriple, LLVMGetHostCPUName, LLVMGetHostCPUFeatures]
                    .map(|ask| c_string(take_message(ask())));
            let (cpu, features) = match target.cpu {
                Cpu::Host => (cpu, features),
                Cpu::Generic => Default::default(),
                Cpu::Named(model) => (c_string(model.name.to_owned()), CString::default()),
            };
            let triple = match target.cpu.architecture() {
                ARCH => triple,
                other => c_string(format!("{other}-unknown-linux-gnu")),
            };
            let (mut back_end, mut error) = (ptr::null_mut(), ptr::null_mut());
            if LLVMGetTargetFromTriple(triple.as_ptr(), &mut back_end, &mut error) != 0 {
                bail!("LLVM cannot compile for this machine: {}", take_message(error));
            }
            let raw = LLVMCreateTargetMachine(
                back_end,
                triple.as_ptr(),
                cpu.as_ptr(),
                features.as_ptr(),
                target.level as c_int,
                POSITION_INDEPENDENT,
                DEFAULT_CODE_MODEL,
            );
            ensure!(!raw.is_null(), "LLVM cannot make code for {}", triple.to_string_lossy());
            Ok(Self { raw, triple, level: target.level })
        }
    }

    pub(super) fn compile(&self, module: &LlvmModule, file_type: FileType) -> Result<Vec<u8>> {
        const PIPELINES: [&CStr; 4] =
            [c"default<O0>", c"default<O1>", c"default<O2>", c"default<O3>"];
        // SAFETY: the machine and the module are alive, and each thing made here is freed once.
        unsafe {
            let layout = LLVMCreateTargetDataLayout(self.raw);
            LLVMSetModuleDataLayout(module.raw, layout);
            LLVMDisposeTargetData(layout);
            LLVMSetTarget(module.raw, self.triple.as_ptr());

            let options = LLVMCreatePassBuilderOptions();
            LLVMPassBuilderOptionsSetSLPVectorization(options, 1);
            let failure = LLVMRunPasses(
                module.raw,
                PIPELINES[self.level as usize].as_ptr(),
                self.raw,
                options,
            );
            LLVMDisposePassBuilderOptions(options);
            if !failure.is_null() {
                LLVMConsumeError(failure);
                bail!("LLVM could not optimize the program");
            }

            let (mut buffer, mut error) = (ptr::null_mut(), ptr::null_mut());
            if LLVMTargetMachineEmitToMemoryBuffer(
                self.raw,
                module.raw,
                file_type,
                &mut error,
                &mut buffer,
            ) != 0
            {
                bail!("LLVM could not compile the program: {}", take_message(error));
            }
            let bytes =
                slice::from_raw_parts(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer))
                    .to_vec();
            LLVMDisposeMemoryBuffer(buffer);
            Ok(bytes)
        }
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // SAFETY: this owns the machine.
        unsafe { LLVMDisposeTargetMachine(self.raw) }
    }
}
