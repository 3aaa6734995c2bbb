//! One number, as people and programs write it.

use std::borrow::Cow;

use mountain_goat_bridge::{Result, bail};
use mountain_goat_runtime::{Element, ElementType, Tensor};

use super::interface::Port;

/// Above this a float that is written in decimal may not be the integer that it was made from.
const EXACT_INTEGERS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// Whether a word is a value of some element type.
pub fn is_value(word: &str) -> bool {
    plain(word).parse::<f64>().is_ok() || boolean(word).is_some()
}

/// Makes an argument of some words. `place` says where the word of some index stands.
pub fn tensor(
    port: Port,
    shape: &[usize],
    words: &[impl AsRef<str>],
    place: impl Fn(usize) -> String,
) -> Result<Tensor> {
    fn collect<T: Element>(
        shape: &[usize],
        words: &[impl AsRef<str>],
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Result<Tensor>, usize> {
        let element = |(index, word): (usize, &str)| read(&plain(word)).ok_or(index);
        let elements = words.iter().map(AsRef::as_ref).enumerate().map(element);
        Ok(Tensor::new(shape, elements.collect::<Result<_, _>>()?))
    }
    let overflows = |word: &str| !word.to_lowercase().contains("inf");
    let tensor = match port.parameter.element {
        ElementType::F32 => collect(shape, words, |word| {
            word.parse().ok().filter(|x: &f32| !(x.is_infinite() && overflows(word)))
        }),
        ElementType::F64 => collect(shape, words, |word| {
            word.parse().ok().filter(|x: &f64| !(x.is_infinite() && overflows(word)))
        }),
        ElementType::I32 => collect(shape, words, integer::<i32>),
        ElementType::I64 => collect(shape, words, integer::<i64>),
        ElementType::U8 if port.is_i8 => {
            collect(shape, words, |word| integer(word).map(i8::cast_unsigned))
        }
        ElementType::U8 => collect(shape, words, integer::<u8>),
        ElementType::Bool => collect(shape, words, boolean),
    };
    tensor.unwrap_or_else(|index| {
        let (word, place) = (words[index].as_ref(), place(index));
        bail!("has a wrong element{place}: `{word}` is not a value of {}", port.element_name())
    })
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

/// `numpy.savetxt` writes integers as floats.
fn integer<T: TryFrom<i64>>(word: &str) -> Option<T> {
    let is_exact = |float: &f64| float.fract() == 0.0 && float.abs() < EXACT_INTEGERS;
    let from_float = || word.parse().ok().filter(is_exact).map(|float| float as i64);
    word.parse().ok().or_else(from_float)?.try_into().ok()
}

fn boolean(word: &str) -> Option<bool> {
    match integer::<u8>(word) {
        Some(number) => (number <= 1).then_some(number == 1),
        None => word.to_lowercase().parse().ok(),
    }
}
