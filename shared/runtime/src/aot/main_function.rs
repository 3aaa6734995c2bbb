//! An executable of a program that [`Jit`](crate::Jit) could run.

use mountain_goat_bridge::{Editor, Module, Result};

use super::linked;
use crate::harness::{self, own_name};
use crate::jit::main_returns_i32;
use crate::{Target, debug};

/// An executable that runs a module's `@main`, which takes nothing and returns nothing or an `i32`.
/// It prints that number, or the error of a failed check.
pub fn executable_of_main(module: &Module, target: &Target) -> Result<Vec<u8>> {
    let returns_i32 = main_returns_i32(module)?;
    let mut module = harness::attach(module, Some("main"))?;
    add_c_main(&Editor::new(&mut module), returns_i32);
    let product = debug::prepare_executable(&mut module, target);
    linked(module, "main", target, product)?.bytes()
}

/// The support code's `mg_main` prints the results, and its `mg_call` catches a failure.
fn add_c_main(module: &Editor, returns_i32: bool) {
    let b = harness::append_without_location(module);
    let (pointer, int) = (b.pointer_type(), b.integer_type(32));
    let body = b.define_llvm_function("mg.body", &[pointer], None, |b, places| {
        if let Some(result) = b.llvm_call(&own_name("main"), &[], returns_i32.then_some(int)) {
            b.llvm_store(result, b.llvm_load(places[0], pointer));
        }
        None
    });
    let guarded = b.define_llvm_function("mg.guarded", &[pointer], Some(pointer), |b, places| {
        let no_counts = b.op("llvm.mlir.zero").value(pointer);
        b.llvm_call("mg_call", &[b.address_of(body), places[0], no_counts], Some(pointer))
    });
    b.define_llvm_function("main", &[], Some(int), |b, _| {
        let result_types = b.c_string(if returns_i32 { "i32)" } else { ")" });
        b.llvm_call("mg_main", &[b.address_of(guarded), result_types], Some(int))
    });
}
