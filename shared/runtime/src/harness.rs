//! Ties a lowered module to the runtime's support functions.
//!
//! The `llvm` stage calls only the C library and MLIR's runner library, so that stock tools can run
//! it. There a failed check aborts, and a failed allocation is not noticed. The runtime wants both
//! as errors, so it redirects those calls in a copy of the module.

use mountain_goat_bridge::melior::dialect::llvm::attributes::{Linkage, linkage};
use mountain_goat_bridge::melior::ir::Identifier;
use mountain_goat_bridge::melior::ir::attribute::DictionaryAttribute;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Attribute, Builder, Editor, Location, Module, Op, Pass, Result, Symbol, Value, duplicate,
    op_view, run_passes,
};
use mountain_goat_passes::{
    SplitLongFunctions, located, narrow_signatures, split_branching_functions,
};

use crate::openmp;

op_view!(pub LlvmFunction = "llvm.func");
op_view!(pub Call = "llvm.call");

/// External functions, and the support functions that take their place.
const REDIRECTED: &[(&str, &str)] = &[
    ("free", "mg_free"),
    ("puts", "mg_report"),
    ("abort", "mg_abandon"),
    ("_mlir_ciface_printMemrefF32", "mg_print_f32"),
    ("_mlir_ciface_printMemrefF64", "mg_print_f64"),
];

/// The name under which a symbol that the program defines is compiled.
///
/// LLVM takes a function named `exp` for the C library's, and calls the C library's by that name.
pub fn own_name(name: &str) -> String {
    format!("program.{name}")
}

/// A copy of the module that calls the support functions, and exports nothing but `entry`.
pub fn attach<'c>(module: &Module<'c>, entry: Option<&str>) -> Result<Module<'c>> {
    let mut module = duplicate(module);
    drop_unused_symbols(&mut module, entry)?;
    let is_exported = |name: &str| name.starts_with("_mlir_ciface_") || Some(name) == entry;
    narrow_signatures(&mut Editor::new(&mut module), is_exported)?;
    // Folds away the memref descriptors, which LLVM is slow to take apart where it does not optimize.
    run_passes(&mut module, "canonicalize{region-simplify=disabled}")?;

    let mut editor = Editor::new(&mut module);
    if entry.is_none() {
        mark_temporaries(&editor);
    }
    SplitLongFunctions::run(&mut editor)?;
    split_branching_functions(&mut editor);
    hide_all_but(&editor, entry);
    editor.rename_symbols(|op, name| match op.view::<LlvmFunction>() {
        Some(function) if function.children().is_empty() => {
            let printer =
                name.strip_prefix("_mlir_ciface_mg.list_").map(|it| format!("mg_list_{it}"));
            REDIRECTED
                .iter()
                .find(|(old, _)| *old == name)
                .map(|(_, new)| new.to_string())
                .or(printer)
        }
        _ => Some(own_name(name)),
    });
    editor.rewrite::<Call>(|b, call| {
        let replacement = match call.attribute::<Symbol>("callee").as_ref().map(|it| &*it.0) {
            Some("malloc") => allocate(b, *call),
            // A failed check does not abort here, and the caller's streams are its own.
            Some("fflush") => Some(b.llvm_integer(b.integer_type(32), 0)),
            _ => None,
        };
        Ok(replacement.map(|value| vec![value]))
    })?;
    openmp::attach(&mut editor)?;
    drop(editor);
    Ok(module)
}

/// A builder for the functions that the runtime adds, which come from no line of the source.
pub fn append_without_location<'e>(module: &'e Editor) -> Builder<'e> {
    module.append().with_location(Location::unknown(module.root().context()))
}

/// A function that is only declared could have the name of one that the runtime adds.
fn drop_unused_symbols(module: &mut Module, entry: Option<&str>) -> Result {
    let editor = Editor::new(module);
    for function in editor.root().find_all::<LlvmFunction>() {
        let name: String = function.attribute("sym_name").unwrap_or_default();
        let is_wrapper = name.starts_with("_mlir_ciface_") && !function.children().is_empty();
        if is_wrapper || Some(&*name) == entry {
            editor.set_attribute(*function, "sym_visibility", "public".to_owned());
        }
    }
    drop(editor);
    run_passes(module, "symbol-dce")
}

/// Lets LLVM drop the functions that it has inlined or that nothing calls.
pub fn hide_all_but(module: &Editor, entry: Option<&str>) {
    let context = module.root().context();
    for function in module.root().find_all::<LlvmFunction>() {
        if !function.children().is_empty() {
            let is_entry = function.attribute::<String>("sym_name").as_deref() == entry;
            let kind = if is_entry { Linkage::External } else { Linkage::Internal };
            module.set_attribute(*function, "linkage", linkage(context, kind));
        }
    }
}

const TEMPORARY: &str = "mg.temporary";

/// Marks each call to `malloc` whose buffer is surely freed by the same function: in the same block,
/// or for one in the first block, in the only one that returns.
fn mark_temporaries(module: &Editor) {
    let calls =
        |op: &Op, name: &str| op.attribute("callee").is_some_and(|Symbol(callee)| callee == name);
    for function in module.root().find_all::<LlvmFunction>() {
        let ops = function.children();
        let ends =
            Vec::from_iter(ops.iter().filter(|op| op.name() == "llvm.return").map(|op| op.block()));
        for &malloc in ops.iter().filter(|op| calls(op, "malloc")) {
            let frees_it = |user: &Op| {
                calls(user, "free")
                    && (user.block() == malloc.block()
                        || malloc.block() == ops[0].block() && ends == [user.block()])
            };
            if malloc.results().flat_map(|buffer| buffer.users()).any(|user| frees_it(&user)) {
                module.set_attribute(malloc, TEMPORARY, ());
            }
        }
    }
}

/// What takes the place of a call to `malloc`, and says where the memory ran out.
fn allocate<'c>(b: &Builder<'c>, malloc: Op<'c>) -> Option<Value<'c>> {
    let complaint = located(malloc.location(), "cannot allocate the result: out of memory");
    let name =
        if malloc.attribute::<()>(TEMPORARY).is_some() { "mg_borrow" } else { "mg_allocate" };
    let callee = b.define_symbol_once(name, declare_allocate);
    let arguments = [malloc.operand(0), b.c_string(&complaint)];
    b.llvm_call(&callee.0, &arguments, Some(b.pointer_type()))
}

/// LLVM knows that `malloc`'s result aliases nothing, and vectorizes on the strength of it.
fn declare_allocate<'c>(module: &Builder<'c>) -> Op<'c> {
    let (context, pointer) = (module.context(), module.pointer_type());
    let no_alias = [(Identifier::new(context, "llvm.noalias"), Attribute::unit(context))];
    let no_alias: Attribute = DictionaryAttribute::new(context, &no_alias).into();
    module
        .llvm_function(&[module.integer_type(64), pointer], Some(pointer))
        .attribute("res_attrs", vec![no_alias])
        .empty_region()
        .insert()
}
