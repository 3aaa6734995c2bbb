//! Small tensors whose values are known at compile time.

use mountain_goat_bridge::{Builder, Context, Dense, ShapedType, Size, Value};
use mountain_goat_runtime::ElementType::{self, *};

use Number::{Float, Integer};

/// An element of any type. A Boolean is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    Float(f64),
    Integer(i64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub sizes: Vec<usize>,
    /// In row-major order.
    pub numbers: Vec<Number>,
}

impl Number {
    /// What a cast makes of it.
    pub fn to(self, element: ElementType) -> Self {
        match (self, element) {
            (Float(x), F32) => Float((x as f32).into()),
            (Integer(x), F32) => Float((x as f32).into()),
            (Integer(x), F64) => Float(x as f64),
            (Float(x), Bool) => Integer((x != 0.0).into()),
            (Integer(x), Bool) => Integer((x != 0).into()),
            (Float(x), I64) => Integer(x as i64),
            (Float(x), I32) => Integer((x as i32).into()),
            (Float(x), U8) => Integer((x as u8).into()),
            (Integer(x), I32) => Integer((x as i32).into()),
            (Integer(x), U8) => Integer((x as u8).into()),
            (Float(_), F64) | (Integer(_), I64) => self,
        }
    }

    /// The lowest and the highest value of a type.
    pub fn range(element: ElementType) -> [Self; 2] {
        [f64::NEG_INFINITY, f64::INFINITY].map(|it| {
            if element == Bool { Integer((it > 0.0).into()) } else { Float(it).to(element) }
        })
    }

    /// An `arith.constant` of what a cast makes of it.
    pub fn constant<'c>(self, b: &Builder<'c>, element: ElementType) -> Value<'c> {
        let r#type = element.to_type(b.context());
        match self.to(element) {
            Float(x) => b.float(r#type, x),
            Integer(x) => b.integer(r#type, x),
        }
    }

    pub fn as_f64(self) -> f64 {
        match self {
            Float(x) => x,
            Integer(x) => x as f64,
        }
    }

    fn write(self, element: ElementType, bytes: &mut Vec<u8>) {
        match (self.to(element), element) {
            (Float(x), F32) => bytes.extend((x as f32).to_le_bytes()),
            (Float(x), _) => bytes.extend(x.to_le_bytes()),
            (Integer(x), _) => bytes.extend(&x.to_le_bytes()[..element.size()]),
        }
    }

    fn read(element: ElementType, bytes: &[u8]) -> Self {
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match element {
            F32 => Float(f32::from_bits(bits as u32).into()),
            F64 => Float(f64::from_bits(bits)),
            _ => Integer(bits as i64).to(element),
        }
    }
}

impl Array {
    pub fn from_bytes(element: ElementType, sizes: &[usize], bytes: &[u8]) -> Self {
        Self {
            sizes: sizes.to_vec(),
            numbers: bytes.chunks(element.size()).map(|it| Number::read(element, it)).collect(),
        }
    }

    pub fn from_dense(dense: Dense) -> Self {
        let element = ElementType::of(dense.shape().element()).expect("`nn` has no other types");
        Self::from_bytes(element, &dense.sizes(), &dense.to_bytes())
    }

    /// Gives `None` if any element does.
    pub fn from_fn(sizes: &[usize], number: impl Fn(&[usize]) -> Option<Number>) -> Option<Self> {
        let numbers = positions(sizes).map(|position| number(&position)).collect::<Option<_>>()?;
        Some(Self { sizes: sizes.to_vec(), numbers })
    }

    pub fn at(&self, position: &[usize]) -> Number {
        self.numbers[self.offset(position)]
    }

    pub fn offset(&self, position: &[usize]) -> usize {
        position.iter().zip(&self.sizes).fold(0, |offset, (i, size)| offset * size + i)
    }

    /// With one number, that is every element.
    pub fn to_dense<'c>(&self, context: &'c Context, element: ElementType) -> Dense<'c> {
        let mut bytes = Vec::new();
        self.numbers.iter().for_each(|number| number.write(element, &mut bytes));
        Dense::from_bytes(tensor_type(context, element, &self.sizes), &bytes)
    }
}

/// Every position in a tensor, in row-major order.
pub fn positions(sizes: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    (0..sizes.iter().product()).map(move |offset: usize| {
        (0..sizes.len())
            .map(|axis| offset / sizes[axis + 1..].iter().product::<usize>() % sizes[axis])
            .collect()
    })
}

pub fn tensor_type<'c>(
    context: &'c Context,
    element: ElementType,
    sizes: &[usize],
) -> ShapedType<'c> {
    let sizes: Vec<_> = sizes.iter().copied().map(Size::Static).collect();
    ShapedType::tensor(&sizes, element.to_type(context))
}
