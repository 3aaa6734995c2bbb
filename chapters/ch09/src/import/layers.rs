//! Matrix products and normalizations.

use mountain_goat_bridge::{Result, bail, ensure};
use mountain_goat_tensor::DType::{F32, F64};
use nn::{Dim, Number, Term, shapes};

use super::call::Call;
use super::elementwise::reciprocal;
use super::normalize::stashed;
use super::reductions::mean;

/// numpy's `matmul`: a vector is a matrix for the moment, and the batch axes broadcast.
pub fn matmul<'c>(x: Term<'c>, y: Term<'c>) -> Result<Term<'c>> {
    let (left, right) = (x.sizes(), y.sizes());
    let lhs = if let [depth] = left[..] { vec![1.into(), depth] } else { left.clone() };
    let rhs = if let [depth] = right[..] { vec![depth, 1.into()] } else { right.clone() };
    let (Some((x_batch, x_matrix)), Some((y_batch, y_matrix))) =
        (lhs.split_last_chunk::<2>(), rhs.split_last_chunk::<2>())
    else {
        bail!("cannot multiply tensors of the shapes {left:?} and {right:?}");
    };
    let batch = shapes::broadcast(x_batch, y_batch)?;
    let x = x.reshape(&lhs)?.broadcast(&[&batch[..], x_matrix].concat())?;
    let y = y.reshape(&rhs)?.broadcast(&[&batch[..], y_matrix].concat())?;
    let (rows, columns) =
        ((left.len() > 1).then_some(x_matrix[0]), (right.len() > 1).then_some(y_matrix[1]));
    x.matmul(y)?.reshape(&batch.into_iter().chain(rows).chain(columns).collect::<Vec<_>>())
}

/// `alpha * A * B + beta * C`. From opset 29, `A` may have any rank but 0.
pub fn gemm<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (a, b, c) = (call.input(0)?, call.input(1)?, call.optional(2));
    ensure!(
        b.rank() == 2 && (a.rank() == 2 || call.opset >= 29),
        "needs matrices, but has the shapes {:?} and {:?}",
        a.sizes(),
        b.sizes()
    );
    let factor = |x: Term<'c>, flag| {
        let mut order: Vec<_> = (0..x.rank() as i64).collect();
        if !call.flag(flag, false)? || x.rank() < 2 {
            return Ok(x);
        }
        order.swap(x.rank() - 2, x.rank() - 1);
        x.transpose(order)
    };
    let product = matmul(factor(a, "transA")?, factor(b, "transB")?)?;

    let (alpha, beta) = (call.float("alpha", 1.0)?, call.float("beta", 1.0)?);
    let is_exact = a.element().is_float() || (alpha.fract() == 0.0 && beta.fract() == 0.0);
    let scaled = |x: Term<'c>, by: f64| {
        let x = if is_exact { x } else { x.cast(F64)? };
        match by {
            1.0 => Ok(x),
            _ if x.element().is_float() => x.mul(by),
            _ => x.mul(x.net.number(x.element(), Number::Integer(by as i128))?),
        }
    };
    let mut result = scaled(product, alpha)?;
    if let Some(c) = c.filter(|_| beta != 0.0) {
        result = result.add(scaled(c, beta)?.broadcast(&product.sizes())?)?;
    }
    result.cast(a.element())
}

// ANCHOR: batch
/// `x * factor + shift`. Both fold to constants, and the optimizer takes the first into the weights.
pub fn batch_normalization<'c>(call: &Call<'_, 'c>) -> Result<Vec<Term<'c>>> {
    let (x, statistics) = (call.floats()?, Statistics::of(call)?);
    let parameter = |index| statistics.aligned(call.input(index)?, x);
    let (mean, variance) = statistics.in_use;
    let factor = parameter(1)?.div(variance.add(call.float("epsilon", 1e-5)?)?.apply("sqrt")?)?;
    let shift = parameter(2)?.sub(mean.mul(factor)?)?;
    let result = x.mul(factor)?.add(shift)?.cast(call.input(0)?.element())?;
    Ok([vec![result], statistics.updated].concat())
}
// ANCHOR_END: batch

struct Statistics<'c> {
    /// The shape that they are given in, and the one that broadcasts along the input.
    shapes: [Vec<Dim>; 2],
    /// The mean and the variance to normalize by.
    in_use: (Term<'c>, Term<'c>),
    /// In training mode, the running mean and variance after this batch.
    updated: Vec<Term<'c>>,
}

impl<'c> Statistics<'c> {
    fn of(call: &Call<'_, 'c>) -> Result<Self> {
        let (x, momentum) = (call.floats()?, call.float("momentum", 0.9)?);
        let sizes = x.sizes();
        let channels = sizes.get(1).copied().unwrap_or(1.into());
        let shapes = match call.opset >= 9 || call.flag("spatial", true)? {
            true => [
                vec![channels],
                [channels].into_iter().chain(sizes.iter().skip(2).map(|_| 1.into())).collect(),
            ],
            false => [0, 1].map(|_| sizes.iter().skip(1).copied().collect()),
        };
        let mut this = Self { shapes, in_use: (x, x), updated: Vec::new() };
        this.in_use = (this.aligned(call.input(3)?, x)?, this.aligned(call.input(4)?, x)?);

        if call.flag_since("training_mode", 14)? {
            let others: Vec<_> = (0..x.rank()).filter(|&axis| axis != 1).collect();
            let average = |it| mean(it, &others, false)?.reshape(&this.shapes[1]);
            let centred = x.sub(average(x)?)?;
            let now = (average(x)?, average(centred.mul(centred)?)?);
            for (index, old, new) in [(3, this.in_use.0, now.0), (4, this.in_use.1, now.1)] {
                let running = old.mul(momentum)?.add(new.mul(1.0 - momentum)?)?;
                this.updated
                    .push(running.reshape(&this.shapes[0])?.cast(call.input(index)?.element())?);
            }
            this.in_use = now;
        }
        Ok(this)
    }

    fn aligned(&self, parameter: Term<'c>, x: Term<'c>) -> Result<Term<'c>> {
        let (given, needed) = (parameter.sizes(), &self.shapes[0]);
        let mismatch = || format!("needs parameters of the shape {needed:?}, but has {given:?}");
        parameter.widened()?.fit(needed, mismatch)?.reshape(&self.shapes[1])?.cast(x.element())
    }
}

pub fn layer_normalization<'c>(call: &Call<'_, 'c>) -> Result<Vec<Term<'c>>> {
    let input = call.floats()?;
    let axes: Vec<_> = (call.axis(input, -1)?..input.rank()).collect();
    let (x, stash) = (stashed(call)?, call.element_type("stash_type")?.unwrap_or(F32));

    let average = mean(x, &axes, true)?;
    let centred = x.sub(average)?;
    let variance = mean(centred.mul(centred)?, &axes, true)?;
    let inverse = reciprocal(variance.add(call.float("epsilon", 1e-5)?)?.apply("sqrt")?)?;
    let parameter = |it: Term<'c>| it.widened()?.broadcast(&x.sizes());
    let scaled = centred.mul(inverse)?.cast(input.element())?.mul(parameter(call.input(1)?)?)?;
    let result = call.optional(2).map_or(Ok(scaled), |bias| scaled.add(parameter(bias)?))?;
    Ok(vec![result.cast(call.input(0)?.element())?, average.cast(stash)?, inverse.cast(stash)?])
}
