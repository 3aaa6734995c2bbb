//! From a score for every token to one token.

/// The token with the highest score, and of several the first.
pub fn most_likely(scores: &[f32]) -> u32 {
    let best = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    scores.iter().position(|&score| score == best).unwrap_or(0) as u32
}

/// The logarithm of the chance that some scores give to a token.
pub fn log_chance(scores: &[f32], token: u32) -> f64 {
    let best = scores[most_likely(scores) as usize];
    let total: f64 = scores.iter().map(|score| f64::from((score - best).exp())).sum();
    f64::from(scores[token as usize] - best) - total.ln()
}

/// Draws tokens by chance. The same seed gives the same ones.
pub struct Sampler {
    temperature: f32,
    top_p: f32,
    random: fastrand::Rng,
    /// Each token with its weight. It is kept so that a draw allocates nothing.
    candidates: Vec<(u32, f64)>,
}

impl Sampler {
    /// Scores are divided by the temperature, and 0 means the [most likely](most_likely) token. Only
    /// the likeliest tokens are drawn from, as few as have a chance of `top_p` between them.
    pub fn new(temperature: f32, top_p: f32, seed: u64) -> Self {
        Self { temperature, top_p, random: fastrand::Rng::with_seed(seed), candidates: Vec::new() }
    }

    // ANCHOR: draw
    /// The next token.
    pub fn draw(&mut self, scores: &[f32]) -> u32 {
        let best = most_likely(scores);
        if self.temperature == 0.0 {
            return best;
        }
        let weight =
            |score: &f32| f64::from(((score - scores[best as usize]) / self.temperature).exp());
        self.candidates.clear();
        self.candidates.extend((0..).zip(scores.iter().map(weight)));
        if self.top_p < 1.0 {
            self.candidates.sort_unstable_by(|x, y| y.1.total_cmp(&x.1).then(x.0.cmp(&y.0)));
            self.candidates.truncate(self.reach(self.top_p.into()) + 1);
        }
        let share = self.random.f64();
        self.candidates[self.reach(share)].0
    }

    /// The candidate at which the weights so far come to some share of them all.
    fn reach(&self, share: f64) -> usize {
        let mut weights = self.candidates.iter().map(|&(_, weight)| weight);
        let mut left = share * weights.clone().sum::<f64>();
        let is_enough = |weight| {
            left -= weight;
            left <= 0.0
        };
        weights.position(is_enough).unwrap_or(self.candidates.len() - 1)
    }
    // ANCHOR_END: draw
}
