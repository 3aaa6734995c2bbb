//! Convolution and pooling.

use mountain_goat_bridge::{Result, bail, ensure};
use nn::{Dim, Number, Operand, Term, dims, shapes};

use super::call::{self, Call, required};
use super::formulas::all_fixed;
use super::reductions::is_extreme;

const AUTO_PADS: &[&str] = &["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"];
const FILTERS: &str = "the shape of its filters";

/// How a window slides over the axes after the batch and the channels.
struct Window {
    sizes: Vec<usize>,
    strides: Vec<i64>,
    dilations: Vec<i64>,
    /// Before and after each axis.
    pads: Vec<[Dim; 2]>,
    /// Further padding, for a last window that `ceil_mode` lets hang over the end.
    overhang: Vec<[Dim; 2]>,
}

pub fn conv<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    with_bias(convolve(call, call.floats()?, call.input(1)?)?, call.optional(2))
}

pub fn convolve<'c>(call: &Call<'_, 'c>, x: Term<'c>, filters: Term<'c>) -> Result<Term<'c>> {
    let (shape, groups) = (all_fixed(filters, FILTERS)?, call.integer("group")?.unwrap_or(1));
    let x = with_channels(x, &shape, groups, || shape[1].checked_mul(groups as usize))?;
    let window = Window::of_filters(call, x, &shape)?;
    x.pad(&window.pads, 0.0)?.conv(filters, &window.strides, &window.dilations)
}

/// The input, which must have the rank of the filters, and the channels that they need.
fn with_channels<'c>(
    x: Term<'c>,
    filters: &[usize],
    groups: i64,
    needed: impl Fn() -> Option<usize>,
) -> Result<Term<'c>> {
    let mismatch = || {
        let sizes = x.sizes();
        format!(
            "cannot apply filters of the shape {filters:?}, in {groups} groups, to an input of the shape {sizes:?}"
        )
    };
    match (x.rank() > 2 && x.rank() == filters.len()).then(needed).flatten() {
        Some(channels) => {
            x.fit(&[&dims![x.sizes()[0], channels], &x.sizes()[2..]].concat(), mismatch)
        }
        None => bail!("{}", mismatch()),
    }
}

/// A convolution, with the filters turned round, of the input with zeros between its elements.
pub fn conv_transpose<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (filters, groups) = (call.input(1)?, call.integer("group")?.unwrap_or(1));
    let shape = all_fixed(filters, FILTERS)?;
    let channels = || Some(shape[0]).filter(|all| all.checked_rem(groups as usize) == Some(0));
    let mut x = with_channels(call.floats()?, &shape, groups, channels)?;
    let (window, count) = (Window::of_filters(call, x, &shape)?, x.rank() - 2);
    let for_each_axis = |name| -> Result<_> {
        let all = call.for_each_axis(name)?.map(|it| call::sizes(&it, name)).transpose()?;
        let is_sane = |all: &Vec<usize>| all.len() == count && all.iter().all(|&it| it < 1 << 31);
        ensure!(
            all.iter().all(is_sane),
            "needs a number below 2^31 for each of {count} axes as its `{name}`"
        );
        Ok(all)
    };
    let (wanted, extra) = (
        for_each_axis("output_shape")?,
        for_each_axis("output_padding")?.unwrap_or(vec![0; count]),
    );
    let mode = call.word("auto_pad", AUTO_PADS)?;

    for (i, axis) in (2..x.rank()).enumerate() {
        let (length, stride) = (x.sizes()[axis], window.strides[i] as usize);
        let reach = (window.sizes[i] - 1) * window.dilations[i] as usize;
        x.net
            .require(Dim::from(0).less(length), || format!("has no elements along axis {axis}"))?;
        x = x.spread(axis, stride)?;
        let whole = (length - 1) * stride + 1 + reach + extra[i];
        let fixed = wanted
            .as_ref()
            .map(|all| all[i].into())
            .or(mode.starts_with("SAME").then_some(length * stride));
        let [before, after] = window.pads[i];
        let size = fixed.unwrap_or(whole - before - after);
        let size = if size.number().is_some() { size.max(0) } else { size };
        let start = match (fixed, mode) {
            (None, _) => before,
            (_, "SAME_UPPER") => (whole - size).max(0) / 2,
            _ => (whole - size).max(0).div_ceil(2),
        };
        x = x.pad_axis(axis, dims![reach, (start + size - length * stride).max(0)], 0.0)?;
        x = x.slice(axis, start, 1, size + reach)?;
    }
    let sums =
        x.conv(turned_round(filters, groups as usize)?, &vec![1; count], &window.dilations)?;
    with_bias(sums, call.optional(2))
}

/// Swaps each group's inputs and outputs, and reverses every other axis.
fn turned_round(filters: Term, groups: usize) -> Result<Term> {
    let shape = all_fixed(filters, FILTERS)?;
    let (inputs, outputs, taps) = (shape[0] / groups, shape[1], shape[2..].iter().product());
    let swapped = filters.reshape(&[groups, inputs, outputs, taps])?.transpose(vec![0, 2, 1, 3])?;
    let reversed = swapped.gather(filters.net.integers((0..taps as i64).rev())?, 3)?;
    reversed.reshape(&[&[groups * outputs, inputs], &shape[2..]].concat())
}

pub fn with_bias<'c>(sums: Term<'c>, bias: Option<Term<'c>>) -> Result<Term<'c>> {
    let Some(bias) = bias else { return Ok(sums) };
    sums.add(bias.reshape(&[vec![sums.sizes()[1]], vec![1.into(); sums.rank() - 2]].concat())?)
}

pub fn max_pool<'c>(call: &Call<'_, 'c>) -> Result<Vec<Term<'c>>> {
    let (x, window) = (call.input(0)?, Window::of_pool(call, 10)?);
    let lowest = call.net.number(x.element(), Number::range(x.element())[0])?;
    let taps = window.slide(x, lowest, lowest)?;
    let maximum = taps.reduce("max", &window.axes(taps), false)?;
    let column_major = call.flag_since("storage_order", 8)?;
    if call.output_count() < 2 || call.opset < 8 {
        return Ok(vec![maximum]);
    }

    let (offsets, never) = (call.net.iota(x.count())?, x.count());
    let places = window.slide(offsets.reshape(&x.sizes())?, never, never)?;
    let wide = maximum.reshape(&[maximum.sizes(), vec![1.into(); window.sizes.len()]].concat())?;
    let first =
        is_extreme(taps, wide)?.select(places, never)?.reduce("min", &window.axes(taps), false)?;
    if !column_major {
        return Ok(vec![maximum, first]);
    }
    let order: Vec<_> = (0..2).chain((2..x.rank() as i64).rev()).collect();
    let renumbered = offsets.reshape(&shapes::transpose(&x.sizes(), &order)?)?.transpose(order)?;
    Ok(vec![maximum, renumbered.reshape(&[x.count()])?.gather(first, 0)?])
}

/// The divisor is the same sum over an image of ones.
///
/// No one rule says whether the overhang counts as padding. To ONNX Runtime it does not, nor to
/// PyTorch, whose windows are never dilated. In the standard's one test of it, which is dilated, it does.
pub fn average_pool<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, window) = (call.floats()?, Window::of_pool(call, 19)?);
    let sum = |image, padding: f64| {
        let taps = window.slide(image, padding, 0.0)?;
        taps.reduce("add", &window.axes(taps), false)
    };
    let counts_padding = call.flag("count_include_pad", false)?;
    let counts_overhang = counts_padding && window.dilations.iter().any(|&it| it > 1);
    let is_zero = |widths: &[[Dim; 2]]| widths.iter().all(|it| *it == [0, 0]);
    if (counts_overhang || is_zero(&window.overhang)) && (counts_padding || is_zero(&window.pads)) {
        return sum(x, 0.0)?.div(window.sizes.iter().map(|&it| it as f64).product::<f64>());
    }
    let ones = 1.0.beside(x)?.broadcast(&x.sizes()[2..])?;
    sum(x, 0.0)?.div(sum(ones, if counts_padding { 1.0 } else { 0.0 })?)
}

impl Window {
    fn of_filters(call: &Call, x: Term, shape: &[usize]) -> Result<Self> {
        if let Some(declared) = call.for_each_axis("kernel_shape")? {
            ensure!(
                call::sizes(&declared, "kernel_shape")? == shape[2..],
                "has filters of the shape {shape:?}, but a kernel_shape of {declared:?}"
            );
        }
        Self::read(call, x, shape[2..].to_vec(), call.for_each_axis("dilations")?, false)
    }

    /// `dilations_since` is the opset from which the operator has them.
    fn of_pool(call: &Call, dilations_since: i64) -> Result<Self> {
        let sizes = call::sizes(
            &required(call.integers("kernel_shape")?, "kernel_shape")?,
            "kernel_shape",
        )?;
        let dilations =
            if call.opset >= dilations_since { call.for_each_axis("dilations")? } else { None };
        Self::read(call, call.input(0)?, sizes, dilations, call.flag_since("ceil_mode", 10)?)
    }

    fn read(
        call: &Call,
        x: Term,
        sizes: Vec<usize>,
        dilations: Option<Vec<i64>>,
        round_up: bool,
    ) -> Result<Self> {
        let (count, shape) = (sizes.len(), x.sizes());
        let strides = call.for_each_axis("strides")?.unwrap_or(vec![1; count]);
        let dilations = dilations.unwrap_or(vec![1; count]);
        let given =
            call::sizes(&call.for_each_axis("pads")?.unwrap_or(vec![0; 2 * count]), "pads")?;
        let is_sane = |it: usize| (1..1 << 31).contains(&it);
        ensure!(
            [shape.len(), strides.len() + 2, dilations.len() + 2] == [count + 2; 3]
                && given.len() == 2 * count,
            "needs a size, a stride, a dilation and two pads for each axis of {shape:?} after the first two"
        );
        ensure!(
            strides
                .iter()
                .chain(&dilations)
                .map(|&it| it as usize)
                .chain(sizes.iter().copied())
                .all(is_sane)
                && given.iter().all(|&it| is_sane(it + 1)),
            "needs positive sizes, strides and dilations, and those and its pads below 2^31"
        );
        let mode = call.word("auto_pad", AUTO_PADS)?;
        ensure!(
            mode == "NOTSET" || given.iter().all(|&it| it == 0),
            "has both pads and the auto_pad {mode}"
        );

        let (mut pads, mut overhang) = (Vec::new(), Vec::new());
        for (axis, &length) in shape[2..].iter().enumerate() {
            let (stride, span) =
                (strides[axis] as usize, (sizes[axis] - 1) * dilations[axis] as usize + 1);
            let to_keep_size = (length.div_ceil(stride) * stride + span - length - stride).max(0);
            let [before, after] = match mode {
                "SAME_UPPER" => [to_keep_size / 2, to_keep_size - to_keep_size / 2],
                "SAME_LOWER" => [to_keep_size - to_keep_size / 2, to_keep_size / 2],
                _ => dims![given[axis], given[count + axis]],
            };
            let [after, over] = match round_up && mode == "NOTSET" {
                true => rounded_up(before + length, after, span, stride),
                false => dims![after, 0],
            };
            pads.push([before, after]);
            overhang.push(dims![0, over]);
        }
        Ok(Self { sizes, strides, dilations, pads, overhang })
    }

    /// Each position of the window, with one value in the padding and one in the overhang.
    fn slide<'c>(
        &self,
        x: Term<'c>,
        padding: impl Operand<'c>,
        overhang: impl Operand<'c>,
    ) -> Result<Term<'c>> {
        x.pad(&self.pads, padding)?.pad(&self.overhang, overhang)?.windows(
            &self.sizes,
            &self.strides,
            &self.dilations,
        )
    }

    /// The axes of [`slide`](Self::slide)'s result that run inside a window.
    fn axes(&self, taps: Term) -> Vec<usize> {
        (taps.rank() - self.sizes.len()..taps.rank()).collect()
    }
}

/// The padding and the overhang that `ceil_mode` gives an axis whose elements stop at `end`.
/// A window hangs over by less than a stride, and does not start in the padding at the end.
fn rounded_up(end: Dim, padding: Dim, span: usize, stride: usize) -> [Dim; 2] {
    let most = (padding + stride - 1).min(span - 1);
    let count = (end + most - span) / stride + 1;
    let beyond = match count.number() {
        Some(..=0) => 0.into(),
        Some(_) => ((count - 1) * stride + span - end).max(0),
        None => most,
    };
    [beyond.min(padding), (beyond - padding).max(0)]
}
