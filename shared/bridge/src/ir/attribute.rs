use std::fmt::{self, Display};
use std::slice;

use melior::ir::attribute::{
    ArrayAttribute, BoolAttribute, DenseElementsAttribute, DenseI32ArrayAttribute,
    DenseI64ArrayAttribute, FlatSymbolRefAttribute, FloatAttribute, IntegerAttribute,
    StringAttribute, TypeAttribute,
};
use melior::ir::r#type::IntegerType;
use melior::ir::{AffineMap, AttributeLike, TypeLike};
use mlir_sys::*;

use super::blob::resource_bytes;
use crate::{Attribute, Context, ShapedType, Type, ffi};

/// A Rust value that stands for an attribute: `i64` for `1 : i64`, `String` for `"sum"`.
pub trait AttributeValue<'c>: Sized {
    /// Reads an attribute, if it is of the right kind.
    fn from_attribute(attribute: Attribute<'c>) -> Option<Self>;

    /// Makes the attribute.
    fn into_attribute(self, context: &'c Context) -> Attribute<'c>;
}

/// A row for each type: how to read it, and how to make it.
macro_rules! attribute_values {
    ($($type:ty: |$attribute:ident| $read:expr, |$value:pat_param, $context:pat_param| $make:expr;)*) => {$(
        impl<'c> AttributeValue<'c> for $type {
            fn from_attribute($attribute: Attribute<'c>) -> Option<Self> {
                $read
            }

            fn into_attribute(self, $context: &'c Context) -> Attribute<'c> {
                let $value = self;
                $make.into()
            }
        }
    )*};
}

attribute_values! {
    Attribute<'c>:
        |a| Some(a),
        |value, _| value;
    ():
        |a| a.is_unit().then_some(()),
        |(), context| Attribute::unit(context);
    bool:
        |a| Some(BoolAttribute::try_from(a).ok()?.value()),
        |value, context| BoolAttribute::new(context, value);
    i64:
        |a| Some(IntegerAttribute::try_from(a).ok()?.value()),
        |value, context| IntegerAttribute::new(IntegerType::new(context, 64).into(), value);
    f64:
        |a| Some(FloatAttribute::try_from(a).ok()?.value()),
        |value, context| FloatAttribute::new(context, Type::float64(context), value);
    String:
        |a| a.is_string().then(|| text(a, mlirStringAttrGetValue)),
        |value, context| StringAttribute::new(context, &value);
    Symbol:
        |a| a.is_flat_symbol_ref().then(|| Symbol(text(a, mlirFlatSymbolRefAttrGetValue))),
        |Symbol(name), context| FlatSymbolRefAttribute::new(context, &name);
    Type<'c>:
        |a| Some(TypeAttribute::try_from(a).ok()?.value()),
        |value, _| TypeAttribute::new(value);
    Vec<i32>:
        |a| DenseI32ArrayAttribute::try_from(a).ok().and_then(|all| (0..all.len()).map(|i| all.element(i).ok()).collect()),
        |values, context| DenseI32ArrayAttribute::new(context, &values);
    Vec<i64>:
        |a| DenseI64ArrayAttribute::try_from(a).ok().and_then(|all| (0..all.len()).map(|i| all.element(i).ok()).collect()),
        |values, context| DenseI64ArrayAttribute::new(context, &values);
    Vec<Attribute<'c>>:
        |a| array(a),
        |values, context| ArrayAttribute::new(context, &values);
    Dense<'c>:
        |a| Dense::of(a),
        |value, _| value.0;
}

impl<'c> AttributeValue<'c> for AffineMap<'c> {
    fn from_attribute(attribute: Attribute<'c>) -> Option<Self> {
        // SAFETY: it is an affine map.
        let map = || unsafe { Self::from_raw(mlirAffineMapAttrGetValue(attribute.to_raw())) };
        attribute.is_affine_map().then(map)
    }

    fn into_attribute(self, _: &'c Context) -> Attribute<'c> {
        // SAFETY: the map lives as long as its context.
        unsafe { Attribute::from_raw(mlirAffineMapAttrGet(self.to_raw())) }
    }
}

/// Reads the text of an attribute of the kind that `get` takes.
fn text(attribute: Attribute, get: unsafe extern "C" fn(MlirAttribute) -> MlirStringRef) -> String {
    // SAFETY: both callers have checked the kind, and the bytes live as long as the context.
    String::from_utf8_lossy(unsafe { ffi::bytes(get(attribute.to_raw())) }).into_owned()
}

fn array(attribute: Attribute) -> Option<Vec<Attribute>> {
    let raw = attribute.to_raw();
    // SAFETY: it is an array, and the indices are in range.
    attribute.is_array().then(|| unsafe {
        (0..mlirArrayAttrGetNumElements(raw))
            .map(|i| Attribute::from_raw(mlirArrayAttrGetElement(raw, i)))
            .collect()
    })
}

/// A reference to a function or a global by its name: `@main`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub String);

impl Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "@{}", self.0)
    }
}

/// The elements of a constant tensor: `dense<[1.0, 2.0]> : tensor<2xf64>`, or those of a
/// [resource](Self::from_blob).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dense<'c>(Attribute<'c>);

impl<'c> Dense<'c> {
    /// Views an attribute as the elements of a tensor, if it is that.
    pub fn of(attribute: Attribute<'c>) -> Option<Self> {
        let is_tensor = attribute.is_dense_elements() && attribute.r#type().is_ranked_tensor();
        (is_tensor || resource_bytes(attribute).is_some()).then_some(Self(attribute))
    }

    /// A tensor of f32 or f64, from its elements in row-major order, or from one value for all.
    ///
    /// Panics if the type is any other, or the number of values does not fit it.
    pub fn from_floats(r#type: ShapedType<'c>, values: &[f64]) -> Self {
        let bytes: Vec<u8> = if r#type.element().is_f32() {
            values.iter().flat_map(|&value| (value as f32).to_ne_bytes()).collect()
        } else {
            assert!(r#type.element().is_f64(), "{type} holds neither f32 nor f64");
            values.iter().flat_map(|value| value.to_ne_bytes()).collect()
        };
        Self::from_bytes(r#type, &bytes)
    }

    /// A tensor from the bytes of its elements, or of one element for all. An `i1` takes a byte.
    ///
    /// Panics if the type is not a static tensor of numbers, or the bytes do not fit it.
    pub fn from_bytes(r#type: ShapedType<'c>, bytes: &[u8]) -> Self {
        assert!(holds_numbers(r#type), "{type} is not a static tensor of numbers");
        if is_boolean(r#type.element()) {
            let flags: Vec<_> = bytes.iter().map(|&it| i32::from(it != 0)).collect();
            assert!(
                flags.len() == 1 || Some(flags.len()) == r#type.element_count(),
                "{} flags do not fit {type}",
                flags.len()
            );
            // SAFETY: the type is static, and the count fits it.
            return Self(unsafe {
                Attribute::from_raw(mlirDenseElementsAttrBoolGet(
                    r#type.to_raw(),
                    flags.len() as isize,
                    flags.as_ptr(),
                ))
            });
        }
        // SAFETY: the type is static. MLIR checks the length, and copies the bytes.
        let attribute = unsafe {
            let raw = mlirDenseElementsAttrRawBufferGet(
                r#type.to_raw(),
                bytes.len(),
                bytes.as_ptr().cast(),
            );
            Attribute::from_option_raw(raw)
        };
        Self(attribute.unwrap_or_else(|| panic!("{} bytes do not fit {type}", bytes.len())))
    }

    /// A tensor that holds one element throughout. Panics unless the type is static and of such
    /// elements.
    pub fn from_splat(r#type: ShapedType<'c>, element: Attribute<'c>) -> Self {
        let is_number = element.is_integer() || element.is_float();
        let fits = holds_numbers(r#type) && is_number && r#type.element() == element.r#type();
        assert!(fits, "{type} cannot hold {element}");
        // SAFETY: the type fits the element.
        Self(unsafe {
            Attribute::from_raw(mlirDenseElementsAttrSplatGet(r#type.to_raw(), element.to_raw()))
        })
    }

    /// Its tensor type.
    pub fn shape(self) -> ShapedType<'c> {
        ShapedType::of(self.0.r#type()).expect("`of` has checked the type")
    }

    /// The size of each axis.
    pub fn sizes(self) -> Vec<usize> {
        self.shape().static_sizes().expect("a constant's shape is static")
    }

    /// The one value that all its elements have, if they do and are f32 or f64. MLIR stores such a
    /// *splat* as that value alone, so it can be far larger than memory.
    pub fn splat(self) -> Option<f64> {
        self.is_splat().then(|| self.float(0))?
    }

    /// The one element that it holds over and over, if it is a splat of any type.
    pub fn splat_element(self) -> Option<Attribute<'c>> {
        // SAFETY: it is a splat.
        self.is_splat().then(|| unsafe {
            Attribute::from_raw(mlirDenseElementsAttrGetSplatValue(self.0.to_raw()))
        })
    }

    /// Its elements as they lie in memory, unless it is a splat or they are not whole bytes.
    pub fn bytes(self) -> Option<&'c [u8]> {
        if self.is_resource() {
            return resource_bytes(self.0);
        }
        let shape = self.shape();
        let length = shape.element_count()?.checked_mul(shape.element_size()?)?;
        // SAFETY: the context keeps that many bytes for as long as it lives.
        (length > 0 && !self.is_splat()).then(|| unsafe {
            slice::from_raw_parts(mlirDenseElementsAttrGetRawData(self.0.to_raw()).cast(), length)
        })
    }

    /// A copy of all its elements, as [`from_bytes`](Self::from_bytes) takes them. Panics unless
    /// they are whole bytes or `i1`.
    pub fn to_bytes(self) -> Vec<u8> {
        let (raw, count) = (self.0.to_raw(), self.count());
        if is_boolean(self.shape().element()) {
            // SAFETY: the elements are `i1`, and the indices are in range.
            return (0..count)
                .map(|i| unsafe { mlirDenseElementsAttrGetBoolValue(raw, i as isize) }.into())
                .collect();
        }
        let size = self.shape().element_size().expect("the elements are whole bytes");
        match self.bytes() {
            Some(all) => all.to_vec(),
            None if count == 0 => Vec::new(),
            // SAFETY: a splat stores one element.
            None => unsafe {
                slice::from_raw_parts(mlirDenseElementsAttrGetRawData(raw).cast::<u8>(), size)
            }
            .repeat(count),
        }
    }

    /// Its elements in row-major order. Panics unless they are f32 or f64.
    pub fn floats(self) -> impl ExactSizeIterator<Item = f64> {
        let float = move |index| self.float(index).expect("the elements are f32 or f64");
        (0..self.count()).map(float)
    }

    fn float(self, index: usize) -> Option<f64> {
        let (raw, element) = (self.0.to_raw(), self.shape().element());
        if let Some(bytes) = resource_bytes(self.0) {
            return match element.is_f32() {
                true => Some(f32::from_ne_bytes(bytes.as_chunks().0[index]).into()),
                false => element.is_f64().then(|| f64::from_ne_bytes(bytes.as_chunks().0[index])),
            };
        }
        // SAFETY: the getter fits the element type, and both callers keep the index in range.
        unsafe {
            if element.is_f32() {
                Some(mlirDenseElementsAttrGetFloatValue(raw, index as isize).into())
            } else {
                element.is_f64().then(|| mlirDenseElementsAttrGetDoubleValue(raw, index as isize))
            }
        }
    }

    fn is_splat(self) -> bool {
        DenseElementsAttribute::try_from(self.0).is_ok_and(|it| it.is_splat()) && self.count() > 0
    }

    fn count(self) -> usize {
        self.shape().element_count().unwrap_or(usize::MAX)
    }
}

/// Whether it is a static tensor type of integers or floats. MLIR reads a width from its element.
fn holds_numbers(r#type: ShapedType) -> bool {
    let element = r#type.element();
    let is_number = element.is_integer() || element.is_index() || element.is_float();
    is_number && r#type.is_ranked_tensor() && r#type.static_sizes().is_some()
}

fn is_boolean(r#type: Type) -> bool {
    IntegerType::try_from(r#type).is_ok_and(|it| it.width() == 1)
}

impl<'c> From<Dense<'c>> for Attribute<'c> {
    fn from(dense: Dense<'c>) -> Self {
        dense.0
    }
}
