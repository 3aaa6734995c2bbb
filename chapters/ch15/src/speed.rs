//! `--bench`: how fast a model has run, beside how fast memory would let it.

use std::hint::black_box;
use std::iter::zip;
use std::thread;
use std::time::{Duration, Instant};

use mountain_goat_driver::output::say;

/// More than the caches of most CPUs hold.
const BYTES: usize = 300_000_000;
const ROUNDS: usize = 8;

// ANCHOR: bandwidth
/// The bytes in a second that so many threads can read, when they do nothing else. It is the best of a few tries.
pub fn bandwidth(threads: usize) -> f64 {
    let words = vec![1_u64; BYTES / size_of::<u64>()];
    let read_all = |_| {
        let start = Instant::now();
        thread::scope(|scope| {
            for share in words.chunks(words.len().div_ceil(threads)) {
                scope.spawn(move || black_box(read(share)));
            }
        });
        BYTES as f64 / start.elapsed().as_secs_f64()
    };
    (0..ROUNDS).map(read_all).fold(0.0, f64::max)
}

/// Four parts are read in step. Along one alone, a core does not ask for all that memory could bring.
fn read(words: &[u64]) -> [u64; 8] {
    let lines = words.as_chunks::<8>().0;
    let mut all = [0; 8];
    for i in 0..lines.len() / 4 {
        for part in 0..4 {
            zip(&mut all, lines[part * (lines.len() / 4) + i]).for_each(|(all, word)| *all |= word);
        }
    }
    all
}
// ANCHOR_END: bandwidth

/// What a run has taken.
#[derive(Default)]
pub struct Times {
    /// To compile and to load.
    pub start: Duration,
    pub prompt: (usize, Duration),
    pub generation: (usize, Duration),
}

impl Times {
    pub fn report(&self, bytes_per_token: usize, threads: usize) {
        let rate = |(tokens, time): (usize, Duration)| tokens as f64 / time.as_secs_f64();
        say(&format!("start       {:.2?} to compile and to load", self.start));
        say(&format!("prompt      {} tokens, at {:.1} a second", self.prompt.0, rate(self.prompt)));
        if self.generation.0 > 0 {
            let (read, limit) =
                (rate(self.generation) * bytes_per_token as f64, bandwidth(threads));
            say(&format!(
                "generation  {} tokens, at {:.1} a second",
                self.generation.0,
                rate(self.generation)
            ));
            say(&format!(
                "memory      {:.1} MB of weights for each, at {:.1} GB/s: {:.0}% of the measured bandwidth, {:.1} GB/s",
                bytes_per_token as f64 / 1e6,
                read / 1e9,
                100.0 * read / limit,
                limit / 1e9
            ));
        }
    }
}
