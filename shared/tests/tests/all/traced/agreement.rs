//! Eager and compiled code must agree on every op, on both pipelines.
//!
//! `TRACED_ROUNDS` sets the number of cases for each op.

use ch10::ElementType::{self, Bool, F32, F64, I32, I64};
use ch10::{OptLevel, Spec, Target, Tensor, Window, trace};
use fastrand::Rng;

use crate::support::targets;

const FLOATS: &[ElementType] = &[F32, F64];
const ALL: &[ElementType] = &[F32, I32, F64, I64];
const NARROW: &[ElementType] = &[F32, I32];

/// A function of two tensors, and their shapes.
type Case = (Box<dyn Fn(&Tensor, &Tensor) -> Tensor>, [Vec<usize>; 2]);

type Maker = fn(&mut Rng) -> Case;

#[rustfmt::skip]
const OPS: &[(&str, &[ElementType], Maker)] = &[
    ("add", ALL, |it| binary(it, |x, y| x + y)),
    ("sub", ALL, |it| binary(it, |x, y| 3 - x - y)),
    ("mul", ALL, |it| binary(it, |x, y| x * y)),
    ("div", ALL, |it| binary(it, |x, y| x / y)),
    ("negate", ALL, |it| unary(it, |x| -x)),
    ("reciprocal", FLOATS, |it| unary(it, Tensor::reciprocal)),
    ("exp", FLOATS, |it| unary(it, Tensor::exp)),
    ("log", FLOATS, |it| unary(it, Tensor::log)),
    ("sigmoid", FLOATS, |it| unary(it, Tensor::sigmoid)),
    ("tanh", FLOATS, |it| unary(it, Tensor::tanh)),
    ("sqrt", FLOATS, |it| unary(it, Tensor::sqrt)),
    ("erf", FLOATS, |it| unary(it, Tensor::erf)),
    ("sin", FLOATS, |it| unary(it, Tensor::sin)),
    ("cos", FLOATS, |it| unary(it, Tensor::cos)),
    ("equal", ALL, |it| binary(it, |x, y| x.equal(y).not_equal(x.not_equal(4)))),
    ("greater", ALL, |it| binary(it, |x, y| x.greater(y).equal(x.greater_equal(4)))),
    ("less", ALL, |it| binary(it, |x, y| x.less(y).equal(y.less_equal(x)))),
    ("select", ALL, |it| binary(it, |x, y| y.less(0).select(x, x.less(y).select(7, y)))),
    ("cast", ALL, cast),
    ("mean", FLOATS, |it| along_an_axis(it, Tensor::mean)),
    ("argmax", ALL, |it| along_an_axis(it, Tensor::argmax)),
    ("slice", ALL, slice),
    ("concat", ALL, |it| along_an_axis(it, |x, axis| Tensor::concat(&[x, &-x, &x.max(axis)], axis))),
    ("gather", ALL, gather),
    ("matmul of batches", ALL, batches),
    ("clamp", ALL, |it| unary(it, |x| x.clamp(-1, 2))),
    ("relu", ALL, |it| unary(it, Tensor::relu)),
    ("flatten", ALL, |it| unary(it, Tensor::flatten)),
    ("sum", ALL, |it| along_an_axis(it, Tensor::sum)),
    ("max", ALL, |it| along_an_axis(it, Tensor::max)),
    ("softmax", FLOATS, |it| along_an_axis(it, Tensor::softmax)),
    ("reshape", ALL, reshape),
    ("transpose", ALL, transpose),
    ("matmul", ALL, matmul),
    ("conv2d", NARROW, conv),
    ("max_pool2d", NARROW, |it| pool(it, Tensor::max_pool2d)),
    ("avg_pool2d", NARROW, |it| pool(it, Tensor::avg_pool2d)),
];

#[test]
fn eager_and_compiled_code_agree_on_every_op() {
    let rounds = std::env::var("TRACED_ROUNDS").map_or(4, |it| it.parse().unwrap());
    let mut failures = Vec::new();
    for (index, &(name, elements, make)) in OPS.iter().enumerate() {
        for round in 0..rounds {
            let random = &mut Rng::with_seed((round * OPS.len() + index) as u64);
            let outcome = check(make(random), elements[round % elements.len()], random);
            failures.extend(outcome.err().map(|why| format!("{name}, round {round}: {why}")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// The second tensor is an argument or a captured constant, and first axes are fixed or dynamic.
fn check((function, shapes): Case, element: ElementType, random: &mut Rng) -> Result<(), String> {
    let [x, y] = shapes.map(|shape| numbers(random, element, &shape));
    let (expected, captures) = (function(&x, &y), random.bool());
    let mut specs = [x.spec(), y.spec()];
    if random.bool() {
        specs[0] = x.spec().dynamic(0);
    }
    if random.bool() && y.spec().sizes.len() < 4 {
        specs[1] = y.spec().dynamic(0);
    }
    let context = |why: String| format!("{} and {}: {why}", specs[0], specs[1]);
    expected.data().map_err(|error| context(error.to_string()))?;

    for target in [Target::from(OptLevel::O2), random.choice(targets()).unwrap()] {
        let traced = trace(
            |x: &Tensor, argument: &Tensor| function(x, if captures { &y } else { argument }),
            specs.clone(),
        );
        let compiled = traced.and_then(|it| it.with_target(target.clone()).jit());
        let result =
            compiled.map_err(|error| context(format!("{error}, for {target:?}")))?.call([&x, &y]);
        compare(&result, &expected).map_err(|why| context(format!("{why}, for {target:?}")))?;
    }
    Ok(())
}

fn compare(result: &Tensor, expected: &Tensor) -> Result<(), String> {
    let Spec { element, .. } = result.spec();
    if result.data().map_err(|it| it.to_string())? == expected.data().unwrap() {
        return Ok(());
    } else if result.spec() != expected.spec() || !element.is_float() {
        return Err(format!("{:.200}, not {:.200}", result.to_string(), expected.to_string()));
    }
    let floats = |it: &Tensor| {
        it.to_vec::<f64>()
            .unwrap_or_else(|_| it.to_vec::<f32>().unwrap().into_iter().map(f64::from).collect())
    };
    let tolerance = if element == F32 { 1e-5 } else { 1e-13 };
    let agree = |&(x, y): &(f64, f64)| {
        x == y
            || (x.is_nan() && y.is_nan())
            || (y.is_finite() && (x - y).abs() <= tolerance * y.abs())
    };
    floats(result)
        .into_iter()
        .zip(floats(expected))
        .find(|it| !agree(it))
        .map_or(Ok(()), |(x, y)| Err(format!("{x}, not {y}")))
}

/// Floats are eighths, so that sums are exact in any order. No integer is zero or -1.
fn numbers(random: &mut Rng, element: ElementType, shape: &[usize]) -> Tensor {
    let (has_specials, is_large) = (random.u8(..3) == 0, random.u8(..4) == 0);
    let mut float = || match random.choice([f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0]) {
        Some(special) if has_specials && random.u8(..16) == 0 => special,
        _ => f64::from(random.i8(-32..32)) / 8.0,
    };
    match element {
        F32 => Tensor::from_fn(shape, |_| float() as f32),
        F64 => Tensor::from_fn(shape, |_| float()),
        I32 => Tensor::from_fn(shape, |_| {
            (if is_large { random.i32(..) } else { random.i32(-50..50) } & !1) | 4
        }),
        _ => Tensor::from_fn(shape, |_| {
            (if is_large { random.i64(..) } else { random.i64(-50..50) } & !1) | 4
        }),
    }
}

fn shape(random: &mut Rng, ranks: std::ops::RangeInclusive<usize>) -> Vec<usize> {
    let rank = random.usize(ranks);
    (0..rank)
        .map(|_| random.choice([1, 2, 3, 5, 8, if rank < 3 { 37 } else { 4 }]).unwrap())
        .collect()
}

fn unary(random: &mut Rng, op: fn(&Tensor) -> Tensor) -> Case {
    (Box::new(move |x, _| op(x)), [shape(random, 0..=4), vec![]])
}

fn binary(random: &mut Rng, op: fn(&Tensor, &Tensor) -> Tensor) -> Case {
    let full = shape(random, 0..=4);
    let mut part = || {
        let skipped = if random.bool() { 0 } else { random.usize(..=full.len()) };
        full[skipped..].iter().map(|&size| if random.u8(..4) == 0 { 1 } else { size }).collect()
    };
    (Box::new(op), [part(), part()])
}

fn along_an_axis(random: &mut Rng, op: fn(&Tensor, usize) -> Tensor) -> Case {
    let shape = shape(random, 1..=4);
    let axis = random.usize(..shape.len());
    (Box::new(move |x, _| op(x, axis)), [shape, vec![]])
}

fn reshape(random: &mut Rng) -> Case {
    let shape = shape(random, 1..=4);
    let mut wanted: Vec<_> = shape.iter().map(|&size| size as isize).chain([1]).collect();
    random.shuffle(&mut wanted);
    wanted[random.usize(..shape.len())] = -1;
    (Box::new(move |x, _| x.reshape(&wanted) + 1), [shape, vec![]])
}

fn transpose(random: &mut Rng) -> Case {
    let shape = shape(random, 0..=4);
    let mut order: Vec<_> = (0..shape.len()).collect();
    random.shuffle(&mut order);
    (Box::new(move |x, _| x.transpose(&order)), [shape, vec![]])
}

fn matmul(random: &mut Rng) -> Case {
    let (batch, [rows, depth, columns]) =
        (shape(random, 0..=1), [(); 3].map(|()| random.usize(1..70)));
    (
        Box::new(|x, y| (x.matmul(y) + 1).relu()),
        [[&batch[..], &[rows, depth]].concat(), [&batch[..], &[depth, columns]].concat()],
    )
}

fn batches(random: &mut Rng) -> Case {
    let (full, [rows, depth, columns]) =
        (shape(random, 1..=2), [(); 3].map(|()| random.usize(1..20)));
    let mut batch = || -> Vec<_> {
        let kept = &full[random.usize(..=full.len())..];
        kept.iter().map(|&size| if random.u8(..3) == 0 { 1 } else { size }).collect()
    };
    // Neither batch has a dynamic size then, which would not broadcast.
    let fixed = |x: &Tensor, shape: &[usize]| x.slice(0, ..shape[0]);
    let shapes = [[batch(), vec![rows, depth]].concat(), [batch(), vec![depth, columns]].concat()];
    let [left, right] = shapes.clone();
    (Box::new(move |x, y| fixed(x, &left).matmul(fixed(y, &right))), shapes)
}

fn cast(random: &mut Rng) -> Case {
    let [first, second] = [(); 2].map(|()| random.choice([F32, F64, I32, I64, Bool]).unwrap());
    (Box::new(move |x, _| x.cast(first).cast(second)), [shape(random, 0..=3), vec![]])
}

fn slice(random: &mut Rng) -> Case {
    let shape = shape(random, 1..=4);
    let axis = random.usize(..shape.len());
    let start = random.usize(..shape[axis]);
    let end = random.usize(start..shape[axis]);
    let op = move |x: &Tensor, _: &Tensor| {
        Tensor::concat(&[x.slice(axis, start..), x.slice(axis, start..=end)], axis)
    };
    (Box::new(op), [shape, vec![]])
}

fn gather(random: &mut Rng) -> Case {
    let (shape, picks) = (shape(random, 1..=3), shape(random, 0..=2));
    let axis = random.usize(..shape.len());
    let indices = Tensor::from_fn(picks, |_| random.i32(0..shape[axis] as i32));
    let indices = indices.cast(if random.bool() { I32 } else { I64 });
    (Box::new(move |x, _| x.gather(axis, &indices)), [shape, vec![]])
}

fn conv(random: &mut Rng) -> Case {
    let (size, channels, outputs) = (pair(random, 3), random.usize(1..6), random.usize(1..40));
    let padding = [(); 2].map(|()| pair(random, 3).map(|it| it - 1));
    let (window, image) = (
        Window { stride: pair(random, 3), dilation: pair(random, 2), padding },
        image(random, channels),
    );
    let op = move |x: &Tensor, filters: &Tensor| {
        x.conv2d(filters, filters.flatten().max(1).reshape([-1]), window)
    };
    (Box::new(op), [image, vec![outputs, size[0], size[1], channels]])
}

fn pool(random: &mut Rng, op: fn(&Tensor, [usize; 2], Window) -> Tensor) -> Case {
    let (size, channels) = (pair(random, 3), random.usize(1..20));
    let padding = size.map(|size| pair(random, size).map(|it| it - 1));
    let window = Window { stride: pair(random, 3), padding, ..Window::default() };
    (Box::new(move |x, _| op(x, size, window)), [image(random, channels), vec![]])
}

fn image(random: &mut Rng, channels: usize) -> Vec<usize> {
    vec![random.usize(1..4), random.usize(5..12), random.usize(5..12), channels]
}

fn pair(random: &mut Rng, most: usize) -> [usize; 2] {
    [(); 2].map(|()| random.usize(1..=most))
}
