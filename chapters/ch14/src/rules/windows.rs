//! The rules for convolution and pooling. They are made of ops that the optimizer has kernels for.
//!
//! Tap `i` of the window at `y` reads the place `y * stride + i * dilation`. To undo that, the taps are
//! cut into rows that are `stride` long. Tap `r` of row `q` then belongs to the place
//! `(y + q) * stride + r`, so the `r` can be handled side by side, and interleaved at the end.

use mountain_goat_bridge::Result;
use mountain_goat_bridge::prelude::*;
use mountain_goat_tensor::DType::I32;
use nn::{ConvOp, Dim, ReduceOp, Term, WindowsOp, dims};

use super::indexing::spread_between;
use super::{Forward, axes};

// ANCHOR: filters
/// `share[o, c, i, j] = sum over n, y, x of g[n, o, y, x] * input[n, c, y + i, x + j]`, in each group.
/// The terms are never stored: the optimizer fuses the product into the sum.
pub fn conv_filters<'c>(op: ConvOp<'c>, forward: &Forward<'c>, g: Term<'c>) -> Result<Term<'c>> {
    let (input, filters) = (forward.inputs[0], nn::sizes(op.filters()));
    let (Channels { groups, outputs, inputs }, taps) = (Channels::of(op), &filters[2..]);
    let input = input.regroup(1..2, &dims![groups, 1, inputs])?;
    let windows = input.windows(taps, &op.strides(), &op.dilations())?;
    let g = g.regroup(g.rank()..g.rank(), &vec![1.into(); taps.len()])?;
    let terms = g.regroup(1..2, &dims![groups, outputs, 1])?.mul(windows)?;
    let batch_and_places = Vec::from_iter([0].into_iter().chain(4..4 + taps.len()));
    terms.reduce("add", &batch_and_places, false)?.reshape(&filters)
}
// ANCHOR_END: filters

/// A convolution of `g`, with filters that are read backwards and have inputs for outputs. Each `r` is an
/// output of its own, so no zeros are put between the elements of `g`.
pub fn conv_input<'c>(op: ConvOp<'c>, forward: &Forward<'c>, g: Term<'c>) -> Result<Term<'c>> {
    let Channels { groups, outputs, inputs } = Channels::of(op);
    let (mut filters, space) = (forward.inputs[1], g.rank() - 2);
    let (mut rows, mut strides, mut dilations) = (Vec::new(), Vec::new(), op.dilations());
    for (axis, stride) in op.strides().into_iter().enumerate() {
        let taps = 2 + 2 * axis;
        if stride == 1 && g.sizes()[2 + axis] != 1 {
            filters = filters.regroup(taps + 1..taps + 1, &dims![1])?;
        } else {
            filters = cut_taps(filters, taps, g.sizes()[2 + axis], [stride, dilations[axis]])?;
            dilations[axis] = 1;
        }
        rows.push(filters.sizes()[taps]);
        strides.push(filters.sizes()[taps + 1]);
    }

    // From `[group, o, c, q, r, ...]` to `[group, c, r..., o, q...]`.
    let every_other = |first: i64| (first..).step_by(2).take(space);
    let order = [0, 2].into_iter().chain(every_other(4)).chain([1]).chain(every_other(3));
    let filters = filters.regroup(0..1, &dims![groups, outputs])?.transpose(order.collect())?;
    let filters =
        filters.regroup(0..2 + space, &[strides.iter().product::<Dim>() * groups * inputs])?;
    let reach = Vec::from_iter((0..space).map(|axis| [(rows[axis] - 1) * dilations[axis]; 2]));
    let sums =
        g.pad(&reach, 0.0)?.conv(filters.reverse(2..2 + space)?, &vec![1; space], &dilations)?;

    // From `[n, c, r..., y...]` to `[n, c, y, r, ...]`.
    let sums = sums.regroup(1..2, &[&dims![groups * inputs], &strides[..]].concat())?;
    let order = (0..space as i64).flat_map(|axis| [2 + space as i64 + axis, 2 + axis]);
    interleave(sums.transpose([0, 1].into_iter().chain(order).collect())?, forward.inputs[0])
}

/// `nn.windows`: each element gets the sum of the taps that have read it.
pub fn overlap<'c>(op: WindowsOp<'c>, x: Term<'c>, g: Term<'c>) -> Result<Term<'c>> {
    let (space, strides, dilations) = (op.strides().len(), op.strides(), op.dilations());
    let leading = x.rank() - space;
    let pairs = (leading..x.rank()).flat_map(|axis| [axis, axis + space]);
    let mut g = g.transpose((0..leading).chain(pairs).map(|axis| axis as i64).collect())?;
    for axis in 0..space {
        let places = leading + 2 * axis;
        let cut = cut_taps(g, places + 1, g.sizes()[places], [strides[axis], dilations[axis]])?;
        g = sum_diagonals(cut, places)?;
    }
    interleave(g, x)
}

/// If a reduction pools, the first of the taps that are true in each window. It takes the whole
/// gradient, as in PyTorch and JAX.
pub fn first_in_window<'c>(op: ReduceOp<'c>, is_extreme: Term<'c>) -> Result<Option<Term<'c>>> {
    let Some(windows) = op.input().defining_op().and_then(|op| op.view::<WindowsOp>()) else {
        return Ok(None);
    };
    let (first_tap, axes) = (dims(windows.input()).len(), axes(op.axes()));
    let taps = &is_extreme.sizes()[first_tap..];
    let count: Dim = taps.iter().product();
    let pools = axes.iter().copied().eq(first_tap..is_extreme.rank());
    if !pools || count.at_most(i32::MAX) != 1 {
        return Ok(None);
    }
    let numbers = is_extreme.net.iota(count)?.cast(I32)?.reshape(taps)?;
    numbers.equal(is_extreme.select(numbers, count)?.reduce("min", &axes, true)?).map(Some)
}

/// The channels of one group, and the number of groups.
struct Channels {
    groups: usize,
    outputs: usize,
    inputs: usize,
}

impl Channels {
    fn of(op: ConvOp) -> Self {
        let (filters, channels) = (nn::sizes(op.filters()), dims(op.input())[1]);
        let groups = channels.known().expect("the op has verified") / filters[1];
        Self { groups, outputs: filters[0] / groups, inputs: filters[1] }
    }
}

/// Makes the axes `[q, r]` of one of taps, with zeros where a window has no tap.
fn cut_taps(x: Term, axis: usize, places: Dim, [stride, dilation]: [i64; 2]) -> Result<Term> {
    let x = spread_between(x, axis, dilation as usize)?;
    let span = x.sizes()[axis];
    // A window that never moves has no use for its stride.
    let stride = if places == 1 { span } else { stride.into() };
    let rows = span.div_ceil(stride);
    x.pad_axis(axis, dims![0, rows * stride - span], 0.0)?.regroup(axis..axis + 1, &[rows, stride])
}

/// From the axes `[y, q]` to `[y + q]`. Rows that are read one shorter than they were written each start
/// one place later, so a diagonal becomes a column.
fn sum_diagonals(x: Term, axis: usize) -> Result<Term> {
    let (places, rows, both) = (x.sizes()[axis], x.sizes()[axis + 1], axis..axis + 2);
    if rows == 1 {
        return x.regroup(both, &[places]);
    }
    let mut swap = Vec::from_iter(0..x.rank() as i64);
    swap.swap(axis, axis + 1);
    let (padded, length) =
        (x.transpose(swap)?.pad_axis(axis + 1, dims![0, rows], 0.0)?, places + rows - 1);
    let flat = padded.regroup(both, &[rows * (length + 1)])?.slice(axis, 0, 1, rows * length)?;
    flat.regroup(axis..axis + 1, &[rows, length])?.reduce("add", &[axis], false)
}

/// Merges each of the last pairs of axes, `[y, r]`, into one that is as long as that of `like`.
fn interleave<'c>(pairs: Term<'c>, like: Term<'c>) -> Result<Term<'c>> {
    let (sizes, wanted) = (pairs.sizes(), like.sizes());
    let leading = 2 * like.rank() - pairs.rank();
    let lengths = Vec::from_iter(sizes[leading..].chunks(2).map(|pair| pair[0] * pair[1]));
    let missing =
        lengths.iter().zip(&wanted[leading..]).map(|(&has, &needs)| dims![0, (needs - has).max(0)]);
    let enough =
        pairs.regroup(leading..sizes.len(), &lengths)?.pad(&Vec::from_iter(missing), 0.0)?;
    (leading..like.rank()).try_fold(enough, |x, axis| x.slice(axis, 0, 1, wanted[axis]))
}
