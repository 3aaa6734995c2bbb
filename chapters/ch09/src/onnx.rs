//! An ONNX model as plain Rust. Only this module and those inside it know the protobuf schema.

mod flatten;
mod read;
mod schema;
mod tensor;
mod text;

use std::fmt::{self, Display};

use mountain_goat_bridge::{Result, bail};
use mountain_goat_tensor::DType;
use prost::bytes::Bytes;

pub use tensor::read_tensor;

/// The attributes of an `If` that hold the labels of its two branches.
pub(crate) const BRANCHES: [&str; 2] = ["then_branch", "else_branch"];
/// The attribute that holds the label of the branch which a node is in.
pub(crate) const IN_BRANCH: &str = "__in";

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
    /// In the file's order, with those of functions and of branches where they are used.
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

impl Node {
    /// An attribute, if it is a text.
    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        match &self.attributes.iter().find(|it| it.0 == name)?.1 {
            Attribute::Text(text) => Some(text),
            _ => None,
        }
    }
}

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
    /// A text, or several with commas between them.
    Text(String),
    Tensor(Data),
    /// A loop's graph or the like, which no supported operator takes.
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
            3 => DType::I8,
            4 => DType::U16,
            5 => DType::I16,
            6 => DType::I32,
            7 => DType::I64,
            9 => DType::Bool,
            10 => DType::F16,
            11 => DType::F64,
            12 => DType::U32,
            13 => DType::U64,
            16 => DType::BF16,
            _ => bail!(
                "has the type {self}, but only bool, integers of 8 to 64 bits and floats of 16 to 64 bits are supported"
            ),
        })
    }
}

impl Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const NAMES: &str = "non-tensor float uint8 int8 uint16 int16 int32 int64 string bool \
                             float16 double uint32 uint64 complex64 complex128 bfloat16 \
                             float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz uint4 int4";
        match usize::try_from(self.0).ok().and_then(|it| NAMES.split(' ').nth(it)) {
            Some(name) => f.write_str(name),
            None => write!(f, "type-{}", self.0),
        }
    }
}
