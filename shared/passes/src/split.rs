//! Splits a long function of the LLVM dialect into parts.
//!
//! LLVM's register allocator and scheduler take quadratic time on a very long block. So each
//! [`PART`] ops become a function, and values pass from part to part in one struct, the *frame*.

use std::collections::HashMap;

use mountain_goat_bridge::melior::dialect::llvm::attributes::{Linkage, linkage};
use mountain_goat_bridge::melior::dialect::llvm::r#type::r#struct;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::LLVM;
use mountain_goat_bridge::{Builder, Dialect, Editor, Op, Pass, Result, Type, Value, op_view};

use crate::LARGE_PROGRAM;
use crate::outline::{is_kernel, leave_alone};

const PART: usize = 200;

op_view!(LlvmFunction = "llvm.func");

/// The runtime runs this by itself, so `opt` does not have it.
pub struct SplitLongFunctions;

impl Pass for SplitLongFunctions {
    const NAME: &str = "split-long-functions";
    const DESCRIPTION: &str = "Split each very long llvm.func without branches into parts";
    const CREATES: &[Dialect] = &[LLVM];

    fn run(module: &mut Editor) -> Result {
        module.rewrite::<LlvmFunction>(|b, function| {
            let blocks = function.blocks();
            let [block] = &blocks[..] else { return Ok(None) };
            if block.len() <= LARGE_PROGRAM
                || is_kernel(*function)
                || !block.iter().copied().all(fits_frame)
            {
                return Ok(None);
            }
            let (&terminator, body) = block.split_last().expect("the block is long");
            let body: Vec<_> = body.iter().copied().filter(|&op| !is_free(op)).collect();
            let frame = Frame::new(b, &body, terminator);
            rebuild(b, *function, &frame, &body, terminator);
            Ok(Some(vec![]))
        })
    }
}

/// Makes a function like the old one, whose body calls the parts.
fn rebuild<'c>(
    b: &Builder<'c>,
    old: Op<'c>,
    frame: &Frame<'c>,
    body: &[Op<'c>],
    terminator: Op<'c>,
) {
    let types: Vec<_> = old.block_arguments().iter().map(|it| it.r#type()).collect();
    let attributes = old.attributes().into_iter().filter(|(name, _)| name != "passthrough");
    let new = attributes.fold(b.op("llvm.func"), |new, (name, value)| new.attribute(&name, value));
    let new = new.attribute("passthrough", leave_alone(b.context()));
    let (b, arguments) = b.enter(new.region(&types).insert(), 0);

    let mut whole = Part::new(b, frame, b.llvm_alloca(frame.r#type));
    for (old, new) in old.block_arguments().into_iter().zip(arguments) {
        whole.define(old, new);
    }
    for ops in body.chunks(PART) {
        let part = b.define_symbol("mg.part", |module| {
            let function = module
                .llvm_function(&[b.pointer_type()], None)
                .attribute("linkage", linkage(b.context(), Linkage::Internal))
                .attribute("passthrough", leave_alone(b.context()))
                .region(&[b.pointer_type()])
                .insert();
            let (b, arguments) = module.enter(function, 0);
            let mut part = Part::new(b, frame, arguments[0]);
            ops.iter().for_each(|&op| part.copy(op));
            b.op("llvm.return").insert();
            function
        });
        b.llvm_call(&part.0, &[whole.address], None);
    }
    whole.copy(terminator);
}

/// Ops that each part makes again for itself. The memory of an `llvm.alloca` lies in the frame.
fn is_free(op: Op) -> bool {
    op.name().starts_with("llvm.mlir.") || op.name() == "llvm.alloca"
}

/// An `llvm.alloca` must be of one element.
fn fits_frame(op: Op) -> bool {
    let count = || op.operand(0).defining_op()?.attribute::<i64>("value");
    op.name() != "llvm.alloca" || count() == Some(1)
}

/// A field for each value that is used outside the part that makes it.
struct Frame<'c> {
    r#type: Type<'c>,
    fields: HashMap<usize, i32>,
}

impl<'c> Frame<'c> {
    fn new(b: &Builder<'c>, body: &[Op<'c>], terminator: Op<'c>) -> Self {
        let (mut fields, mut types) = (HashMap::new(), Vec::new());
        for part in body.chunks(PART).chain([&[terminator][..]]) {
            for value in part.iter().flat_map(|op| op.operands()) {
                let r#type = match value.defining_op() {
                    Some(op) if op.name() == "llvm.alloca" => op.attribute("elem_type"),
                    Some(op) if is_free(op) || part.contains(&op) => None,
                    _ => Some(value.r#type()),
                };
                let Some(r#type) = r#type else { continue };
                fields.entry(value.id()).or_insert_with(|| {
                    types.push(r#type);
                    types.len() as i32 - 1
                });
            }
        }
        Self { r#type: r#struct(b.context(), &types, false), fields }
    }
}

/// A function that is being filled, and what the old function's values are in it.
struct Part<'f, 'c> {
    b: Builder<'c>,
    frame: &'f Frame<'c>,
    address: Value<'c>,
    values: HashMap<usize, Value<'c>>,
}

impl<'f, 'c> Part<'f, 'c> {
    fn new(b: Builder<'c>, frame: &'f Frame<'c>, address: Value<'c>) -> Self {
        Self { b, frame, address, values: HashMap::new() }
    }

    fn copy(&mut self, op: Op<'c>) {
        op.operands().for_each(|operand| self.fetch(operand));
        let copy = self.b.copy_op(op, |operand| self.values[&operand.id()]);
        op.results().zip(copy.results()).for_each(|(old, new)| self.define(old, new));
    }

    fn define(&mut self, old: Value<'c>, new: Value<'c>) {
        self.values.insert(old.id(), new);
        if self.frame.fields.contains_key(&old.id()) {
            self.b.llvm_store(new, self.field(old));
        }
    }

    fn fetch(&mut self, old: Value<'c>) {
        if self.values.contains_key(&old.id()) {
            return;
        }
        let new = match old.defining_op() {
            Some(op) if op.name() == "llvm.alloca" => self.field(old),
            Some(op) if is_free(op) => return self.copy(op),
            _ => self.b.llvm_load(self.field(old), old.r#type()),
        };
        self.values.insert(old.id(), new);
    }

    fn field(&self, old: Value<'c>) -> Value<'c> {
        self.b.field_address(self.address, self.frame.r#type, self.frame.fields[&old.id()])
    }
}
