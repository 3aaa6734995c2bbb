//! Moves every buffer to the device. Bytes then cross only where the host needs them: at the entry's
//! start and end, for a print, and for one number, as the condition of a branch may be.

use std::collections::HashSet;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, FUNC, GPU, MEMREF};
use mountain_goat_bridge::{
    Buffer, Builder, Dialect, Editor, Function, Index, NewOp, Op, Pass, Result, ShapedType, Symbol,
    Value, bail,
};

use crate::outline::is_in_kernel;

/// On a `gpu.alloc`, the global that it is a copy of. Such a buffer is made once, and never freed.
pub const HOLDS: &str = "holds";

/// `--add-transfers`
pub struct AddTransfers;

impl Pass for AddTransfers {
    const NAME: &str = "add-transfers";
    const DESCRIPTION: &str = "Allocate every buffer on the device, and copy what the host needs";
    const CREATES: &[Dialect] = &[ARITH, FUNC, GPU, MEMREF];

    fn run(module: &mut Editor) -> Result {
        let named = |wanted: fn(&Function) -> bool| {
            let functions = module.root().find_all::<Function>().into_iter();
            HashSet::<_>::from_iter(functions.filter(wanted).map(|function| function.symbol().0))
        };
        let external = named(|function| function.is_external());
        let entries = named(|function| function.is_entry());

        module.rewrite::<Op>(|b, op| match is_in_kernel(op) {
            true => Ok(None),
            false => move_to_device(b, op, &external),
        })?;
        module
            .rename_symbols(|_, name| entries.contains(name).then(|| format!("mg.device.{name}")));
        for function in module.root().find_all::<Function>() {
            if let Some(name) = function.symbol().0.strip_prefix("mg.device.") {
                wrap(module, function, name)?;
            }
        }
        Ok(())
    }
}

// ANCHOR: table
fn move_to_device<'c>(
    b: &Builder<'c>,
    op: Op<'c>,
    external: &HashSet<String>,
) -> Result<Option<Vec<Value<'c>>>> {
    let is_external = |Symbol(callee)| external.contains(&callee);
    let mut results = Vec::new();
    match op.name() {
        "memref.alloc" => {
            results.push(allocate(b, &Vec::from_iter(op.operands())).value(op.result(0).r#type()))
        }
        "memref.dealloc" => free(b, op.operand(0)),
        "memref.copy" => copy(b, op.operand(0), op.operand(1)),
        "memref.get_global" => {
            let weights =
                allocate(b, &[]).optional_attribute(HOLDS, op.attribute::<Symbol>("name"));
            results.push(weights.value(op.result(0).r#type()));
        }
        "memref.load" => {
            let (on_device, on_host) = element(b, &Vec::from_iter(op.operands()))?;
            copy(b, on_device, on_host);
            results.push(b.op("memref.load").operand(on_host).value(op.result(0).r#type()));
        }
        "memref.store" => {
            let (on_device, on_host) = element(b, &Vec::from_iter(op.operands().skip(1)))?;
            b.op("memref.store").operands([op.operand(0), on_host]).insert();
            copy(b, on_host, on_device);
        }
        "func.call" if op.attribute("callee").is_some_and(is_external) => {
            results = call_on_host(b, op)?
        }
        _ => return Ok(None),
    }
    Ok(Some(results))
}
// ANCHOR_END: table

// ANCHOR: wrap
/// Gives an entry's name to a function that takes and returns buffers of the host's.
fn wrap<'c>(module: &'c Editor, inner: Function<'c>, name: &str) -> Result {
    let entry =
        module.after(*inner).public_function(name, &inner.argument_types(), |b, arguments| {
            let uploaded = Vec::from_iter(
                arguments.iter().map(|&it| Buffer::of(it).map_or(it, |it| upload(b, it))),
            );
            let results = b.call(&inner.symbol(), &uploaded, &inner.result_types());
            let downloaded = results
                .iter()
                .map(|&it| Buffer::of(it).map_or(it, |it| *download(b, it)))
                .collect();
            uploaded
                .iter()
                .chain(&results)
                .filter(|it| it.r#type().is_mem_ref())
                .for_each(|&it| free(b, it));
            Result::<_>::Ok(downloaded)
        })?;
    module.set_attribute(entry, Function::C_INTERFACE, ());
    module.remove_attribute(*inner, Function::C_INTERFACE);
    module.set_attribute(*inner, "sym_visibility", "private".to_owned());
    Ok(())
}
// ANCHOR_END: wrap

/// The only external functions print, and take a buffer whose rank has been cast away.
fn call_on_host<'c>(b: &Builder<'c>, call: Op<'c>) -> Result<Vec<Value<'c>>> {
    let (mut operands, mut copies) = (Vec::from_iter(call.operands()), Vec::new());
    for operand in operands
        .iter_mut()
        .filter(|it| it.r#type().is_unranked_mem_ref() || it.r#type().is_mem_ref())
    {
        let ranked = operand
            .defining_op()
            .filter(|op| op.name() == "memref.cast")
            .map(|cast| cast.operand(0));
        let Some(buffer) =
            ranked.and_then(Buffer::of).filter(|it| it.shape() == it.shape().to_memref())
        else {
            bail!("can take only a contiguous buffer from the device");
        };
        copies.push(download(b, buffer));
        *operand = b.cast(copies[copies.len() - 1], operand.r#type());
    }
    let mut operands = operands.into_iter();
    let new = b.copy_op(call, |_| operands.next().expect("there is one for each"));
    copies.into_iter().for_each(|copy| b.dealloc(copy));
    Ok(new.results().collect())
}

/// A view of the element that a buffer and its subscripts name, and room for one on the host's stack.
fn element<'c>(b: &Builder<'c>, operands: &[Value<'c>]) -> Result<(Value<'c>, Value<'c>)> {
    let (parts, subscripts) =
        (b.op("memref.extract_strided_metadata").operand(operands[0]).infer()?, &operands[1..]);
    let strides = parts.results().skip(2 + subscripts.len());
    let steps = strides
        .zip(subscripts)
        .map(|(stride, &subscript)| b.binary("arith.muli", stride, subscript));
    let position = steps.fold(parts.result(1), |sum, step| b.binary("arith.addi", sum, step));
    let r#type = Buffer::new(operands[0]).shape().element();
    let view = b
        .op("memref.reinterpret_cast")
        .operand_groups(&[&[parts.result(0)], &[position], &[], &[]])
        .attribute("static_offsets", Index::statics(&[position.into()]))
        .attribute("static_sizes", Vec::<i64>::new())
        .attribute("static_strides", Vec::<i64>::new())
        .value(b.element_view_type(r#type));
    Ok((
        view,
        b.op("memref.alloca").operand_groups(&[&[], &[]]).value(ShapedType::memref(&[], r#type)),
    ))
}

fn upload<'c>(b: &Builder<'c>, on_host: Buffer<'c>) -> Value<'c> {
    let on_device = allocate(b, &Index::dynamic(&b.sizes(on_host))).value(on_host.shape());
    copy(b, *on_host, on_device);
    on_device
}

fn download<'c>(b: &Builder<'c>, on_device: Buffer<'c>) -> Buffer<'c> {
    let on_host = b.alloc(&b.sizes(on_device), on_device.shape().element());
    copy(b, *on_device, *on_host);
    on_host
}

fn allocate<'b, 'c>(b: &'b Builder<'c>, dynamic_sizes: &[Value<'c>]) -> NewOp<'b, 'c> {
    b.op("gpu.alloc").operand_groups(&[&[], dynamic_sizes, &[]])
}

fn free<'c>(b: &Builder<'c>, buffer: Value<'c>) {
    b.op("gpu.dealloc").operand(buffer).insert();
}

fn copy<'c>(b: &Builder<'c>, from: Value<'c>, to: Value<'c>) {
    b.op("gpu.memcpy").operands([to, from]).insert();
}
