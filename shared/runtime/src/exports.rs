//! The functions through which C and Rust call an entry. For an entry `f` they are:
//!
//! | export | takes | results |
//! |---|---|---|
//! | `_mlir_ciface_f` | a pointer to the results, then each argument | are allocated |
//! | `f_into` | the same | go to the caller's buffers |
//! | `f_packed`, `f_packed_into` | one array of pointers | likewise |
//! | `f_last_error`, `f_signature` | nothing | |
//!
//! The first four pack what they get and hand a *body* to `mg_call`, which catches a failure. A body
//! checks the descriptors and calls MLIR's own C wrapper of the entry.

use mountain_goat_bridge::melior::dialect::llvm::r#type::{array, r#struct};
use mountain_goat_bridge::{Builder, Editor, Module, Pass, Result, Symbol, Type, Value, ensure};
use mountain_goat_passes::SplitLongFunctions;

use crate::harness::{self, own_name};
use crate::{Entry, Prototype, TensorType};

/// Where a function puts its results.
#[derive(Clone, Copy, PartialEq)]
enum Results {
    Allocated,
    InCallersBuffers,
}

/// A copy of the module that is tied to the support functions, and exports only the functions
/// above, with `prefix` for `f`.
pub fn attach<'c>(module: &Module<'c>, entry: &Prototype, prefix: &str) -> Result<Module<'c>> {
    let mut module = harness::attach(module, None)?;
    let mut editor = Editor::new(&mut module);
    let b = &harness::append_without_location(&editor);
    let pointer = b.pointer_type();

    let allocating = body(b, entry, Results::Allocated)?;
    let into = body(b, entry, Results::InCallersBuffers)?;
    harness::hide_all_but(&editor, None);
    for (suffix, body) in [("packed", &allocating), ("packed_into", &into)] {
        let name = format!("{prefix}_{suffix}");
        b.define_llvm_function(&name, &[pointer], Some(pointer), |b, arguments| {
            Some(guarded_call(b, body, arguments[0]))
        });
    }
    c_interface(b, &format!("_mlir_ciface_{prefix}"), entry, &allocating, Results::Allocated);
    c_interface(b, &format!("{prefix}_into"), entry, &into, Results::InCallersBuffers);
    b.define_llvm_function(&format!("{prefix}_last_error"), &[], Some(pointer), |b, _| {
        b.llvm_call("mg_error_text", &[], Some(pointer))
    });
    b.define_llvm_function(&format!("{prefix}_signature"), &[], Some(pointer), |b, _| {
        Some(b.c_string(&entry.signature()))
    });
    // With many arguments or results, these are long too.
    SplitLongFunctions::run(&mut editor)?;
    drop(editor);
    Ok(module)
}

/// Whether MLIR's C wrapper returns the result itself, instead of taking a pointer for it.
pub fn returns_directly(results: &[TensorType]) -> bool {
    matches!(results, [only] if only.is_scalar)
}

/// `void body(void **pointers)`
fn body(b: &Builder, entry: &Prototype, mode: Results) -> Result<Symbol> {
    let Prototype { arguments, results, .. } = entry;
    let name = if mode == Results::Allocated {
        entry.name.clone()
    } else {
        Entry::into_variant(&entry.name)
    };
    let callee = own_name(&format!("_mlir_ciface_{name}"));
    ensure!(
        b.find_symbol(&callee).is_some(),
        "@{name} is missing, or lacks `llvm.emit_c_interface`"
    );

    let pointer = b.pointer_type();
    Ok(b.define_llvm_function("mg.body", &[pointer], None, |b, parameters| {
        if mode == Results::InCallersBuffers {
            b.llvm_call("mg_borrow_all", &[], None);
        }
        let pointers = array(pointer, (arguments.len() + results.len()) as u32);
        let place = |index: usize| {
            b.llvm_load(b.field_address(parameters[0], pointers, index as i32), pointer)
        };
        let pass = |kind: &str, index: usize, parameter: &TensorType, place| {
            if parameter.is_scalar {
                return b.llvm_load(place, llvm_type(b, parameter));
            }
            let complaint = format!("{kind} {index} of @{} must be {parameter}", entry.name);
            check_descriptor(b, place, parameter, &complaint);
            place
        };
        let mut operands: Vec<_> =
            arguments.iter().enumerate().map(|(i, it)| pass("argument", i, it, place(i))).collect();

        // The `into` variant takes the tensors among the results as further arguments.
        let (mut returned, mut places) = (Vec::new(), Vec::new());
        for (index, result) in results.iter().enumerate() {
            let place = place(arguments.len() + index);
            if mode == Results::InCallersBuffers && !result.is_scalar {
                operands.push(pass("result", index, result, place));
            } else {
                returned.push(result.clone());
                places.push(place);
            }
        }

        if returned.is_empty() {
            b.llvm_call(&callee, &operands, None);
        } else if returns_directly(&returned) {
            let value = b.llvm_call(&callee, &operands, Some(llvm_type(b, &returned[0])));
            b.llvm_store(value.expect("the call has a result"), places[0]);
        } else {
            let all = results_type(b, &returned);
            let room = b.llvm_alloca(all);
            b.llvm_call(&callee, &[&[room], &operands[..]].concat(), None);
            for (index, (result, place)) in returned.iter().zip(places).enumerate() {
                b.llvm_store(
                    b.llvm_load(b.field_address(room, all, index as i32), llvm_type(b, result)),
                    place,
                );
            }
        }
        None
    }))
}

/// The compiled code trusts its types and never looks at a descriptor's static sizes or its layout.
fn check_descriptor<'c>(
    b: &Builder<'c>,
    descriptor: Value<'c>,
    parameter: &TensorType,
    complaint: &str,
) {
    let i64 = b.integer_type(64);
    let sizes_type = array(i64, parameter.sizes.len() as u32);
    let sizes = b.llvm_alloca(sizes_type);
    for (axis, size) in parameter.sizes.iter().enumerate() {
        let size = b.llvm_integer(i64, size.known().map_or(-1, |size| size as i64));
        b.llvm_store(size, b.field_address(sizes, sizes_type, axis as i32));
    }
    let rank = b.llvm_integer(i64, parameter.sizes.len() as i64);
    b.llvm_call("mg_check_descriptor", &[descriptor, rank, sizes, b.c_string(complaint)], None);
}

/// A function with MLIR's C convention. The one that allocates zeroes its results first, so that
/// they can be freed even after a failure. The other returns 0 for success and 1 for failure.
fn c_interface(b: &Builder, name: &str, entry: &Prototype, body: &Symbol, mode: Results) {
    let Prototype { arguments, results, .. } = entry;
    let (pointer, all) = (b.pointer_type(), results_type(b, results));
    let direct = mode == Results::Allocated && returns_directly(results);
    let takes_results = !results.is_empty() && !direct;

    let argument_types =
        arguments.iter().map(|it| if it.is_scalar { llvm_type(b, it) } else { pointer });
    let types: Vec<_> =
        takes_results.then_some(pointer).into_iter().chain(argument_types).collect();
    let returned = match mode {
        Results::Allocated => direct.then(|| llvm_type(b, &results[0])),
        Results::InCallersBuffers => Some(b.integer_type(32)),
    };
    b.define_llvm_function(name, &types, returned, |b, parameters| {
        let (room, values) = if takes_results {
            (parameters[0], &parameters[1..])
        } else {
            (b.llvm_alloca(all), parameters)
        };
        if mode == Results::Allocated {
            for (index, result) in results.iter().enumerate() {
                let zero = b.op("llvm.mlir.zero").value(llvm_type(b, result));
                b.llvm_store(zero, b.field_address(room, all, index as i32));
            }
        }
        let in_memory = |(argument, &value): (&TensorType, _)| {
            if !argument.is_scalar {
                return value;
            }
            let place = b.llvm_alloca(llvm_type(b, argument));
            b.llvm_store(value, place);
            place
        };
        let result_places =
            (0..results.len()).map(|index| b.field_address(room, all, index as i32));
        let places: Vec<_> =
            arguments.iter().zip(values).map(in_memory).chain(result_places).collect();

        let pointers_type = array(pointer, places.len() as u32);
        let pointers = b.llvm_alloca(pointers_type);
        for (index, place) in places.into_iter().enumerate() {
            b.llvm_store(place, b.field_address(pointers, pointers_type, index as i32));
        }
        let error = guarded_call(b, body, pointers);
        returned.map(|r#type| match mode {
            Results::Allocated => b.llvm_load(room, r#type),
            Results::InCallersBuffers => {
                const NOT_EQUAL: i64 = 1;
                let compare =
                    b.op("llvm.icmp").operands([error, b.op("llvm.mlir.zero").value(pointer)]);
                let failed = compare.attribute("predicate", NOT_EQUAL).value(b.integer_type(1));
                b.op("llvm.zext").operand(failed).value(r#type)
            }
        })
    });
}

/// Returns null, or why the call failed.
fn guarded_call<'c>(b: &Builder<'c>, body: &Symbol, pointers: Value<'c>) -> Value<'c> {
    let no_counts = b.op("llvm.mlir.zero").value(b.pointer_type());
    let arguments = [b.address_of(body.clone()), pointers, no_counts];
    b.llvm_call("mg_call", &arguments, Some(b.pointer_type())).expect("the call has a result")
}

/// A struct with a field for each result. For one result it has the layout of that result.
fn results_type<'c>(b: &Builder<'c>, results: &[TensorType]) -> Type<'c> {
    let fields: Vec<_> = results.iter().map(|result| llvm_type(b, result)).collect();
    r#struct(b.context(), &fields, false)
}

/// A scalar's own type, or one with the layout of a tensor's descriptor.
fn llvm_type<'c>(b: &Builder<'c>, parameter: &TensorType) -> Type<'c> {
    if parameter.is_scalar {
        return parameter.dtype.to_type(b.context());
    }
    let numbers = array(b.integer_type(64), 1 + 2 * parameter.sizes.len() as u32);
    r#struct(b.context(), &[b.pointer_type(), b.pointer_type(), numbers], false)
}
