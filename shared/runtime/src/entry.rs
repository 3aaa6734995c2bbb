//! The function that a caller enters a program by, and its signature.

use std::fmt::{self, Display};
use std::str::FromStr;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Error, Function, Module, Op, Result, ShapedType, Size, Type, bail, ensure,
};

use crate::{ElementType, TensorView};

/// A function of a program, as it was before lowering made its tensors pointers and numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its name, without the `@`.
    pub name: String,
    /// What it takes and returns.
    pub signature: Signature,
}

/// What a function takes and returns. As text: `(tensor<2x?xf32>, i32) -> (tensor<f64>)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// Its arguments.
    pub arguments: Vec<Parameter>,
    /// Its results.
    pub results: Vec<Parameter>,
}

/// An argument or a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// The type of its elements.
    pub element: ElementType,
    /// The size of each axis.
    pub sizes: Vec<Size>,
    /// Whether it is a plain number, passed by value. To Rust it is a tensor of rank 0.
    pub is_scalar: bool,
}

impl Entry {
    /// Finds a `func.func` that can be called from outside.
    pub fn find(module: &Module, name: &str) -> Result<Self> {
        let root = Op::root(module);
        let Some(function) = Function::find(root, name).filter(|it| !it.is_external()) else {
            let defined = root.find_all::<Function>().into_iter().filter(|it| !it.is_external());
            let names: Vec<_> = defined.take(20).map(|it| it.symbol().to_string()).collect();
            ensure!(!names.is_empty(), "there is no @{name}, nor any other function");
            bail!("there is no @{name}; the entry can be {}", names.join(", "));
        };
        let parameters = |types: Vec<Type>| -> Result<Vec<_>> {
            let complaint =
                |it| format!("@{name} cannot be called from outside: it has the type {it}");
            let parameter = |it| {
                Parameter::from_type(it)
                    .ok_or_else(|| Error::new(complaint(it)).at(function.location()))
            };
            types.into_iter().map(parameter).collect()
        };
        let signature = Signature {
            arguments: parameters(function.argument_types())?,
            results: parameters(function.result_types())?,
        };
        Ok(Self { name: name.to_owned(), signature })
    }

    /// The name of the function that does an entry's work in its caller's buffers.
    pub fn into_variant(name: &str) -> String {
        format!("mg.into.{name}")
    }
}

impl Parameter {
    /// The type of exactly this tensor.
    pub fn of(tensor: TensorView) -> Self {
        let sizes = tensor.shape().iter().map(|&size| Size::Static(size)).collect();
        Self { element: tensor.element_type(), sizes, is_scalar: false }
    }

    /// Whether a tensor of this shape fits.
    #[inline]
    pub fn fits(&self, shape: &[usize]) -> bool {
        let fits = |(size, &actual): (&Size, &usize)| size.known().is_none_or(|it| it == actual);
        self.sizes.len() == shape.len() && self.sizes.iter().zip(shape).all(fits)
    }

    fn from_type(r#type: Type) -> Option<Self> {
        let shaped = ShapedType::of(r#type);
        if shaped.is_some_and(|it| it.is_mem_ref() && it != it.to_memref()) {
            return None;
        }
        let element = match shaped.map_or(r#type, ShapedType::element).to_string().as_str() {
            "i1" => ElementType::Bool,
            "i8" | "ui8" => ElementType::U8,
            "index" => ElementType::I64,
            name => element_named(name)?,
        };
        Some(Self {
            element,
            sizes: shaped.map(ShapedType::sizes).unwrap_or_default(),
            is_scalar: shaped.is_none(),
        })
    }
}

fn element_named(name: &str) -> Option<ElementType> {
    ElementType::ALL.into_iter().find(|element| element.name() == name)
}

impl Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_scalar {
            return self.element.fmt(f);
        }
        let sizes: String = self.sizes.iter().map(|size| format!("{size}x")).collect();
        write!(f, "tensor<{sizes}{}>", self.element)
    }
}

impl Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let list = |parameters: &[Parameter]| {
            parameters.iter().map(Parameter::to_string).collect::<Vec<_>>().join(", ")
        };
        write!(f, "({}) -> ({})", list(&self.arguments), list(&self.results))
    }
}

/// A library carries its signature as text, which must be read without MLIR.
impl FromStr for Signature {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        fn parameter(text: &str) -> Option<Parameter> {
            let inside = text.strip_prefix("tensor<").and_then(|rest| rest.strip_suffix('>'));
            let mut words: Vec<_> = inside.unwrap_or(text).split('x').collect();
            let element = element_named(words.pop()?)?;
            let size = |word: &str| {
                if word == "?" { Some(Size::Dynamic) } else { word.parse().ok().map(Size::Static) }
            };
            let sizes: Vec<_> = words.into_iter().map(size).collect::<Option<_>>()?;
            (inside.is_some() || sizes.is_empty()).then_some(Parameter {
                element,
                sizes,
                is_scalar: inside.is_none(),
            })
        }
        fn signature(text: &str) -> Option<Signature> {
            let (arguments, results) =
                text.strip_prefix('(')?.strip_suffix(')')?.split_once(") -> (")?;
            let list =
                |text: &str| text.split_terminator(", ").map(parameter).collect::<Option<_>>();
            Some(Signature { arguments: list(arguments)?, results: list(results)? })
        }
        signature(text).ok_or_else(|| Error::new(format!("`{text}` is not a signature")))
    }
}
