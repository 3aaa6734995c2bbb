//! Operators on the bits of integers.

use mountain_goat_bridge::Result;
use nn::{Number, Term};

use super::call::{Call, required};

pub fn shift<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    required(call.text("direction")?, "direction")?;
    let is_left = call.word("direction", &["LEFT", "RIGHT"])? == "LEFT";
    let function = if is_left { "shift_left" } else { "shift_right" };
    call.net.map(function, &[call.input(0)?, call.input(1)?])
}

pub fn not(x: Term) -> Result<Term> {
    x.net.map("xor", &[x, x.net.number(x.element(), Number::Integer(-1))?])
}
