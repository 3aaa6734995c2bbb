//! What a compiled function takes and returns.

use std::fmt::{self, Display};

use crate::{DType, Error, Result, Size, TensorView, ensure};

/// A function's name and types, as they were before lowering made its tensors pointers and numbers.
///
/// ```
/// use mountain_goat_tensor::{DType, Prototype};
///
/// let prototype = Prototype::parse("f", "(tensor<2x?xi8>, f32) -> (tensor<f64>)")?;
/// assert_eq!(prototype.arguments[0].dtype, DType::I8);
/// assert!(prototype.arguments[0].fits(&[2, 7]) && prototype.arguments[1].is_scalar);
/// # Ok::<(), mountain_goat_tensor::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Prototype {
    /// Its name, without the `@`.
    pub name: String,
    /// Its arguments.
    pub arguments: Vec<TensorType>,
    /// Its results.
    pub results: Vec<TensorType>,
    /// What its source calls them. A compiled function does not know.
    pub names: Names,
    /// The arguments that a caller may give away, in the order of the arguments.
    pub donations: Vec<Donation>,
}

/// An argument whose buffer may come back as a result, with no copy made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Donation {
    /// Its position among the arguments.
    pub argument: usize,
    /// The position of the result, which has the same type.
    pub result: usize,
}

/// The names of a function's arguments and results, in order. A list is empty if the source has
/// no such names. A name may be any text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Names {
    /// Those of the arguments.
    pub arguments: Vec<String>,
    /// Those of the results.
    pub results: Vec<String>,
}

/// The type of an argument or a result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TensorType {
    /// The type of its elements.
    pub dtype: DType,
    /// The size of each axis.
    pub sizes: Vec<Size>,
    /// Whether it is a plain number, passed by value. To Rust it is a tensor of rank 0.
    pub is_scalar: bool,
}

impl Prototype {
    /// One with these parts.
    pub fn new(name: &str, arguments: Vec<TensorType>, results: Vec<TensorType>) -> Self {
        let (names, donations) = Default::default();
        Self { name: name.to_owned(), arguments, results, names, donations }
    }

    /// The same, with names.
    pub fn named(self, names: Names) -> Self {
        Self { names, ..self }
    }

    /// The same, where an argument may be given away and come back as a result.
    pub fn donating(mut self, argument: usize, result: usize) -> Result<Self> {
        let given = self.arguments.get(argument).filter(|it| !it.is_scalar);
        ensure!(
            given.is_some() && given == self.results.get(result),
            "argument {argument} and result {result} of @{} must be tensors of one type",
            self.name
        );
        ensure!(
            self.donations.iter().all(|it| it.argument != argument && it.result != result),
            "argument {argument} or result {result} of @{} is in two donations",
            self.name
        );
        self.donations.push(Donation { argument, result });
        self.donations.sort_by_key(|it| it.argument);
        Ok(self)
    }

    /// Its types as a library states them: `(tensor<2x?xf32>, i32) -> (tensor<f64>)`. Each donation
    /// follows, as in `; 0 becomes 1`.
    pub fn signature(&self) -> String {
        let list = |types: &[TensorType]| {
            types.iter().map(TensorType::to_string).collect::<Vec<_>>().join(", ")
        };
        let donation = |it: &Donation| format!("; {} becomes {}", it.argument, it.result);
        let donations: String = self.donations.iter().map(donation).collect();
        format!("({}) -> ({}){donations}", list(&self.arguments), list(&self.results))
    }

    /// Reads a [`signature`](Self::signature).
    pub fn parse(name: &str, signature: &str) -> Result<Self> {
        let list = |text: &str| -> Option<_> {
            text.split_terminator(", ").map(TensorType::read).collect()
        };
        let read = || {
            let mut parts = signature.split("; ");
            let (arguments, results) =
                parts.next()?.strip_prefix('(')?.strip_suffix(')')?.split_once(") -> (")?;
            parts.try_fold(Self::new(name, list(arguments)?, list(results)?), |so_far, donation| {
                let (argument, result) = donation.split_once(" becomes ")?;
                so_far.donating(argument.parse().ok()?, result.parse().ok()?).ok()
            })
        };
        read().ok_or_else(|| Error::new(format!("`{signature}` is not a signature")))
    }
}

impl Names {
    /// One with these parts.
    pub fn new(arguments: Vec<String>, results: Vec<String>) -> Self {
        Self { arguments, results }
    }
}

impl TensorType {
    /// A tensor's.
    pub fn new(dtype: DType, sizes: Vec<Size>) -> Self {
        Self { dtype, sizes, is_scalar: false }
    }

    /// A plain number's.
    pub fn scalar(dtype: DType) -> Self {
        Self { dtype, sizes: Vec::new(), is_scalar: true }
    }

    /// The type of exactly this tensor.
    pub fn of(tensor: TensorView) -> Self {
        Self::new(tensor.dtype(), Size::all_static(tensor.shape()))
    }

    /// Whether a tensor of this shape fits.
    #[inline]
    pub fn fits(&self, shape: &[usize]) -> bool {
        crate::shape::fits(&self.sizes, shape)
    }

    fn read(text: &str) -> Option<Self> {
        let Some(inside) = text.strip_prefix("tensor<") else {
            return DType::named(text).map(Self::scalar);
        };
        let mut words: Vec<_> = inside.strip_suffix('>')?.split('x').collect();
        let dtype = DType::named(words.pop()?)?;
        let size = |word: &str| match word {
            "?" => Some(Size::Dynamic),
            _ => word.parse().ok().map(Size::Static),
        };
        Some(Self::new(dtype, words.into_iter().map(size).collect::<Option<_>>()?))
    }
}

impl Display for TensorType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_scalar {
            return self.dtype.fmt(f);
        }
        let sizes: String = self.sizes.iter().map(|size| format!("{size}x")).collect();
        write!(f, "tensor<{sizes}{}>", self.dtype)
    }
}
