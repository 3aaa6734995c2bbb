//! The functions that a recurrent layer can apply to its gates.

use mountain_goat_bridge::{Result, bail, ensure};
use nn::Term;

use crate::import::call::Call;
use crate::import::{elementwise as e, functions as f};

type Formula = for<'c> fn(Term<'c>, f64, f64) -> Result<Term<'c>>;

/// The name, the defaults of the alpha and the beta that it takes, and the formula.
#[rustfmt::skip]
const FUNCTIONS: &[(&str, &[f32], Formula)] = &[
    ("Affine", &[1.0, 0.0], |x, alpha, beta| x.mul(alpha)?.add(beta)),
    ("Elu", &[1.0], |x, alpha, _| e::elu(x, alpha)),
    ("HardSigmoid", &[0.2, 0.5], |x, alpha, beta| e::ramp(x, alpha, beta)),
    ("LeakyRelu", &[0.01], |x, alpha, _| e::leaky(x, alpha)),
    ("Relu", &[], |x, _, _| x.max(0.0)),
    ("ScaledTanh", &[1.0, 1.0], |x, alpha, beta| x.mul(beta)?.apply("tanh")?.mul(alpha)),
    ("Sigmoid", &[], |x, _, _| e::sigmoid(x)),
    ("Softplus", &[], |x, _, _| e::softplus(x)),
    ("Softsign", &[], |x, _, _| f::softsign(x)),
    ("Tanh", &[], |x, _, _| x.apply("tanh")),
    ("ThresholdedRelu", &[1.0], |x, alpha, _| f::thresholded_relu(x, alpha)),
];

pub struct Activation {
    formula: Formula,
    alpha: f64,
    beta: f64,
}

impl Activation {
    /// Those of each direction in turn. A function that takes an alpha or a beta takes the next one.
    pub fn all(call: &Call, defaults: &[&str], directions: usize) -> Result<Vec<Self>> {
        let (given, count) = (call.text("activations")?, defaults.len() * directions);
        let names = match given.as_deref() {
            None | Some("") => defaults.repeat(directions),
            Some(list) => list.split(',').collect(),
        };
        // The standard's own default for an `RNN` has two, whatever the direction.
        ensure!(
            [count, 2 * defaults.len()].contains(&names.len()),
            "needs {count} `activations`, but has {}",
            names.len()
        );
        let list = |name| Result::<_>::Ok(call.float_list(name)?.unwrap_or_default().into_iter());
        let (mut alphas, mut betas) = (list("activation_alpha")?, list("activation_beta")?);
        let named = |name: &&str| {
            let Some(&(_, defaults, formula)) =
                FUNCTIONS.iter().find(|row| row.0.eq_ignore_ascii_case(name))
            else {
                bail!("has the activation `{name}`, which the standard does not have");
            };
            let alpha = defaults.first().map_or(0.0, |&it| alphas.next().unwrap_or(it));
            let beta = defaults.get(1).map_or(0.0, |&it| betas.next().unwrap_or(it));
            Ok(Self { formula, alpha: alpha.into(), beta: beta.into() })
        };
        names[..count].iter().map(named).collect()
    }

    pub fn apply<'c>(&self, x: Term<'c>) -> Result<Term<'c>> {
        (self.formula)(x, self.alpha, self.beta)
    }
}
