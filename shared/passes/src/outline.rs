//! Keeps compile time in step with the size of a program.
//!
//! `convert-scf-to-cf` and much of LLVM take more than linear time on a function with thousands of
//! loops, which is what an unrolled training run is. So in a large program each loop nest becomes
//! a function, and nests that are alike share one. What remains only allocates and calls, and LLVM
//! is told not to optimize it.

use std::collections::{HashMap, HashSet};

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::FUNC;
use mountain_goat_bridge::{
    Attribute, AttributeValue, Builder, Context, Dialect, Editor, Function, Op, Pass, Result,
    Symbol, Value, op_view,
};

use crate::Fingerprint;

/// A module with no more ops than this is left as it is.
pub const LARGE_PROGRAM: usize = 1_000;

op_view!(For = "scf.for");

/// `--outline-loops`
pub struct OutlineLoops;

impl Pass for OutlineLoops {
    const NAME: &str = "outline-loops";
    const DESCRIPTION: &str = "In a large program, move each scf loop nest to a function";
    const CREATES: &[Dialect] = &[FUNC];

    fn run(module: &mut Editor) -> Result {
        let mut functions = module.root().find_all::<Function>();
        functions.retain(|it| !it.is_external() && !is_kernel(**it));
        if functions.iter().map(|it| 1 + it.descendants().len()).sum::<usize>() <= LARGE_PROGRAM {
            return Ok(());
        }
        for function in functions {
            module.set_attribute(*function, "passthrough", leave_alone(function.context()));
        }
        let mut outlined = HashMap::new();
        module.rewrite::<For>(|b, nest| {
            if nest.parent().and_then(Op::view::<Function>).is_none_or(|it| is_kernel(*it)) {
                return Ok(None);
            }
            let nest = Nest::new(*nest);
            let callee = outlined.entry(nest.fingerprint()).or_insert_with(|| nest.outline(b));
            let results: Vec<_> = nest.op.results().map(|result| result.r#type()).collect();
            Ok(Some(b.call(callee, &nest.arguments, &results)))
        })
    }
}

/// The attributes that keep LLVM from inlining or optimizing a function.
pub fn leave_alone(context: &Context) -> Vec<Attribute<'_>> {
    ["noinline", "optnone"].map(|name| name.to_owned().into_attribute(context)).to_vec()
}

/// The attributes of a function that is to stay in one piece, and to be optimized by itself.
pub fn kernel_attributes(context: &Context) -> Vec<Attribute<'_>> {
    vec!["noinline".to_owned().into_attribute(context)]
}

pub fn is_kernel(function: Op) -> bool {
    function.attribute("passthrough") == Some(kernel_attributes(function.context()))
}

/// A loop nest, and the values from outside that it uses.
struct Nest<'c> {
    op: Op<'c>,
    /// These move with the nest, so that LLVM still knows its bounds.
    constants: Vec<Op<'c>>,
    arguments: Vec<Value<'c>>,
}

impl<'c> Nest<'c> {
    fn new(op: Op<'c>) -> Self {
        let mut nest = Self { op, constants: Vec::new(), arguments: Vec::new() };
        let mut known = HashSet::new();
        for op in nest.ops() {
            for operand in op.operands().filter(|operand| known.insert(operand.id())) {
                match operand.defining_op().filter(|it| it.name() == "arith.constant") {
                    Some(constant) => nest.constants.push(constant),
                    None => nest.arguments.push(operand),
                }
            }
            known.extend(op.results().chain(op.block_arguments()).map(Value::id));
        }
        nest
    }

    fn ops(&self) -> Vec<Op<'c>> {
        [&self.constants[..], &[self.op], &self.op.descendants()].concat()
    }

    fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&[&self.constants[..], &[self.op]].concat(), |same| same)
    }

    fn outline(&self, b: &Builder<'c>) -> Symbol {
        let arguments: Vec<_> = self.arguments.iter().map(|it| it.r#type()).collect();
        let results: Vec<_> = self.op.results().map(|it| it.r#type()).collect();
        b.function("mg.loops", &arguments, &results, |b, parameters| {
            let mut inside: HashMap<_, _> =
                self.arguments.iter().map(|it| it.id()).zip(parameters.iter().copied()).collect();
            for &constant in &self.constants {
                inside.insert(constant.result(0).id(), b.copy_op(constant, |it| it).result(0));
            }
            let copy = b.copy_op(self.op, |value| *inside.get(&value.id()).unwrap_or(&value));
            copy.results().collect()
        })
    }
}
