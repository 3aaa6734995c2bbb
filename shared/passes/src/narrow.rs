//! Gives a function of the LLVM dialect with very many parameters or results two pointers instead.
//!
//! Each tensor is five parameters or more, and LLVM takes quadratic time on such a call. Several
//! results are one struct, and LLVM takes all of it apart again for each field that is put in.

use std::collections::{HashMap, HashSet};

use mountain_goat_bridge::melior::dialect::llvm::r#type::r#struct;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Editor, Op, Result, Symbol, Type, Value, op_view};

const MAX_PARAMETERS: usize = 256;
const MAX_RESULTS: usize = 16;

op_view!(LlvmFunction = "llvm.func");
op_view!(Call = "llvm.call");
op_view!(Return = "llvm.return");

/// Changes those wide functions that only the module calls, and their calls. The first pointer leads
/// to a struct of the arguments, and the second to room for the result.
pub fn narrow_signatures(
    module: &mut Editor,
    is_called_from_outside: impl Fn(&str) -> bool,
) -> Result {
    let functions =
        module.root().find_all::<LlvmFunction>().into_iter().filter(|&function| is_wide(function));
    let wide: HashSet<_> = functions
        .map(|function| name(*function))
        .filter(|name| !is_called_from_outside(name))
        .collect();
    if wide.is_empty() {
        return Ok(());
    }
    let is_narrowed =
        |op: Op| op.attribute("callee").is_some_and(|Symbol(callee)| wide.contains(&callee));
    let mut replaced = HashSet::new();
    for call in module.root().find_all::<Call>().into_iter().filter(|call| is_narrowed(**call)) {
        call_through_pointers(module, call, &mut replaced);
    }
    module.erase_where(|op| replaced.contains(&op.id()));
    module.rewrite::<LlvmFunction>(|b, function| {
        Ok(wide.contains(&name(*function)).then(|| {
            take_pointers(b, function);
            Vec::new()
        }))
    })?;
    module.rewrite::<Return>(|b, end| {
        let function = end.parent().filter(|&function| wide.contains(&name(function)));
        Ok(function.zip(end.operands().next()).map(|(function, result)| {
            store_fields(b, result, function.regions()[0].arguments()[1]);
            b.op("llvm.return").insert();
            Vec::new()
        }))
    })?;
    module.erase_unused(|op| op.is_pure());
    Ok(())
}

fn is_wide(function: LlvmFunction) -> bool {
    let mut results = function.find_all::<Return>().into_iter().flat_map(|end| end.operands());
    let parameters = function.regions()[0].arguments().len();
    parameters > MAX_PARAMETERS || results.any(|result| inserted_fields(result).len() > MAX_RESULTS)
}

fn take_pointers<'c>(b: &Builder<'c>, old: LlvmFunction<'c>) {
    let pointers = [b.pointer_type(); 2];
    let mut attributes = old.attributes();
    attributes.retain(|(name, _)| !["function_type", "arg_attrs", "res_attrs"].contains(&&**name));
    let new = attributes
        .iter()
        .fold(b.llvm_function(&pointers, None), |new, (name, value)| new.attribute(name, *value));
    let new = new.region(&pointers).insert();

    let ((b, pointers), entry) = (b.enter(new, 0), old.regions()[0].entry());
    let all = struct_of(&b, &entry.arguments());
    let load = |(field, old): (usize, Value<'c>)| {
        b.llvm_load(b.field_address(pointers[0], all, field as i32), old.r#type())
    };
    let arguments: Vec<_> = entry.arguments().into_iter().enumerate().map(load).collect();
    // One block stays one block, so that it can be split.
    if old.block_list().len() == 1
        && entry.terminator().is_some_and(|end| end.view::<Return>().is_some())
    {
        let results = b.inline_block(entry, &arguments);
        b.op("llvm.return").operands(results).insert();
    } else {
        b.move_region((*old, 0), (new, 0));
        b.op("llvm.br").operands(arguments).successor(entry).insert();
    }
}

/// Adds the ids of the ops that are no longer needed to a set.
fn call_through_pointers<'c>(module: &'c Editor, call: Call<'c>, replaced: &mut HashSet<usize>) {
    let (b, arguments) = (module.before(*call), Vec::from_iter(call.operands()));
    let caller = call.outwards().find_map(Op::view::<LlvmFunction>).expect("a function holds it");
    // On the stack once, even if the call is in a loop.
    let room_for = |r#type| b.at_end(caller.regions()[0].entry()).at_start().llvm_alloca(r#type);
    let (all, result) = (struct_of(&b, &arguments), call.results().next());
    let (passed, room) =
        (room_for(all), room_for(result.map_or(b.pointer_type(), |result| result.r#type())));
    for (field, &argument) in arguments.iter().enumerate() {
        b.llvm_store(argument, b.field_address(passed, all, field as i32));
    }
    let callee: Symbol = call.attribute("callee").expect("it was found by that");
    b.llvm_call(&callee.0, &[passed, room], None);
    replaced.insert(call.id());

    let Some(result) = result else { return };
    for user in result.users() {
        match (user.name(), user.attribute::<Vec<i64>>("position").as_deref()) {
            ("llvm.extractvalue", Some(&[field])) => {
                let place = b.field_address(room, result.r#type(), field as i32);
                module.replace_uses(user.result(0), b.llvm_load(place, user.result(0).r#type()));
            }
            // As a C wrapper does.
            ("llvm.store", _) => {
                copy_bytes(&module.before(user), result.r#type(), room, user.operand(1))
            }
            _ => continue,
        }
        replaced.insert(user.id());
    }
    if result.users().iter().any(|user| !replaced.contains(&user.id())) {
        module.replace_uses(result, b.llvm_load(room, result.r#type()));
    }
}

/// Stores a struct that has been put together field by field in the same way, and any other value whole.
fn store_fields<'c>(b: &Builder<'c>, value: Value<'c>, place: Value<'c>) {
    let fields = inserted_fields(value);
    if fields.len() <= MAX_RESULTS {
        return b.llvm_store(value, place);
    }
    let mut fields = Vec::from_iter(fields);
    fields.sort_by_key(|&(field, _)| field);
    for (field, part) in fields {
        b.llvm_store(part, b.field_address(place, value.r#type(), field as i32));
    }
}

/// The fields of a struct that `llvm.insertvalue` ops have made from nothing.
fn inserted_fields(mut value: Value<'_>) -> HashMap<i64, Value<'_>> {
    let mut fields = HashMap::new();
    while let Some(op) = value.defining_op() {
        match (op.name(), op.attribute::<Vec<i64>>("position").as_deref()) {
            ("llvm.insertvalue", Some(&[field])) => {
                _ = fields.entry(field).or_insert(op.operand(1))
            }
            ("llvm.mlir.poison" | "llvm.mlir.undef", _) => return fields,
            _ => break,
        }
        value = op.operand(0);
    }
    HashMap::new()
}

/// The size of a type is the address of a second one, in an array at address 0.
fn copy_bytes<'c>(b: &Builder<'c>, r#type: Type<'c>, from: Value<'c>, to: Value<'c>) {
    let null = b.op("llvm.mlir.zero").value(b.pointer_type());
    let second = b.op("llvm.getelementptr").operand(null).attribute("elem_type", r#type);
    let second = second.attribute("rawConstantIndices", vec![1_i32]).value(b.pointer_type());
    let bytes = b.op("llvm.ptrtoint").operand(second).value(b.integer_type(64));
    b.op("llvm.intr.memcpy").operands([to, from, bytes]).attribute("isVolatile", false).insert();
}

fn struct_of<'c>(b: &Builder<'c>, values: &[Value<'c>]) -> Type<'c> {
    r#struct(b.context(), &Vec::from_iter(values.iter().map(|value| value.r#type())), false)
}

fn name(function: Op) -> String {
    function.attribute("sym_name").unwrap_or_default()
}
