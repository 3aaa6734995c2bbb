//! Scalars: the `arith` and `math` dialects.

use melior::ir::attribute::{FloatAttribute, IntegerAttribute};
use melior::ir::r#type::IntegerType;
use melior::ir::{TypeLike, ValueLike};

use crate::{Attribute, Builder, Index, Type, Value};

/// The predicates of `arith.cmpi` and `arith.cmpf`, in the order of their numbers.
const INTEGER_PREDICATES: &[&str] =
    &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const FLOAT_PREDICATES: &[&str] = &[
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule",
    "une", "uno", "true",
];

impl<'c> Builder<'c> {
    /// The type `index`, of sizes and subscripts.
    pub fn index_type(&self) -> Type<'c> {
        Type::index(self.context())
    }

    /// The type `i1`, `i32` or the like.
    pub fn integer_type(&self, bits: u32) -> Type<'c> {
        IntegerType::new(self.context(), bits).into()
    }

    /// An attribute such as `1 : i32`. Panics unless the type is an integer type or `index`.
    pub fn integer_attribute(&self, r#type: Type<'c>, number: i64) -> Attribute<'c> {
        assert!(r#type.is_integer() || r#type.is_index(), "{type} is not an integer type");
        IntegerAttribute::new(r#type, number).into()
    }

    /// `arith.constant 1.5 : f64`, rounded to the type. Panics unless that is a float type.
    pub fn float(&self, r#type: Type<'c>, number: f64) -> Value<'c> {
        assert!(r#type.is_float(), "{type} is not a float type");
        let value: Attribute = FloatAttribute::new(self.context(), r#type, number).into();
        self.op("arith.constant").attribute("value", value).value(r#type)
    }

    /// `arith.constant 1 : i32`
    pub fn integer(&self, r#type: Type<'c>, number: i64) -> Value<'c> {
        let value = self.integer_attribute(r#type, number);
        self.op("arith.constant").attribute("value", value).value(r#type)
    }

    /// The zero of a float or integer type.
    pub fn zero(&self, r#type: Type<'c>) -> Value<'c> {
        if r#type.is_float() { self.float(r#type, 0.0) } else { self.integer(r#type, 0) }
    }

    /// An index as a value, which takes an `arith.constant` if it is static.
    pub fn index(&self, index: impl Into<Index<'c>>) -> Value<'c> {
        match index.into() {
            Index::Static(number) => self.integer(self.index_type(), number as i64),
            Index::Dynamic(value) => value,
        }
    }

    /// An op such as `math.exp`, whose result has the type of its operand.
    pub fn unary(&self, name: &str, x: Value<'c>) -> Value<'c> {
        self.op(name).operand(x).value(x.r#type())
    }

    /// An op such as `arith.divf`, whose result has the type of its operands.
    pub fn binary(&self, name: &str, x: Value<'c>, y: Value<'c>) -> Value<'c> {
        self.op(name).operands([x, y]).value(x.r#type())
    }

    /// `arith.addf %x, %y`
    pub fn addf(&self, x: Value<'c>, y: Value<'c>) -> Value<'c> {
        self.binary("arith.addf", x, y)
    }

    /// `arith.mulf %x, %y`
    pub fn mulf(&self, x: Value<'c>, y: Value<'c>) -> Value<'c> {
        self.binary("arith.mulf", x, y)
    }

    /// The product of two indices, which takes an `arith.muli` unless both are static.
    pub fn multiply(&self, x: Index<'c>, y: Index<'c>) -> Index<'c> {
        match (x, y) {
            (Index::Static(x), Index::Static(y)) => Index::Static(x * y),
            (Index::Static(1), other) | (other, Index::Static(1)) => other,
            _ => self.binary("arith.muli", self.index(x), self.index(y)).into(),
        }
    }

    /// `arith.cmpi eq, %x, %y`. Panics if there is no such predicate.
    pub fn cmpi(&self, predicate: &str, x: Value<'c>, y: Value<'c>) -> Value<'c> {
        self.compare("arith.cmpi", INTEGER_PREDICATES, predicate, [x, y])
    }

    /// `arith.cmpf oge, %x, %y`. Panics if there is no such predicate.
    pub fn cmpf(&self, predicate: &str, x: Value<'c>, y: Value<'c>) -> Value<'c> {
        self.compare("arith.cmpf", FLOAT_PREDICATES, predicate, [x, y])
    }

    fn compare(
        &self,
        name: &str,
        known: &[&str],
        predicate: &str,
        operands: [Value<'c>; 2],
    ) -> Value<'c> {
        let number = known.iter().position(|&it| it == predicate);
        let number = number.unwrap_or_else(|| panic!("`{name}` has no predicate `{predicate}`"));
        self.op(name)
            .operands(operands)
            .attribute("predicate", number as i64)
            .value(self.type_like(operands[0], self.integer_type(1)))
    }

    /// `arith.select %condition, %yes, %no`
    pub fn select(&self, condition: Value<'c>, yes: Value<'c>, no: Value<'c>) -> Value<'c> {
        self.op("arith.select").operands([condition, yes, no]).value(yes.r#type())
    }
}
