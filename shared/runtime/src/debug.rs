//! Debug information: what lets a debugger show the source's functions and lines.
//!
//! Every op has a location already. But the translation to LLVM IR drops the locations of a function
//! unless the function's own has a *subprogram*, an attribute that gives its name and its file.

mod scopes;

use std::collections::HashSet;

use mountain_goat_bridge::{
    Editor, Function, Location, Module, Op, Place, Result, Symbol, duplicate,
};

use crate::aot::link::Product;
use crate::harness::{LlvmFunction, own_name};
use crate::{Entry, Target, llvm};
use scopes::Unit;

/// The attribute with which a module asks for debug information.
const REQUEST: &str = "target.debug_info";

/// What the linker's `--wrap=main` starts a process in.
const WRAPPED_MAIN: &str = "__wrap_main";

/// How the name of MLIR's C wrapper for a function begins.
const C_WRAPPER: &str = "_mlir_ciface_";

/// Has a module compiled with debug information, whatever its [`Target`] says.
pub fn request(module: &Editor) {
    module.set_attribute(module.root(), REQUEST, ());
}

/// [`to_llvm_ir`](crate::to_llvm_ir), with debug information if the target asks for it.
pub fn to_llvm_ir(module: &Module, target: &Target) -> Result<String> {
    llvm::to_llvm_ir(described(module, target).as_ref().unwrap_or(module))
}

/// A copy of a module in the LLVM dialect that has debug information, if that is asked for.
pub(crate) fn described<'c>(module: &Module<'c>, target: &Target) -> Option<Module<'c>> {
    let is_requested = Op::root(module).attribute::<()>(REQUEST).is_some();
    (target.debug_info || is_requested).then(|| {
        let mut module = duplicate(module);
        describe(&Editor::new(&mut module), target);
        module
    })
}

/// How to link a module that has C's `main`. For a debugger that function gets another name, so
/// that `break main` means the program's own, and a backtrace ends there.
pub(crate) fn prepare_executable(module: &mut Module, target: &Target) -> Product<'static> {
    if !target.debug_info || !cfg!(target_os = "linux") {
        return Product::Executable;
    }
    let mut module = Editor::new(module);
    // An executable never calls the entry's `into` variant, which would be a second `main`.
    for function in module.root().find_all::<LlvmFunction>() {
        if symbol(*function).starts_with(&own_name(&Entry::into_variant(""))) {
            module.set_location(*function, Location::unknown(function.context()));
        }
    }
    module.rename_symbols(|_, name| (name == "main").then(|| WRAPPED_MAIN.to_owned()));
    Product::WrappedExecutable
}

fn describe(module: &Editor, target: &Target) {
    let mut functions: Vec<_> =
        module.root().find_all::<LlvmFunction>().into_iter().map(|function| *function).collect();
    functions.retain(|function| !function.children().is_empty());
    let defined = functions.iter().map(|&function| source_name(function)).collect();
    let (own, helpers): (Vec<_>, Vec<_>) =
        functions.into_iter().partition(|&function| is_from_source(function, &defined));

    let mut unit = None;
    for (function, start) in own.iter().filter_map(|&function| Some((function, place(function)?))) {
        let unit = unit.get_or_insert_with(|| Unit::new(function.context(), &start, target.level));
        describe_function(module, unit, function, &start);
    }
    keep_out_of(module, &helpers, &own);
}

/// The other functions get no lines, so a debugger steps over them. Some only lead to the program's.
/// Others, such as kernels, serve several lines, and the call says which.
fn is_from_source(function: Op, defined: &HashSet<String>) -> bool {
    let name = source_name(function);
    let is_helper = name.starts_with("mg.") && !name.starts_with("mg.part");
    // A declaration with this attribute gets a body, which calls a wrapper that lies elsewhere.
    let leads_outside = function.attribute::<()>(Function::C_INTERFACE).is_some()
        && !defined.contains(&format!("{C_WRAPPER}{name}"));
    let is_wrapper = name.starts_with(C_WRAPPER) || name == WRAPPED_MAIN || leads_outside;
    place(function).is_some() && !is_helper && !is_wrapper
}

/// A function would lose its lines if LLVM inlined it into a caller that has none. The JIT adds
/// such a caller for `@main`.
fn keep_out_of<'c>(module: &'c Editor, callers: &[Op<'c>], functions: &[Op<'c>]) {
    let ops = callers.iter().flat_map(|caller| caller.descendants());
    let mut callees: HashSet<Symbol> = ops.filter_map(|op| op.attribute("callee")).collect();
    callees.insert(Symbol(own_name("main")));
    for &function in functions {
        let must_be_inlined = function.attribute::<()>("always_inline").is_some();
        if callees.contains(&Symbol(symbol(function))) && !must_be_inlined {
            module.set_attribute(function, "no_inline", ());
        }
    }
}

/// Gives each op one place, since LLVM makes line 0 of several. An op without any continues the
/// line before it.
fn describe_function<'c>(module: &'c Editor, unit: &Unit<'c>, function: Op<'c>, start: &Place) {
    let at =
        |place: &Place| Location::new(function.context(), &place.file, place.line, place.column);
    let within = |scope, place: &Place| Location::fused(function.context(), &[at(place)], scope);

    let subprogram = unit.subprogram(&source_name(function), start);
    module.set_location(function, within(subprogram, start));
    let mut current = start.clone();
    for op in function.descendants() {
        current = place(op).unwrap_or(current);
        let location = if current.file == start.file {
            at(&current)
        } else {
            within(unit.part_in_file(subprogram, &current.file), &current)
        };
        module.set_location(op, location);
    }
}

/// What the source calls a function. A pass that puts a prefix before a name can keep the old one
/// in the location, as in `loc("gcd"("gcd.bril":1:1))`.
fn source_name(function: Op) -> String {
    let (symbol, location) = (symbol(function), function.location());
    let kept = location.is_name().then(|| location.name_value());
    let kept = kept.and_then(|name| Some(name.as_string_ref().as_str().ok()?.to_owned()));
    kept.filter(|name| symbol.ends_with(name)).unwrap_or_else(|| {
        let name = symbol.strip_prefix(&own_name("")).unwrap_or(&symbol);
        name.strip_prefix(&Entry::into_variant("")).unwrap_or(name).to_owned()
    })
}

fn symbol(function: Op) -> String {
    function.attribute("sym_name").unwrap_or_default()
}

/// Line 0 stands for a file as a whole.
fn place(op: Op) -> Option<Place> {
    Place::all(op.location()).into_iter().find(|place| place.line > 0)
}
