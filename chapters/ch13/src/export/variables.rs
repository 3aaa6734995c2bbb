//! Which values share a variable. If a jump's operand shares one with its argument, it needs no copy.

use std::collections::HashMap;
use std::iter::successors;
use std::ops::Range;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Block, Op, Value};

use crate::graph::Graph;
use crate::loops::Loops;

/// Values go by their ids, and a variable by the id of one of its values.
#[derive(Default)]
pub struct Variables<'c> {
    /// For a value, another in the same variable, until that is the one that stands for it.
    merged_into: HashMap<usize, usize>,
    lifetimes: HashMap<usize, Lifetime<'c>>,
    numbers: HashMap<usize, usize>,
}

/// When a variable holds something that will be read, block by block.
type Lifetime<'c> = HashMap<Block<'c>, Vec<Range<Time>>>;

/// A block's arguments are written at 0. Each op then takes one step to read, and one to write.
type Time = usize;

impl<'c> Variables<'c> {
    // ANCHOR: coalesce
    pub fn coalesce(graph: &Graph<'c>, loops: &Loops<'c>) -> Self {
        let (mut variables, clock) = (Self::default(), Clock::of(graph));
        let mut edges: Vec<_> = graph.nodes.iter().flat_map(|node| &node.incoming).collect();
        // One merge may rule out another, so the copies that would run most often go first.
        edges.sort_by(|x, y| loops.frequency(y.source()).total_cmp(&loops.frequency(x.source())));
        for edge in edges {
            for pair in edge.target().arguments().into_iter().zip(edge.passed()) {
                let [x, y] = <[Value; 2]>::from(pair).map(|value| {
                    let variable = variables.find(value);
                    variables
                        .lifetimes
                        .entry(variable)
                        .or_insert_with(|| clock.lifetime(graph, value));
                    variable
                });
                variables.merge_unless_overlapping(x, y);
            }
        }
        variables
    }

    fn merge_unless_overlapping(&mut self, x: usize, y: usize) {
        let (short, long) =
            if self.lifetimes[&x].len() < self.lifetimes[&y].len() { (x, y) } else { (y, x) };
        if x == y || overlap(&self.lifetimes[&short], &self.lifetimes[&long]) {
            return;
        }
        self.merged_into.insert(short, long);
        for (block, spans) in self.lifetimes.remove(&short).into_iter().flatten() {
            self.lifetimes.entry(long).or_default().entry(block).or_default().extend(spans);
        }
    }
    // ANCHOR_END: coalesce

    pub fn name(&mut self, value: Value<'c>) -> String {
        let (variable, next) = (self.find(value), self.numbers.len());
        format!("v{}", self.numbers.entry(variable).or_insert(next))
    }

    fn find(&self, value: Value<'c>) -> usize {
        let chain = successors(Some(value.id()), |id| self.merged_into.get(id).copied());
        chain.last().expect("it begins with the value")
    }
}

fn overlap<'c>(short: &Lifetime<'c>, long: &Lifetime<'c>) -> bool {
    let meets = |block, x: &Range<Time>| {
        long.get(block).into_iter().flatten().any(|y| x.start < y.end && y.start < x.end)
    };
    short.iter().any(|(block, spans)| spans.iter().any(|span| meets(block, span)))
}

/// Where and when each value is written, and each op reads.
#[derive(Default)]
struct Clock<'c> {
    writes: HashMap<usize, (Block<'c>, Time)>,
    reads: HashMap<Op<'c>, (Block<'c>, Time)>,
}

impl<'c> Clock<'c> {
    fn of(graph: &Graph<'c>) -> Self {
        let mut clock = Self::default();
        for block in graph.nodes.iter().map(|node| node.block) {
            clock.writes.extend(block.arguments().into_iter().map(|it| (it.id(), (block, 0))));
            for (op, time) in block.ops().into_iter().zip((1..).step_by(2)) {
                clock.reads.insert(op, (block, time));
                clock.writes.extend(op.results().map(|it| (it.id(), (block, time + 1))));
            }
        }
        clock
    }

    // ANCHOR: lifetime
    /// Goes backwards from each use, until it meets the definition.
    fn lifetime(&self, graph: &Graph<'c>, value: Value<'c>) -> Lifetime<'c> {
        let (home, written) = self.writes[&value.id()];
        let mut spans = HashMap::from([(home, written..written + 1)]);
        let reads = value.users().into_iter().filter_map(|user| self.reads.get(&user));
        let mut pending: Vec<_> = reads.map(|&(block, time)| (block, time + 1)).collect();
        while let Some((block, end)) = pending.pop() {
            let span = spans.entry(block).or_insert_with(|| {
                pending.extend(graph[block].incoming.iter().map(|edge| (edge.source(), Time::MAX)));
                0..end
            });
            span.end = span.end.max(end);
        }
        spans.into_iter().map(|(block, span)| (block, vec![span])).collect()
    }
    // ANCHOR_END: lifetime
}
