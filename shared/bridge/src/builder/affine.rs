//! Loops, loads and stores of the `affine` dialect.

use melior::ir::{AffineExpr, AffineMap};

use crate::{Buffer, Builder, Index, Value};

impl<'c> Builder<'c> {
    /// `affine.for %i = 0 to end { body }`
    pub fn for_range(&self, end: Index<'c>, body: impl FnOnce(&Self, Index<'c>)) {
        let context = self.context();
        let bound = match end {
            Index::Static(end) => AffineMap::constant(context, end as i64),
            Index::Dynamic(_) => AffineMap::new(context, 0, 1, &[AffineExpr::symbol(context, 0)]),
        };
        let op = self
            .op("affine.for")
            .operand_groups(&[&[], &Index::dynamic(&[end]), &[]])
            .attribute("lowerBoundMap", AffineMap::constant(context, 0))
            .attribute("upperBoundMap", bound)
            .attribute("step", self.integer_attribute(self.index_type(), 1))
            .region(&[self.index_type()])
            .insert();
        let (b, arguments) = self.enter(op, 0);
        body(&b, arguments[0].into());
        b.op("affine.yield").insert();
    }

    /// A loop for each axis of a buffer of any rank, the last axis innermost.
    pub fn for_each(&self, buffer: Buffer<'c>, mut body: impl FnMut(&Self, &[Index<'c>])) {
        self.nest(&self.sizes(buffer), &[], &mut body);
    }

    /// [`for_each`](Self::for_each), for a buffer of known rank. Panics if it has another.
    pub fn for_each_index<const RANK: usize>(
        &self,
        buffer: Buffer<'c>,
        mut body: impl FnMut(&Self, [Index<'c>; RANK]),
    ) {
        self.for_each(buffer, |b, index| body(b, index.try_into().expect("the rank should fit")));
    }

    fn nest(
        &self,
        sizes: &[Index<'c>],
        outer: &[Index<'c>],
        body: &mut dyn FnMut(&Self, &[Index<'c>]),
    ) {
        match sizes.split_first() {
            None => body(self, outer),
            Some((&size, inner)) => {
                self.for_range(size, |b, i| b.nest(inner, &[outer, &[i]].concat(), body));
            }
        }
    }

    /// `affine.load %buffer[index]`
    pub fn load(&self, buffer: Buffer<'c>, index: impl AsRef<[Index<'c>]>) -> Value<'c> {
        self.op("affine.load")
            .operand(buffer)
            .operands(Index::dynamic(index.as_ref()))
            .attribute("map", self.subscripts(index.as_ref()))
            .value(buffer.shape().element())
    }

    /// `affine.store %value, %buffer[index]`
    pub fn store(&self, value: Value<'c>, buffer: Buffer<'c>, index: impl AsRef<[Index<'c>]>) {
        self.op("affine.store")
            .operands([value, *buffer])
            .operands(Index::dynamic(index.as_ref()))
            .attribute("map", self.subscripts(index.as_ref()))
            .insert();
    }

    /// The map from the dynamic subscripts to all of them: `(d0) -> (d0, 0)` for `[i, 0]`.
    fn subscripts(&self, index: &[Index<'c>]) -> AffineMap<'c> {
        let context = self.context();
        let mut dimensions = 0;
        let expression = |subscript: &Index| match *subscript {
            Index::Static(number) => AffineExpr::constant(context, number as i64),
            Index::Dynamic(_) => {
                dimensions += 1;
                AffineExpr::dim(context, dimensions - 1)
            }
        };
        let expressions: Vec<_> = index.iter().map(expression).collect();
        AffineMap::new(context, dimensions, 0, &expressions)
    }
}
