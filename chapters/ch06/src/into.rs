//! A second version of each entry, which writes its results into buffers that its caller supplies.

use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Buffer, Builder, Dialect, Editor, Function, Index, Op, Pass, Result, Value,
};
use mountain_goat_runtime::Entry;

/// `--add-into-variants`
pub struct AddIntoVariants;

impl Pass for AddIntoVariants {
    const NAME: &str = "add-into-variants";
    const DESCRIPTION: &str =
        "Give each function with a C wrapper a variant that allocates no result";
    const CREATES: &[Dialect] = ch02::CREATES;

    fn run(module: &mut Editor) -> Result {
        for function in module.root().find_all::<Function>() {
            if function.attribute::<()>("llvm.emit_c_interface").is_some()
                && !function.is_external()
            {
                let variant = add_variant(&module.before(*function), function)?;
                module.set_attribute(variant, "llvm.emit_c_interface", ());
            }
        }
        Ok(())
    }
}

// ANCHOR: variant
/// Buffers among the results become further arguments. Scalars are still returned.
fn add_variant<'c>(b: &Builder<'c>, function: Function<'c>) -> Result<Op<'c>> {
    let blocks = function.blocks();
    let [[body @ .., r#return]] = blocks.iter().map(Vec::as_slice).collect::<Vec<_>>()[..] else {
        return Err(function.error("has branches, so its results' buffers are not known"));
    };
    let (buffers, scalars): (Vec<_>, Vec<_>) =
        r#return.operands().enumerate().partition(|(_, it)| it.r#type().is_mem_ref());
    let types = |results: &[(usize, Value<'c>)]| {
        results.iter().map(|(_, it)| it.r#type()).collect::<Vec<_>>()
    };
    let arguments = [function.argument_types(), types(&buffers)].concat();

    let name = b.function(
        &Entry::into_variant(&function.symbol().0),
        &arguments,
        &types(&scalars),
        |b, parameters| {
            let (inputs, outputs) = parameters.split_at(arguments.len() - buffers.len());
            let mut outputs: Vec<_> = buffers
                .iter()
                .zip(outputs)
                .map(|(&(number, result), &buffer)| Output {
                    number,
                    result,
                    buffer: Buffer::new(buffer),
                })
                .collect();
            let mut values: HashMap<_, _> = function
                .block_arguments()
                .into_iter()
                .map(Value::id)
                .zip(inputs.iter().copied())
                .collect();

            for &op in body {
                let b = b.with_location(op.location());
                let translate = |value: Value<'c>| *values.get(&value.id()).unwrap_or(&value);
                // Where the function allocates a result, the caller's buffer takes its place.
                let allocated = outputs
                    .iter()
                    .position(|it| op.name() == "memref.alloc" && it.result == op.result(0));
                let results = match allocated.map(|position| outputs.remove(position)) {
                    Some(output) => vec![*output.checked(&b, &allocation_sizes(op, translate))],
                    None => b.copy_op(op, translate).results().collect(),
                };
                values.extend(op.results().map(Value::id).zip(results));
            }
            // Any other result is an argument, a constant, a call's result or a repeat, and is copied.
            let b = b.with_location(r#return.location());
            for output in outputs {
                let result = Buffer::new(values[&output.result.id()]);
                b.op("memref.copy")
                    .operands([result, output.checked(&b, &b.sizes(result))])
                    .insert();
            }
            scalars.iter().map(|(_, scalar)| values[&scalar.id()]).collect()
        },
    );
    Ok(b.find_symbol(&name.0).expect("it was just added"))
}
// ANCHOR_END: variant

/// A result of the original function, and the caller's buffer for it.
struct Output<'c> {
    number: usize,
    result: Value<'c>,
    buffer: Buffer<'c>,
}

impl<'c> Output<'c> {
    /// The buffer, after a check that each `?` in its type is the size that the result has.
    fn checked(&self, b: &Builder<'c>, sizes: &[Index<'c>]) -> Buffer<'c> {
        for (axis, (given, &needed)) in b.sizes(self.buffer).into_iter().zip(sizes).enumerate() {
            if given != needed {
                let complaint = format!(
                    "the buffer for result {} has the wrong size along axis {axis}",
                    self.number
                );
                b.assert(b.cmpi("eq", b.index(given), b.index(needed)), complaint);
            }
        }
        self.buffer
    }
}

/// The sizes that a `memref.alloc` asks for. Its operands are the dynamic ones.
fn allocation_sizes<'c>(
    alloc: Op<'c>,
    translate: impl Fn(Value<'c>) -> Value<'c>,
) -> Vec<Index<'c>> {
    let mut dynamic = alloc.operands().map(|size| Index::Dynamic(translate(size)));
    let sizes = Buffer::new(alloc.result(0)).shape().sizes().into_iter();
    sizes.filter_map(|size| size.known().map(Index::Static).or_else(|| dynamic.next())).collect()
}
