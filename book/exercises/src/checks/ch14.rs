//! Chapter 14: a rule for an op, and a slope of one's own choosing.

use mountain_goat_bridge::Registry;
use mountain_goat_driver::Source;
use mountain_goat_runtime::{Target, Tensor};

use super::require;
use crate::program::{explain, program_file};
use crate::slopes::{Slope, compare};
use crate::{Exercise, Verdict, solutions, starters};

pub const EXERCISES: &[Exercise] = &[
    Exercise {
        name: "angle",
        chapter: 14,
        files: &["angle.rs"],
        attempt: || angle(starters::angle::registry()),
        solution: || angle(solutions::angle::registry()),
    },
    Exercise {
        name: "pass-through",
        chapter: 14,
        files: &["pass_through.toy"],
        attempt: || pass_through(include_str!("../starters/pass_through.toy")),
        solution: || pass_through(include_str!("../solutions/pass_through.toy")),
    },
];

/// There is a point in each quadrant.
fn angle(registry: Registry) -> Verdict {
    let [y, x] = [vec![1.0, 2.0, -0.5, -3.0], vec![2.0, -1.0, -1.5, 0.25]];
    for Slope { input, element, by_rule, measured } in
        compare(registry, program_file!("angle.mlir"), &[y.clone(), x.clone()])?
    {
        require!(
            (by_rule - measured).abs() < 1e-6,
            "At y = {} and x = {}, the slope along {} is {measured:.4}, but your rule leads to {by_rule:.4}.",
            y[element],
            x[element],
            ["y", "x"][input]
        );
    }
    Ok(())
}

pub fn pass_through(text: &str) -> Verdict {
    const CALLER: &str = "
def squares(x) { return sum(snap(x) * snap(x)); }
def check() { var x = [0.3125, -1.0625, 2]; return {snap(x), grad(squares)(x)}; }";
    let source =
        Source::new("book/exercises/src/starters/pass_through.toy", format!("{text}{CALLER}"));
    let source = source.map_err(|error| error.to_string())?;
    let results =
        ch14::compile_for(&source, "check", &[], &Target::default()).and_then(|it| it.call(&[]));
    let results = results.map_err(|error| explain("The program fails", &error, &source))?;
    let [values, slopes] = [0, 1].map(|index| Tensor::to_string(&results[index]));
    require!(
        values == "[0.25, -1, 2]",
        "`snap([0.3125, -1.0625, 2])` should be [0.25, -1, 2], but is {values}."
    );
    require!(
        slopes == "[0.5, -2, 4]",
        "The gradient of the sum of its squares should be [0.5, -2, 4], but is {slopes}."
    );
    Ok(())
}
