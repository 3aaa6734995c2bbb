use ch12::toy::{AnyInferShape, Array, InferShape, unknown};
use ch12::{Builtin, Language};
use mountain_goat_bridge::{Builder, Op, Registry, Result, Type, Value, bail, op_view};

use crate::dialects::kid::DiagonalOp;
use crate::toy::{Extension, lower_diagonal};

pub struct Diagonal;

op_view!(Model = "kid.diagonal");

// ANCHOR: solution
impl<'c> InferShape<'c> for Model<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        let matrix = Array::of(self.operand(0))?;
        let [rows, columns] = matrix.shape[..] else { bail!("needs a matrix, but has {matrix}") };
        matrix.with_shape(vec![rows.min(columns)]).to_type(self.context())
    }
}

impl Extension for Diagonal {
    fn extend(language: &mut Language) {
        language.builtins.push(Builtin::new("diagonal", 1..=1, |b, given| {
            Ok(DiagonalOp::build(b, given.tensor(0)?, unknown(b.context())).result())
        }));
    }

    fn register(registry: Registry) -> Registry {
        registry.interface::<AnyInferShape, Model>()
    }
    // ANCHOR_END: solution

    fn lower<'c>(b: &Builder<'c>, op: Op<'c>) -> Result<Option<Vec<Value<'c>>>> {
        op.view().map(|op| lower_diagonal(b, op)).transpose()
    }
}
