//! Operators that change the parts of a tensor which some indices name.

use mountain_goat_bridge::{Result, ensure};
use mountain_goat_tensor::DType::{Bool, F64, I64, U64};
use nn::{Number, Term, dims};

use super::call::Call;
use super::indexing::{as_slices, offsets_of_elements};

/// `result[indices[i, j], j] = updates[i, j]`, for axis 0.
pub fn elements<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let x = call.input(0)?;
    update(call, x.reshape(&[x.count()])?, offsets_of_elements(call)?)
}

/// `ScatterND`
pub fn slices<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (slices, offsets) = as_slices(call, 0)?;
    update(call, slices, offsets)
}

fn update<'c>(call: &Call<'_, 'c>, slices: Term<'c>, offsets: Term<'c>) -> Result<Term<'c>> {
    let (updates, shape) = (call.input(2)?, slices.sizes());
    let needed = [&offsets.sizes(), &shape[1..]].concat();
    let mismatch =
        || format!("needs updates of the shape {needed:?}, but has {:?}", updates.sizes());
    let updates = updates.fit(&needed, mismatch)?;
    let (count, width) = (offsets.count(), shape[1..].iter().product());
    let (rows, offsets) = (slices.reshape(&[shape[0], width])?, offsets.reshape(&[count])?);
    let updates = updates.reshape(&[count, width])?;

    let result = match (reduction(call)?, rows.element()) {
        ("none", _) => rows.scatter("replace", offsets, updates),
        ("add", Bool) => rows.scatter("max", offsets, updates),
        ("mul", Bool) => rows.scatter("min", offsets, updates),
        ("mean", _) => mean(rows, offsets, updates),
        (function, _) => rows.scatter(function, offsets, updates),
    };
    result?.reshape(&call.input(0)?.sizes())
}

fn reduction(call: &Call) -> Result<&'static str> {
    let all = ["none", "add", "mul", "max", "min", "mean"];
    match call.opset {
        ..16 => Ok("none"),
        16..18 => call.word("reduction", &all[..3]),
        18..29 => call.word("reduction", &all[..5]),
        _ => call.word("reduction", &all),
    }
}

/// Divides each term first, so that no sum overflows. Of integers it also sums what is left over.
fn mean<'c>(rows: Term<'c>, offsets: Term<'c>, updates: Term<'c>) -> Result<Term<'c>> {
    let element = rows.element();
    ensure!(element != Bool, "cannot take a mean of bool");
    let wide = match element {
        U64 => U64,
        _ if element.is_float() => F64,
        _ => I64,
    };
    let ones = |like: Term| rows.net.filled(wide, &dims![like.sizes()[0], 1], Number::Integer(1));
    let counts = ones(rows)?.scatter("add", offsets, ones(updates)?)?;
    let total = |part: fn(Term<'c>, Term<'c>) -> Result<Term<'c>>| {
        let added = part(updates.cast(wide)?, counts.gather(offsets, 0)?)?;
        part(rows.cast(wide)?, counts)?.scatter("add", offsets, added)
    };
    if element.is_float() {
        return total(Term::div)?.cast(element);
    }
    let left_over = total(|x, count| x.sub(floor_div(x, count)?.mul(count)?))?;
    total(floor_div)?.add(left_over.div(counts)?)?.cast(element)
}

/// The divisor is positive.
fn floor_div<'c>(x: Term<'c>, divisor: Term<'c>) -> Result<Term<'c>> {
    let quotient = x.div(divisor)?;
    x.less(quotient.mul(divisor)?)?.select(quotient.sub(1.0)?, quotient)
}
