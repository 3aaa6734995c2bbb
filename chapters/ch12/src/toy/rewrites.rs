//! The Rust that the patterns in `Toy.td` call.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Attribute, Builder, Dense, Result, Shaped, Value};

use super::{Array, ToyDialect, ToyNatives};

// ANCHOR: natives
impl ToyNatives for ToyDialect {
    fn same_type<'c>(x: Value<'c>, y: Value<'c>) -> bool {
        x.r#type() == y.r#type()
    }

    fn same_count<'c>(x: Value<'c>, y: Value<'c>) -> bool {
        matches!((Array::of(x), Array::of(y)), (Ok(x), Ok(y)) if x.count() == y.count())
    }

    fn is_inferred(x: Value) -> bool {
        Array::of(x).is_ok()
    }

    fn reshaped<'c>(_: &Builder<'c>, old: Attribute<'c>, like: Value<'c>) -> Result<Attribute<'c>> {
        let old = Dense::of(old).expect("ODS has verified the attribute");
        let numbers = old.splat().map_or_else(|| old.floats().collect(), |number| vec![number]);
        Ok(Dense::from_floats(Shaped::new(like).shape(), &numbers).into())
    }
}
// ANCHOR_END: natives
