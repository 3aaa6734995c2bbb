//! Gives constant tensors their locations back.
//!
//! Upstream's canonicalizer drops the location of a constant that it moves, and keeps at most one
//! when it merges or folds several. That suits a debugger, but a reader wants to follow a weight.

use std::collections::{BTreeSet, HashMap, HashSet};

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dense, Editor, Location, Module, Op, Place};

/// What a module's constants were before a stage.
#[derive(Default)]
pub struct Constants {
    /// Where the constants are that hold some elements, by the address of those.
    holders: HashMap<usize, Positions>,
    /// For an op's position, those of its operands that are known at compile time.
    operands: HashMap<Position, Positions>,
}

/// A file, a line and a column.
type Position = (String, usize, usize);
type Positions = BTreeSet<Position>;

impl Constants {
    pub fn of(module: &Module) -> Self {
        let (mut this, mut known) = (Self::default(), HashSet::new());
        for op in Op::root(module).descendants() {
            let makers = op.operands().filter_map(|it| it.defining_op());
            let makers: Vec<_> = makers.filter(|it| known.contains(it)).collect();
            if let Some(elements) = elements(op) {
                this.holders.entry(elements).or_default().extend(positions(op));
                known.insert(op);
            } else if !makers.is_empty() {
                for position in positions(op) {
                    let theirs = makers.iter().copied().flat_map(positions);
                    this.operands.entry(position).or_default().extend(theirs);
                }
                known.extend((makers.len() == op.operands().len()).then_some(op));
            }
        }
        this
    }

    /// After the stage, places each constant where those were that it stands for.
    pub fn relocate(&self, module: &Editor) {
        let ops = module.root().descendants();
        let constants: Vec<_> = ops.iter().filter_map(|&op| Some((op, elements(op)?))).collect();
        for &(op, elements) in &constants {
            add_positions(module, op, self.holders.get(&elements).into_iter().flatten());
        }
        let kept = ops.into_iter().flat_map(positions).collect();
        for (op, _) in constants {
            add_positions(module, op, self.folded_into(op, &kept));
        }
    }

    /// The positions that led to a constant or to its users, and that no op has kept.
    fn folded_into(&self, constant: Op, kept: &HashSet<Position>) -> BTreeSet<&Position> {
        let users = constant.result(0).users();
        let mut pending: Vec<_> = users.into_iter().chain([constant]).flat_map(positions).collect();
        let mut lost = BTreeSet::new();
        while let Some(position) = pending.pop() {
            let operands = self.operands.get(&position).into_iter().flatten();
            pending.extend(operands.filter(|&it| !kept.contains(it) && lost.insert(it)).cloned());
        }
        lost
    }
}

/// The address of a constant's elements. A context holds equal attributes only once.
fn elements(op: Op) -> Option<usize> {
    let is_leaf = op.operands().len() == 0 && op.results().len() == 1;
    let attributes = is_leaf.then(|| op.attributes())?;
    let (_, elements) = attributes.into_iter().find(|(_, it)| Dense::of(*it).is_some())?;
    Some(elements.to_raw().ptr.addr())
}

fn positions(op: Op) -> impl Iterator<Item = Position> {
    Place::all(op.location()).into_iter().map(|it| (it.file, it.line, it.column))
}

fn add_positions<'e, 'p>(
    module: &'e Editor,
    op: Op<'e>,
    more: impl IntoIterator<Item = &'p Position>,
) {
    let location =
        |(file, line, column): &Position| Location::new(op.context(), file, *line, *column);
    let all: Vec<_> = [op.location()].into_iter().chain(more.into_iter().map(location)).collect();
    module.set_location(op, module.before(op).fused_location(&all));
}
