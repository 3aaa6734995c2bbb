//! What each op accepts and gives. These rules hold for eager and compiled code alike.
//! An error completes a sentence that begins with the op's name.

use std::fmt::{self, Display};

use mountain_goat_bridge::Size::{self, Dynamic, Static};
use mountain_goat_bridge::{Result, bail, ensure};
use mountain_goat_runtime::ElementType::{self, Bool, F32, F64, I32, I64};
use mountain_goat_tensor::shape;

use crate::op::{Binary, Comparison, Op, Unary, Window};

const ALL: &[ElementType] = &[F32, F64, I32, I64, Bool];

/// For each number of a window.
const MAX_WINDOW: usize = 1 << 20;

/// The element type and the shape of a tensor, where a size may be left open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    /// The type of its elements.
    pub element: ElementType,
    /// The size of each axis.
    pub sizes: Vec<Size>,
}

impl Spec {
    /// One whose sizes are all fixed.
    pub fn new(element: ElementType, shape: impl AsRef<[usize]>) -> Self {
        Self { element, sizes: Size::all_static(shape.as_ref()) }
    }

    /// The same, with any size along an axis. An axis that it lacks changes nothing.
    pub fn dynamic(mut self, axis: usize) -> Self {
        self.sizes.iter_mut().skip(axis).take(1).for_each(|size| *size = Dynamic);
        self
    }

    pub(crate) fn check(&self) -> Result {
        ensure!(ALL.contains(&self.element), "needs f32, f64, i32, i64 or bool, but has {self}");
        ensure!(!self.sizes.contains(&Static(0)), "has {self}, but TOSA has no empty tensors");
        ensure!(
            self.sizes.len() <= shape::MAX_RANK && !shape::is_too_large(&self.sizes),
            "has {self}, which is too large"
        );
        Ok(())
    }

    pub(crate) fn dynamic_axes(&self) -> usize {
        self.sizes.iter().filter(|&&size| size == Dynamic).count()
    }

    fn known_count(&self) -> usize {
        self.sizes.iter().filter_map(|size| size.known()).product()
    }
}

impl Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sizes: Vec<_> = self.sizes.iter().map(Size::to_string).collect();
        write!(f, "{}[{}]", self.element, sizes.join(", "))
    }
}

pub fn result(op: &Op, inputs: &[Spec]) -> Result<Spec> {
    // A mask and indices have types of their own.
    let data = match op {
        Op::Select => &inputs[1..],
        Op::Gather => &inputs[..1],
        _ => inputs,
    };
    let x = &data[0];
    if let Some(other) = data.iter().find(|it| it.element != x.element) {
        bail!("needs one element type, but has {x} and {other}");
    }
    let elements = elements(op);
    ensure!(
        elements.contains(&x.element),
        "cannot take {x}: TOSA has it only for {}",
        elements.iter().map(|it| it.name()).collect::<Vec<_>>().join(", ")
    );
    let sizes = match op {
        Op::Unary(_) | Op::Clamp | Op::Cast(_) => x.sizes.clone(),
        Op::Binary(_) | Op::Compare(_) => broadcast(inputs)?,
        Op::Select if inputs[0].element != Bool => {
            bail!("needs a mask of bool, but has {}", inputs[0])
        }
        Op::Select => broadcast(inputs)?,
        Op::Matmul => matmul(x, &inputs[1])?,
        Op::Conv(window) => conv(x, &inputs[1], &inputs[2], window)?,
        Op::MaxPool(size, window) | Op::AveragePool(size, window) => pool(x, *size, window)?,
        Op::Reshape(wanted) => reshape(x, wanted)?,
        Op::Transpose(order) => transpose(x, order)?,
        &Op::Sum(axis) | &Op::Max(axis) => with_size(x, axis, Static(1))?,
        &Op::Argmax(axis) => {
            let sizes = with_size(x, axis, Static(1))?;
            check_can_reshape(&Spec { sizes: sizes.clone(), ..*x }).map(|()| sizes)?
        }
        &Op::Slice { axis, start, end } => slice(x, axis, start, end)?,
        &Op::Concat(axis) => concat(inputs, axis)?,
        Op::Gather => gather(x, &inputs[1])?,
    };
    let element = match *op {
        Op::Compare(_) => Bool,
        Op::Argmax(_) => I64,
        Op::Cast(to) => to,
        _ => x.element,
    };
    let result = Spec { element, sizes };
    result.check().map(|()| result)
}

fn elements(op: &Op) -> &'static [ElementType] {
    match op {
        Op::Conv(_) | Op::MaxPool(..) | Op::AveragePool(..) => &[F32, I32],
        Op::Unary(function) if *function != Unary::Negate => &[F32, F64],
        Op::Binary(Binary::Div) => &[I32, I64],
        Op::Reshape(_) | Op::Transpose(_) | Op::Slice { .. } | Op::Concat(_) | Op::Gather => ALL,
        Op::Select | Op::Cast(_) | Op::Compare(Comparison::Equal | Comparison::NotEqual) => ALL,
        _ => &[F32, F64, I32, I64],
    }
}

/// numpy's rule. TOSA wants equal ranks, so a shorter shape is reshaped first.
fn broadcast(inputs: &[Spec]) -> Result<Vec<Size>> {
    let rank = inputs.iter().map(|it| it.sizes.len()).max().unwrap_or(0);
    inputs.iter().filter(|it| it.sizes.len() < rank).try_for_each(check_can_reshape)?;
    match inputs.iter().try_fold(Vec::new(), |all, it| shape::broadcast(&all, &it.sizes)) {
        Some(sizes) => Ok(sizes),
        None => bail!("cannot broadcast {} to one shape", list(inputs)),
    }
}

/// The axes before the last two broadcast. TOSA has just one of those, so any others are reshaped.
fn matmul(x: &Spec, y: &Spec) -> Result<Vec<Size>> {
    let (Some((x_batch, &[rows, depth])), Some((y_batch, &[terms, columns]))) =
        (x.sizes.split_last_chunk(), y.sizes.split_last_chunk())
    else {
        bail!("needs two matrices or batches of them, but has {x} and {y}");
    };
    let Some(batch) = depth.merge(terms).and(shape::broadcast(x_batch, y_batch)) else {
        bail!("cannot multiply {x} by {y}");
    };
    let batched = |matrix: [Size; 2]| Spec { sizes: [&batch[..], &matrix].concat(), ..*x };
    if [x, y].iter().any(|it| it.sizes.len() != 3) {
        let all = [[rows, depth], [terms, columns], [rows, columns]].map(batched);
        [x, y].into_iter().chain(&all).try_for_each(check_can_reshape)?;
    }
    Ok(batched([rows, columns]).sizes)
}

fn slice(x: &Spec, axis: usize, start: usize, end: Option<usize>) -> Result<Vec<Size>> {
    with_size(x, axis, Dynamic)?;
    let (length, range) = (x.sizes[axis].known(), end.map_or(String::new(), |it| it.to_string()));
    let (end, most) = (end.or(length), length.unwrap_or(i32::MAX as usize));
    ensure!(
        start < end.unwrap_or(most) && end.is_none_or(|end| end <= most),
        "cannot take {start}..{range} of axis {axis} of {x}"
    );
    with_size(x, axis, end.map_or(Dynamic, |end| Static(end - start)))
}

fn concat(parts: &[Spec], axis: usize) -> Result<Vec<Size>> {
    let mut sizes = with_size(&parts[0], axis, Static(0))?;
    for part in parts {
        let join = |(index, (&all, &size)): (usize, (&Size, &Size))| match (all, size) {
            _ if index != axis => all.merge(size),
            (Static(all), Static(size)) => Some(Static(all.saturating_add(size))),
            _ => Some(Dynamic),
        };
        let joined: Option<_> = sizes.iter().zip(&part.sizes).enumerate().map(join).collect();
        match joined.filter(|_| sizes.len() == part.sizes.len()) {
            Some(joined) => sizes = joined,
            None => bail!("cannot join {} along axis {axis}", list(parts)),
        }
    }
    Ok(sizes)
}

fn gather(x: &Spec, indices: &Spec) -> Result<Vec<Size>> {
    ensure!([I32, I64].contains(&indices.element), "needs integers as indices, but has {indices}");
    let result = Spec { sizes: [&indices.sizes, &x.sizes[1..]].concat(), ..*x };
    [x, indices, &result].into_iter().try_for_each(check_can_reshape)?;
    Ok(result.sizes)
}

fn conv(x: &Spec, filters: &Spec, bias: &Spec, window: &Window) -> Result<Vec<Size>> {
    match (&x.sizes[..], &filters.sizes[..]) {
        (&[.., channels], &[outputs @ Static(_), Static(height), Static(width), same])
            if channels == same && bias.sizes == [outputs] =>
        {
            Ok([&slide(x, [height, width], window)?[..3], &[outputs]].concat())
        }
        _ => bail!(
            "needs an image [batch, height, width, channels], fixed filters \
             [outputs, height, width, channels] and a bias [outputs], but has {x}, {filters} and {bias}"
        ),
    }
}

fn pool(x: &Spec, size: [usize; 2], window: &Window) -> Result<Vec<Size>> {
    ensure!(window.dilation == [1; 2], "cannot dilate its window: TOSA has no such pooling");
    let is_narrow = |axis: usize| window.padding[axis].iter().all(|&it| it < size[axis]);
    ensure!(is_narrow(0) && is_narrow(1), "needs less padding than its window of {size:?}");
    slide(x, size, window)
}

fn slide(x: &Spec, size: [usize; 2], window: &Window) -> Result<Vec<Size>> {
    let [batch, Static(height), Static(width), channels @ Static(_)] = x.sizes[..] else {
        bail!(
            "needs an image [batch, height, width, channels] with only the batch dynamic, but has {x}"
        );
    };
    let [steps, padding] =
        [[size, window.stride, window.dilation].concat(), window.padding.concat()];
    ensure!(
        !steps.contains(&0) && steps.iter().chain(&padding).all(|&it| it <= MAX_WINDOW),
        "cannot use {window:?}"
    );
    let places = |axis, length| {
        let (room, stride) = (window.room(axis, length, size[axis])?, window.stride[axis]);
        // The windows together must reach past the padding at the start.
        (room % stride < length + window.padding[axis][1]).then_some(Static(room / stride + 1))
    };
    match (places(0, height), places(1, width)) {
        (Some(height), Some(width)) => Ok(vec![batch, height, width, channels]),
        _ => bail!("cannot fit a window of {size:?} in {x}"),
    }
}

fn reshape(x: &Spec, wanted: &[isize]) -> Result<Vec<Size>> {
    let given = wanted
        .iter()
        .filter(|&&it| it != -1)
        .try_fold(1_usize, |all, &it| all.checked_mul(it.try_into().ok()?));
    let open = match (given, wanted.iter().filter(|&&it| it == -1).count(), x.dynamic_axes()) {
        (Some(given), 0, 0) if given == x.known_count() => Dynamic,
        (Some(given @ 1..), 1, 0) if x.known_count().is_multiple_of(given) => {
            Static(x.known_count() / given)
        }
        (Some(1..), 1, 1..) => Dynamic,
        (_, 0, 1..) => bail!("needs a -1 in {wanted:?}, since {x} has a dynamic size"),
        _ => bail!("cannot give the shape {wanted:?} to {x}"),
    };
    Ok(wanted.iter().map(|&it| if it == -1 { open } else { Static(it as usize) }).collect())
}

fn transpose(x: &Spec, order: &[usize]) -> Result<Vec<Size>> {
    let is_whole =
        order.len() == x.sizes.len() && (0..order.len()).all(|axis| order.contains(&axis));
    ensure!(is_whole, "needs an order of the axes of {x}, but has {order:?}");
    Ok(order.iter().map(|&axis| x.sizes[axis]).collect())
}

fn with_size(x: &Spec, axis: usize, size: Size) -> Result<Vec<Size>> {
    ensure!(axis < x.sizes.len(), "has no axis {axis} in {x}");
    Ok([&x.sizes[..axis], &[size], &x.sizes[axis + 1..]].concat())
}

fn list(specs: &[Spec]) -> String {
    specs.iter().map(Spec::to_string).collect::<Vec<_>>().join(" and ")
}

fn check_can_reshape(x: &Spec) -> Result {
    ensure!(
        x.dynamic_axes() <= 1,
        "must change the rank of {x}, which TOSA can do with only one dynamic size"
    );
    Ok(())
}
