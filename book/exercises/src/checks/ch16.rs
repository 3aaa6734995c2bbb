//! Chapter 16: kernels written by hand, which run between canaries.

use std::cell::Cell;

use ch16::grid::{Code, Int, THREADS};
use ch16::{Api, Device, Function, Options};
use mountain_goat_bridge::{
    Buffer, Builder, Editor, Location, Module, Op, Result, ShapedType, Size, Trait, Type, Value,
};
use mountain_goat_driver::{Compilation, add_c_wrapper};
use mountain_goat_runtime::{Target, Tensor, find_prototype};

use super::require;
use crate::program::context;
use crate::{Exercise, Verdict, solutions, starters};

/// It gets the input, the output, and the number of elements in each.
type Kernel = for<'c> fn(Value<'c>, Value<'c>, Int<'c>);

pub const EXERCISES: &[Exercise] = &[
    Exercise {
        name: "reverse",
        chapter: 16,
        files: &["reverse.rs"],
        attempt: || reverse(starters::reverse::reverse),
        solution: || reverse(solutions::reverse::reverse),
    },
    Exercise {
        name: "running-sum",
        chapter: 16,
        files: &["running_sum.rs"],
        attempt: || running_sum(starters::running_sum::running_sum),
        solution: || running_sum(solutions::running_sum::running_sum),
    },
];

pub fn reverse(kernel: Kernel) -> Verdict {
    let (function, _) = compile(kernel).map_err(|error| error.message)?;
    for count in [2 * THREADS, THREADS + 44, 3] {
        let input = Vec::from_iter((0..count).map(|place| place as f32));
        compare(&function, &input, input.iter().rev().copied())?;
    }
    Ok(())
}

pub fn running_sum(kernel: Kernel) -> Verdict {
    let (function, has_loop) = compile(kernel).map_err(|error| error.message)?;
    let input = Vec::from_iter((0..THREADS).map(|place| (place % 7 + 1) as f32));
    compare(&function, &input, (1..=THREADS).map(|end| input[..end].iter().sum()))?;
    require!(
        !has_loop,
        "The sums are right, but a thread has a loop. Eight steps are enough for all."
    );
    Ok(())
}

fn compare(function: &Function, input: &[f32], expected: impl Iterator<Item = f32>) -> Verdict {
    let (count, results) = (input.len(), function.call(&[Tensor::from(input.to_vec()).view()]));
    let results = results.map_err(|error| format!("With {count} elements, {}.", error.message))?;
    for (place, (found, expected)) in results[0].numbers().zip(expected).enumerate() {
        let found = found.as_f64();
        require!(
            !found.is_nan(),
            "With {count} elements, no thread writes a number to element {place}."
        );
        require!(
            found == f64::from(expected),
            "With {count} elements, element {place} should be {expected}, but is {found}."
        );
    }
    Ok(())
}

/// A function that allocates the output and launches the kernel, and whether that has a loop.
fn compile(kernel: Kernel) -> Result<(Function, bool)> {
    let (device, context) =
        (Device::with_canaries(Api::Vulkan)?, context(ch16::register(ch08::registry())));
    let mut module = Module::new(Location::unknown(&context));
    let buffer = *ShapedType::memref(&[Size::Dynamic], Type::float32(&context));
    Editor::new(&mut module).append().public_function("f", &[buffer], |b, arguments| {
        let input = Buffer::new(arguments[0]);
        let (sizes, element) = (b.sizes(input), input.shape().element());
        let output = *b.alloc(&sizes, element);
        launch(b, kernel, [*input, output, b.index(sizes[0])]);
        Result::<_>::Ok(vec![output])
    })?;
    let has_loop = Op::root(&module).descendants().iter().any(|op| op.has(Trait::LoopLike));

    let stages = ch16::stages(&Options::default().on(&device));
    let stages = Vec::from_iter(stages.into_iter().skip_while(|stage| stage.name != "gathers"));
    let (entry, mut program) = (find_prototype(&module, "f")?, Compilation::new(module, &stages)?);
    add_c_wrapper(&mut program, "f")?;
    program.finish()?;
    Ok((Function::new(&device, program.module(), &entry, &Target::default())?, has_loop))
}

fn launch<'c>(b: &Builder<'c>, kernel: Kernel, [input, output, count]: [Value<'c>; 3]) {
    let place = Cell::new(*b);
    kernel(input, output, Int::of(Code::new(&place), count));
}
