//! Merges elementwise ops into the ops that use them.
//!
//! Unlike upstream's fusion, this never computes an element twice, leaves the operands of a matrix
//! product alone, and takes in an op with several users if they all end up in one nest.

use std::collections::{HashMap, HashSet};

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, LINALG};
use mountain_goat_bridge::{Dialect, Editor, Function, Op, Pass, Result, Shaped};

use crate::generic::{Generic, Input, loops_as_read};
use crate::machine::is_scheduled;
use crate::plan::is_pure;

/// A longer body, or one with more inputs, would run out of registers.
const MAX_STEPS: usize = 64;
const MAX_INPUTS: usize = 12;

/// `--fuse-nests`
pub struct FuseNests;

impl Pass for FuseNests {
    const NAME: &str = "fuse-nests";
    const DESCRIPTION: &str = "Merge elementwise linalg.generic ops into those that use them";
    const CREATES: &[Dialect] = &[ARITH, LINALG];

    fn run(module: &mut Editor) -> Result {
        if is_scheduled(module.root()) {
            return Ok(());
        }
        for block in module.root().find_all::<Function>().iter().flat_map(|it| it.blocks()) {
            let mut replacements = Vec::new();
            for Group { members, generic } in Block::new(&block).groups() {
                let b = module.before(members[0]);
                let origins: Vec<_> = members.iter().map(|it| it.location()).collect();
                let b = b.with_location(b.fused_location(&origins));
                replacements.push((members[0].result(0), *generic.write(&b)));
            }
            replacements.into_iter().for_each(|(old, new)| module.replace_uses(old, new));
        }
        module.erase_unused(is_pure);
        Ok(())
    }
}

/// An op, those that have been merged into it, and what they do together.
struct Group<'c> {
    members: Vec<Op<'c>>,
    generic: Generic<'c>,
}

struct Block<'c> {
    nests: Vec<(Op<'c>, Generic<'c>)>,
    /// For each op, its position among the nests and the number of its result's uses.
    facts: HashMap<Op<'c>, (usize, usize)>,
}

impl<'c> Block<'c> {
    fn new(ops: &[Op<'c>]) -> Self {
        let nests: Vec<_> = ops.iter().filter_map(|&op| Some((op, Generic::read(op)?))).collect();
        let fact =
            |(position, (op, _)): (_, &(Op<'c>, _))| (*op, (position, op.result(0).users().len()));
        Self { facts: nests.iter().enumerate().map(fact).collect(), nests }
    }

    /// Goes from the last op to the first, and lets each take in all that it can.
    fn groups(&self) -> Vec<Group<'c>> {
        let (mut groups, mut taken) = (Vec::new(), HashSet::<Op>::new());
        for (op, generic) in self.nests.iter().rev() {
            if taken.contains(op) {
                continue;
            }
            let mut group = Group { members: vec![*op], generic: generic.clone() };
            while let Some((producer, generic)) = self.grow(&group) {
                group.members.push(producer);
                group.generic = generic;
            }
            taken.extend(&group.members);
            groups.extend((group.members.len() > 1).then_some(group));
        }
        groups
    }

    /// An elementwise op that only the group uses, and the group's nest with that op merged in.
    fn grow(&self, group: &Group<'c>) -> Option<(Op<'c>, Generic<'c>)> {
        let consumer = Some(&group.generic).filter(|it| !it.is_contraction())?;
        consumer.inputs.iter().enumerate().find_map(|(index, input)| {
            let op = input.tensor?.defining_op()?;
            let &(position, uses) = self.facts.get(&op)?;
            let producer = &self.nests[position].1;
            let operands = group.members.iter().flat_map(|it| it.operands());
            let is_private = operands.filter(|&it| it == op.result(0)).count() == uses;
            let may_merge =
                producer.combiner.is_none() && is_private && reads_once(consumer, input);
            let merged = may_merge.then(|| merge(consumer, index, producer))?;
            is_workable(&merged).then_some((op, merged))
        })
    }
}

/// Whether a nest reads no element of an input twice, so that computing it there costs no more.
fn reads_once(nest: &Generic, input: &Input) -> bool {
    let moves = |it| input.map.axis_of(it).is_some() || nest.static_size(it) == Some(1);
    let is_same =
        |tensor: Option<Shaped>| tensor.map(|it| it.id()) == input.tensor.map(|it| it.id());
    (0..nest.loops()).all(moves)
        && nest.inputs.iter().filter(|it| is_same(it.tensor)).count() == 1
        && !is_same(Some(nest.output.0))
}

/// Each loop must still have an operand that says how long it is.
fn is_workable(nest: &Generic) -> bool {
    (0..nest.loops()).all(|it| nest.bounds(it).next().is_some())
        && nest.body.steps().len() <= MAX_STEPS
        && nest.inputs.len() <= MAX_INPUTS
}

/// The consumer, with the producer's body where it read one of its inputs.
fn merge<'c>(consumer: &Generic<'c>, replaced: usize, producer: &Generic<'c>) -> Generic<'c> {
    let mut merged = Generic { inputs: Vec::new(), body: Default::default(), ..consumer.clone() };
    let loops = loops_as_read(&producer.output.1, &consumer.inputs[replaced].map);
    let inner: Vec<_> =
        producer.inputs.iter().map(|it| merged.input(it.tensor, it.map.after(&loops))).collect();
    let outer = consumer.inputs.iter().enumerate();
    let outer: Vec<_> = outer
        .map(|(index, it)| (index != replaced).then(|| merged.input(it.tensor, it.map.clone())))
        .collect();

    let body = &mut merged.body;
    let element =
        body.splice(&producer.body, producer.term, |body, it| body.push(inner[it].clone()));
    merged.term = body.splice(&consumer.body, consumer.term, |body, it| {
        outer[it].clone().map_or(element, |step| body.push(step))
    });
    merged
}
