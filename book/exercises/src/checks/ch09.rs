//! Chapter 9: ONNX nodes, and rewrites of `nn`.

use ch09::nn::MapOp;
use ch09::onnx::{DataType, Dimension, Model, Node, Port};
use ch09::{Dimensions, Import};
use mountain_goat_bridge::{Builder, Module, Result, Value};
use mountain_goat_driver::Source;
use mountain_goat_runtime::{Target, Tensor};

use super::require;
use crate::program::{Program, context, explain, program_file};
use crate::{Exercise, Verdict, solutions, starters};

pub const EXERCISES: &[Exercise] = &[
    Exercise {
        name: "shrink",
        chapter: 9,
        files: &["shrink.rs"],
        attempt: || shrink(starters::shrink::expand),
        solution: || shrink(solutions::shrink::expand),
    },
    Exercise {
        name: "log-of-softmax",
        chapter: 9,
        files: &["log_of_softmax.rs"],
        attempt: || log_of_softmax(starters::log_of_softmax::rewrite),
        solution: || log_of_softmax(solutions::log_of_softmax::rewrite),
    },
];

/// The model uses the operator twice, so that the names inside one use must be its own.
fn shrink(expand: fn(&str, &str) -> Vec<Node>) -> Verdict {
    let port = |name: &str| Port {
        name: name.to_owned(),
        element: DataType(1),
        dimensions: Some(vec![Dimension::Fixed(4)]),
    };
    let model = Model {
        opset: 17,
        inputs: vec![port("x")],
        initializers: Vec::new(),
        nodes: [expand("x", "once"), expand("once", "twice")].concat(),
        outputs: vec![port("once"), port("twice")],
    };
    let (file, context) = ("model", context(ch09::registry()));
    let source = Source::new(file, model.to_string()).map_err(|error| error.to_string())?;
    let import = Import { file, model: &model, dimensions: &Dimensions::new(), inputs: None };
    let module =
        import.module(&context).map_err(|error| explain("The import fails", &error, &source))?;

    let step = |x: f64| x.signum() * (x.abs() - 1.0).max(0.0);
    check(module, &[-3.0, -0.5, 1.5, 7.0], &[("`once`", &step), ("`twice`", &|x| step(step(x)))])
}

type Rewrite = for<'c> fn(&Builder<'c>, MapOp<'c>) -> Option<Value<'c>>;

fn log_of_softmax(rewrite: Rewrite) -> Verdict {
    let context = context(ch09::registry());
    let mut program = Program::parse(&context, program_file!("log-of-softmax.mlir"))?;
    program
        .edit(|module| module.rewrite::<MapOp>(|b, op| Ok(rewrite(b, op).map(|it| vec![it]))))?;

    let input = [2.0, -200.0];
    let sum: f64 = input.iter().map(|&x| f64::from(x).exp()).sum();
    let formulas: &[Formula] = &[
        ("log(exp(x) / sum)", &|x| x - sum.ln()),
        ("sqrt(exp(x) / sum)", &|x| (x.exp() / sum).sqrt()),
        ("log(exp(x) + sum)", &|x| (x.exp() + sum).ln()),
        ("log(abs(x) / sum)", &|x| (x.abs() / sum).ln()),
        ("log(x)", &f64::ln),
    ];
    check(program.into_module(), &input, formulas)
}

/// The name of a result, and what it should hold for an element of the input.
type Formula<'a> = (&'a str, &'a dyn Fn(f64) -> f64);

fn check(module: Module, input: &[f32], formulas: &[Formula]) -> Verdict {
    let results = run(module, input).map_err(|error| format!("The program fails: {error}"))?;
    for ((name, formula), result) in formulas.iter().zip(results) {
        require!(result.len() == input.len(), "{name} has {} elements.", result.len());
        for (&x, is) in input.iter().zip(result) {
            let should = formula(x.into()) as f32;
            let is_right = (is - should).abs() < 1e-4 || (is.is_nan() && should.is_nan());
            require!(is_right, "Where x is {x}, {name} should be {should}, but is {is}.");
        }
    }
    Ok(())
}

fn run(module: Module, input: &[f32]) -> Result<Vec<Vec<f32>>> {
    let function = ch09::chapter().compile_module(module, "main", &Target::default())?;
    let results = function.call(&[Tensor::from(input.to_vec()).view()])?;
    results.iter().map(|it| Ok(it.as_slice()?.to_vec())).collect()
}
