//! The host's side of the `gpu` dialect, as calls to the runtime.

use std::collections::HashMap;

use mountain_goat_bridge::melior::ir::r#type::FunctionType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, CF, FUNC, LLVM, MEMREF};
use mountain_goat_bridge::{
    Blob, Buffer, Builder, Dense, Dialect, Editor, Function, Index, Op, Pass, Result, ShapedType,
    Size, Symbol, Type, Value, bail,
};
use mountain_goat_gpu::calls::{ALLOCATE, COPY, FREE, LAUNCH, SCALAR, SUCCEEDED, WEIGHTS};
use mountain_goat_optimizer::back_end::bytes_of;

use crate::outline::own_module;
use crate::transfers::HOLDS;
use crate::wide;

/// A function that stands for a kernel's code until there is any, and the attribute that says whose.
const CODE: &str = "mg.code";
const OF_KERNEL: &str = "of";

/// `--convert-gpu-to-calls`
pub struct ConvertGpuToCalls;

impl Pass for ConvertGpuToCalls {
    const NAME: &str = "convert-gpu-to-calls";
    const DESCRIPTION: &str =
        "Replace launches, and allocations and copies on the device, with calls";
    const CREATES: &[Dialect] = &[ARITH, CF, FUNC, LLVM, MEMREF];

    fn run(module: &mut Editor) -> Result {
        module.rewrite::<Op>(|b, op| {
            let mut results = Vec::new();
            match op.name() {
                "gpu.alloc" => results.push(allocate(b, op)),
                "gpu.dealloc" => _ = call(b, FREE, &[address(b, op.operand(0))?], &[]),
                "gpu.memcpy" => {
                    let (to, from) = (op.operand(0), op.operand(1));
                    call(b, COPY, &[address(b, to)?, address(b, from)?, bytes(b, from)], &[]);
                }
                "gpu.launch_func" => launch(b, op)?,
                _ => return Ok(None),
            }
            b.assert(call(b, SUCCEEDED, &[], &[b.integer_type(1)])[0], "the device has failed");
            Ok(Some(results))
        })?;
        module.erase_unused(|op| op.name() == "builtin.unrealized_conversion_cast");
        Ok(())
    }
}

fn allocate<'c>(b: &Builder<'c>, op: Op<'c>) -> Value<'c> {
    let shape = Buffer::new(op.result(0)).shape();
    let size = bytes_in(b, &Index::of_type(shape, op.operands()), shape.element());
    let memory = match op.attribute::<Symbol>(HOLDS) {
        Some(global) => {
            let on_host = b.op("memref.get_global").attribute("name", global).value(shape);
            call(b, WEIGHTS, &[start(b, on_host), size], &[any_bytes(b)])
        }
        None => call(b, ALLOCATE, &[size], &[any_bytes(b)]),
    };
    b.op("memref.view").operands([memory[0], b.index(0)]).operands(op.operands()).value(shape)
}

fn launch<'c>(b: &Builder<'c>, op: Op<'c>) -> Result {
    let [across, down, threads] = [1, 2, 4].map(|group| as_word(b, op.operand_group(group)[0]));
    let (arguments, i64) = (op.operand_group(11), b.integer_type(64));
    let table = ShapedType::memref(&[Size::Static(2 * arguments.len())], i64);
    let table = b.op("memref.alloca").operand_groups(&[&[], &[]]).value(table);
    for (position, argument) in arguments.iter().copied().map(wide::original).enumerate() {
        let pair = match argument.r#type().is_mem_ref() {
            true => [address(b, argument)?, bytes(b, argument)],
            false => [as_word(b, argument), b.integer(i64, SCALAR)],
        };
        for (word, at) in pair.into_iter().zip(2 * position..) {
            b.op("memref.store").operands([word, table, b.index(at)]).insert();
        }
    }
    let Some([_, Symbol(kernel)]) = op.launched_kernel() else { bail!("names no kernel") };
    let code = b.op("func.call").attribute("callee", declare(b, CODE, &[], &[any_bytes(b)]));
    let code = code.attribute(OF_KERNEL, kernel.clone()).value(any_bytes(b));
    let count = b.integer(i64, arguments.len() as i64);
    let name = b.op("llvm.ptrtoint").operand(b.c_string(&kernel)).value(i64);
    call(
        b,
        LAUNCH,
        &[start(b, code), bytes(b, code), name, across, down, threads, start(b, table), count],
        &[],
    );
    Ok(())
}

fn call<'c>(
    b: &Builder<'c>,
    name: &str,
    arguments: &[Value<'c>],
    results: &[Type<'c>],
) -> Vec<Value<'c>> {
    let types = Vec::from_iter(arguments.iter().map(|argument| argument.r#type()));
    b.call(&declare(b, name, &types, results), arguments, results)
}

/// A function that returns a buffer does so as C does.
fn declare<'c>(
    b: &Builder<'c>,
    name: &str,
    arguments: &[Type<'c>],
    results: &[Type<'c>],
) -> Symbol {
    b.define_symbol_once(name, |module| {
        module
            .op("func.func")
            .attribute(
                "function_type",
                Type::from(FunctionType::new(b.context(), arguments, results)),
            )
            .attribute("sym_visibility", "private".to_owned())
            .optional_attribute(
                Function::C_INTERFACE,
                results.iter().any(|it| it.is_mem_ref()).then_some(()),
            )
            .empty_region()
            .insert()
    })
}

/// The address of a buffer's first element. After `lower-copies`, whatever is copied has no gaps.
fn address<'c>(b: &Builder<'c>, buffer: Value<'c>) -> Result<Value<'c>> {
    let shape = Buffer::new(buffer).shape();
    if shape == shape.to_memref() {
        return Ok(start(b, buffer));
    }
    let offset = b.op("memref.extract_strided_metadata").operand(buffer).infer()?.result(1);
    Ok(b.binary("arith.addi", start(b, buffer), bytes_in(b, &[offset.into()], shape.element())))
}

fn start<'c>(b: &Builder<'c>, buffer: Value<'c>) -> Value<'c> {
    as_word(
        b,
        b.op("memref.extract_aligned_pointer_as_index").operand(buffer).value(b.index_type()),
    )
}

fn bytes<'c>(b: &Builder<'c>, buffer: Value<'c>) -> Value<'c> {
    let buffer = Buffer::new(buffer);
    bytes_in(b, &b.sizes(buffer), buffer.shape().element())
}

fn bytes_in<'c>(b: &Builder<'c>, sizes: &[Index<'c>], element: Type<'c>) -> Value<'c> {
    match sizes.iter().fold(bytes_of(element).into(), |bytes, &size| b.multiply(bytes, size)) {
        Index::Static(bytes) => b.integer(b.integer_type(64), bytes as i64),
        Index::Dynamic(bytes) => as_word(b, bytes),
    }
}

/// The bits of a number, as the lowest of an `i64`.
fn as_word<'c>(b: &Builder<'c>, number: Value<'c>) -> Value<'c> {
    let integer = match number.r#type() {
        float if float.is_float() => {
            b.op("arith.bitcast").operand(number).value(b.integer_type(8 * bytes_of(float) as u32))
        }
        _ => wide::operand(b, number),
    };
    wide::resize(b, "arith.extui", integer, b.integer_type(64))
}

/// `memref<?xi8>`
fn any_bytes<'c>(b: &Builder<'c>) -> Type<'c> {
    *ShapedType::memref(&[Size::Dynamic], b.integer_type(8))
}

/// `--embed-binary`
pub struct EmbedBinary;

impl Pass for EmbedBinary {
    const NAME: &str = "embed-binary";
    const DESCRIPTION: &str =
        "Replace each gpu.binary with a constant, which launches pass to the runtime";
    const CREATES: &[Dialect] = &[MEMREF];

    fn run(module: &mut Editor) -> Result {
        let (mut globals, mut only) = (HashMap::new(), None);
        for binary in module.root().children() {
            let Some(code) = binary.gpu_code() else { continue };
            let b = module.before(binary);
            let shape = ShapedType::tensor(&[Size::Static(code.len())], b.integer_type(8));
            let get =
                b.global(Dense::from_blob(shape, "code", Blob::from(code.to_vec()))).defining_op();
            only = get;
            globals.extend(binary.attribute::<String>("sym_name").zip(get));
        }
        for call in module.root().descendants() {
            let Some(kernel) = call.attribute::<String>(OF_KERNEL) else { continue };
            let Some(get) = globals.get(&own_module(&kernel)).copied().or(only) else {
                return Err(call.error("needs `gpu-module-to-binary` to run first"));
            };
            let b = module.before(call);
            let code = Buffer::new(b.copy_op(get, |value| value).result(0));
            module.replace_uses(call.result(0), b.cast(code, any_bytes(&b)));
        }
        module.erase_where(|op| {
            op.gpu_code().is_some()
                || op.attribute::<String>(OF_KERNEL).is_some()
                || op.name() == "memref.get_global"
                || op.attribute("sym_name") == Some(CODE.to_owned())
        });
        module.remove_attribute(module.root(), "gpu.container_module");
        Ok(())
    }
}
