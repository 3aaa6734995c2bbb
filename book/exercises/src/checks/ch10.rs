//! Chapter 10: functions that mean the same when they are traced.

use ch10::{ElementType, Spec, Tensor, jit};

use super::require;
use crate::{Exercise, Verdict, solutions, starters};

pub const EXERCISES: &[Exercise] = &[
    Exercise {
        name: "leaky-relu",
        chapter: 10,
        files: &["leaky_relu.rs"],
        attempt: || check(starters::leaky_relu::leaky_relu, LEAKED),
        solution: || check(solutions::leaky_relu::leaky_relu, LEAKED),
    },
    Exercise {
        name: "center",
        chapter: 10,
        files: &["center.rs"],
        attempt: || check(starters::center::center, CENTERED),
        solution: || check(solutions::center::center, CENTERED),
    },
];

/// The elements of a matrix of two columns, and those of its result.
type Case = [&'static [f32]; 2];

const LEAKED: &[Case] =
    &[[&[-10.0, 3.0], &[-1.0, 3.0]], [&[0.0, -5.0, 700.0, -300.0], &[0.0, -0.5, 700.0, -30.0]]];
const CENTERED: &[Case] = &[
    [&[1.0, 10.0, 3.0, 30.0], &[-1.0, -10.0, 1.0, 10.0]],
    [&[0.0, -4.0, 3.0, 0.0, 6.0, 1.0], &[-3.0, -3.0, 0.0, 1.0, 3.0, 2.0]],
];

fn check(function: fn(&Tensor) -> Tensor, cases: &[Case]) -> Verdict {
    compare("Called directly", &function, cases)?;
    let spec = Spec::new(ElementType::F32, [1, 2]).dynamic(0);
    let compiled = jit(function, [spec.clone()]).map_err(|error| {
        format!("It is right when called directly, but cannot be traced for {spec}:\n{error}")
    })?;
    compare(&format!("Compiled for {spec}"), &|x| compiled.call([x]), cases)
}

fn compare(how: &str, function: &dyn Fn(&Tensor) -> Tensor, cases: &[Case]) -> Verdict {
    for case in cases {
        let [x, should] = case.map(|it| Tensor::new([it.len() / 2, 2], it));
        let is = function(&x);
        let elements = is.to_vec::<f32>().map_err(|error| format!("{how}, it fails:\n{error}"))?;
        let is_close = elements.iter().zip(case[1]).all(|(x, y)| (x - y).abs() < 1e-3);
        require!(
            is.spec() == should.spec() && is_close,
            "{how}, it is given\n{x}\nand should give\n{should}\nbut gives\n{is}"
        );
    }
    Ok(())
}
