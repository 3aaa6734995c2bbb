//! `Attention`: two matrix products with a masked softmax between them.

use mountain_goat_bridge::{Result, bail, ensure};
use mountain_goat_tensor::DType::{Bool, F32, F64};
use nn::{Operand, Term, dims};

use super::call::Call;
use super::formulas::fixed;
use super::indexing::places;
use super::layers::matmul;

const HIDDEN: f64 = f64::NEG_INFINITY;

/// Gives the result, the keys and the values so far, and the scores at some step.
pub fn attention<'c>(call: &Call<'_, 'c>) -> Result<Vec<Term<'c>>> {
    let queries = by_head(call, call.floats()?, "q_num_heads")?;
    let [keys, values] = [(1, 4), (2, 5)].map(|(new, past)| {
        let new = by_head(call, call.input(new)?, "kv_num_heads")?;
        call.optional(past).map_or(Ok(new), |past| call.net.concat(&[past, new], 2))
    });
    let (keys, values) = (keys?, values?);
    let [batch, heads, count, width] = queries.sizes()[..] else {
        unreachable!("it has four axes")
    };
    let [heads, groups, width] =
        [heads, keys.sizes()[1], width].map(|it| fixed(it, "the shape of its heads"));
    let (heads, groups, width, length) = (heads?, groups?, width?, keys.sizes()[2]);
    let shapes = [queries, keys, values].map(Term::sizes);
    let mismatch = || format!("cannot match queries, keys and values of the shapes {shapes:?}");
    ensure!(heads.checked_rem(groups) == Some(0), "{}", mismatch());
    let [keys, values] =
        [keys, values].map(|x| x.fit(&dims![batch, groups, length, x.sizes()[3]], mismatch));
    let (keys, values) = (keys?, values?);

    // The heads that share their keys get an axis of their own, so no reshape parts the softmax from its products.
    let grouped = |x: Term<'c>| {
        let [.., rows, columns] = x.sizes()[..] else { unreachable!("it has four axes") };
        x.reshape(&dims![batch, groups, x.sizes()[1] / groups, rows, columns])
    };
    let scaled = queries.mul(call.float("scale", (width as f32).sqrt().recip())?)?;
    let plain = matmul(grouped(scaled)?, grouped(keys.transpose(vec![0, 1, 3, 2])?)?)?;
    let capped = match call.float("softcap", 0.0)? {
        cap if cap > 0.0 => plain.div(cap)?.apply("tanh")?.mul(cap)?,
        _ => plain,
    };
    let masked = mask_by_position(call, mask(call, capped)?)?;
    let weights = softmax(call, masked)?;

    let depth = values.sizes()[3];
    let mut result = matmul(weights, grouped(values.cast(weights.element())?)?)?
        .reshape(&dims![batch, heads, count, depth])?;
    if call.floats()?.rank() == 3 {
        result =
            result.transpose(vec![0, 2, 1, 3])?.reshape(&dims![batch, count, depth * heads])?;
    }
    let step = call.integer("qk_matmul_output_mode")?.unwrap_or(0);
    match [plain, capped, masked, weights].get(step as usize) {
        Some(&scores) => {
            Ok(vec![result, keys, values, scores.reshape(&dims![batch, heads, count, length])?])
        }
        None => bail!("needs a `qk_matmul_output_mode` from 0 to 3, but has {step}"),
    }
}

/// As `[batch, head, token, width]`.
fn by_head<'c>(call: &Call<'_, 'c>, x: Term<'c>, name: &str) -> Result<Term<'c>> {
    let heads = call.integer(name)?.unwrap_or(0) as usize;
    match x.sizes()[..] {
        [_, _, _, _] => Ok(x),
        [batch, tokens, all]
            if fixed(all, "the width of its heads")?.checked_rem(heads) == Some(0) =>
        {
            x.reshape(&dims![batch, tokens, heads, all / heads])?.transpose(vec![0, 2, 1, 3])
        }
        _ => bail!("needs four axes, or three and a `{name}` that divides the last"),
    }
}

/// The keys that a short mask does not reach are hidden.
fn mask<'c>(call: &Call<'_, 'c>, scores: Term<'c>) -> Result<Term<'c>> {
    let Some(mask) = call.optional(3) else { return Ok(scores) };
    let mut bias = match mask.element() {
        Bool => mask.select(0.0.beside(scores)?, HIDDEN)?,
        _ => mask.cast(scores.element())?,
    };
    let [batch, groups, members, count, length] = scores.sizes()[..] else {
        unreachable!("it has five axes")
    };
    if let Some(&reach) = bias.sizes().last() {
        bias = bias.pad(&[dims![0, (length - reach).max(0)]], HIDDEN)?;
    }
    scores.add(
        bias.broadcast(&dims![batch, groups * members, count, length])?.reshape(&scores.sizes())?,
    )
}

/// Hides the keys that are padding, in a query's future, or outside its window.
fn mask_by_position<'c>(call: &Call<'_, 'c>, mut scores: Term<'c>) -> Result<Term<'c>> {
    let sizes = scores.sizes();
    let key = places(call.net, &sizes, 4)?;
    let mut query = places(call.net, &sizes, 3)?;
    if call.opset >= 24 && call.optional(6).is_some() {
        ensure!(call.optional(4).is_none(), "has both `past_key` and `nonpad_kv_seqlen`");
        let filled = call.indices(6)?.reshape(&dims![sizes[0], 1, 1, 1, 1])?;
        scores = key.less(filled)?.select(scores, HIDDEN)?;
        query = query.add(filled.sub(sizes[3])?)?;
    } else if let Some(past) = call.optional(4) {
        query = query.add(past.sizes()[2])?;
    }
    let window = |name| -> Result<_> {
        let size = if call.opset >= 25 { call.integer(name)? } else { None };
        Ok(size.filter(|&it| it >= 0))
    };
    let (behind, ahead) = (window("left_window_size")?, window("right_window_size")?);
    let ahead = if call.flag("is_causal", false)? { Some(0) } else { ahead };
    for (limit, [from, to]) in [(behind, [key, query]), (ahead, [query, key])] {
        if let Some(limit) = limit {
            scores = to.sub(from)?.less(limit as f64 + 1.0)?.select(scores, HIDDEN)?;
        }
    }
    Ok(scores)
}

/// A query that sees no key gets weights of 0.
fn softmax<'c>(call: &Call<'_, 'c>, scores: Term<'c>) -> Result<Term<'c>> {
    let precision = call.element_type("softmax_precision")?.unwrap_or(F32);
    ensure!(
        precision.is_float(),
        "needs a type of floats as its `softmax_precision`, but has {precision}"
    );
    let x = if precision == F64 { scores.cast(F64)? } else { scores };
    let top = x.reduce("max", &[4], true)?;
    let powers = x.sub(top)?.apply("exp")?;
    let weights = powers.div(powers.reduce("add", &[4], true)?)?;
    top.equal(HIDDEN)?.select(0.0.beside(x)?, weights)?.cast(scores.element())
}
