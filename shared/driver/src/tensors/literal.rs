//! Numbers written on the command line: `1,2,3` or `[[1,2],[3,4]]`.

use mountain_goat_bridge::{Result, bail, ensure};
use mountain_goat_runtime::{Element, ElementType, Parameter, Tensor};

/// Whether a word is meant as numbers and not as a file's name.
pub fn looks_like(word: &str) -> bool {
    let first = word.trim().split([',', ' ']).next().unwrap_or_default();
    first.is_empty()
        || first.starts_with('[')
        || first.parse::<f64>().is_ok()
        || boolean(first).is_some()
}

/// A flat list fills the argument in row-major order. Brackets must have the argument's shape.
pub fn parse(text: &str, parameter: &Parameter) -> Result<Tensor> {
    let (numbers, shape) = split(text)?;
    let shape = match shape {
        None => super::shape_for(parameter, numbers.len())
            .or_else(|error| bail!("the input {error}"))?,
        Some(mut shape) => {
            // An empty list says nothing of the axes inside it.
            if numbers.is_empty() {
                shape.extend(
                    parameter.sizes.iter().skip(shape.len()).map(|size| size.known().unwrap_or(0)),
                );
            }
            ensure!(parameter.fits(&shape), "the input has the shape {shape:?}");
            shape
        }
    };
    let in_range =
        |word: &str, is_infinite: bool| !is_infinite || word.to_lowercase().contains("inf");
    match parameter.element {
        ElementType::F32 => tensor(&shape, &numbers, |it| {
            it.parse().ok().filter(|x: &f32| in_range(it, x.is_infinite()))
        }),
        ElementType::F64 => tensor(&shape, &numbers, |it| {
            it.parse().ok().filter(|x: &f64| in_range(it, x.is_infinite()))
        }),
        ElementType::I32 => tensor(&shape, &numbers, |it| it.parse::<i32>().ok()),
        ElementType::I64 => tensor(&shape, &numbers, |it| it.parse::<i64>().ok()),
        ElementType::U8 => tensor(&shape, &numbers, |it| it.parse::<u8>().ok()),
        ElementType::Bool => tensor(&shape, &numbers, boolean),
    }
}

fn tensor<T: Element>(
    shape: &[usize],
    words: &[&str],
    read: impl Fn(&str) -> Option<T>,
) -> Result<Tensor> {
    let mut elements = Vec::new();
    for word in words {
        let Some(element) = read(word) else { bail!("`{word}` is not a value of {}", T::TYPE) };
        elements.push(element);
    }
    Tensor::new(shape, elements)
}

fn boolean(word: &str) -> Option<bool> {
    match word {
        "true" | "True" | "1" => Some(true),
        "false" | "False" | "0" => Some(false),
        _ => None,
    }
}

/// The numbers, and the shape that their brackets have. Commas or spaces part the items of a list.
fn split(text: &str) -> Result<(Vec<&str>, Option<Vec<usize>>)> {
    let (mut numbers, mut depth_of_numbers) = (Vec::new(), None);
    // The length of the lists at each depth, and the items so far in each list that is open.
    let (mut shape, mut open) = (Vec::<Option<usize>>::new(), vec![0]);
    let mut previous = ",";
    for token in tokens(text) {
        let depth = open.len() - 1;
        match token {
            "," => ensure!(
                !matches!(previous, "," | "["),
                "the input has a comma without a number before it"
            ),
            "[" => {
                open[depth] += 1;
                open.push(0);
                shape.resize(shape.len().max(depth + 1), None);
            }
            "]" => {
                ensure!(depth > 0, "the input has a `]` too many");
                let length = open.pop().unwrap_or_default();
                let expected = *shape[depth - 1].get_or_insert(length);
                ensure!(
                    length == expected,
                    "the input has lists of {expected} and of {length} items side by side"
                );
            }
            number => {
                open[depth] += 1;
                numbers.push(number);
                ensure!(
                    *depth_of_numbers.get_or_insert(depth) == depth,
                    "the input mixes numbers and lists"
                );
            }
        }
        previous = token;
    }
    ensure!(open.len() == 1, "the input lacks a `]`");
    ensure!(
        depth_of_numbers.is_none_or(|depth| depth == shape.len()),
        "the input mixes numbers and lists"
    );
    ensure!(shape.is_empty() || open == [1], "the input needs brackets around its lists");
    Ok((numbers, Some(shape.into_iter().flatten().collect::<Vec<_>>()).filter(|it| !it.is_empty())))
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_sign = |c| matches!(c, '[' | ']' | ',');
    let pieces = text.split_whitespace().flat_map(move |word| word.split_inclusive(is_sign));
    let apart = move |piece: &'_ str| piece.trim_end_matches(is_sign).len();
    pieces
        .flat_map(move |piece| <[_; 2]>::from(piece.split_at(apart(piece))))
        .filter(|it| !it.is_empty())
}
