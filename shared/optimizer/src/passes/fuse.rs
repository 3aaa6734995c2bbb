//! Merges elementwise ops into the ops that use them.
//!
//! Unlike upstream's fusion, this leaves the operands of a matrix product alone, takes in an op with
//! several users if they all end up in one nest, and computes nothing twice but a single cheap step.

use std::collections::{HashMap, HashSet};

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, LINALG, TENSOR};
use mountain_goat_bridge::{
    Attribute, Builder, Dialect, Editor, Indexed, IndexingMap, Op, Pass, Result, Shaped, Subscript,
    Trait, Value,
};

use super::views::READ_THROUGH;
use crate::analysis::structured::{IndexOp, Operand, Structured, TILE};
use crate::analysis::updates::{READS_TOO_LATE, would_read_too_late};
use crate::cost::{MAX_FUSED_INPUTS, MAX_FUSED_VALUES, MAX_REPEATED_STEPS};
use crate::plan::Multiplier;
use crate::program::Program;

/// `--fuse-nests`
pub struct FuseNests;

impl Pass for FuseNests {
    const NAME: &str = "fuse-nests";
    const DESCRIPTION: &str = "Merge elementwise linalg ops into those that use them";
    const CREATES: &[Dialect] = &[ARITH, LINALG, TENSOR];

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            let structured: Vec<_> =
                program.ops.iter().filter_map(|&op| Structured::read(op).ok()).collect();
            let mut replacements = Vec::new();
            for group in groups(&structured) {
                let root = group.root().op;
                let places: Vec<_> =
                    group.members.iter().map(|member| member.structured.op.location()).collect();
                let b = program.before(root);
                let fused = group.write(&b.with_location(b.fused_location(&places)));
                if let Some(tile) = root.attribute::<Attribute>(TILE) {
                    program.set_attribute(fused.defining_op().expect("it is a result"), TILE, tile);
                }
                replacements.push((root.result(0), *fused));
            }
            replacements.into_iter().for_each(|(old, new)| program.replace_uses(old, new));
            Ok(())
        })
    }
}

/// An op that might be merged into its users, and the number of its result's uses.
type Producers<'a, 'c> = HashMap<Op<'c>, (&'a Structured<'c>, usize)>;

/// Goes from the last op to the first, and lets each take in all that it can.
fn groups<'a, 'c>(all: &'a [Structured<'c>]) -> Vec<Group<'a, 'c>> {
    let elementwise = all.iter().filter(|structured| structured.combiner.is_none());
    let producers: Producers = elementwise
        .map(|structured| (structured.op, (structured, structured.op.result(0).users().len())))
        .collect();
    let (mut groups, mut taken) = (Vec::new(), HashSet::new());
    for root in all.iter().rev() {
        if taken.contains(&root.op) {
            continue;
        }
        let mut group = Group::new(root);
        while let Some(grown) = group.grown(&producers) {
            group = grown;
        }
        for (producer, attempt) in group.attempts(&producers) {
            // One that only copies needs no merging: `fold-views` will have its user read through it.
            if let Some(reason) = attempt.err().filter(|_| !producer.steps.is_empty()) {
                producer.op.remark(format!("is not merged into its user: {reason}"));
            }
        }
        for &Member { structured, .. } in &group.members[1..] {
            // One that is repeated may have users that cannot take it in.
            taken.extend((!may_repeat(structured, MAX_REPEATED_STEPS)).then_some(structured.op));
            structured.op.remark(match structured.steps.is_empty() {
                true => READ_THROUGH,
                false => "is merged into the op that uses it, so its result is never stored",
            });
        }
        groups.extend((group.members.len() > 1).then_some(group));
    }
    groups
}

/// Whether each of an op's users may as well compute it again: it is one cheap step from a tensor that
/// is stored anyway, since that is reduced too, or from another such op. `x - max(x)` is like that.
fn may_repeat(structured: &Structured, steps: usize) -> bool {
    let is_cheap = |step: &Op| matches!(step.name(), "arith.addf" | "arith.subf" | "arith.cmpf");
    let mut work = structured.steps.iter().filter(|step| !step.has(Trait::ConstantLike));
    if steps == 0
        || structured.combiner.is_some()
        || !work.next().is_some_and(is_cheap)
        || work.next().is_some()
    {
        return false;
    }
    let large = structured
        .used_operands()
        .filter(|operand| is_large(operand.value, structured.destination));
    let [Operand { value, .. }] = Vec::from_iter(large)[..] else { return false };
    let reduces = |op| Structured::read(op).is_ok_and(|user| user.combiner.is_some());
    let maker = || Structured::read(value.defining_op()?).ok();
    let users = value.users();
    users.len() <= MAX_FUSED_INPUTS && users.into_iter().any(reduces)
        || maker().is_some_and(|maker| may_repeat(&maker, steps - 1))
}

/// Whether an operand has as many elements as a result, and is no broadcast or fill.
fn is_large(operand: Value, result: Shaped) -> bool {
    let repeats = |op| {
        Structured::read(op).is_ok_and(|maker| {
            maker.steps.is_empty()
                && maker.combiner.is_none()
                && maker.used_operands().all(|input| input.value.r#type() != operand.r#type())
        })
    };
    Shaped::of(operand).is_some_and(|tensor| tensor.shape().sizes() == result.shape().sizes())
        && !operand.defining_op().is_some_and(repeats)
}

/// An op, and those that have been merged into it. Each comes after all that use it.
#[derive(Clone)]
struct Group<'a, 'c> {
    members: Vec<Member<'a, 'c>>,
    /// The tensors that the members read from outside, with maps from the first one's loops.
    inputs: Vec<Indexed<'c>>,
}

#[derive(Clone)]
struct Member<'a, 'c> {
    structured: &'a Structured<'c>,
    /// Its loops, in terms of the first member's.
    loops: IndexingMap,
}

impl<'a, 'c> Group<'a, 'c> {
    fn new(root: &'a Structured<'c>) -> Self {
        let mut group = Self { members: Vec::new(), inputs: Vec::new() };
        group.add(Member { structured: root, loops: IndexingMap::identity(root.loops()) });
        group
    }

    fn root(&self) -> &'a Structured<'c> {
        self.members[0].structured
    }

    fn grown(&self, producers: &Producers<'a, 'c>) -> Option<Self> {
        self.attempts(producers).find_map(|(_, attempt)| attempt.ok())
    }

    /// Each op that makes one of its inputs, and what comes of trying to take that in.
    fn attempts(
        &self,
        producers: &Producers<'a, 'c>,
    ) -> impl Iterator<Item = (&'a Structured<'c>, Result<Self, &'static str>)> {
        self.inputs.iter().filter_map(|input| {
            let &(producer, uses) = producers.get(&input.0.defining_op()?)?;
            Some((producer, self.with(producer, uses, input)))
        })
    }

    // ANCHOR: with
    fn with(
        &self,
        producer: &'a Structured<'c>,
        uses: usize,
        (tensor, map): &Indexed<'c>,
    ) -> Result<Self, &'static str> {
        let operands = self.members.iter().flat_map(|member| member.structured.op.operands());
        if self.is_product() {
            return Err("a product would compute each element many times");
        } else if operands.filter(|operand| operand == &**tensor).count() != uses
            && !may_repeat(producer, MAX_REPEATED_STEPS)
        {
            return Err("its result has another user");
        } else if producer.op.block() != self.root().op.block() {
            return Err("the user is inside a loop or a branch");
        } else if !self.reads_once(*tensor, map) {
            return Err("some elements would be computed more than once");
        } else if would_read_too_late(producer.op, self.root().op) {
            return Err(READS_TOO_LATE);
        }
        let mut grown = self.clone();
        grown.inputs.retain(|(input, _)| input != tensor);
        grown.add(Member { structured: producer, loops: loops_as_read(&producer.written, map) });
        grown.check_limits().map(|()| grown)
    }
    // ANCHOR_END: with

    fn add(&mut self, member: Member<'a, 'c>) {
        // An operand that the root does not read may be there to give a loop its length.
        let Structured { inputs, .. } = member.structured;
        let bounds = inputs.iter().filter(|_| self.members.is_empty()).cloned();
        for operand in bounds.chain(member.structured.used_operands()) {
            let input =
                Shaped::of(operand.value).map(|tensor| (tensor, operand.map.after(&member.loops)));
            self.inputs.extend(input.filter(|input| !self.inputs.contains(input)));
        }
        self.members.push(member);
    }

    /// Whether no element of an input is read twice, so that computing it there costs no more.
    fn reads_once(&self, tensor: Shaped<'c>, map: &IndexingMap) -> bool {
        let has_one_round = |r#loop| {
            self.root()
                .bounds(r#loop)
                .any(|(bound, axis)| bound.shape().sizes()[axis].known() == Some(1))
        };
        (0..map.loops).all(|r#loop| map.axis_of(r#loop).is_some() || has_one_round(r#loop))
            && self.inputs.iter().filter(|(input, _)| *input == tensor).count() == 1
            && tensor != self.root().destination
    }

    fn check_limits(&self) -> Result<(), &'static str> {
        let root = self.root();
        let maps = || self.inputs.iter().map(|(_, map)| map).chain([&root.written]);
        let steps: usize = self.members.iter().map(|member| member.structured.steps.len()).sum();
        if !(0..root.loops()).all(|r#loop| maps().any(|map| map.axis_of(r#loop).is_some())) {
            return Err("no operand would be left to give a loop its length");
        } else if self.inputs.len() > MAX_FUSED_INPUTS
            || self.inputs.len() + steps.max(self.members.len()) > MAX_FUSED_VALUES
        {
            return Err("together they would run out of registers");
        }
        Ok(())
    }

    /// Whether it sums products of two inputs, and so uses one of them over and over.
    fn is_product(&self) -> bool {
        let root = self.root();
        let maps = || {
            let Origin::Step(member, multiply) = self.origin(&self.members[0], root.term) else {
                return None;
            };
            let map = |position| match self.origin(member, multiply.operand(position)) {
                Origin::Input(map) => Some(map),
                _ => None,
            };
            Multiplier::of(root.combiner?, multiply).and_then(|_| map(0).zip(map(1)))
        };
        maps()
            .is_some_and(|(x, y)| (0..root.loops()).any(|r#loop| x.uses(r#loop) != y.uses(r#loop)))
    }

    /// Follows a value of a member's body back through those members that only pass it on.
    fn origin<'g>(&'g self, member: &'g Member<'a, 'c>, value: Value<'c>) -> Origin<'g, 'a, 'c> {
        let Some(operand) =
            member.structured.used_operands().find(|operand| operand.element == value)
        else {
            return value.defining_op().map_or(Origin::Outside, |op| Origin::Step(member, op));
        };
        match self.members.iter().find(|other| other.structured.op.result(0) == operand.value) {
            Some(producer) => self.origin(producer, producer.structured.term),
            None if Shaped::of(operand.value).is_some() => {
                Origin::Input(operand.map.after(&member.loops))
            }
            None => Origin::Outside,
        }
    }

    /// One `linalg.generic` that does the work of all.
    fn write(&self, b: &Builder<'c>) -> Shaped<'c> {
        let root = self.root();
        let output = (root.destination, root.written.clone());
        b.generic(&self.inputs, &[output], |b, arguments| {
            let mut results = HashMap::new();
            for Member { structured, loops } in self.members.iter().rev() {
                let mut known = HashMap::new();
                for operand in structured.used_operands() {
                    let input =
                        Shaped::of(operand.value).map(|tensor| (tensor, operand.map.after(loops)));
                    let element =
                        match self.inputs.iter().position(|other| Some(other) == input.as_ref()) {
                            Some(position) => arguments[position],
                            None => *results.get(&operand.value.id()).unwrap_or(&operand.value),
                        };
                    known.insert(operand.element.id(), element);
                }
                for index in structured.steps.iter().filter_map(|step| step.view::<IndexOp>()) {
                    known.insert(
                        index.result(0).id(),
                        write_subscript(b, &loops.subscripts[index.r#loop()]),
                    );
                }
                results.insert(structured.op.result(0).id(), structured.copy_term(b, known));
            }
            let (term, so_far) = (results[&root.op.result(0).id()], arguments[self.inputs.len()]);
            vec![root.combiner.map_or(term, |combiner| combiner.apply(b, so_far, term))]
        })[0]
    }
}

enum Origin<'g, 'a, 'c> {
    /// An element of a tensor, through this map.
    Input(IndexingMap),
    Step(&'g Member<'a, 'c>, Op<'c>),
    Outside,
}

/// One op writes a tensor through a map, and a second reads it through another. This gives the
/// first's loops in terms of the second's.
fn loops_as_read(written: &IndexingMap, read: &IndexingMap) -> IndexingMap {
    let subscript =
        |r#loop| read.subscripts[written.axis_of(r#loop).expect("it does not reduce")].clone();
    IndexingMap { loops: read.loops, subscripts: (0..written.loops).map(subscript).collect() }
}

fn write_subscript<'c>(b: &Builder<'c>, subscript: &Subscript) -> Value<'c> {
    if let Some(r#loop) = subscript.as_loop() {
        return b.loop_index(r#loop);
    }
    let number = |number| b.integer(b.index_type(), number);
    let moving = subscript.steps.iter().enumerate().filter(|(_, step)| **step != 0);
    moving.fold(number(subscript.offset), |sum, (r#loop, &step)| {
        b.binary("arith.addi", sum, b.binary("arith.muli", b.loop_index(r#loop), number(step)))
    })
}
