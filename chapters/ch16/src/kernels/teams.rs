//! Reductions. Each member of a team folds a share of the terms, and a tree in shared memory joins those.

use mountain_goat_bridge::{Index, Result, Type, Value};
use mountain_goat_optimizer::back_end::Combiner;

use super::Work;
use crate::grid::{self, Guard, Int, MAX_COUNT, MAX_ROUNDS, THREADS, Thread};
use crate::mapping::Team;

/// A thread, as one of a team.
pub struct Member<'a, 'c> {
    thread: &'a Thread<'c>,
    team: Team,
    /// The number of the team's job. A team that has none repeats the last, since every thread of a
    /// workgroup must reach its barriers.
    pub job: Int<'c>,
    pub has_job: Guard<'c>,
    /// Its number in the team.
    rank: Int<'c>,
}

/// Gives each of so many jobs a team. Each of `totals` is the type of one reduction that they make.
pub fn launch<'c>(
    name: &str,
    jobs: Int<'c>,
    team: Team,
    totals: &[Type<'c>],
    body: impl FnOnce(&Member<'_, 'c>),
) {
    let teams = THREADS / team.size;
    let shared =
        Vec::from_iter(totals.iter().filter(|_| team.size > 1).map(|&total| (THREADS, total)));
    grid::launch(name, jobs.div_ceil(teams), &shared, |thread| {
        let (number, rank) = match team.is_interleaved {
            true => (thread.id % teams, thread.id / teams),
            false => (thread.id / team.size, thread.id % team.size),
        };
        let job = thread.group * teams + number;
        let has_job = Guard::inside(job, jobs, teams);
        body(&Member { thread, team, job: job.min(jobs - 1), has_job, rank });
    });
}

impl<'c> Member<'_, 'c> {
    // ANCHOR: reduce
    /// Combines so many terms, with the help of the shared buffer `which`. Every member gets the total.
    pub fn reduce(
        &self,
        (combiner, r#type): (Combiner, Type<'c>),
        which: usize,
        terms: Int<'c>,
        term: impl Fn(Int<'c>) -> Value<'c>,
    ) -> Value<'c> {
        let (code, size, me) = (terms.code(), self.team.size, self.thread.id);
        let combine = |x, y| combiner.apply(&code.b(), x, y);
        let nothing = vec![combiner.neutral(&code.b(), r#type)];
        let mine = code.fold(terms.div_ceil(size), nothing, |round, so_far| {
            let number = round * size + self.rank;
            vec![
                Guard::inside(number, terms, size)
                    .or(so_far[0], || combine(so_far[0], term(number))),
            ]
        })[0];
        let Some(&totals) = self.thread.shared.get(which) else { return mine };

        // In each step, the lower half of those who are left takes over from the upper half.
        let apart = if self.team.is_interleaved { THREADS / size } else { 1 };
        grid::store(mine, totals, me);
        grid::barrier(code);
        for half in (0..size.ilog2()).rev().map(|step| 1_usize << step) {
            Guard::below(self.rank, half).then(|| {
                let both = combine(grid::load(totals, me), grid::load(totals, me + half * apart));
                grid::store(both, totals, me);
            });
            grid::barrier(code);
        }
        grid::load(totals, me - self.rank * apart)
    }
    // ANCHOR_END: reduce

    /// Shares so many elements among the members.
    pub fn for_each(&self, count: Int<'c>, body: impl FnOnce(Int<'c>)) {
        count.code().repeat(count.div_ceil(self.team.size), |round| {
            let number = round * self.team.size + self.rank;
            (self.has_job & Guard::inside(number, count, self.team.size)).then(|| body(number));
        });
    }

    /// Holds for the one member that is to store a total.
    pub fn leads(&self) -> Guard<'c> {
        if self.team.size == 1 { self.has_job } else { self.has_job & Guard::below(self.rank, 1) }
    }
}

pub fn write<'c>(work: &'c Work<'c>, team: Team) -> Result {
    let (reduction, pools) =
        (work.reduction().expect("teams reduce"), work.task.body.pooling.is_some());
    if pools {
        grid::limit(
            work.windows() * work.terms().div_ceil(team.size),
            MAX_ROUNDS,
            "rounds in a thread",
        )?;
    }
    launch("reduce", work.outputs(), team, &[reduction.1], |member| {
        work.finish_one(member.leads(), &work.point_of_output(member.job), |point| {
            let total =
                member.reduce(reduction, 0, work.terms(), |number| term(work, point, number));
            // The next place of the window reuses the shared buffer.
            if pools {
                grid::barrier(work.code);
            }
            Some(total)
        });
    });
    Ok(())
}

// ANCHOR: split
/// Workgroups cannot wait for each other. So one launch reduces parts of the terms, and a second those totals.
pub fn write_split<'c>(work: &'c Work<'c>, team: Team, rounds: usize) -> Result {
    let (reduction, length) = (work.reduction().expect("teams reduce"), team.size * rounds);
    let (outputs, parts) = (work.outputs(), work.terms().div_ceil(length));
    let jobs = outputs * parts;
    grid::limit(jobs, MAX_COUNT, "partial sums")?;
    let size =
        jobs.known().map_or_else(|| jobs.value().into(), |jobs| Index::Static(jobs as usize));
    let partial = *work.code.b().alloc(&[size], reduction.1);

    launch("reduce_parts", jobs, team, &[reduction.1], |member| {
        let (point, first) =
            (work.point_of_output(member.job % outputs), member.job / outputs * length);
        let terms = (work.terms() - first).min(length);
        let total = member.reduce(reduction, 0, terms, |number| term(work, &point, first + number));
        member.leads().then(|| grid::store(total, partial, member.job));
    });
    let whole_group = Team { size: THREADS, is_interleaved: false };
    launch("join_parts", outputs, whole_group, &[reduction.1], |member| {
        work.finish_one(member.leads(), &work.point_of_output(member.job), |_| {
            Some(member.reduce(reduction, 0, parts, |part| {
                grid::load(partial, part * outputs + member.job)
            }))
        });
    });
    Ok(())
}
// ANCHOR_END: split

fn term<'c>(work: &Work<'c>, point: &super::work::Point<'c>, number: Int<'c>) -> Value<'c> {
    work.only_term(&work.point_of_term(point, number)).expect("teams reduce")
}
