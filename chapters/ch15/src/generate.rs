//! What a run does with a model: go on with a prompt, or say how well it predicts one.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use mountain_goat_bridge::Result;
use mountain_goat_driver::{output, report_profile};
use mountain_goat_tensor::{TensorView, npy};

use crate::sample::log_chance;
use crate::speed::Times;
use crate::{Caching, Model, Sampler, Vocabulary};

/// A prompt, and what to do with it.
pub struct Job {
    pub vocabulary: Vocabulary,
    pub prompt: Vec<u32>,
    /// The most tokens to write.
    pub tokens: usize,
    pub caching: Caching,
    /// A folder for the scores that each token was drawn by.
    pub output: Option<PathBuf>,
}

impl Job {
    pub fn write(&self, model: &Model, mut sampler: Sampler) -> Result<Times> {
        let (config, mut times, mut all_scores) = (model.config(), Times::default(), Vec::new());
        let mut speller = self.vocabulary.speller(&self.prompt);
        // The last token is never read.
        let room = self.prompt.len().saturating_add(self.tokens.saturating_sub(1));
        let mut text = model.begin(room.min(config.context))?.with_caching(self.caching);

        // ANCHOR: write
        let mut last = None;
        for _ in 0..self.tokens {
            if text.room() == 0 {
                output::note(&format!("the model's context of {} tokens is full", config.context));
                break;
            }
            let fresh = last.as_ref().map_or(&self.prompt[..], std::slice::from_ref);
            let (start, count) = (Instant::now(), fresh.len());
            let scores = text.feed(fresh)?;
            add(
                if last.is_none() { &mut times.prompt } else { &mut times.generation },
                count,
                start,
            );
            all_scores.extend(self.output.iter().flat_map(|_| scores));

            let token = *last.insert(sampler.draw(scores));
            if config.ends.contains(&token) {
                break;
            }
            output::print(speller.spell(token)?)?;
        }
        // ANCHOR_END: write
        output::print(speller.finish()? + "\n")?;
        self.save(&all_scores, config.vocabulary)?;
        Ok(times)
    }

    fn save(&self, scores: &[f32], vocabulary: usize) -> Result {
        let Some(folder) = &self.output else { return Ok(()) };
        output::make_folder(folder)?;
        let shape = [scores.len() / vocabulary, vocabulary];
        output::write(&folder.join("output_0.npy"), npy::write(TensorView::new(&shape, scores)?))
    }

    /// Among how many equally likely tokens the model might as well have guessed, on average.
    pub fn perplexity(&self, model: &Model) -> Result<f64> {
        let (mut text, mut total) = (model.begin(self.prompt.len())?, 0.0);
        for pair in self.prompt.windows(2) {
            total -= log_chance(text.feed(&pair[..1])?, pair[1]);
        }
        Ok((total / (self.prompt.len() - 1) as f64).exp())
    }

    /// Shows the kernels' shares of the whole prompt, and then of its last token alone.
    pub fn profile(&self, model: &Model) -> Result {
        let mut text = model.begin(self.prompt.len())?.with_caching(self.caching);
        for (past, what) in [(0, "the prompt"), (self.prompt.len() - 1, "its last token alone")] {
            output::say(&format!("{what}:"));
            report_profile(|| {
                text.truncate(past);
                text.feed(&self.prompt[past..]).map(drop)
            })?;
        }
        Ok(())
    }
}

fn add((tokens, time): &mut (usize, Duration), count: usize, start: Instant) {
    *tokens += count;
    *time += start.elapsed();
}
