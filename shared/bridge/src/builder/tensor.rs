//! Making, cutting and reshaping tensors: the `tensor` dialect.

use std::iter::once;
use std::ops::Range;

use mountain_goat_tensor::shape::matching_groups;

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
        let offsets = Vec::from_iter(offsets.iter().map(|&offset| Index::Static(offset as usize)));
        self.part(tensor, [&offsets, sizes, strides])
    }

    /// [`slice`](Self::slice), where only the offsets may be dynamic.
    pub fn extract_slice(
        &self,
        tensor: Shaped<'c>,
        offsets: &[Index<'c>],
        sizes: &[usize],
        strides: &[usize],
    ) -> Shaped<'c> {
        self.part(tensor, [offsets, &statics(sizes), &statics(strides)])
    }

    /// [`slice`](Self::slice), where the offsets, the sizes and the strides may all be dynamic.
    pub fn part(&self, tensor: Shaped<'c>, window: [&[Index<'c>]; 3]) -> Shaped<'c> {
        let part = tensor_type(window[1], tensor.shape().element());
        Shaped::new(self.window("tensor.extract_slice", &[*tensor], window).value(part))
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
        self.insert_part(part, tensor, [offsets, &statics(&sizes), &statics(strides)])
    }

    /// [`insert_slice`](Self::insert_slice), with any offsets, sizes and strides.
    pub fn insert_part(
        &self,
        part: Shaped<'c>,
        tensor: Shaped<'c>,
        window: [&[Index<'c>]; 3],
    ) -> Shaped<'c> {
        Shaped::new(
            self.window("tensor.insert_slice", &[*part, *tensor], window).value(tensor.shape()),
        )
    }

    /// Starts on either of those ops, whose part may lack axes of size 1. `tensors` are its first operands.
    pub fn window<'b>(
        &'b self,
        name: &'b str,
        tensors: &[Value<'c>],
        window: [&[Index<'c>]; 3],
    ) -> NewOp<'b, 'c> {
        let dynamic = window.map(Index::dynamic);
        let groups: Vec<_> = tensors.chunks(1).chain(dynamic.iter().map(Vec::as_slice)).collect();
        let [offsets, sizes, strides] = window.map(Index::statics);
        self.op(name)
            .operand_groups(&groups)
            .attribute("static_offsets", offsets)
            .attribute("static_sizes", sizes)
            .attribute("static_strides", strides)
    }

    /// The same elements in the same order, with other sizes: a `tensor.collapse_shape` that merges
    /// as few axes as it can, and a `tensor.expand_shape`. Panics unless the sizes are static.
    pub fn reshape(&self, tensor: Shaped<'c>, sizes: &[usize]) -> Shaped<'c> {
        let old = tensor.shape().static_sizes().expect("the sizes are static");
        if old != sizes && sizes.contains(&0) {
            return self.empty(&statics(sizes), tensor.shape().element());
        }
        self.regroup(tensor, matching_groups(&old, sizes), &statics(sizes))
    }

    /// [`reshape`](Self::reshape), for any sizes. Each group is some old axes, and some new ones that
    /// hold as many elements.
    pub fn regroup(
        &self,
        mut tensor: Shaped<'c>,
        groups: Vec<(Range<usize>, Range<usize>)>,
        sizes: &[Index<'c>],
    ) -> Shaped<'c> {
        let (old, new) = (tensor.shape(), tensor_type(sizes, tensor.shape().element()));
        if old == new && new.static_sizes().is_some() {
            return tensor;
        }
        let flat = |whole: ShapedType<'c>, groups: &[Range<usize>]| {
            let count = |axes: &Range<usize>| {
                let known = whole.sizes()[axes.clone()].iter().map(|size| size.known()).product();
                Option::map_or(known, Size::Dynamic, Size::Static)
            };
            ShapedType::tensor(&Vec::from_iter(groups.iter().map(count)), whole.element())
        };
        let (merged, split): (Vec<_>, Vec<_>) = groups.into_iter().unzip();
        let (collapsed, unexpanded) = (flat(old, &merged), flat(new, &split));
        if old != collapsed {
            let op = self.op("tensor.collapse_shape").operand(tensor);
            tensor = Shaped::new(
                op.attribute("reassociation", self.reassociation(merged)).value(collapsed),
            );
        }
        if collapsed != unexpanded {
            tensor = Shaped::new(self.op("tensor.cast").operand(tensor).value(unexpanded));
        }
        if unexpanded != new {
            let op = self
                .op("tensor.expand_shape")
                .operand(tensor)
                .operands(Index::dynamic(sizes))
                .attribute("reassociation", self.reassociation(split))
                .attribute("static_output_shape", Index::statics(sizes));
            tensor = Shaped::new(op.value(new));
        }
        tensor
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

fn statics<'c>(numbers: &[usize]) -> Vec<Index<'c>> {
    numbers.iter().copied().map(Index::Static).collect()
}

fn tensor_type<'c>(sizes: &[Index], element: Type<'c>) -> ShapedType<'c> {
    let sizes: Vec<_> = sizes.iter().map(|size| size.size()).collect();
    ShapedType::tensor(&sizes, element)
}
