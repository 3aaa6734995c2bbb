//! A dialect made of `Tiny.td` and this file, with no C++ of its own. An op's `type` makes its hooks
//! misbehave.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::*;

mod fickle;

pub use fickle::{Analyze, Rewrite};

include_dialect!("tiny");

impl<'c> Fold<'c> for NumberOp<'c> {
    fn fold(self, _: &[Option<Attribute<'c>>]) -> Option<Folded<'c>> {
        self.attribute("value").map(Folded::Constant)
    }
}

impl MaterializeConstant for TinyDialect {
    fn materialize<'c>(b: &Builder<'c>, value: Attribute<'c>, r#type: Type<'c>) -> Option<Op<'c>> {
        Some(NumberOp::build(b, i64::from_attribute(value)?, r#type).op())
    }
}

impl Verify for MixOp<'_> {
    fn verify(self) -> Result {
        assert_ne!(self.r#type().as_deref(), Some("explosive"), "bang");
        ensure!(self.r#type().as_deref() != Some("talkative"), "is {}", *self);
        ensure!(!self.terms().is_empty(), "needs a term");
        Ok(())
    }
}

impl<'c> Fold<'c> for MixOp<'c> {
    fn fold(self, constants: &[Option<Attribute<'c>>]) -> Option<Folded<'c>> {
        match self.r#type().as_deref() {
            Some("circular") => return Some(Folded::Value(self.result())),
            Some("panicking") => panic!("bang"),
            Some("crashing") => std::process::abort(),
            _ => {}
        }
        let numbers: Option<Vec<_>> =
            constants.iter().map(|&it| i64::from_attribute(it?)).collect();
        let [first, terms @ .., last] = &numbers?[..] else { return None };
        let result = first * terms.iter().sum::<i64>() - last;
        Some(Folded::Constant(result.into_attribute(self.context())))
    }
}

/// Drops the terms that are zero.
impl<'c> Canonicalize<'c> for MixOp<'c> {
    fn canonicalize(self, b: &Builder<'c>) -> Option<Vec<Value<'c>>> {
        let number = |term: &Value<'c>| Some(term.defining_op()?.view::<NumberOp>()?.value());
        let kept: Vec<_> =
            self.terms().into_iter().filter(|term| number(term) != Some(0)).collect();
        let simpler = (1..self.terms().len()).contains(&kept.len());
        simpler.then(|| {
            vec![
                MixOp::build(b, self.first(), &kept, self.last(), None, b.integer_type(64))
                    .result(),
            ]
        })
    }
}
