//! One number, as people and programs write it.

use std::borrow::Cow;

use mountain_goat_bridge::{Result, bail};
use mountain_goat_tensor::{DType, Number, Tensor};

use super::port::Port;

/// Above this a float that is written in decimal may not be the integer that it was made from.
const EXACT_INTEGERS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// Whether a word is a value of some element type.
pub fn is_value(word: &str) -> bool {
    plain(word).parse::<f64>().is_ok() || boolean(word).is_some()
}

/// Makes an argument of a word for each element. `place` says where the word of some index stands.
pub fn tensor(
    port: Port,
    shape: &[usize],
    words: &[impl AsRef<str>],
    place: impl Fn(usize) -> String,
) -> Result<Tensor> {
    let dtype = port.parameter.dtype;
    let read = |(index, word): (usize, &str)| match value(&plain(word), dtype) {
        Some(number) => Ok(number),
        None => bail!("has a wrong element{}: `{word}` is not a value of {dtype}", place(index)),
    };
    let numbers: Vec<_> =
        words.iter().map(AsRef::as_ref).enumerate().map(read).collect::<Result<_>>()?;
    Tensor::from_numbers(dtype, shape, |offset| numbers[offset])
}

/// Whether a comma between two words looks like the one in `1,000` or `2,05`. Nobody writes the
/// second of two numbers with a zero in front, unless all are padded to one width.
pub fn is_cut_in_two(before: &str, after: &str) -> bool {
    let is_digits = |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_digit());
    let before = before.trim_start_matches(['-', '+', '\u{2212}']);
    let after = after.split('.').next().unwrap_or_default();
    let is_padded = after.len() > 1 && after.starts_with('0');
    is_digits(before) && is_digits(after) && is_padded && before.len() != after.len()
}

/// With the minus sign that Rust reads, in place of a typographer's.
fn plain(word: &str) -> Cow<'_, str> {
    if word.is_ascii() { word.into() } else { word.replace(['\u{2212}', '\u{2013}'], "-").into() }
}

fn value(word: &str, dtype: DType) -> Option<Number> {
    let number = match dtype {
        DType::Bool => Number::of(boolean(word)?),
        // By way of `f64` it would be rounded twice.
        DType::F32 => Number::of(word.parse::<f32>().ok()?),
        _ if dtype.is_float() => Number::Float(word.parse().ok()?),
        _ => Number::Integer(integer(word)?),
    };
    let overflows = number.as_f64().is_infinite() && !word.to_lowercase().contains("inf");
    number.checked_to(dtype).filter(|_| !overflows)
}

/// `numpy.savetxt` writes integers as floats.
fn integer(word: &str) -> Option<i128> {
    let is_exact = |float: &f64| float.fract() == 0.0 && float.abs() < EXACT_INTEGERS;
    let from_float = || word.parse().ok().filter(is_exact).map(|float| float as i128);
    word.parse().ok().or_else(from_float)
}

fn boolean(word: &str) -> Option<bool> {
    match integer(word) {
        Some(number) => (0..=1).contains(&number).then_some(number == 1),
        None => word.to_lowercase().parse().ok(),
    }
}
