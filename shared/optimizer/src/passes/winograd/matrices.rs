//! The three matrices of Winograd's method.
//!
//! To convolve is to multiply polynomials. That can be done by evaluating both at a few points,
//! multiplying the values, and interpolating. The last point is infinity, where a polynomial's value
//! is its leading coefficient.

use mountain_goat_tensor::raw::weighted_sum;

pub type Matrix = Vec<Vec<f64>>;

/// `results = output * ((filter * weights) ⊙ (input * elements))`, along one axis.
pub struct Matrices {
    pub input: Matrix,
    pub filter: Matrix,
    pub output: Matrix,
}

impl Matrices {
    /// For so many results of a filter with three weights.
    pub fn new(side: usize) -> Self {
        // Points near 1 and -1 keep the powers alike, and so lose the fewest digits.
        let points: &[f64] = match side {
            2 => &[0.0, 1.0, -1.0],
            _ => &[0.0, 0.625, -0.625, 1.5, -1.5],
        };
        let others =
            |k: usize| points.iter().enumerate().filter(move |&(l, _)| l != k).map(|(_, &p)| p);
        // The powers of each point, and then those of infinity.
        let powers = |count: usize, k: usize| -> Vec<f64> {
            let power =
                |n: usize| points.get(k).map_or(f64::from(n + 1 == count), |p| p.powi(n as i32));
            (0..count).map(power).collect()
        };
        let filter_row = |k: usize| {
            let divisor = points.get(k).map_or(1.0, |p| others(k).map(|q| p - q).product());
            powers(3, k).into_iter().map(|power| power / divisor).collect()
        };
        let all = || 0..side + 2;
        Self {
            input: all().map(|k| with_roots(others(k), side + 2)).collect(),
            filter: all().map(filter_row).collect(),
            output: (0..side).map(|i| all().map(|k| powers(side, k)[i]).collect()).collect(),
        }
    }

    /// From a plane of weights for each of the 3 by 3 places, to one for each pair of points.
    pub fn transform_filters(&self, weights: &[u8]) -> Vec<u8> {
        let mut transformed = Vec::with_capacity(self.filter.len().pow(2) * weights.len() / 9);
        for down in &self.filter {
            for across in &self.filter {
                let factors = Vec::from_iter((0..9).map(|at| down[at / 3] * across[at % 3]));
                transformed.append(&mut weighted_sum(weights, &factors));
            }
        }
        transformed
    }
}

/// So many coefficients of `(x - root) * (x - root) * ...`, from the constant on.
fn with_roots(roots: impl Iterator<Item = f64>, count: usize) -> Vec<f64> {
    let one = (0..count).map(|power| f64::from(power == 0)).collect();
    roots.fold(one, |old: Vec<f64>, root| {
        (0..count)
            .map(|n| n.checked_sub(1).map_or(0.0, |below| old[below]) - root * old[n])
            .collect()
    })
}
