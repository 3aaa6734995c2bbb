//! Each op in plain Rust, for a function that is called directly.

mod moves;
mod number;

use mountain_goat_bridge::{Result, bail, ensure};
use mountain_goat_tensor::shape::{for_each_offset, strides};
use mountain_goat_tensor::{ElementType, Tensor, TypedView};

use crate::Spec;
use crate::op::{Binary, Comparison, Op, Window};
use number::Number;

/// `result` is what the op gives for these inputs, which it accepts.
pub fn run(op: &Op, inputs: &[&Tensor], result: &Spec) -> Result<Tensor> {
    let shape: Vec<_> = result.sizes.iter().filter_map(|size| size.known()).collect();
    let (x, shape) = (inputs[0], &shape[..]);
    let moved = |write: &dyn Fn(&mut Vec<u8>) -> Result| {
        let mut bytes = room(shape, result.element.size())?;
        write(&mut bytes).and_then(|()| Tensor::from_bytes(result.element, shape, &bytes))
    };
    match (op, x.element_type()) {
        (Op::Reshape(_), _) => Tensor::from_bytes(x.dtype(), shape, x.view().as_bytes()),
        (Op::Transpose(order), _) => x.view().transpose(order),
        (&Op::Slice { axis, start, .. }, _) => {
            moved(&|out| moves::slice(x, axis, start, shape[axis], out))
        }
        (&Op::Concat(axis), _) => moved(&|out| moves::concat(inputs, axis, out)),
        (Op::Gather, _) => moved(&|out| moves::gather(x, inputs[1], out)),
        (Op::Select, _) => moved(&|out| moves::select([x, inputs[1], inputs[2]], shape, out)),
        (&Op::Cast(to), _) => Tensor::from_numbers(to.into(), shape, |it| x.view().number(it)),
        (&Op::Compare(comparison), _) => compare(comparison, [x, inputs[1]], shape),
        (&Op::Argmax(axis), _) => argmax(x, axis, shape),
        (_, ElementType::F32) => run_on::<f32>(op, inputs, shape),
        (_, ElementType::F64) => run_on::<f64>(op, inputs, shape),
        (_, ElementType::I32) => run_on::<i32>(op, inputs, shape),
        _ => run_on::<i64>(op, inputs, shape),
    }
}

/// An empty list with room for so many items at each position of a shape.
fn room<T>(shape: &[usize], each: usize) -> Result<Vec<T>> {
    let mut out = Vec::new();
    let is_made = out.try_reserve_exact(shape.iter().product::<usize>() * each).is_ok();
    ensure!(is_made, "cannot allocate its result of {shape:?}: out of memory");
    Ok(out)
}

/// Whether one scalar is at most another. Those of different types are left to the op to refuse.
pub fn is_ordered(low: &Tensor, high: &Tensor) -> bool {
    fn is_reversed<T: Number>(low: &Tensor, high: &Tensor) -> bool {
        let (Ok(low), Ok(high)) = (low.as_slice::<T>(), high.as_slice()) else { return false };
        low.partial_cmp(high).is_none_or(|it| it.is_gt())
    }
    ![is_reversed::<f32>, is_reversed::<f64>, is_reversed::<i32>, is_reversed::<i64>]
        .iter()
        .any(|it| it(low, high))
}

fn run_on<T: Number>(op: &Op, inputs: &[&Tensor], shape: &[usize]) -> Result<Tensor> {
    let input = |i: usize| inputs[i].view().typed::<T>().expect("all have one type");
    let x = input(0);
    let mut out = room(shape, 1)?;
    match op {
        Op::Unary(function) => out.extend(x.data.iter().map(|it| it.apply(*function))),
        Op::Binary(function) => broadcast(*function, [x, input(1)], shape, &mut out)?,
        Op::Clamp => out.extend(
            x.data.iter().map(|it| it.at_least(input(1).data[0]).at_most(input(2).data[0])),
        ),
        Op::Matmul => matmul(x, input(1), &shape[..shape.len() - 2], &mut out),
        Op::Conv(window) => conv([x, input(1), input(2)], window, shape, &mut out),
        Op::MaxPool(size, window) => {
            pool(x, *size, window, shape, |it| it.fold(T::LOWEST, T::at_least), &mut out)
        }
        Op::AveragePool(size, window) => pool(x, *size, window, shape, T::average, &mut out),
        Op::Sum(axis) => reduce(x, *axis, T::default(), T::plus, &mut out),
        Op::Max(axis) => reduce(x, *axis, T::LOWEST, T::at_least, &mut out),
        _ => unreachable!("the others do no arithmetic"),
    }
    Tensor::new(shape, out)
}

fn broadcast<T: Number>(
    function: Binary,
    [x, y]: [TypedView<T>; 2],
    shape: &[usize],
    out: &mut Vec<T>,
) -> Result {
    let [x_strides, y_strides] = [x, y].map(|input| strides(input.shape, shape.len()));
    let mut is_defined = true;
    for_each_offset(shape, [&x_strides, &y_strides], |[i, j]| {
        let result = x.data[i].combine(function, y.data[j]);
        is_defined &= result.is_some();
        out.push(result.unwrap_or_default());
    });
    if is_defined { Ok(()) } else { bail!("divides by zero, or overflows") }
}

fn compare(comparison: Comparison, [x, y]: [&Tensor; 2], shape: &[usize]) -> Result<Tensor> {
    let holds = match comparison {
        Comparison::Equal => PartialEq::eq,
        Comparison::NotEqual => PartialEq::ne,
        Comparison::Greater => PartialOrd::gt,
        Comparison::GreaterEqual => PartialOrd::ge,
        Comparison::Less => PartialOrd::lt,
        Comparison::LessEqual => PartialOrd::le,
    };
    let [x_strides, y_strides] = [x, y].map(|input| strides(input.shape(), shape.len()));
    let mut out = room(shape, 1)?;
    for_each_offset(shape, [&x_strides, &y_strides], |[i, j]| {
        out.push(holds(&x.view().number(i), &y.view().number(j)));
    });
    Tensor::new(shape, out)
}

/// The first NaN, or else the first maximum.
fn argmax(x: &Tensor, axis: usize, shape: &[usize]) -> Result<Tensor> {
    let (length, inner) = (x.shape()[axis], shape[axis..].iter().product::<usize>());
    Tensor::from_fn(shape, |at| {
        let number = |i| x.view().number((at / inner * length + i) * inner + at % inner);
        let is_nan = |i| number(i).as_f64().is_nan();
        let beats = |i, best| number(i) > number(best) || is_nan(i) && !is_nan(best);
        (1..length).fold(0, |best, i| if beats(i, best) { i } else { best }) as i64
    })
}

fn matmul<T: Number>(x: TypedView<T>, y: TypedView<T>, batch: &[usize], out: &mut Vec<T>) {
    let (&[.., rows, depth], &[.., columns]) = (x.shape, y.shape) else { return };
    let [x_strides, y_strides] =
        [x, y].map(|it| strides(&it.shape[..it.shape.len() - 2], batch.len()));
    for_each_offset(batch, [&x_strides, &y_strides], |[i, j]| {
        let x = &x.data[i * rows * depth..][..rows * depth];
        let y = &y.data[j * depth * columns..][..depth * columns];
        for row in x.chunks(depth) {
            let start = out.len();
            out.resize(start + columns, T::default());
            for (&factor, terms) in row.iter().zip(y.chunks(columns)) {
                out[start..]
                    .iter_mut()
                    .zip(terms)
                    .for_each(|(sum, &term)| *sum = sum.plus(factor.times(term)));
            }
        }
    });
}

fn conv<T: Number>(
    [x, filters, bias]: [TypedView<T>; 3],
    window: &Window,
    shape: &[usize],
    out: &mut Vec<T>,
) {
    let &[_, height, width, channels] = filters.shape else { return };
    let zeros = vec![T::default(); channels];
    for_each_window(x, ([height, width], window), Some(&zeros), shape, |pixels| {
        for (filter, &bias) in filters.data.chunks(height * width * channels).zip(bias.data) {
            let pairs = pixels
                .iter()
                .zip(filter.chunks(channels))
                .flat_map(|(&x, weights)| x.iter().zip(weights));
            out.push(pairs.fold(bias, |sum, (&x, &weight)| sum.plus(x.times(weight))));
        }
    });
}

fn pool<T: Number>(
    x: TypedView<T>,
    size: [usize; 2],
    window: &Window,
    shape: &[usize],
    summary: impl Fn(&mut dyn Iterator<Item = T>) -> T,
    out: &mut Vec<T>,
) {
    for_each_window(x, (size, window), None, shape, |pixels| {
        out.extend((0..shape[3]).map(|channel| summary(&mut pixels.iter().map(|it| it[channel]))));
    });
}

/// Calls `body` for each place of a window, with the channels of each pixel in it. In the padding,
/// that is `outside`, or else no pixel at all.
fn for_each_window<'a, T>(
    x: TypedView<'a, T>,
    (size, window): ([usize; 2], &Window),
    outside: Option<&'a [T]>,
    shape: &[usize],
    mut body: impl FnMut(&[&'a [T]]),
) {
    let &[_, height, width, channels] = x.shape else { return };
    let taps = |axis: usize, place: usize| {
        (0..size[axis]).map(move |tap| {
            let padded = place * window.stride[axis] + tap * window.dilation[axis];
            padded.checked_sub(window.padding[axis][0]).filter(|&it| it < [height, width][axis])
        })
    };
    let mut pixels = Vec::new();
    for image in x.data.chunks(height * width * channels) {
        let pixel =
            |(row, column): (usize, usize)| &image[(row * width + column) * channels..][..channels];
        for (down, across) in
            (0..shape[1]).flat_map(|down| (0..shape[2]).map(move |across| (down, across)))
        {
            pixels.clear();
            for row in taps(0, down) {
                pixels.extend(
                    taps(1, across).filter_map(|column| row.zip(column).map(pixel).or(outside)),
                );
            }
            body(&pixels);
        }
    }
}

fn reduce<T: Number>(
    x: TypedView<T>,
    axis: usize,
    start: T,
    combine: impl Fn(T, T) -> T,
    out: &mut Vec<T>,
) {
    let inner: usize = x.shape[axis + 1..].iter().product();
    for block in x.data.chunks(x.shape[axis] * inner) {
        out.extend(
            (0..inner)
                .map(|first| block[first..].iter().step_by(inner).copied().fold(start, &combine)),
        );
    }
}
