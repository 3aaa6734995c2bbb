//! The `tensor` ops that move elements and compute nothing.

use std::ops::Range;

use mountain_goat_bridge::{
    Attribute, AttributeValue, Index, IndexingMap, Op, Shaped, Size, Subscript, Value,
};

use super::{Planner, constant};
use crate::extent::Extent;
use crate::view::{Array, View};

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
        rearrange(self, op, source)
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
        let (shape, rank) = (Shaped::new(op.result(0)).shape(), source.sizes.len());
        let (offsets, steps) = (numbers(op, "static_offsets")?, numbers(op, "static_strides")?);
        let subscript = |axis| {
            Subscript::constant(rank, offsets[axis])
                .plus(steps[axis], &Subscript::of_loop(rank, axis))
        };
        let map = IndexingMap { loops: rank, subscripts: (0..rank).map(subscript).collect() };
        let view = source.view.through(&map).filter(|_| shape.rank() == rank)?;
        Some(Array { sizes: self.extents(&Index::of_type(shape, op.operands().skip(1))), view })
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
    op.attribute::<Vec<i64>>(name).filter(|all| !all.contains(&i64::MIN))
}

fn reassociation(op: Op) -> Option<Vec<Range<usize>>> {
    let group = |axes| {
        let axes = Vec::<Attribute>::from_attribute(axes)?;
        let first = i64::from_attribute(*axes.first()?)? as usize;
        Some(first..first + axes.len())
    };
    op.attribute::<Vec<Attribute>>("reassociation")?.into_iter().map(group).collect()
}
