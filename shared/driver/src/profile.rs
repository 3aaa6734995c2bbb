//! `--profile`

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use mountain_goat_bridge::Result;
use mountain_goat_runtime::{KernelProfile, capture_prints, profile};

use crate::output;

const MEASURE: Duration = Duration::from_millis(500);

/// Repeats a call, and reports on standard error where its time goes. What the call prints is dropped.
pub fn report<T>(mut call: impl FnMut() -> Result<T>) -> Result {
    let (start, mut calls) = (Instant::now(), 0);
    let (outcome, mut kernels) = profile(|| {
        while start.elapsed() < MEASURE {
            capture_prints(&mut call).0?;
            calls += 1;
        }
        Ok(start.elapsed())
    });
    let whole: Duration = outcome?;
    let rest = whole.saturating_sub(kernels.iter().map(|kernel| kernel.time).sum());

    let row = |time: Duration, rate: &str, what: &str| {
        let (share, each) = (100.0 * time.div_duration_f64(whole), time / calls);
        output::say(&format!("{share:5.1}% {each:>9.1?} {rate:>14}  {what}"));
    };
    output::say(&format!(
        "{:>6} {:>9} {:>14}  kernel, and its source ops",
        "share", "time", "rate"
    ));
    kernels.sort_by_key(|kernel| Reverse(kernel.time));
    for kernel in &kernels {
        let runs = kernel.runs / calls as usize;
        let repeats = if runs > 1 { format!(", {runs} times") } else { String::new() };
        let sources = kernel.sources.replace(char::is_control, " ");
        row(kernel.time, &rate(kernel), &format!("{}{repeats}: {sources}", kernel.kernel));
    }
    row(rest, "", "outside the kernels: scalar code, allocation, and the timers");
    row(whole, "", &format!("the whole call, as the mean of {calls}"));
    Ok(())
}

/// A kernel that multiplies and adds is bound by arithmetic, and any other by memory.
fn rate(kernel: &KernelProfile) -> String {
    let nanoseconds = kernel.time.as_nanos().max(1) as f64;
    match kernel.operations {
        0.0 => format!("{:.1} GB/s", kernel.bytes / nanoseconds),
        operations => format!("{:.1} GFLOP/s", operations / nanoseconds),
    }
}
