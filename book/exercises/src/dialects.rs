//! The two dialects of the exercises. Chapter 1's starters and solutions implement their hooks.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Attribute, Builder, Dense, MaterializeConstant, Op, Type};

/// The reader's dialect, from `starters/My.td`.
pub mod my {
    mountain_goat_bridge::include_dialect!("my");
}

/// The finished dialect, from `solutions/Kid.td`.
pub mod kid {
    mountain_goat_bridge::include_dialect!("kid");
}

// Neither dialect has a constant op. What their folds return becomes an `mg.constant`.

impl MaterializeConstant for my::MyDialect {
    fn materialize<'c>(b: &Builder<'c>, value: Attribute<'c>, r#type: Type<'c>) -> Option<Op<'c>> {
        Some(mg::ConstantOp::build(b, Dense::of(value)?, r#type).op())
    }
}

impl MaterializeConstant for kid::KidDialect {
    fn materialize<'c>(b: &Builder<'c>, value: Attribute<'c>, r#type: Type<'c>) -> Option<Op<'c>> {
        my::MyDialect::materialize(b, value, r#type)
    }
}
