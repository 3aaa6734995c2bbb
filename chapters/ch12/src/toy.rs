//! The `toy` dialect, which `Toy.td` declares.

mod array;
mod calls;
mod control;
mod elementwise;
mod formula;
mod product;
mod program;
mod rewrites;
mod structs;
pub(crate) mod subscripts;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Context, Type, Value, unranked_tensor};

pub use array::Array;
pub(crate) use array::ELEMENTS;
pub use formula::formula;
pub(crate) use formula::is_formula;
pub(crate) use product::Product;
pub use program::CheckProgram;
pub(crate) use structs::leaves;

mountain_goat_bridge::include_dialect!("toy");

/// The attribute in which a loop or a branch names its results, for the sake of errors.
pub const VARIABLES: &str = "variables";

/// `tensor<*xf64>`: the type of a tensor or a number whose shape is yet to be inferred.
pub fn unknown(context: &Context) -> Type<'_> {
    unranked_tensor(Type::float64(context))
}

/// A value with another type, through a `toy.cast` if need be.
pub fn cast<'c>(b: &Builder<'c>, value: Value<'c>, to: Type<'c>) -> Value<'c> {
    if value.r#type() == to { value } else { CastOp::build(b, value, to).result() }
}

/// The types of some values.
pub fn types<'c>(values: impl IntoIterator<Item = Value<'c>>) -> Vec<Type<'c>> {
    values.into_iter().map(|value| value.r#type()).collect()
}
