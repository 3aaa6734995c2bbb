//! `--bench`

use std::time::{Duration, Instant};

use mountain_goat_bridge::Result;
use mountain_goat_runtime::capture_prints;

use crate::output;

const WARM_UP: Duration = Duration::from_millis(200);
const MEASURE: Duration = Duration::from_secs(1);
const FEWEST_SAMPLES: usize = 5;
/// A sample is enough calls to last this long, so that the clock's own cost does not count.
const SHORTEST_SAMPLE: Duration = Duration::from_micros(50);

/// Times a call over and over, and reports on standard error. What the call prints is dropped.
pub fn report<T>(compile_time: Duration, mut call: impl FnMut() -> Result<T>) -> Result {
    let mut sample = |calls: u32| -> Result<Duration> {
        let start = Instant::now();
        capture_prints(|| (0..calls).try_for_each(|_| call().map(drop))).0?;
        Ok(start.elapsed())
    };

    let (start, mut calls) = (Instant::now(), 1);
    while start.elapsed() < WARM_UP {
        if sample(calls)? < SHORTEST_SAMPLE {
            calls *= 2;
        }
    }
    let (start, mut times) = (Instant::now(), Vec::new());
    while start.elapsed() < MEASURE || times.len() < FEWEST_SAMPLES {
        times.push(sample(calls)? / calls);
    }

    times.sort_unstable();
    let [low, median, high] = [1, 5, 9].map(|tenths| times[times.len() * tenths / 10]);
    let runs = times.len() * calls as usize;
    output::say(&format!("compile: {compile_time:.1?}"));
    output::say(&format!(
        "run: median {median:.1?}, spread {low:.1?} to {high:.1?} (10th to 90th percentile), {runs} calls"
    ));
    Ok(())
}
