//! Timing calls against each other.

use std::thread;
use std::time::Duration;

use anyhow::Result;

use crate::affinity::on_first_cpu;
use crate::race::Samples;

/// Quick calls are timed in batches that take about this many seconds.
const BATCH: f64 = 0.01;
/// Each runner has at least this many turns, unless that would take more seconds than `PATIENCE`.
const MIN_TURNS: usize = 5;
const PATIENCE: f64 = 2.0;
/// OpenMP's threads go to sleep after 200 ms.
const REST: Duration = Duration::from_millis(250);

/// Something that is ready to be called again and again.
pub trait Runner {
    /// The seconds that so many calls take.
    fn time(&mut self, calls: u32) -> Result<f64>;

    /// Whether it needs more than one CPU.
    fn is_threaded(&self) -> bool {
        false
    }
}

/// The seconds that one call of each runner takes. They take turns, so that a change in the machine's
/// load falls on all of them, until each has run for `seconds`.
pub fn take_turns(runners: &mut [&mut dyn Runner], seconds: f64) -> Result<Vec<Samples>> {
    let mut all: Vec<_> = runners.iter().map(|_| Record::default()).collect();
    let is_due = |it: &Record| it.spent < if it.turns <= MIN_TURNS { PATIENCE } else { seconds };
    while all.iter().any(is_due) {
        for (runner, record) in runners.iter_mut().zip(&mut all).filter(|it| is_due(it.1)) {
            let calls = record.calls.max(1);
            let took = match runner.is_threaded() {
                true => runner.time(calls)?,
                false => on_first_cpu(|| runner.time(calls))??,
            };
            let each = took / f64::from(calls);
            // The first turn warms up.
            if record.turns > 0 {
                record.samples.push(each);
                record.spent += took;
            }
            (record.calls, record.turns) = ((BATCH / each) as u32, record.turns + 1);
        }
    }
    Ok(all.into_iter().map(|it| it.samples).collect())
}

/// [`take_turns`] for runners with threads that wait busily after a call, and would take CPUs from the
/// next runner. Each turn begins with a rest that outlasts that, and with a call that is not timed.
pub fn take_rested_turns(runners: &mut [&mut dyn Runner], turns: usize) -> Result<Vec<Samples>> {
    let mut all: Vec<_> = runners.iter().map(|_| Samples::default()).collect();
    for _ in 0..turns {
        for (runner, samples) in runners.iter_mut().zip(&mut all) {
            thread::sleep(REST);
            runner.time(1)?;
            let calls = (REST.as_secs_f64() / runner.time(1)?).ceil() as u32;
            samples.push(runner.time(calls)? / f64::from(calls));
        }
    }
    Ok(all)
}

#[derive(Default)]
struct Record {
    samples: Samples,
    /// The size of the next batch.
    calls: u32,
    turns: usize,
    spent: f64,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds for a call, and the number of turns so far.
    struct Steady(f64, usize);

    impl Runner for Steady {
        fn time(&mut self, calls: u32) -> Result<f64> {
            self.1 += 1;
            Ok(self.0 * f64::from(calls))
        }
    }

    #[test]
    fn quick_calls_are_batched_and_slow_ones_get_few_turns() {
        let (mut quick, mut slow) = (Steady(1.0 / 1024.0, 0), Steady(0.25, 0));
        let seconds = take_turns(&mut [&mut quick, &mut slow], 0.1).unwrap();
        assert_eq!([seconds[0].median(), seconds[1].median()], [quick.0, slow.0]);
        assert_eq!([quick.1, slow.1], [12, 1 + MIN_TURNS]);

        let mut very_slow = Steady(4.0, 0);
        take_turns(&mut [&mut very_slow], 0.1).unwrap();
        assert_eq!(very_slow.1, 2);
    }
}
