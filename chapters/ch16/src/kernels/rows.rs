//! A chain of nests over the same rows, such as a softmax, as one kernel with a team for each row.
//!
//! Every member gets each total. An element in between is computed again wherever it is wanted, which
//! costs less than to store it and wait for the others.

use mountain_goat_bridge::{Result, Value};
use mountain_goat_optimizer::back_end::{InputId, LoopId, Role};

use super::teams::{self, Member};
use super::work::{Point, Source, Work};
use crate::grid::{self, Int, MAX_ROUNDS};
use crate::mapping::Team;

pub fn write<'c>(works: &'c [Work<'c>], team: Team) -> Result {
    let passes = Vec::from_iter(works.iter().filter(|work| reduces(work) || work.output.is_some()));
    for work in &passes {
        grid::limit(
            length(work),
            MAX_ROUNDS / passes.len() * team.size,
            "elements in each of these rows",
        )?;
    }
    let reductions = works.iter().filter(|work| reduces(work)).filter_map(Work::reduction);
    let types = Vec::from_iter(reductions.map(|(_, r#type)| r#type));
    teams::launch("rows", works[0].count(&[LoopId::FIRST]), team, &types, |member| {
        let mut row = Row { works, number: member.job, totals: Vec::new() };
        (0..works.len()).for_each(|position| row.run(member, position));
    });
    Ok(())
}

struct Row<'c> {
    works: &'c [Work<'c>],
    number: Int<'c>,
    /// For each nest that has run, its one element in this row if it reduces.
    totals: Vec<Option<Value<'c>>>,
}

/// For each nest, its element in some column, once that has been computed.
type Known<'c> = Vec<Option<Value<'c>>>;

impl<'c> Row<'c> {
    // ANCHOR: run
    fn run(&mut self, member: &Member<'_, 'c>, position: usize) {
        let work = &self.works[position];
        let Some(reduction) = work.reduction().filter(|_| reduces(work)) else {
            if work.output.is_some() {
                member.for_each(length(work), |column| {
                    let element = self.element(position, column, &mut self.known());
                    work.store(element, &self.point(column));
                });
            }
            return self.totals.push(None);
        };
        let total = member.reduce(
            reduction,
            self.totals.iter().flatten().count(),
            length(work),
            |column| {
                let mut known = self.known();
                work.term(|input| self.read(work, input, column, &mut known)).expect("it reduces")
            },
        );
        let (first, mut known) = (work.code.int(0), self.known());
        let read = |input| self.read(work, input, first, &mut known);
        let result = work.after_total(work.task.body.result, Some(total), read);
        if work.output.is_some() {
            member.leads().then(|| work.store(result, &self.point(first)));
        }
        self.totals.push(Some(result));
    }
    // ANCHOR_END: run

    fn element(&self, position: usize, column: Int<'c>, known: &mut Known<'c>) -> Value<'c> {
        if let Some(element) = known[position] {
            return element;
        }
        let work = &self.works[position];
        let mut read = |input| self.read(work, input, column, known);
        let total = work.term(&mut read);
        let element = work.after_total(work.task.body.result, total, read);
        *known[position].insert(element)
    }

    fn read(
        &self,
        work: &Work<'c>,
        input: InputId,
        column: Int<'c>,
        known: &mut Known<'c>,
    ) -> Value<'c> {
        match work.sources[input] {
            Source::Earlier(position) => self.element(position, column, known),
            _ => work.read(input, &self.point(column)),
        }
    }

    fn known(&self) -> Known<'c> {
        (0..self.works.len()).map(|position| self.totals.get(position).copied().flatten()).collect()
    }

    fn point(&self, column: Int<'c>) -> Point<'c> {
        [self.number, column].into_iter().collect()
    }
}

fn reduces(work: &Work) -> bool {
    work.task.nest.loops.has(Role::Reduction)
}

fn length<'c>(work: &Work<'c>) -> Int<'c> {
    work.count(&[LoopId::FIRST + 1])
}
