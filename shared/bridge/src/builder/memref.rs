//! Buffers: the `memref` dialect.

use melior::ir::TypeLike;

use crate::{
    Buffer, Builder, Dense, Index, Shaped, ShapedType, Size, Symbol, Type, Value, ValueExt,
};

impl<'c> Builder<'c> {
    /// The size of each axis of a tensor or a buffer. Each `?` takes a `tensor.dim` or a `memref.dim`.
    pub fn sizes(&self, shaped: Shaped<'c>) -> Vec<Index<'c>> {
        let name = if shaped.shape().is_mem_ref() { "memref.dim" } else { "tensor.dim" };
        let size = |(axis, size): (usize, Size)| match size {
            Size::Static(size) => Index::Static(size),
            Size::Dynamic => {
                self.op(name).operands([*shaped, self.index(axis)]).value(self.index_type()).into()
            }
        };
        shaped.shape().sizes().into_iter().enumerate().map(size).collect()
    }

    /// `memref.alloc`: a new buffer, whose type states the sizes that are static.
    pub fn alloc(&self, sizes: &[Index<'c>], element: Type<'c>) -> Buffer<'c> {
        let op = self.op("memref.alloc").operand_groups(&[&Index::dynamic(sizes), &[]]);
        Buffer::new(op.value(memref_type(sizes, element)))
    }

    /// [`alloc`](Self::alloc), at an address that is a multiple of `alignment` bytes.
    pub fn alloc_aligned(
        &self,
        sizes: &[Index<'c>],
        element: Type<'c>,
        alignment: usize,
    ) -> Buffer<'c> {
        let buffer = self.alloc(sizes, element);
        let op = buffer.defining_op().expect("it was just made");
        op.set_attribute("alignment", alignment as i64);
        buffer
    }

    /// `memref.dealloc %buffer`
    pub fn dealloc(&self, buffer: Buffer<'c>) {
        self.op("memref.dealloc").operand(buffer).insert();
    }

    /// A new buffer with the type and the contents of a contiguous one.
    pub fn duplicate(&self, buffer: Buffer<'c>) -> Buffer<'c> {
        let copy = self.alloc(&self.sizes(buffer), buffer.shape().element());
        self.op("memref.copy").operands([buffer, copy]).insert();
        copy
    }

    /// `memref.cast %buffer`, which changes what the type tells and nothing else.
    pub fn cast(&self, buffer: Buffer<'c>, to: impl Into<Type<'c>>) -> Value<'c> {
        self.op("memref.cast").operand(buffer).value(to)
    }

    /// `memref.reinterpret_cast %buffer`: the elements of a contiguous buffer, with other sizes.
    pub fn reinterpret(&self, buffer: Buffer<'c>, sizes: &[Index<'c>]) -> Buffer<'c> {
        let mut strides = vec![Index::Static(1); sizes.len()];
        for axis in (1..sizes.len()).rev() {
            strides[axis - 1] = self.multiply(strides[axis], sizes[axis]);
        }
        let op = self
            .op("memref.reinterpret_cast")
            .operand_groups(&[&[*buffer], &[], &Index::dynamic(sizes), &Index::dynamic(&strides)])
            .attribute("static_offsets", vec![0_i64])
            .attribute("static_sizes", Index::statics(sizes))
            .attribute("static_strides", Index::statics(&strides));
        Buffer::new(op.value(memref_type(sizes, buffer.shape().element())))
    }

    /// A read-only buffer that is part of the program: a `memref.global`, and the
    /// `memref.get_global` that refers to it.
    pub fn global(&self, elements: Dense<'c>) -> Buffer<'c> {
        self.global_aligned(elements, None)
    }

    /// [`global`](Self::global), at an address that is a multiple of `alignment` bytes.
    pub fn global_aligned(&self, elements: Dense<'c>, alignment: Option<usize>) -> Buffer<'c> {
        let r#type = elements.shape().to_memref();
        let name: Symbol = self.define_symbol("constant", |module| {
            module
                .op("memref.global")
                .attribute("sym_visibility", "private".to_owned())
                .attribute("type", *r#type)
                .attribute("initial_value", elements)
                .attribute("constant", ())
                .optional_attribute("alignment", alignment.map(|it| it as i64))
                .insert()
        });
        Buffer::new(self.op("memref.get_global").attribute("name", name).value(r#type))
    }
}

fn memref_type<'c>(sizes: &[Index], element: Type<'c>) -> ShapedType<'c> {
    let sizes: Vec<_> = sizes.iter().map(|size| size.size()).collect();
    ShapedType::memref(&sizes, element)
}
