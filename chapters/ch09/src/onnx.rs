//! An ONNX model as plain Rust. Only this module and those inside it know the protobuf schema.

mod read;
mod schema;
mod tensor;
mod text;

use std::fmt::{self, Display};

use mountain_goat_bridge::{Result, bail};
use mountain_goat_tensor::DType;
use prost::bytes::Bytes;

pub use tensor::read_tensor;

// ANCHOR: model
/// A graph of nodes, which refer to values by name.
#[derive(Clone, Debug)]
pub struct Model {
    /// The version of the standard operators that it is written for: the highest that it imports.
    pub opset: i64,
    /// Without those that have an initializer.
    pub inputs: Vec<Port>,
    /// The weights.
    pub initializers: Vec<(String, Data)>,
    /// In the file's order.
    pub nodes: Vec<Node>,
    /// In order.
    pub outputs: Vec<Port>,
}

/// One use of an operator.
#[derive(Clone, Debug)]
pub struct Node {
    /// Its own name, or else that of its first output.
    pub name: String,
    /// Such as `Conv`, with its domain in front if that is not the standard one.
    pub operator: String,
    /// An empty name stands for an optional one that is left out.
    pub inputs: Vec<String>,
    /// Likewise.
    pub outputs: Vec<String>,
    /// Its settings.
    pub attributes: Vec<(String, Attribute)>,
}
// ANCHOR_END: model

/// An input or an output of a model.
#[derive(Clone, Debug)]
pub struct Port {
    /// The name of the value.
    pub name: String,
    /// The type of its elements.
    pub element: DataType,
    /// Its shape, if that is declared.
    pub dimensions: Option<Vec<Dimension>>,
}

/// The size of an axis.
#[derive(Clone, Debug, PartialEq)]
pub enum Dimension {
    /// A number.
    Fixed(usize),
    /// A name that stands for one number throughout the model. One that the file leaves unnamed is
    /// named after its input and axis, as in `image.0`.
    Symbolic(String),
}

impl Dimension {
    pub(crate) fn unnamed(input: &str, axis: usize) -> Self {
        Self::Symbolic(format!("{input}.{axis}"))
    }
}

/// The value of a node's attribute.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each variant is named for what it holds")]
pub enum Attribute {
    Float(f32),
    Floats(Vec<f32>),
    Integer(i64),
    Integers(Vec<i64>),
    Text(String),
    Tensor(Data),
    /// A graph or the like, which no supported operator takes.
    Other,
}

/// A constant tensor.
#[derive(Clone, Debug)]
pub struct Data {
    /// The type of its elements.
    pub element: DataType,
    /// The size of each axis.
    pub sizes: Vec<usize>,
    /// Its elements, little-endian and in row-major order. Empty if their type is not supported.
    pub bytes: Bytes,
}

/// ONNX's number for an element type. 0 stands for a value that is no tensor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DataType(pub i32);

impl DataType {
    /// The compiler's name for it.
    pub fn dtype(self) -> Result<DType> {
        Ok(match self.0 {
            1 => DType::F32,
            2 => DType::U8,
            6 => DType::I32,
            7 => DType::I64,
            9 => DType::Bool,
            11 => DType::F64,
            _ => bail!(
                "has the type {self}, but only float, double, int32, int64, uint8 and bool are supported"
            ),
        })
    }
}

impl Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const NAMES: &str = "non-tensor float uint8 int8 uint16 int16 int32 int64 string bool \
                             float16 double uint32 uint64 complex64 complex128 bfloat16";
        match usize::try_from(self.0).ok().and_then(|it| NAMES.split(' ').nth(it)) {
            Some(name) => f.write_str(name),
            None => write!(f, "type-{}", self.0),
        }
    }
}
