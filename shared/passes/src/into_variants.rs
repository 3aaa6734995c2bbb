//! A second version of each entry, which writes its results into buffers that its caller supplies.

use std::collections::HashMap;
use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, CF, FUNC, MEMREF, SCF};
use mountain_goat_bridge::{
    Buffer, Builder, Dialect, Editor, Function, Index, Op, Pass, Result, Type, Value,
};

use crate::donations::{adopt, donations, duplicate, take_back, whole_buffer};

/// The name of a function's variant.
pub fn into_variant(name: &str) -> String {
    format!("mg.into.{name}")
}

/// `--add-into-variants`
pub struct AddIntoVariants;

impl Pass for AddIntoVariants {
    const NAME: &str = "add-into-variants";
    const DESCRIPTION: &str =
        "Give each function with a C wrapper a variant that allocates no result";
    const CREATES: &[Dialect] = &[ARITH, CF, FUNC, MEMREF, SCF];

    fn run(module: &mut Editor) -> Result {
        for function in module.root().find_all::<Function>() {
            if function.is_entry() {
                let variant = add_variant(&module.before(*function), function)?;
                module.set_attribute(variant, Function::C_INTERFACE, ());
                take_back(module, function)?;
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
    let (buffers, scalars): (Vec<_>, Vec<_>) = r#return.operands().partition(is_buffer);
    let arguments = [function.argument_types(), types(&buffers)].concat();

    let (name, donations) = (into_variant(&function.symbol().0), donations(function)?);
    let name = b.function(&name, &arguments, &types(&scalars), |b, parameters| {
        let mut variant = Variant::new(function, *r#return, parameters);
        variant.adopt_arguments(&b.with_location(function.location()), function, &donations);
        for &op in body {
            variant.copy_op(&b.with_location(op.location()), op);
        }
        variant.fill_other_outputs(&b.with_location(r#return.location()));
        variant.fill_occupied_outputs(&b.with_location(r#return.location()));
        scalars.iter().map(|&scalar| variant.twin(scalar)).collect()
    });
    Ok(b.find_symbol(&name.0).expect("it was just added"))
}
// ANCHOR_END: variant

/// A variant whose body is being copied from the original function.
struct Variant<'c> {
    /// For each value of the original, by its id, the one that stands for it here.
    twins: HashMap<usize, Value<'c>>,
    /// The caller's buffers that nothing writes yet.
    outputs: Vec<Output<'c>>,
    /// Those that a donated argument lives in, until it is time to return.
    occupied: Vec<Output<'c>>,
}

impl<'c> Variant<'c> {
    fn new(original: Function<'c>, r#return: Op<'c>, parameters: &[Value<'c>]) -> Self {
        let arguments = original.block_arguments();
        let (inputs, buffers) = parameters.split_at(arguments.len());
        let twins = zip(arguments, inputs).map(|(old, &new)| (old.id(), new));
        let results = r#return.operands().enumerate().filter(|(_, result)| is_buffer(result));
        let outputs = zip(results, buffers).map(|((number, result), &it)| Output {
            number,
            result,
            buffer: Buffer::new(it),
        });
        Self { twins: twins.collect(), outputs: outputs.collect(), occupied: Vec::new() }
    }

    /// From here on, the buffer of a donated argument's result stands for the argument.
    fn adopt_arguments(
        &mut self,
        b: &Builder<'c>,
        original: Function<'c>,
        donations: &[(usize, usize)],
    ) {
        for &(argument, result) in donations {
            let position = self.outputs.iter().position(|it| it.number == result);
            let output = self.outputs.remove(position.expect("a donation's result is a buffer"));
            let argument = original.block_arguments()[argument];
            let given = self.twin(argument);
            adopt(b, given, *output.checked(b, &b.sizes(Buffer::new(given))));
            self.twins.insert(argument.id(), *output.buffer);
            self.occupied.push(output);
        }
    }

    // ANCHOR: copy
    /// Copies an op, unless it allocates a result. Then the caller's buffer takes its place.
    fn copy_op(&mut self, b: &Builder<'c>, op: Op<'c>) {
        let results = match self.take_output_allocated_by(op) {
            Some(output) => vec![*output.checked(b, &self.allocation_sizes(op))],
            None => b.copy_op(op, |value| self.twin(value)).results().collect(),
        };
        self.twins.extend(op.results().map(Value::id).zip(results));
    }

    /// Any other result is an argument, a constant, a call's result or a repeat, and is copied.
    fn fill_other_outputs(&self, b: &Builder<'c>) {
        for output in &self.outputs {
            let result = Buffer::new(self.twin(output.result));
            let buffer = output.checked(b, &b.sizes(result));
            b.op("memref.copy").operands([result, buffer]).insert();
        }
    }
    // ANCHOR_END: copy

    /// A result that was not made in place may lie in another's buffer. So all are saved before any is written.
    fn fill_occupied_outputs(&self, b: &Builder<'c>) {
        let mut moves = Vec::new();
        for output in &self.occupied {
            let result = self.twin(output.result);
            let (buffer, home) =
                (output.checked(b, &b.sizes(Buffer::new(result))), whole_buffer(result));
            let is_fresh = home.defining_op().is_some_and(|op| op.name() == "memref.alloc");
            if home != *buffer {
                moves.push([if is_fresh { result } else { duplicate(b, result) }, *buffer]);
            }
        }
        for from_and_to in moves {
            b.op("memref.copy").operands(from_and_to).insert();
        }
    }

    /// A value that is defined inside the op being copied has no twin, and stays as it is.
    fn twin(&self, value: Value<'c>) -> Value<'c> {
        *self.twins.get(&value.id()).unwrap_or(&value)
    }

    fn take_output_allocated_by(&mut self, op: Op<'c>) -> Option<Output<'c>> {
        let allocates = |it: &Output<'c>| op.name() == "memref.alloc" && it.result == op.result(0);
        let position = self.outputs.iter().position(allocates)?;
        Some(self.outputs.remove(position))
    }

    /// The sizes that a `memref.alloc` asks for. Its operands are the dynamic ones.
    fn allocation_sizes(&self, alloc: Op<'c>) -> Vec<Index<'c>> {
        let mut dynamic = alloc.operands().map(|size| Index::Dynamic(self.twin(size)));
        let sizes = Buffer::new(alloc.result(0)).shape().sizes().into_iter();
        sizes.filter_map(|it| it.known().map(Index::Static).or_else(|| dynamic.next())).collect()
    }
}

/// A result of the original function, and the caller's buffer for it.
struct Output<'c> {
    number: usize,
    result: Value<'c>,
    buffer: Buffer<'c>,
}

impl<'c> Output<'c> {
    /// The buffer, after a check that each `?` in its type is the size that the result has.
    fn checked(&self, b: &Builder<'c>, sizes: &[Index<'c>]) -> Buffer<'c> {
        let Self { number, buffer, .. } = *self;
        for (axis, (given, &needed)) in zip(b.sizes(buffer), sizes).enumerate() {
            if given != needed {
                let complaint =
                    format!("the buffer for result {number} has the wrong size along axis {axis}");
                b.assert(b.cmpi("eq", b.index(given), b.index(needed)), complaint);
            }
        }
        buffer
    }
}

fn is_buffer(value: &Value) -> bool {
    value.r#type().is_mem_ref()
}

fn types<'c>(values: &[Value<'c>]) -> Vec<Type<'c>> {
    values.iter().map(|value| value.r#type()).collect()
}
