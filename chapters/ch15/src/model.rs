//! A compiled model with its weights, and a text that it has read so far.

use std::{array, panic, thread};

use clap::ValueEnum;
use mountain_goat_bridge::{Result, bail, ensure};
use mountain_goat_runtime::Target;
use mountain_goat_tensor::{DType, Function, Tensor, TensorView};

use crate::program::Llama;
use crate::weights::{self, Weights};
use crate::{Checkpoint, Config, Format};

/// It never changes, so any number of texts can share it, on any threads.
pub struct Model {
    config: Config,
    function: Function,
    weights: Vec<Tensor>,
    /// How many scores the function returns, of which the first `config.vocabulary` count.
    scores: usize,
}

/// What becomes of a text's keys and values between one token and the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Caching {
    /// each token has the whole text computed again
    None,
    /// the cache is lent to each call, which returns a new one
    Copied,
    /// the cache is given away, and comes back
    #[default]
    InPlace,
}

/// The tokens that a model has read, and what it has kept of them.
pub struct Text<'m> {
    model: &'m Model,
    caching: Caching,
    tokens: Vec<i32>,
    /// The scores, the keys and the values.
    results: [Tensor; 3],
}

impl Model {
    /// Compiles `llama.toy` for a checkpoint, and loads its weights. Without a format, they keep that of the file.
    pub fn load(checkpoint: &Checkpoint, format: Option<Format>, target: &Target) -> Result<Self> {
        let (program, weights) = (Llama::built_in()?, Weights::plan(checkpoint, format, target)?);
        Self::assemble(&weights, || program.compile(&weights, target))
    }

    /// The compiler needs only the types of the weights, so another thread loads them meanwhile.
    pub(crate) fn assemble(
        plan: &Weights,
        compile: impl FnOnce() -> Result<Function>,
    ) -> Result<Self> {
        let (function, weights) = thread::scope(|scope| {
            let loader = scope.spawn(|| plan.load());
            (compile(), loader.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
        });
        let (config, function, weights) = (plan.config().clone(), function?, weights?);
        let scores = match &function.prototype().results[..] {
            [scores, _, _] if scores.dtype == DType::F32 && scores.sizes.len() == 1 => {
                scores.sizes[0].known()
            }
            _ => None,
        };
        let Some(scores) = scores.filter(|&count| count >= config.vocabulary) else {
            bail!(
                "a model must return an f32 for each token of its vocabulary, and then the cache"
            );
        };
        Ok(Self { config, function, weights, scores })
    }

    /// Its sizes.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The bytes of weights that every token has to read. Of the embedding, it needs only a row.
    pub fn bytes_per_token(&self) -> usize {
        self.weights[1..].iter().map(|tensor| tensor.view().as_bytes().len()).sum()
    }

    /// An empty text, with room for so many tokens.
    pub fn begin(&self, room: usize) -> Result<Text<'_>> {
        let Config { layers, key_heads, width, context, .. } = self.config;
        ensure!(
            room <= context,
            "{room} tokens are beyond the model's context, which holds {context}"
        );
        let cache = || Tensor::zeros(DType::F32, &[layers, key_heads, room, width]);
        let results = [Tensor::zeros(DType::F32, &[self.scores])?, cache()?, cache()?];
        Ok(Text {
            model: self,
            caching: Caching::default(),
            tokens: Vec::with_capacity(room),
            results,
        })
    }
}

impl Text<'_> {
    /// The same, with a slower way to get the same scores.
    pub fn with_caching(self, caching: Caching) -> Self {
        Self { caching, ..self }
    }

    /// How many more tokens there is room for.
    pub fn room(&self) -> usize {
        self.results[1].shape()[2] - self.tokens.len()
    }

    /// Forgets all but so many tokens. Their places in the cache will simply be written again.
    pub fn truncate(&mut self, length: usize) {
        self.tokens.truncate(length);
    }

    /// Reads further tokens, in one batch. Gives a score for each token that could come next.
    pub fn feed(&mut self, fresh: &[u32]) -> Result<&[f32]> {
        let (vocabulary, past) = (self.model.config.vocabulary, self.tokens.len());
        ensure!(!fresh.is_empty(), "the model needs at least one token to go on from");
        ensure!(
            fresh.len() <= self.room(),
            "the text has room for {} more tokens, and not for {}",
            self.room(),
            fresh.len()
        );
        if let Some(token) = fresh.iter().find(|&&token| token as usize >= vocabulary) {
            bail!("there is no token {token}: the model has {vocabulary}");
        }
        self.tokens.extend(fresh.iter().map(|&token| token as i32));
        let outcome = self.call(if self.caching == Caching::None { 0 } else { past });
        outcome.inspect_err(|_| self.tokens.truncate(past))?;

        let scores = &self.results[0].as_slice::<f32>()?[..vocabulary];
        ensure!(
            !scores.iter().fold(false, |any, it| any | it.is_nan()),
            "the model's scores are NaN; are its weights damaged?"
        );
        Ok(scores)
    }

    // ANCHOR: call
    fn call(&mut self, past: usize) -> Result {
        let (Model { function, weights, .. }, (seen, fresh)) =
            (self.model, self.tokens.split_at(past));
        let shapes = [[seen.len()], [fresh.len()]];
        let tokens = [TensorView::new(&shapes[0], seen)?, TensorView::new(&shapes[1], fresh)?];
        let borrowed: [_; weights::COUNT + 2] = array::from_fn(|i| {
            weights.get(i).map_or_else(|| tokens[i - weights::COUNT], Tensor::view)
        });

        if self.caching != Caching::Copied {
            return function
                .call_donating(&borrowed, &mut self.results.each_mut().map(Tensor::view_mut));
        }
        // ANCHOR_END: call
        let [_, keys, values] = self.results.each_ref().map(Tensor::view);
        let results =
            function.call(&[&borrowed[..weights::COUNT], &[keys, values], &tokens].concat())?;
        self.results.iter_mut().zip(results).for_each(|(old, new)| *old = new);
        Ok(())
    }
}
