//! Types, and what follows from an op's operands.

use std::ops::RangeInclusive;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::*;

use crate::*;

// ANCHOR: verify-type
impl VerifyPolyType<'_> for PolyType<'_> {
    fn verify(length: u32) -> Result {
        ensure!((1..=64).contains(&length), "a polynomial has 1 to 64 coefficients, not {length}");
        Ok(())
    }
}
// ANCHOR_END: verify-type

// ANCHOR: inference
impl<'c> InferTypes<'c> for ConstantOpAdaptor<'c> {
    fn result_types(self) -> Result<Vec<Type<'c>>> {
        let length = self.terms().coefficients().len();
        Ok(vec![PolyType::try_new(self.context(), length as u32)?.into()])
    }
}

impl<'c> InferTypes<'c> for FieldOpAdaptor<'c> {
    fn result_types(self) -> Result<Vec<Type<'c>>> {
        let Some(whole) = StructType::of(self.input().r#type()) else { bail!("needs a struct") };
        match whole.fields().get(self.index() as usize) {
            Some(&field) => Ok(vec![field]),
            None => bail!("cannot take field {} of {whole}", self.index()),
        }
    }
}
// ANCHOR_END: inference

impl<'c> InferTypes<'c> for PackOpAdaptor<'c> {
    fn result_types(self) -> Result<Vec<Type<'c>>> {
        let fields: Vec<_> = self.fields().iter().map(|field| field.r#type()).collect();
        Ok(vec![StructType::new(self.context(), &fields).into()])
    }
}

impl<'c> Fold<'c> for FieldOp<'c> {
    fn fold(self, _: &[Option<Attribute<'c>>]) -> Option<Folded<'c>> {
        let pack = self.input().defining_op()?.view::<PackOp>()?;
        Some(Folded::Value(pack.fields()[self.index() as usize]))
    }
}

// ANCHOR: ranges
impl InferIntRanges for HalveOp<'_> {
    fn result_ranges(self, operands: &[RangeInclusive<i128>]) -> Vec<RangeInclusive<i128>> {
        let halve = |x: &i128| match self.rounding() {
            Rounding::Down => x >> 1,
            Rounding::Up => (x + 1) >> 1,
        };
        vec![halve(operands[0].start())..=halve(operands[0].end())]
    }
}
// ANCHOR_END: ranges

/// The number of coefficients of a value that ODS says is a polynomial.
pub fn length(polynomial: Value) -> usize {
    PolyType::of(polynomial.r#type()).expect("ODS has verified the type").length() as usize
}
