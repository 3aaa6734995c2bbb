//! The struct type, and the ops that make a struct and take one apart.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Attribute, Builder, Fold, Folded, Result, Type, Value, Verify, ensure};

use super::{FieldOp, PackOp, StructType, VerifyStructType, types};

// ANCHOR: verify
impl<'c> VerifyStructType<'c> for StructType<'c> {
    fn verify(fields: Vec<Type<'c>>) -> Result {
        ensure!(!fields.is_empty(), "a struct needs a field");
        for field in fields {
            let is_value = field.is_tensor() || field.is_f64() || StructType::of(field).is_some();
            ensure!(is_value, "a field is a tensor, an f64 or a struct, and not {field}");
        }
        Ok(())
    }
}
// ANCHOR_END: verify

impl Verify for PackOp<'_> {
    fn verify(self) -> Result {
        ensure!(
            fields_of(self.result()) == types(self.fields()),
            "needs an operand for each field"
        );
        Ok(())
    }
}

impl Verify for FieldOp<'_> {
    fn verify(self) -> Result {
        let (index, wanted) = (self.index(), self.result().r#type());
        let found = fields_of(self.input()).get(index as usize).copied();
        ensure!(found == Some(wanted), "finds no field {index} of the type {wanted}");
        Ok(())
    }
}

// ANCHOR: fold
impl<'c> Fold<'c> for FieldOp<'c> {
    fn fold(self, _: &[Option<Attribute<'c>>]) -> Option<Folded<'c>> {
        let pack = self.input().defining_op()?.view::<PackOp>()?;
        Some(Folded::Value(pack.operand(self.index() as usize)))
    }
}
// ANCHOR_END: fold

impl<'c> PackOp<'c> {
    /// A struct of some values, of which there must be one or more.
    pub fn of_fields(b: &Builder<'c>, fields: &[Value<'c>]) -> Value<'c> {
        Self::build(b, fields, StructType::new(b.context(), &types(fields.to_vec()))).result()
    }
}

impl<'c> FieldOp<'c> {
    /// One field of a struct.
    pub fn one(b: &Builder<'c>, whole: Value<'c>, index: usize) -> Value<'c> {
        Self::build(b, whole, index as i64, fields_of(whole)[index]).result()
    }

    /// Each field of a struct. Any other value has none.
    pub fn all(b: &Builder<'c>, whole: Value<'c>) -> Vec<Value<'c>> {
        let field = |(index, r#type)| Self::build(b, whole, index as i64, r#type).result();
        fields_of(whole).into_iter().enumerate().map(field).collect()
    }
}

fn fields_of(value: Value<'_>) -> Vec<Type<'_>> {
    StructType::of(value.r#type()).map(|it| it.fields()).unwrap_or_default()
}

/// Some types, with its fields in the place of each struct.
pub fn leaves<'c>(types: impl IntoIterator<Item = Type<'c>>) -> Vec<Type<'c>> {
    let expand = |r#type| StructType::of(r#type).map_or(vec![r#type], |it| leaves(it.fields()));
    types.into_iter().flat_map(expand).collect()
}
