//! Making, cutting and reshaping tensors: the `tensor` dialect.

use std::iter::once;
use std::ops::Range;

use crate::{
    Attribute, AttributeValue, Builder, Dense, Index, NewOp, Shaped, ShapedType, Size, Type, Value,
};

impl<'c> Builder<'c> {
    /// `tensor.empty`: a tensor with sizes and no contents, to serve as a destination.
    pub fn empty(&self, sizes: &[Index<'c>], element: Type<'c>) -> Shaped<'c> {
        let op = self.op("tensor.empty").operands(Index::dynamic(sizes));
        Shaped::new(op.value(tensor_type(sizes, element)))
    }

    /// `arith.constant dense<...>`
    pub fn dense(&self, elements: Dense<'c>) -> Shaped<'c> {
        Shaped::new(self.op("arith.constant").attribute("value", elements).value(elements.shape()))
    }

    /// `tensor.extract_slice %tensor[offsets] [sizes] [strides]`
    pub fn slice(
        &self,
        tensor: Shaped<'c>,
        offsets: &[i64],
        sizes: &[Index<'c>],
        strides: &[Index<'c>],
    ) -> Shaped<'c> {
        let op = self
            .op("tensor.extract_slice")
            .operand_groups(&[&[*tensor], &[], &Index::dynamic(sizes), &Index::dynamic(strides)])
            .attribute("static_offsets", offsets.to_vec())
            .attribute("static_sizes", Index::statics(sizes))
            .attribute("static_strides", Index::statics(strides));
        Shaped::new(op.value(tensor_type(sizes, tensor.shape().element())))
    }

    /// [`slice`](Self::slice), where only the offsets may be dynamic.
    pub fn extract_slice(
        &self,
        tensor: Shaped<'c>,
        offsets: &[Index<'c>],
        sizes: &[usize],
        strides: &[usize],
    ) -> Shaped<'c> {
        let part = ShapedType::tensor(&Size::all_static(sizes), tensor.shape().element());
        Shaped::new(
            self.window("tensor.extract_slice", &[*tensor], offsets, sizes, strides).value(part),
        )
    }

    /// `tensor.insert_slice %part into %tensor[offsets] [sizes] [strides]`. Panics unless the part's
    /// sizes are static.
    pub fn insert_slice(
        &self,
        part: Shaped<'c>,
        tensor: Shaped<'c>,
        offsets: &[Index<'c>],
        strides: &[usize],
    ) -> Shaped<'c> {
        let sizes = part.shape().static_sizes().expect("the sizes are static");
        let op = self.window("tensor.insert_slice", &[*part, *tensor], offsets, &sizes, strides);
        Shaped::new(op.value(tensor.shape()))
    }

    fn window<'b>(
        &'b self,
        name: &'b str,
        tensors: &[Value<'c>],
        offsets: &[Index<'c>],
        sizes: &[usize],
        strides: &[usize],
    ) -> NewOp<'b, 'c> {
        let signed = |numbers: &[usize]| Vec::from_iter(numbers.iter().map(|&it| it as i64));
        let dynamic = Index::dynamic(offsets);
        let groups: Vec<_> = tensors.chunks(1).chain([&dynamic[..], &[], &[]]).collect();
        self.op(name)
            .operand_groups(&groups)
            .attribute("static_offsets", Index::statics(offsets))
            .attribute("static_sizes", signed(sizes))
            .attribute("static_strides", signed(strides))
    }

    /// The same elements in the same order, with other sizes: a `tensor.collapse_shape` that merges
    /// as few axes as it can, and a `tensor.expand_shape`. Panics unless the sizes are static.
    pub fn reshape(&self, tensor: Shaped<'c>, sizes: &[usize]) -> Shaped<'c> {
        let (shape, element) = (tensor.shape(), tensor.shape().element());
        let old = shape.static_sizes().expect("the sizes are static");
        let typed = |sizes: &[usize]| {
            let sizes: Vec<_> = sizes.iter().copied().map(Size::Static).collect();
            ShapedType::tensor(&sizes, element)
        };
        if old == sizes {
            return tensor;
        } else if sizes.contains(&0) {
            return Shaped::new(self.op("tensor.empty").value(typed(sizes)));
        }
        let (merged, split): (Vec<_>, Vec<_>) = matching_groups(&old, sizes).into_iter().unzip();
        let between: Vec<usize> =
            merged.iter().map(|it| old[it.clone()].iter().product()).collect();
        let mut value = *tensor;
        if old != between {
            let op = self.op("tensor.collapse_shape").operand(value);
            value =
                op.attribute("reassociation", self.reassociation(merged)).value(typed(&between));
        }
        if sizes != between {
            let static_sizes: Vec<_> = sizes.iter().map(|&size| size as i64).collect();
            value = self
                .op("tensor.expand_shape")
                .operand(value)
                .attribute("reassociation", self.reassociation(split))
                .attribute("static_output_shape", static_sizes)
                .value(typed(sizes));
        }
        Shaped::new(value)
    }

    /// A tensor's elements, along one axis.
    pub fn flatten(&self, tensor: Shaped<'c>) -> Shaped<'c> {
        let shape = tensor.shape();
        let count =
            shape.static_sizes().map_or(Size::Dynamic, |it| Size::Static(it.iter().product()));
        match shape.rank() {
            0 => self.reshape(tensor, &[1]),
            1 => tensor,
            rank => {
                let op = self.op("tensor.collapse_shape").operand(tensor);
                let op = op.attribute("reassociation", self.reassociation(once(0..rank).collect()));
                Shaped::new(op.value(ShapedType::tensor(&[count], shape.element())))
            }
        }
    }

    /// The other way. The one axis must be static exactly if all the new ones are.
    pub fn unflatten(&self, flat: Shaped<'c>, sizes: &[Index<'c>]) -> Shaped<'c> {
        match sizes.len() {
            0 => self.reshape(flat, &[]),
            1 => flat,
            rank => Shaped::new(
                self.op("tensor.expand_shape")
                    .operand(flat)
                    .operands(Index::dynamic(sizes))
                    .attribute("reassociation", self.reassociation(once(0..rank).collect()))
                    .attribute("static_output_shape", Index::statics(sizes))
                    .value(tensor_type(sizes, flat.shape().element())),
            ),
        }
    }

    /// `[[0, 1], [2]]`
    fn reassociation(&self, groups: Vec<Range<usize>>) -> Vec<Attribute<'c>> {
        let context = self.context();
        let group = |axes: Range<usize>| {
            let axes: Vec<_> = axes.map(|axis| (axis as i64).into_attribute(context)).collect();
            axes.into_attribute(context)
        };
        groups.into_iter().map(group).collect()
    }
}

/// Cuts two lists of sizes into as many runs as possible that hold equally many elements.
fn matching_groups(old: &[usize], new: &[usize]) -> Vec<(Range<usize>, Range<usize>)> {
    // A tensor of rank 0 has no axis to split or to merge into.
    if old.is_empty() || new.is_empty() {
        return Vec::new();
    }
    let count = |sizes: &[usize]| sizes.iter().product::<usize>();
    let (mut groups, mut start) = (Vec::new(), (0, 0));
    for i in 1..old.len() {
        if let Some(j) = (start.1 + 1..new.len()).find(|&j| count(&new[..j]) == count(&old[..i])) {
            groups.push((start.0..i, start.1..j));
            start = (i, j);
        }
    }
    groups.push((start.0..old.len(), start.1..new.len()));
    groups
}

fn tensor_type<'c>(sizes: &[Index], element: Type<'c>) -> ShapedType<'c> {
    let sizes: Vec<_> = sizes.iter().map(|size| size.size()).collect();
    ShapedType::tensor(&sizes, element)
}
