//! Obeys the plan: writes a function for each kernel, and a `plan.call` of it. Kernels that are alike
//! share one function.

use std::collections::HashMap;
use std::hash::Hash;
use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::*;
use mountain_goat_bridge::{
    Attribute, Builder, Dense, Dialect, Editor, Op, Pass, Result, Shaped, Symbol, Value,
};
use mountain_goat_passes::Fingerprint;

use crate::analysis::tensor_ops::{constant, is_empty_op};
use crate::cost::ALIGNMENT;
use crate::emit::Launch;
use crate::plan::{CallOp, PlanOp, flat_type};
use crate::program::Program;
use crate::signature::{Output, Signature};

pub const CREATES: &[Dialect] =
    &[ARITH, BUFFERIZATION, FUNC, INDEX, LLVM, MEMREF, OPENMP, SCF, TENSOR, VECTOR, crate::DIALECT];

/// `--emit-kernels`
pub struct EmitKernels;

impl Pass for EmitKernels {
    const NAME: &str = "emit-kernels";
    const DESCRIPTION: &str = "Replace each nest with a call to a function of loops and vector ops";
    const CREATES: &[Dialect] = CREATES;

    // ANCHOR: run
    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            let launch = |op| Launch::of(op, program.machine);
            let define = |op| Ok(launch(op)?.define(program));
            replace_with_calls(program, define, |op| Ok(launch(op)?.signature))
        })
    }
}

/// `define` adds the function for a kernel to the module, and `signature` says what that takes.
pub fn replace_with_calls<'c>(
    program: &'c Program<'c>,
    define: impl Fn(Op<'c>) -> Result<Symbol>,
    signature: impl Fn(Op<'c>) -> Result<Signature<'c>>,
) -> Result {
    let kernels = kernels(program)?;
    let caller = Caller { program, globals: Globals::of(program, &kernels) };
    for alike in group_by(&kernels, |&op| Fingerprint::of(&[op], flat_type)) {
        share_locations(program, &alike);
        let function = define(alike[0])?;
        for op in alike {
            caller.call(&program.before(op), &signature(op)?, &function);
        }
    }
    Ok(())
}
// ANCHOR_END: run

/// Each `plan.rows`, and each `plan.nest` outside one.
pub fn kernels<'c>(program: &Program<'c>) -> Result<Vec<Op<'c>>> {
    let kernel = |op| match op {
        PlanOp::Kernel(op) => Some(Err(op.error("needs `apply-layouts` to run first"))),
        PlanOp::Nest(nest) if nest.is_alone() => Some(Ok(*nest)),
        PlanOp::Rows(rows) => Some(Ok(*rows)),
        _ => None,
    };
    program.all().filter_map(kernel).collect()
}

/// Gives each op in the first of some kernels the locations of its twins in all of them.
fn share_locations<'c>(program: &'c Program<'c>, alike: &[Op<'c>]) {
    let insides: Vec<_> = alike.iter().map(|op| op.descendants()).collect();
    for (position, &op) in insides[0].iter().enumerate() {
        let all: Vec<_> = insides.iter().map(|ops| ops[position].location()).collect();
        program.set_location(op, program.before(op).fused_location(&all));
    }
}

struct Caller<'c> {
    program: &'c Program<'c>,
    globals: Globals<'c>,
}

impl<'c> Caller<'c> {
    fn call(&self, b: &Builder<'c>, signature: &Signature<'c>, function: &Symbol) {
        let Signature { inputs, symbols, outputs, .. } = signature;
        let inputs = inputs.iter().map(|&input| self.globals.get(b, input).unwrap_or(input));
        let inputs: Vec<_> = inputs.chain(symbols.iter().copied()).collect();
        let destination = |output: &Output<'c>| match output {
            &Output::Tensor { destination, .. } => Some(self.own_buffer(destination)),
            Output::Scratch { count, element } => {
                Some(self.own_buffer(b.empty(&[signature.compute(b, count)], *element)))
            }
            Output::Unstored => None,
        };
        let destinations: Vec<_> = outputs.iter().filter_map(destination).collect();
        let types: Vec<_> = destinations.iter().map(|tensor| tensor.r#type()).collect();

        let call = CallOp::build(b, &inputs, &destinations, function.clone(), &types);
        for (output, new) in zip(outputs.iter().filter(|it| it.is_stored()), call.results()) {
            if let Output::Tensor { results, .. } = output {
                results.iter().for_each(|&old| self.program.replace_uses(old, new));
            }
        }
    }

    /// `cse` would merge a `tensor.empty` with every other of its type. It merges no `alloc_tensor`.
    fn own_buffer(&self, tensor: Shaped<'c>) -> Value<'c> {
        let Some(empty) = tensor.defining_op().filter(|_| is_empty_op(tensor)) else {
            return *tensor;
        };
        let (b, sizes) = (self.program.before(empty), Vec::from_iter(empty.operands()));
        let new = b
            .op("bufferization.alloc_tensor")
            .operand_groups(&[&sizes, &[], &[]])
            .value(tensor.shape());
        self.program.replace_uses(*tensor, new);
        new
    }
}

/// A `memref.global` for each constant that a kernel reads. One-Shot Bufferize would make them too,
/// but searches the whole module for each.
struct Globals<'c> {
    program: &'c Program<'c>,
    /// A `memref.get_global` to copy, by the address of the constant's attribute.
    by_elements: HashMap<usize, Op<'c>>,
}

impl<'c> Globals<'c> {
    fn of(program: &'c Program<'c>, kernels: &[Op<'c>]) -> Self {
        let read = kernels
            .iter()
            .flat_map(|&op| op.operands().chain(op.children().into_iter().flat_map(Op::operands)));
        let constants: Vec<_> = read.filter(|&value| constant::<Dense>(value).is_some()).collect();
        let mut by_elements = HashMap::new();
        for equal in group_by(&constants, |&value| address(value)) {
            let b = program.after_definition(equal[0]);
            let places: Vec<_> = equal.iter().map(|value| value.location()).collect();
            let elements = constant(equal[0]).expect("it is a constant");
            let buffer = b
                .with_location(b.fused_location(&places))
                .global_aligned(elements, Some(ALIGNMENT));
            by_elements.extend(address(equal[0]).zip(buffer.defining_op()));
        }
        Self { program, by_elements }
    }

    fn get(&self, b: &Builder<'c>, constant: Value<'c>) -> Option<Value<'c>> {
        let get = b.copy_op(*self.by_elements.get(&address(constant)?)?, |value| value);
        self.program.set_location(get, constant.location());
        Some(get.result(0))
    }
}

/// Equal constants have the same attribute.
fn address(value: Value) -> Option<usize> {
    Some(constant::<Attribute>(value)?.to_raw().ptr.addr())
}

/// The items that have equal keys, in the order in which the keys first appear.
fn group_by<T: Copy, K: Eq + Hash>(items: &[T], key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let (mut groups, mut by_key) = (Vec::new(), HashMap::new());
    for item in items {
        let next = groups.len();
        let group = *by_key.entry(key(item)).or_insert(next);
        groups.resize_with(next.max(group + 1), Vec::new);
        groups[group].push(*item);
    }
    groups
}
