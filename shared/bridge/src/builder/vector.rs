//! Several numbers in one register: the `vector` dialect.

use melior::ir::{AttributeLike, TypeLike, ValueLike};
use mlir_sys::*;

use crate::{Attribute, AttributeValue, Buffer, Builder, Type, Value, ValueExt};

impl<'c> Builder<'c> {
    /// The type `vector<16xf32>` or the like.
    pub fn vector_type(&self, lanes: usize, element: Type<'c>) -> Type<'c> {
        Type::vector(&[lanes as u64], element)
    }

    /// The type of a vector's elements. A scalar is its own element.
    pub fn element_type(&self, value: Value<'c>) -> Type<'c> {
        let r#type = value.r#type();
        // SAFETY: a vector type is shaped.
        let element = || unsafe { Type::from_raw(mlirShapedTypeGetElementType(r#type.to_raw())) };
        if r#type.is_vector() { element() } else { r#type }
    }

    /// The type of a vector or a scalar, with other elements.
    pub fn type_like(&self, value: Value<'c>, element: Type<'c>) -> Type<'c> {
        let r#type = value.r#type();
        if !r#type.is_vector() {
            return element;
        }
        // SAFETY: a vector type is ranked, and the axes are in range.
        let sizes: Vec<_> = unsafe {
            (0..mlirShapedTypeGetRank(r#type.to_raw()) as isize)
                .map(|axis| mlirShapedTypeGetDimSize(r#type.to_raw(), axis) as u64)
                .collect()
        };
        Type::vector(&sizes, element)
    }

    /// The number of lanes in a vector of rank 1.
    pub fn lanes(&self, value: Value<'c>) -> Option<usize> {
        let r#type = value.r#type();
        // SAFETY: a vector type is ranked, and one of rank 1 has this axis.
        unsafe {
            (r#type.is_vector() && mlirShapedTypeGetRank(r#type.to_raw()) == 1)
                .then(|| mlirShapedTypeGetDimSize(r#type.to_raw(), 0) as usize)
        }
    }

    /// The float in every lane of a vector, if that is an `arith.constant` or the broadcast of one.
    pub fn splat_float(&self, vector: Value<'c>) -> Option<f64> {
        let op = vector.defining_op()?;
        if op.name() == "vector.broadcast" {
            return self.splat_float(op.operand(0));
        }
        let value: Attribute = op.attribute("value").filter(|_| op.name() == "arith.constant")?;
        // SAFETY: the attribute is asked for its one element only if it has one.
        f64::from_attribute(unsafe {
            match value.is_dense_elements() && mlirDenseElementsAttrIsSplat(value.to_raw()) {
                true => Attribute::from_raw(mlirDenseElementsAttrGetSplatValue(value.to_raw())),
                false => value,
            }
        })
    }

    /// Whether any lane of a vector of `i1` is true. Panics unless it has rank 1.
    pub fn any_lane(&self, conditions: Value<'c>) -> Value<'c> {
        let bits = self.integer_type(self.lanes(conditions).expect("it has rank 1") as u32);
        let all = self.op("vector.bitcast").operand(conditions).value(self.vector_type(1, bits));
        self.cmpi("ne", self.first_lane(all), self.zero(bits))
    }

    /// `vector.broadcast %scalar`: the same number in every lane.
    pub fn broadcast(&self, scalar: Value<'c>, lanes: usize) -> Value<'c> {
        self.op("vector.broadcast").operand(scalar).value(self.vector_type(lanes, scalar.r#type()))
    }

    /// `vector.extract %vector[0]`
    pub fn first_lane(&self, vector: Value<'c>) -> Value<'c> {
        let op = self.op("vector.extract").operand(vector);
        op.attribute("static_position", vec![0_i64]).value(self.element_type(vector))
    }

    /// `vector.fma` or `math.fma`: `x * y + z`, rounded once where the machine can do that.
    pub fn fma(&self, x: Value<'c>, y: Value<'c>, z: Value<'c>) -> Value<'c> {
        let name = if x.r#type().is_vector() { "vector.fma" } else { "math.fma" };
        self.op(name).operands([x, y, z]).value(x.r#type())
    }

    /// `vector.shuffle %x, %y [picks]`, where the lanes of `y` are numbered after those of `x`.
    pub fn shuffle(&self, x: Value<'c>, y: Value<'c>, picks: Vec<i64>) -> Value<'c> {
        let r#type = self.vector_type(picks.len(), self.element_type(x));
        self.op("vector.shuffle").operands([x, y]).attribute("mask", picks).value(r#type)
    }

    /// `vector.create_mask %active`: true in the first `active` lanes.
    pub fn mask(&self, active: Value<'c>, lanes: usize) -> Value<'c> {
        let r#type = self.vector_type(lanes, self.integer_type(1));
        self.op("vector.create_mask").operand(active).value(r#type)
    }

    /// `vector.load %buffer[%offset]`. With a mask, the other lanes touch no memory and hold zeros.
    pub fn load_vector(
        &self,
        buffer: Buffer<'c>,
        offset: Value<'c>,
        lanes: usize,
        mask: Option<Value<'c>>,
    ) -> Value<'c> {
        let element = buffer.shape().element();
        let op = match mask {
            None => self.op("vector.load").operands([*buffer, offset]),
            Some(mask) => {
                let zeros = self.broadcast(self.zero(element), lanes);
                self.op("vector.maskedload").operands([*buffer, offset, mask, zeros])
            }
        };
        op.value(self.vector_type(lanes, element))
    }

    /// `vector.store %vector, %buffer[%offset]`. With a mask, the other lanes touch no memory.
    pub fn store_vector(
        &self,
        vector: Value<'c>,
        buffer: Buffer<'c>,
        offset: Value<'c>,
        mask: Option<Value<'c>>,
    ) {
        match mask {
            None => self.op("vector.store").operands([vector, *buffer, offset]),
            Some(mask) => self.op("vector.maskedstore").operands([*buffer, offset, mask, vector]),
        }
        .insert();
    }
}
