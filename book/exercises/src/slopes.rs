//! Compares the gradients that a program returns with central differences.

use mountain_goat_bridge::{Registry, Result};
use mountain_goat_driver::{Chapter, Source, Stage};
use mountain_goat_runtime::{Function, Target, Tensor};

use crate::Verdict;
use crate::program::explain;

const STAGES: &[Stage] = &[
    Stage::new("parsed", "as it is written", ""),
    Stage::new("differentiated", "with the backward ops", "differentiate"),
    Stage::new("linalg", "structured ops", "convert-nn-to-linalg, convert-elementwise-to-linalg"),
];

/// How the result changes with one element of one input.
pub struct Slope {
    pub input: usize,
    pub element: usize,
    pub by_rule: f64,
    pub measured: f64,
}

/// The program returns a number, and then its gradient by each input.
pub fn compare(
    registry: Registry,
    (path, text): (&str, &str),
    inputs: &[Vec<f64>],
) -> Verdict<Vec<Slope>> {
    let source = Source::new(path, text).map_err(|error| error.to_string())?;
    let chapter = Chapter::new("slopes", "", registry, [STAGES, ch08::STAGES].concat());
    let function = chapter.calling(ch09::name_entry).compile(&source, "main", &Target::default());
    let slopes = function.and_then(|function| {
        let results = call(&function, inputs)?;
        let places = inputs
            .iter()
            .enumerate()
            .flat_map(|(input, all)| (0..all.len()).map(move |it| (input, it)));
        let slope = |(input, element): (usize, usize)| {
            let by_rule = results[1 + input].at(&[element]).as_f64();
            Ok(Slope {
                input,
                element,
                by_rule,
                measured: measure(&function, inputs, input, element)?,
            })
        };
        places.map(slope).collect()
    });
    slopes.map_err(|error| explain("The program fails", &error, &source))
}

// ANCHOR: measure
/// Moves one element a little each way, and sees what the result does.
fn measure(function: &Function, inputs: &[Vec<f64>], input: usize, element: usize) -> Result<f64> {
    const STEP: f64 = 1e-6;
    let value = |step: f64| -> Result<f64> {
        let mut moved = inputs.to_vec();
        moved[input][element] += step;
        Ok(call(function, &moved)?[0].at(&[]).as_f64())
    };
    Ok((value(STEP)? - value(-STEP)?) / (2.0 * STEP))
}
// ANCHOR_END: measure

fn call(function: &Function, inputs: &[Vec<f64>]) -> Result<Vec<Tensor>> {
    let inputs = Vec::from_iter(inputs.iter().cloned().map(Tensor::from));
    function.call(&Vec::from_iter(inputs.iter().map(Tensor::view)))
}
