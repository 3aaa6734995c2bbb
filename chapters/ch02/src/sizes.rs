//! Sizes that are known only at run time. Where every size is static, nothing here makes a check.

use std::ops::Deref;

use mountain_goat_bridge::{Buffer, Builder, Index, Op, Shaped, ShapedType, Size};

/// A builder that knows which op it is lowering, so that a failed check can name the op.
pub struct Lowering<'c> {
    builder: Builder<'c>,
    op: Op<'c>,
}

impl<'c> Lowering<'c> {
    /// A builder for lowering `op`.
    pub fn new(builder: &Builder<'c>, op: Op<'c>) -> Self {
        Self { builder: *builder, op }
    }

    /// The sizes of two buffers that must have the same shape.
    pub fn common_sizes(&self, lhs: Buffer<'c>, rhs: Buffer<'c>) -> Vec<Index<'c>> {
        self.same_shape(&self.sizes(lhs), &self.sizes(rhs))
    }

    /// [`common_sizes`](Self::common_sizes), from the sizes of both.
    pub fn same_shape(&self, lhs: &[Index<'c>], rhs: &[Index<'c>]) -> Vec<Index<'c>> {
        let pairs = lhs.iter().zip(rhs).enumerate();
        let common = |(axis, (&x, &y))| {
            self.common_size(
                x,
                y,
                &format!("needs operands of the same shape, but axis {axis} differs"),
            )
        };
        pairs.map(common).collect()
    }

    /// The size of two axes that must be equally long.
    pub fn common_size(&self, x: Index<'c>, y: Index<'c>, complaint: &str) -> Index<'c> {
        check_equal(self, x, y, format!("'{}' op {complaint}", self.op.name()))
    }

    /// Checks the sizes that follow from the operands against the result's type, and returns all
    /// that is known of them.
    pub fn result_sizes(&self, sizes: &[Index<'c>]) -> Vec<Index<'c>> {
        check_sizes(self, self.op.name(), sizes, Shaped::new(self.op.result(0)).shape())
    }

    /// A buffer for the op's result, whose sizes follow from the operands'.
    pub fn alloc_result(&self, sizes: &[Index<'c>]) -> Buffer<'c> {
        let declared = Shaped::new(self.op.result(0)).shape();
        self.alloc(&conform(self, self.op.name(), sizes, declared), declared.element())
    }
}

impl<'c> Deref for Lowering<'c> {
    type Target = Builder<'c>;

    fn deref(&self) -> &Builder<'c> {
        &self.builder
    }
}

// ANCHOR: check
/// Asserts that two sizes are equal, unless they are the same number or the same dynamic value.
/// Returns the one that tells the compiler more.
fn check_equal<'c>(b: &Builder<'c>, x: Index<'c>, y: Index<'c>, complaint: String) -> Index<'c> {
    if x != y {
        b.assert(b.cmpi("eq", b.index(x), b.index(y)), complaint);
    }
    if let Index::Static(_) = y { y } else { x }
}
// ANCHOR_END: check

/// Checks sizes against a type, and returns them as static or as dynamic as the type has them.
fn conform<'c>(
    b: &Builder<'c>,
    op: &str,
    sizes: &[Index<'c>],
    declared: ShapedType,
) -> Vec<Index<'c>> {
    let conform = |(size, declared)| match declared {
        Size::Dynamic => Index::Dynamic(b.index(size)),
        Size::Static(_) => size,
    };
    check_sizes(b, op, sizes, declared).into_iter().zip(declared.sizes()).map(conform).collect()
}

fn check_sizes<'c>(
    b: &Builder<'c>,
    op: &str,
    sizes: &[Index<'c>],
    declared: ShapedType,
) -> Vec<Index<'c>> {
    let check = |(axis, (&size, declared))| match declared {
        Size::Dynamic => size,
        Size::Static(declared) => {
            let complaint = format!(
                "'{op}' op declares size {declared} for axis {axis} of its result, but it has another"
            );
            check_equal(b, size, Index::Static(declared), complaint)
        }
    };
    sizes.iter().zip(declared.sizes()).enumerate().map(check).collect()
}

/// The work of a `tensor.cast`, on a contiguous buffer.
pub fn checked_cast<'c>(b: &Builder<'c>, input: Buffer<'c>, to: ShapedType<'c>) -> Buffer<'c> {
    let mut axes = input.shape().sizes().into_iter().zip(to.sizes());
    if axes.all(|(from, to)| from == to || to == Size::Dynamic) {
        return Buffer::new(b.cast(input, to));
    }
    // Not `memref.cast`: MLIR would fold 2 to ? to 3 into one cast, which does not verify.
    b.reinterpret(input, &conform(b, "tensor.cast", &b.sizes(input), to))
}
