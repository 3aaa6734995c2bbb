//! The `tensor` ops that move elements and compute nothing.

use std::ops::Range;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Attribute, AttributeValue, Index, IndexingMap, Op, Shaped, Size, Subscript, Value,
};

use super::layout::is_constant;
use super::{Draft, Planner, State, constant};
use crate::extent::Extent;
use crate::view::{Array, View};

/// In an attribute of numbers, it stands for an operand.
const DYNAMIC: i64 = i64::MIN;

impl<'c> Planner<'c> {
    pub(super) fn rearrange(&mut self, op: Op<'c>) -> Option<Array<'c>> {
        let rearrange = match op.name() {
            "tensor.cast" => Self::cast,
            "tensor.collapse_shape" => Self::collapse,
            "tensor.concat" => Self::concatenate,
            "tensor.expand_shape" => Self::expand,
            "tensor.extract_slice" => Self::slice,
            "tensor.pad" => Self::pad,
            _ => return None,
        };
        let source = self.array(Shaped::new(op.operand(0)));
        let array = rearrange(self, op, source.clone())?;
        if array.view.storage == source.view.storage || is_constant(&array.view) {
            self.note_view();
        }
        Some(array)
    }

    /// A reshape that only adds or drops axes of size 1 need not end a reduction's wait.
    pub(super) fn keep_waiting(&mut self, op: Op<'c>) -> Option<State<'c>> {
        let is_reshape = ["tensor.collapse_shape", "tensor.expand_shape"].contains(&op.name());
        let result =
            Shaped::of(op.results().next().filter(|it| is_reshape && it.users().len() == 1)?)?;
        let State::Waiting(draft) = self.tensors.get(&op.operand(0).id())? else { return None };
        let mut old = draft.sizes.iter().zip(&draft.written.subscripts).filter(|it| !it.0.is(1));
        let nowhere = (&Extent::number(1), &Subscript::constant(draft.written.loops, 0));
        let axis = |size| match size {
            Size::Static(1) => Some(nowhere),
            _ => old.next().filter(|it| it.0.known().map(|it| it as usize) == size.known()),
        };
        let axes: Vec<_> = result.shape().sizes().into_iter().map(axis).collect::<Option<_>>()?;
        let (sizes, subscripts) =
            axes.into_iter().map(|(size, it)| (size.clone(), it.clone())).unzip();
        let written = IndexingMap { subscripts, ..draft.written };
        let draft = old.next().is_none().then(|| Draft {
            nest: draft.nest.clone(),
            result,
            sizes,
            written,
        })?;
        self.note_view();
        Some(State::Waiting(Box::new(draft.without_idle_loops())))
    }

    fn cast(&mut self, op: Op<'c>, source: Array<'c>) -> Option<Array<'c>> {
        let declared = Shaped::new(op.result(0)).shape().sizes();
        let best = |(size, declared): (Extent, Size)| declared.known().map_or(size, Extent::from);
        Some(Array { sizes: source.sizes.into_iter().zip(declared).map(best).collect(), ..source })
    }

    fn collapse(&mut self, op: Op<'c>, source: Array<'c>) -> Option<Array<'c>> {
        let groups = reassociation(op)?;
        source.collapse(&groups).or_else(|| self.in_order(&source).collapse(&groups))
    }

    fn expand(&mut self, op: Op<'c>, source: Array<'c>) -> Option<Array<'c>> {
        let sizes =
            self.extents(&Index::of_type(Shaped::new(op.result(0)).shape(), op.operands().skip(1)));
        Some(source.expand(&reassociation(op)?, sizes))
    }

    fn slice(&mut self, op: Op<'c>, source: Array<'c>) -> Option<Array<'c>> {
        let (shape, mut dynamic) = (Shaped::new(op.result(0)).shape(), op.operands().skip(1));
        let mut view = shifted(&source.view, &numbers(op, "static_offsets")?)?;
        if shape.rank() != source.sizes.len() {
            return None;
        }
        let sizes = self.extents(&Index::of_type(shape, &mut dynamic));
        for (stride, step) in
            view.strides.iter_mut().zip(op.attribute::<Vec<i64>>("static_strides")?)
        {
            *stride = match step {
                DYNAMIC => &*stride * &self.extents(&[dynamic.next()?.into()])[0],
                _ => &*stride * step,
            };
        }
        Some(Array { sizes, view })
    }

    fn pad(&mut self, op: Op<'c>, source: Array<'c>) -> Option<Array<'c>> {
        let (low, high) = (numbers(op, "static_low")?, numbers(op, "static_high")?);
        let number = constant(op.children().last()?.operand(0))?;
        let grown = |axis: usize| source.sizes[axis].plus(&Extent::number(low[axis] + high[axis]));
        let sizes: Vec<_> = (0..low.len()).map(grown).collect::<Option<_>>()?;
        let element = source.view.element;

        let padded = self.allocate(element, sizes.clone(), &source.order());
        let inside = shifted(&padded.view, &low)?;
        self.copy_into(&Array::splat(number, element, sizes), padded.view.clone());
        self.copy_into(&source, inside);
        Some(padded)
    }

    fn concatenate(&mut self, op: Op<'c>, first: Array<'c>) -> Option<Array<'c>> {
        let axis = op.attribute::<i64>("dim")? as usize;
        let parts: Vec<_> = op.operands().map(|it: Value| self.array(Shaped::new(it))).collect();
        let lengths: Vec<_> =
            parts.iter().map(|it| it.sizes[axis].known()).collect::<Option<_>>()?;
        let mut sizes = first.sizes.clone();
        sizes[axis] = Extent::number(lengths.iter().sum());

        let whole = self.allocate(first.view.element, sizes, &first.order());
        let mut start = vec![0; first.sizes.len()];
        for (part, length) in parts.iter().zip(lengths) {
            self.copy_into(part, shifted(&whole.view, &start)?);
            start[axis] += length;
        }
        Some(whole)
    }
}

/// The view that starts at another element.
fn shifted<'c>(view: &View<'c>, start: &[i64]) -> Option<View<'c>> {
    let mut map = IndexingMap::identity(start.len());
    map.subscripts.iter_mut().zip(start).for_each(|(subscript, &it)| subscript.offset = it);
    view.through(&map)
}

/// An attribute of numbers, unless one stands for an operand.
fn numbers(op: Op, name: &str) -> Option<Vec<i64>> {
    op.attribute::<Vec<i64>>(name).filter(|all| !all.contains(&DYNAMIC))
}

fn reassociation(op: Op) -> Option<Vec<Range<usize>>> {
    let group = |axes| {
        let axes = Vec::<Attribute>::from_attribute(axes)?;
        let first = i64::from_attribute(*axes.first()?)? as usize;
        Some(first..first + axes.len())
    };
    op.attribute::<Vec<Attribute>>("reassociation")?.into_iter().map(group).collect()
}
