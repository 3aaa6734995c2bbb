//! Splits a function of the LLVM dialect that has very many blocks into parts.
//!
//! LLVM's register allocator takes quadratic time on such a function. So each run of about [`PART`]
//! blocks becomes a function, which LLVM still optimizes. A part that would branch to another returns
//! that one's address, and what is left of the function calls one after the other. Values pass
//! between them in one struct, the *frame*.

use std::collections::{HashMap, HashSet};

use mountain_goat_bridge::melior::dialect::llvm::attributes::{Linkage, linkage};
use mountain_goat_bridge::melior::dialect::llvm::r#type::r#struct;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Attribute, Block, Builder, Editor, Op, Symbol, Type, Value, op_view};

use crate::LARGE_PROGRAM;
use crate::outline::{is_kernel, kernel_attributes};

const PART: usize = 200;
/// The frame's field for the number of the block at which the next part is to start.
const NEXT_BLOCK: i32 = 0;
/// `llvm.icmp`'s predicate.
const EQUAL: i64 = 0;

op_view!(LlvmFunction = "llvm.func");

/// Splits each function that has more than [`LARGE_PROGRAM`] blocks.
pub fn split_branching_functions(module: &mut Editor) {
    for function in module.root().find_all::<LlvmFunction>() {
        let blocks = function.block_list();
        // Memory on a part's stack would go too soon.
        let can_move = |block: &Block| {
            block.ops().iter().all(|op| op.regions().is_empty() && op.name() != "llvm.alloca")
        };
        if blocks.len() > LARGE_PROGRAM && !is_kernel(*function) && blocks[1..].iter().all(can_move)
        {
            Split::new(module, *function, blocks).run();
        }
    }
    module.erase_where(|op| op.name() == "llvm.return" && op.next().is_some());
}

struct Split<'c> {
    module: &'c Editor<'c>,
    /// The first has only the first block, and is the function itself.
    parts: Vec<Part<'c>>,
    places: HashMap<Block<'c>, Place>,
    frame: Type<'c>,
    /// By the id of a value.
    fields: HashMap<usize, i32>,
    /// The type of the function's result and its field, if it has one.
    result: Option<(Type<'c>, i32)>,
}

struct Part<'c> {
    function: Op<'c>,
    blocks: Vec<Block<'c>>,
    /// Those of its blocks that other parts branch to.
    entries: Vec<Block<'c>>,
}

#[derive(Clone, Copy)]
struct Place {
    part: usize,
    number: usize,
}

impl<'c> Split<'c> {
    fn new(module: &'c Editor, function: Op<'c>, blocks: Vec<Block<'c>>) -> Self {
        let b = module.before(function);
        let mut parts = vec![Part { function, blocks: vec![blocks[0]], entries: Vec::new() }];
        for run in cut(&blocks[1..]) {
            parts.push(Part {
                function: empty_part(&b, function),
                blocks: run.to_vec(),
                entries: Vec::new(),
            });
        }
        let owners = parts
            .iter()
            .enumerate()
            .flat_map(|(part, Part { blocks, .. })| blocks.iter().map(move |&block| (block, part)));
        let places: HashMap<_, _> = owners
            .enumerate()
            .map(|(number, (block, part))| (block, Place { part, number }))
            .collect();
        let mut entered = HashSet::new();
        for from in &blocks {
            for to in successors(*from)
                .into_iter()
                .filter(|&to| places[&to].part != places[from].part && entered.insert(to))
            {
                parts[places[&to].part].entries.push(to);
            }
        }

        let mut split = Self {
            module,
            parts,
            places,
            frame: b.integer_type(64),
            fields: HashMap::new(),
            result: None,
        };
        let mut types = vec![b.integer_type(64)];
        for &block in &blocks {
            let arguments =
                block.arguments().into_iter().map(|argument| (argument, entered.contains(&block)));
            let results =
                block.ops().into_iter().filter(|&op| !is_constant(op)).flat_map(Op::results);
            for (value, is_passed) in arguments.chain(results.map(|result| (result, false))) {
                if is_passed || value.users().into_iter().any(|user| split.is_cut_off(block, user))
                {
                    split.fields.insert(value.id(), types.len() as i32);
                    types.push(value.r#type());
                }
            }
        }
        let ends = blocks
            .iter()
            .filter_map(|block| block.terminator())
            .filter(|end| end.name() == "llvm.return");
        let result = ends.flat_map(Op::operands).next().map(|result| result.r#type());
        split.result = result.map(|r#type| (r#type, types.len() as i32));
        types.extend(result);
        Self { frame: r#struct(b.context(), &types, false), ..split }
    }

    /// Whether an op cannot use a block's values as they are. A part with several entries may be left
    /// and entered again between the two.
    fn is_cut_off(&self, block: Block<'c>, user: Op<'c>) -> bool {
        let other = user.block().expect("it is in a block");
        let part = self.places[&block].part;
        other != block && (self.places[&other].part != part || self.parts[part].entries.len() > 1)
    }

    fn run(&self) {
        let first = self.module.before(self.parts[0].blocks[0].ops()[0]);
        let mut frames = vec![first.llvm_alloca(self.frame)];
        frames.extend(self.parts[1..].iter().map(|part| part.function.block_arguments()[0]));

        let blocks = || self.parts.iter().flat_map(|part| part.blocks.iter().copied());
        let values = |block: Block<'c>| {
            block.arguments().into_iter().chain(block.ops().into_iter().flat_map(Op::results))
        };
        let defined: Vec<_> =
            blocks().flat_map(|block| values(block).map(move |value| (block, value))).collect();
        for (block, value) in defined.into_iter().filter(|&(_, value)| value != frames[0]) {
            self.pass_through_frame(&frames, block, value);
        }
        let dispatcher = self.dispatcher(frames[0]);
        for (number, (part, &frame)) in self.parts.iter().zip(&frames).enumerate() {
            if number > 0 {
                part.blocks
                    .iter()
                    .for_each(|&block| self.module.move_block(block, part.function.regions()[0]));
                self.write_entries(part, frame);
            }
            for &block in &part.blocks {
                self.write_exits(block, frame, Some(dispatcher).filter(|_| number == 0));
            }
        }
    }

    fn pass_through_frame(&self, frames: &[Value<'c>], block: Block<'c>, value: Value<'c>) {
        let frame_of = |block| frames[self.places[&block].part];
        let users: Vec<_> =
            value.users().into_iter().filter(|&user| self.is_cut_off(block, user)).collect();
        let constant = value.defining_op().filter(|&op| is_constant(op));
        if constant.is_none() && !users.is_empty() {
            let b = match value.defining_op() {
                None if self.places[&block].part == 0 => self.module.after_definition(frames[0]),
                _ => self.module.after_definition(value),
            };
            b.llvm_store(value, self.field(&b, frame_of(block), value));
        }
        for user in users {
            let b = self.module.before(user);
            let new = match constant {
                Some(constant) => b.copy_op(constant, |same| same).result(0),
                None => b.llvm_load(self.field(&b, frame_of(b.block()), value), value.r#type()),
            };
            let positions = user.operands().enumerate().filter(|&(_, operand)| operand == value);
            positions.for_each(|(position, _)| self.module.set_operand(user, position, new));
        }
    }

    /// The block that takes the address of a part, and calls parts until one returns null.
    fn dispatcher(&self, frame: Value<'c>) -> Block<'c> {
        let b = self.module.after_definition(frame);
        let (pointer, dispatcher) = (b.pointer_type(), b.new_block(&[b.pointer_type()]));
        let (again, done) = (b.new_block(&[]), b.new_block(&[]));

        let b = b.at_end(dispatcher);
        let call = b.op("llvm.call").operand_groups(&[&[dispatcher.arguments()[0], frame], &[]]);
        let next = call.attribute("op_bundle_sizes", Vec::<i32>::new()).value(pointer);
        branch_if(&b, equal(&b, next, b.op("llvm.mlir.zero").value(pointer)), done, again);
        b.at_end(again).op("llvm.br").operand(next).successor(dispatcher).insert();
        let b = b.at_end(done);
        let result = self
            .result
            .map(|(r#type, field)| b.llvm_load(b.field_address(frame, self.frame, field), r#type));
        b.op("llvm.return").operands(result).insert();
        dispatcher
    }

    fn write_entries(&self, part: &Part<'c>, frame: Value<'c>) {
        let mut b = self.module.before(part.function).enter(part.function, 0).0;
        let wanted =
            b.llvm_load(b.field_address(frame, self.frame, NEXT_BLOCK), b.integer_type(64));
        for &entry in &part.entries {
            let (this, other) = (b.new_block(&[]), b.new_block(&[]));
            branch_if(&b, equal(&b, wanted, self.number(&b, entry)), this, other);
            let inner = b.at_end(this);
            let load = |argument: Value<'c>| {
                inner.llvm_load(self.field(&inner, frame, argument), argument.r#type())
            };
            let arguments: Vec<_> = entry.arguments().into_iter().map(load).collect();
            inner.op("llvm.br").operands(arguments).successor(entry).insert();
            b = b.at_end(other);
        }
        b.op("llvm.unreachable").insert();
    }

    /// The function's own block goes to the dispatcher, and any other returns to it.
    fn write_exits(&self, block: Block<'c>, frame: Value<'c>, dispatcher: Option<Block<'c>>) {
        let end = block.terminator().expect("a block has one");
        if end.name() == "llvm.return" && dispatcher.is_none() {
            let b = self.module.before(end);
            for (result, (_, field)) in end.operands().zip(self.result) {
                b.llvm_store(result, b.field_address(frame, self.frame, field));
            }
            let null = b.op("llvm.mlir.zero").value(b.pointer_type());
            self.module.after(end).op("llvm.return").operand(null).insert();
        }
        for (position, to) in end.successors().into_iter().enumerate() {
            let part = self.places[&to].part;
            if part != self.places[&block].part {
                let types: Vec<_> =
                    to.arguments().iter().map(|argument| argument.r#type()).collect();
                let exit = self.module.before(end).new_block(&types);
                let b = self.module.before(end).at_end(exit);
                for (value, argument) in exit.arguments().into_iter().zip(to.arguments()) {
                    b.llvm_store(value, self.field(&b, frame, argument));
                }
                b.llvm_store(self.number(&b, to), b.field_address(frame, self.frame, NEXT_BLOCK));
                let next = b.address_of(Symbol(
                    self.parts[part].function.attribute("sym_name").unwrap_or_default(),
                ));
                match dispatcher {
                    Some(dispatcher) => {
                        b.op("llvm.br").operand(next).successor(dispatcher).insert()
                    }
                    None => b.op("llvm.return").operand(next).insert(),
                };
                self.module.set_successor(end, position, exit);
            }
        }
    }

    fn field(&self, b: &Builder<'c>, frame: Value<'c>, value: Value<'c>) -> Value<'c> {
        b.field_address(frame, self.frame, self.fields[&value.id()])
    }

    fn number(&self, b: &Builder<'c>, block: Block<'c>) -> Value<'c> {
        b.llvm_integer(b.integer_type(64), self.places[&block].number as i64)
    }
}

/// Ends each run where the fewest branches pass by, which keeps a short loop in one piece.
fn cut<'b, 'c>(blocks: &'b [Block<'c>]) -> Vec<&'b [Block<'c>]> {
    let numbers: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
    // How the number of branches that pass by changes, from one block's start to the next one's.
    let mut changes = vec![0_i64; blocks.len() + 1];
    for (from, &block) in blocks.iter().enumerate() {
        for to in successors(block).iter().map(|to| numbers[to]) {
            changes[from.min(to) + 1] += 1;
            changes[to.max(from + 1)] -= 1;
        }
    }
    let passing: Vec<_> = changes
        .iter()
        .scan(0, |sum, change| Some(*sum + change).inspect(|&new| *sum = new))
        .collect();

    let (mut runs, mut start) = (Vec::new(), 0);
    while blocks.len() - start > 2 * PART {
        let end = (start + PART / 2..start + 2 * PART)
            .min_by_key(|&end| passing[end])
            .expect("it is not empty");
        runs.push(&blocks[start..end]);
        start = end;
    }
    runs.push(&blocks[start..]);
    runs
}

/// `ptr part(ptr frame)`, which LLVM optimizes if it would have optimized the whole.
fn empty_part<'c>(b: &Builder<'c>, whole: Op<'c>) -> Op<'c> {
    let (context, pointer) = (b.context(), b.pointer_type());
    let Symbol(name) = b.define_symbol("mg.part", |module| {
        let attributes: Vec<Attribute> =
            whole.attribute("passthrough").unwrap_or_else(|| kernel_attributes(context));
        let function =
            module.llvm_function(&[pointer], Some(pointer)).attribute("passthrough", attributes);
        function
            .attribute("linkage", linkage(context, Linkage::Internal))
            .region(&[pointer])
            .insert()
    });
    b.find_symbol(&name).expect("it was just added")
}

fn successors(block: Block<'_>) -> Vec<Block<'_>> {
    block.terminator().map(Op::successors).unwrap_or_default()
}

/// Ops that each part makes again for itself.
fn is_constant(op: Op) -> bool {
    op.name().starts_with("llvm.mlir.")
}

fn equal<'c>(b: &Builder<'c>, x: Value<'c>, y: Value<'c>) -> Value<'c> {
    b.op("llvm.icmp").operands([x, y]).attribute("predicate", EQUAL).value(b.integer_type(1))
}

fn branch_if<'c>(b: &Builder<'c>, condition: Value<'c>, yes: Block<'c>, no: Block<'c>) {
    b.op("llvm.cond_br")
        .operand_groups(&[&[condition], &[], &[]])
        .successor(yes)
        .successor(no)
        .insert();
}
