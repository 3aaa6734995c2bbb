//! The ops that only move elements.

use mountain_goat_bridge::{Dense, Shaped, ShapedType, Size, Type, Value};

use super::Tosa;
use crate::tosa::ops::element;

impl<'c> Tosa<'c> {
    /// A dynamic size takes all that is left.
    pub(super) fn slice(&self, x: Shaped<'c>, starts: &[usize], sizes: &[Size]) -> Shaped<'c> {
        let window = [self.shape(&Size::all_static(starts)), self.shape(sizes)];
        let op = self.b.op("tosa.slice").operand(x).operands(window);
        Shaped::new(op.value(ShapedType::tensor(sizes, element(x))))
    }

    /// TOSA picks rows from a batch of matrices, with a list of indices for each.
    pub(super) fn gather(&self, x: Shaped<'c>, indices: Shaped<'c>) -> Shaped<'c> {
        let inputs = [self.merged(x, &[0, 1]), self.merged(indices, &[0])];
        let sizes = merged(&self.result.sizes(), &[0, indices.shape().rank()]);
        let op = self.b.op("tosa.gather").operands(inputs);
        let rows = op.value(ShapedType::tensor(&sizes, element(x)));
        self.reshape(Shaped::new(rows), &self.result.sizes())
    }

    /// See [`merged`].
    pub(super) fn merged(&self, x: Shaped<'c>, ends: &[usize]) -> Shaped<'c> {
        self.reshape(x, &merged(&x.shape().sizes(), ends))
    }

    /// With sizes of 1 in front.
    pub(super) fn with_rank(&self, x: Shaped<'c>, rank: usize) -> Shaped<'c> {
        self.reshape(
            x,
            &[vec![Size::Static(1); rank - x.shape().rank()], x.shape().sizes()].concat(),
        )
    }

    pub(super) fn reshape(&self, x: Shaped<'c>, sizes: &[Size]) -> Shaped<'c> {
        if x.shape().sizes() == sizes {
            return x;
        }
        let op = self.b.op("tosa.reshape").operand(x).operand(self.shape(sizes));
        Shaped::new(op.value(ShapedType::tensor(sizes, element(x))))
    }

    /// `tosa.const_shape`, with -1 for a size that is not known.
    fn shape(&self, sizes: &[Size]) -> Value<'c> {
        let bytes: Vec<_> = sizes
            .iter()
            .flat_map(|it| it.known().map_or(-1, |it| it as i64).to_ne_bytes())
            .collect();
        let values = Dense::from_bytes(
            ShapedType::tensor(&[Size::Static(sizes.len())], self.b.index_type()),
            &bytes,
        );
        // The C API has no other way to make this type.
        let r#type = Type::parse(self.b.context(), &format!("!tosa.shape<{}>", sizes.len()));
        self.b
            .op("tosa.const_shape")
            .attribute("values", values)
            .value(r#type.expect("the dialect is loaded"))
    }
}

/// One size for each run of axes. The last run follows the last of the ends, and an empty one gives 1.
pub fn merged(sizes: &[Size], ends: &[usize]) -> Vec<Size> {
    let bounds = [&[0], ends, &[sizes.len()]].concat();
    let count =
        |run: &[usize]| sizes[run[0]..run[1]].iter().map(|it| it.known()).product::<Option<_>>();
    bounds.windows(2).map(|run| count(run).map_or(Size::Dynamic, Size::Static)).collect()
}
