//! The LLVM dialect's attributes for debug information, which melior does not wrap.

use std::{env, ptr};

use mlir_sys::*;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Attribute, AttributeValue, Context, Place};

use crate::OptLevel;

/// DWARF has no number for our languages, and every debugger knows C.
const LANGUAGE_C: u32 = 2;
const NORMAL_CALLING_CONVENTION: u32 = 1;

/// LLVM's `DISPFlags`.
const DEFINITION: u64 = 8;
const OPTIMIZED: u64 = 16;

/// An optional attribute that is left out.
const ABSENT: MlirAttribute = MlirAttribute { ptr: ptr::null() };

/// `#llvm.di_compile_unit`: all that one run of the compiler makes.
pub struct Unit<'c> {
    context: &'c Context,
    raw: MlirAttribute,
    is_optimized: bool,
}

impl<'c> Unit<'c> {
    /// A unit that is named after the file of some place. The LLVM dialect must be loaded.
    pub fn new(context: &'c Context, place: &Place, level: OptLevel) -> Self {
        let is_optimized = level > OptLevel::O0;
        // SAFETY: each attribute is of the kind that its parameter takes, and of this context.
        let raw = unsafe {
            mlirLLVMDICompileUnitAttrGet(
                context.to_raw(),
                identity(context),
                LANGUAGE_C,
                file(context, &place.file),
                string(context, "Mountain Goat"),
                is_optimized,
                MlirLLVMDIEmissionKind_MlirLLVMDIEmissionKindFull,
                MlirLLVMDINameTableKind_MlirLLVMDINameTableKindNone,
                string(context, ""),
            )
        };
        Self { context, raw, is_optimized }
    }

    /// `#llvm.di_subprogram`: a function, without its types or variables.
    pub fn subprogram(&self, name: &str, start: &Place) -> Attribute<'c> {
        let (context, file, line) = (self.context, file(self.context, &start.file), start.line);
        let flags = if self.is_optimized { DEFINITION | OPTIMIZED } else { DEFINITION };
        // With a linkage name, gdb would know the function only by that.
        let (recursion, is_recursion, linkage_name) = (ABSENT, false, string(context, ""));
        // SAFETY: as in `new`. Only the optional `recursion` is null, and the lists are empty.
        unsafe {
            let (raw, none) = (context.to_raw(), ptr::null());
            Attribute::from_raw(mlirLLVMDISubprogramAttrGet(
                raw,
                recursion,
                is_recursion,
                identity(context),
                self.raw,
                file,
                string(context, name),
                linkage_name,
                file,
                line as u32,
                line as u32,
                flags,
                mlirLLVMDISubroutineTypeAttrGet(raw, NORMAL_CALLING_CONVENTION, 0, none),
                0,
                none,
                0,
                none,
            ))
        }
    }

    /// `#llvm.di_lexical_block_file`: the part of a [subprogram](Self::subprogram) that comes from
    /// another file.
    pub fn part_in_file(&self, subprogram: Attribute<'c>, name: &str) -> Attribute<'c> {
        let (context, file) = (self.context.to_raw(), file(self.context, name));
        // SAFETY: as in `new`.
        unsafe {
            let scope = subprogram.to_raw();
            Attribute::from_raw(mlirLLVMDILexicalBlockFileAttrGet(context, scope, file, 0))
        }
    }
}

/// `#llvm.di_file`. The folder lets a debugger find a relative name from anywhere.
fn file(context: &Context, name: &str) -> MlirAttribute {
    let folder = env::current_dir().unwrap_or_default();
    let (name, folder) = (string(context, name), string(context, &folder.to_string_lossy()));
    // SAFETY: both are strings of this context.
    unsafe { mlirLLVMDIFileAttrGet(context.to_raw(), name, folder) }
}

/// `distinct[N]<>`, which keeps two attributes apart that are otherwise equal.
fn identity(context: &Context) -> MlirAttribute {
    // SAFETY: it takes any attribute. The spelling is upstream's.
    unsafe { mlirDisctinctAttrCreate(Attribute::unit(context).to_raw()) }
}

fn string(context: &Context, text: &str) -> MlirAttribute {
    text.to_owned().into_attribute(context).to_raw()
}
