//! The function that a caller enters a program by.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Error, Function, Module, Op, Result, ShapedType, Type, bail, ensure};

use crate::{DType, Prototype, Signature, TensorType};

/// A function of a program, as it was before lowering made its tensors pointers and numbers.
///
/// It has the element types of `mg` and `nn`: `f32`, `f64`, `i32`, `i64`, `bool`, and bytes without
/// a sign. For a language with others, [`find_prototype`] takes its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its name, without the `@`.
    pub name: String,
    /// What it takes and returns. As text: `(tensor<2x?xf32>, i32) -> (tensor<f64>)`.
    pub signature: Signature,
}

/// What names a function and its types: an [`Entry`] or a [`Prototype`].
pub trait Callable {
    /// What its exports take and return.
    fn prototype(&self) -> Prototype;
}

impl Entry {
    /// Finds a `func.func` that can be called from outside.
    pub fn find(module: &Module, name: &str) -> Result<Self> {
        Self::try_from(&find(module, name, Self::can_hold)?)
    }

    /// The name of the function that does an entry's work in its caller's buffers.
    pub fn into_variant(name: &str) -> String {
        mountain_goat_passes::into_variant(name)
    }
}

/// Finds a `func.func` that can be called from outside, with elements of any [`DType`]. An `i8` is
/// signed.
pub fn find_prototype(module: &Module, name: &str) -> Result<Prototype> {
    find(module, name, |_| true)
}

fn find(module: &Module, name: &str, admits: fn(DType) -> bool) -> Result<Prototype> {
    let root = Op::root(module);
    let Some(function) = Function::find(root, name).filter(|it| !it.is_external()) else {
        let defined = root.find_all::<Function>().into_iter().filter(|it| !it.is_external());
        let names: Vec<_> = defined.take(20).map(|it| it.symbol().to_string()).collect();
        ensure!(!names.is_empty(), "there is no @{name}, nor any other function");
        bail!("there is no @{name}; the entry can be {}", names.join(", "));
    };
    let convert = |r#type: Type| {
        tensor_type(r#type).filter(|it| admits(it.dtype)).ok_or_else(|| {
            Error::new(format!("@{name} cannot be called from outside: it has the type {type}"))
                .at(function.location())
        })
    };
    let convert_all = |types: Vec<Type>| types.into_iter().map(convert).collect::<Result<_>>();
    let arguments = convert_all(function.argument_types())?;
    let prototype = Prototype::new(name, arguments, convert_all(function.result_types())?);
    let mut donations = mountain_goat_passes::donations(function)?.into_iter();
    donations.try_fold(prototype, |so_far, (argument, result)| so_far.donating(argument, result))
}

fn tensor_type(r#type: Type) -> Option<TensorType> {
    match ShapedType::of(r#type) {
        None => DType::of(r#type).map(TensorType::scalar),
        Some(strided) if strided.is_mem_ref() && strided != strided.to_memref() => None,
        Some(shaped) => Some(TensorType::new(shaped.dtype()?, shaped.sizes())),
    }
}

impl Callable for Prototype {
    fn prototype(&self) -> Prototype {
        self.clone()
    }
}

impl Callable for Entry {
    fn prototype(&self) -> Prototype {
        self.signature.named(&self.name)
    }
}
