//! Normalizations over groups of channels, neighbouring channels, and the last axes.

use mountain_goat_bridge::{Result, ensure};
use mountain_goat_tensor::DType::{F32, F64};
use nn::{Dim, Operand, Term, dims};

use super::call::Call;
use super::formulas::fixed;
use super::reductions::mean;

/// The first input, in the type for its statistics. That never has fewer digits than the input.
pub fn stashed<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let stash = call.element_type("stash_type")?.unwrap_or(F32);
    ensure!(stash.is_float(), "needs a type of floats as its `stash_type`, but has {stash}");
    if stash == F64 { call.floats()?.cast(F64) } else { call.floats() }
}

pub fn rms<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, scale) = (stashed(call)?, call.input(1)?);
    let axes: Vec<_> = (call.axis(x, -1)?..x.rank()).collect();
    let factors = scale.widened()?.broadcast(&x.sizes())?;
    over_root_mean_square(call, x, &axes)?
        .cast(factors.element())?
        .mul(factors)?
        .cast(scale.element())
}

fn over_root_mean_square<'c>(call: &Call<'_, 'c>, x: Term<'c>, axes: &[usize]) -> Result<Term<'c>> {
    x.div(mean(x.mul(x)?, axes, true)?.add(call.float("epsilon", 1e-5)?)?.apply("sqrt")?)
}

/// Each channel is a group.
pub fn instance<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let x = call.floats()?;
    in_groups(call, x, channels(x)?.max(1), channels(x)?)
}

/// Before opset 21, the scale and the bias had a number for each group.
pub fn group<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let groups = call.positive("num_groups")?;
    match call.opset {
        ..21 => in_groups(call, call.floats()?, groups, groups),
        _ => in_groups(call, stashed(call)?, groups, channels(call.floats()?)?),
    }
}

fn in_groups<'c>(
    call: &Call<'_, 'c>,
    x: Term<'c>,
    groups: usize,
    scales: usize,
) -> Result<Term<'c>> {
    let (channels, sizes) = (channels(x)?, x.sizes());
    ensure!(channels % groups == 0, "cannot divide {channels} channels into {groups} groups");
    // Where each channel is a part, no axes merge, and the tensor can keep any layout.
    let (length, is_per_channel) =
        (sizes[1..].iter().product::<Dim>(), groups == channels && x.rank() > 2);
    let cut = |x: Term<'c>, parts: usize| match is_per_channel {
        true => Ok(x),
        false => x.reshape(&dims![sizes[0], parts, length / parts.max(1)]),
    };
    let x = cut(x, groups)?;
    let axes = Vec::from_iter(2..x.rank());
    let plain = over_root_mean_square(call, x.sub(mean(x, &axes, true)?)?, &axes)?
        .cast(call.floats()?.element())?;
    let [scale, bias] = [1, 2]
        .map(|index| call.input(index)?.reshape(&[vec![scales], vec![1; axes.len()]].concat()));
    cut(plain, scales)?.mul(scale?)?.add(bias?)?.reshape(&sizes)
}

/// `LRN`
pub fn local_response<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, size) = (call.floats()?, call.positive("size")?);
    channels(x)?;
    let mut swap: Vec<_> = (0..x.rank() as i64).collect();
    swap.swap(1, x.rank() - 1);
    let squares =
        x.mul(x)?.transpose(swap.clone())?.pad(&[dims![(size - 1) / 2, size / 2]], 0.0)?;
    let nearby =
        mean(squares.windows(&[size], &[1], &[1])?, &[x.rank()], false)?.transpose(swap)?;
    let base = nearby.mul(call.float("alpha", 1e-4)?)?.add(call.float("bias", 1.0)?)?;
    x.div(call.net.map("pow", &[base, call.float("beta", 0.75)?.beside(x)?])?)
}

pub fn by_norm<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, order) = (call.floats()?, call.integer("p")?.unwrap_or(2));
    ensure!(order == 1 || order == 2, "needs a `p` of 1 or 2, but has {order}");
    let sum = |terms: Term<'c>| terms.reduce("add", &[call.axis(x, -1)?], true);
    let norm = if order == 1 { sum(x.apply("abs")?)? } else { sum(x.mul(x)?)?.apply("sqrt")? };
    norm.equal(0.0)?.select(norm, x.div(norm)?)
}

fn channels(x: Term) -> Result<usize> {
    ensure!(x.rank() >= 2, "needs a batch and channels, but has the shape {:?}", x.sizes());
    fixed(x.sizes()[1], "its number of channels")
}
