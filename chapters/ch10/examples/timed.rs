//! Our side of `./run-all.sh bench lenet`. It answers the requests that
//! `shared/bench/peers/serve.py` describes. A task is a part of LeNet and a way to run it, such as
//! `dense plain`.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;
use std::{array, fs, io};

use ch10::examples::LeNet;
use ch10::{Compiled, OptLevel, Tensor, compile, trace};
use mountain_goat_driver::tensors::npy;
use serde_json::{Value, json};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Call = Box<dyn Fn() -> Tensor>;
type Part = fn(&LeNet, &Tensor) -> Tensor;

fn main() -> Result {
    println!("{}", json!("chapter 10"));
    let mut prepared = None;
    for line in io::stdin().lines() {
        let request: Value = line?.parse()?;
        let text = |pointer| request.pointer(pointer).and_then(Value::as_str).ok_or(pointer);
        if let Some(calls) = request["calls"].as_u64() {
            let (call, start): (&Call, _) = (prepared.as_ref().ok_or("no task")?, Instant::now());
            (0..calls).for_each(|_| drop(black_box(call())));
            println!("{}", json!(start.elapsed().as_secs_f64()));
        } else {
            let input = Tensor::from_npy(&fs::read(text("/inputs/0")?)?);
            let call = prepared.insert(prepare(text("/task")?, input)?);
            let file = Path::new(text("/folder")?).join("output_0.npy");
            fs::write(&file, npy::write(call().data()?.view()))?;
            println!("{}", json!([file]));
        }
    }
    Ok(())
}

fn prepare(task: &str, x: Tensor) -> Result<Call> {
    let (lenet, (part, way)) = (LeNet::trained(), task.split_once(' ').unwrap_or_default());
    let part: Part = match part {
        "convolutions" => LeNet::convolutions,
        "dense" => LeNet::dense_layers,
        "whole" => LeNet::scores,
        _ => return Err(format!("there is no task `{task}`").into()),
    };
    let level = match way {
        "eager" => return Ok(Box::new(move || part(&lenet, &x))),
        "arguments" => {
            let compiled = with_weights_as_arguments(part, arguments(&lenet, &x))?;
            return Ok(Box::new(move || compiled.call(arguments(&lenet, &x))));
        }
        "plain" => OptLevel::O2,
        "constants" => OptLevel::O3,
        _ => return Err(format!("there is no task `{task}`").into()),
    };
    let compiled = trace(|x: &Tensor| part(&lenet, x), [&x])?.with_target(level).compile()?;
    Ok(Box::new(move || compiled.call([&x])))
}

fn arguments<'a>(lenet: &'a LeNet, x: &'a Tensor) -> [&'a Tensor; 11] {
    array::from_fn(|i| lenet.0.as_flattened().get(i).unwrap_or(x))
}

#[rustfmt::skip]
fn with_weights_as_arguments(part: Part, arguments: [&Tensor; 11]) -> ch10::Result<Compiled> {
    type T = Tensor;
    let function = |w1: &T, b1: &T, w2: &T, b2: &T, w3: &T, b3: &T, w4: &T, b4: &T, w5: &T, b5: &T, x: &T| {
        let layers = [[w1, b1], [w2, b2], [w3, b3], [w4, b4], [w5, b5]];
        part(&LeNet(layers.map(|it| it.map(T::clone))), x)
    };
    compile(function, arguments)
}
