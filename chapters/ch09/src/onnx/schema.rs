//! The fields of ONNX's messages that the importer reads, under the numbers that the standard gives
//! them. prost's derive macro needs no `protoc`, and skips the other fields.

use prost::Message;
use prost::bytes::Bytes;

// ANCHOR: schema
#[derive(Message)]
pub struct Model {
    #[prost(message, optional, tag = 7)]
    pub graph: Option<Graph>,
    #[prost(message, repeated, tag = 8)]
    pub opsets: Vec<Opset>,
    #[prost(message, repeated, tag = 25)]
    pub functions: Vec<Function>,
}

#[derive(Message)]
pub struct Opset {
    #[prost(string, tag = 1)]
    pub domain: String,
    #[prost(int64, tag = 2)]
    pub version: i64,
}
// ANCHOR_END: schema

#[derive(Message)]
pub struct Graph {
    #[prost(message, repeated, tag = 1)]
    pub nodes: Vec<Node>,
    #[prost(message, repeated, tag = 5)]
    pub initializers: Vec<Tensor>,
    #[prost(message, repeated, tag = 11)]
    pub inputs: Vec<ValueInfo>,
    #[prost(message, repeated, tag = 12)]
    pub outputs: Vec<ValueInfo>,
    #[prost(message, repeated, tag = 15)]
    pub sparse_initializers: Vec<SparseTensor>,
}

#[derive(Message)]
pub struct Function {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(string, repeated, tag = 4)]
    pub inputs: Vec<String>,
    #[prost(string, repeated, tag = 5)]
    pub outputs: Vec<String>,
    /// The names of its attributes that have no default.
    #[prost(string, repeated, tag = 6)]
    pub attributes: Vec<String>,
    #[prost(message, repeated, tag = 7)]
    pub nodes: Vec<Node>,
    #[prost(message, repeated, tag = 9)]
    pub opsets: Vec<Opset>,
    #[prost(string, tag = 10)]
    pub domain: String,
    #[prost(message, repeated, tag = 11)]
    pub defaults: Vec<Attribute>,
    #[prost(string, tag = 13)]
    pub overload: String,
}

#[derive(Message)]
pub struct Node {
    #[prost(string, repeated, tag = 1)]
    pub inputs: Vec<String>,
    #[prost(string, repeated, tag = 2)]
    pub outputs: Vec<String>,
    #[prost(string, tag = 3)]
    pub name: String,
    #[prost(string, tag = 4)]
    pub operator: String,
    #[prost(message, repeated, tag = 5)]
    pub attributes: Vec<Attribute>,
    #[prost(string, tag = 7)]
    pub domain: String,
    #[prost(string, tag = 8)]
    pub overload: String,
}

#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(float, tag = 2)]
    pub float: f32,
    #[prost(int64, tag = 3)]
    pub integer: i64,
    #[prost(bytes = "vec", tag = 4)]
    pub text: Vec<u8>,
    #[prost(message, optional, boxed, tag = 5)]
    pub tensor: Option<Box<Tensor>>,
    #[prost(message, optional, boxed, tag = 6)]
    pub graph: Option<Box<Graph>>,
    #[prost(float, repeated, tag = 7)]
    pub floats: Vec<f32>,
    #[prost(int64, repeated, tag = 8)]
    pub integers: Vec<i64>,
    #[prost(bytes = "vec", repeated, tag = 9)]
    pub texts: Vec<Vec<u8>>,
    /// Which of the other fields holds the value.
    #[prost(int32, tag = 20)]
    pub kind: i32,
    /// In a function: the attribute of the call that holds the value instead.
    #[prost(string, tag = 21)]
    pub reference: String,
    #[prost(message, optional, boxed, tag = 22)]
    pub sparse_tensor: Option<Box<SparseTensor>>,
}

#[derive(Message)]
pub struct ValueInfo {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(message, optional, tag = 2)]
    pub r#type: Option<Type>,
}

#[derive(Message)]
pub struct Type {
    #[prost(message, optional, tag = 1)]
    pub tensor: Option<TensorType>,
}

#[derive(Message)]
pub struct TensorType {
    #[prost(int32, tag = 1)]
    pub element: i32,
    #[prost(message, optional, tag = 2)]
    pub shape: Option<Shape>,
}

#[derive(Message)]
pub struct Shape {
    #[prost(message, repeated, tag = 1)]
    pub dimensions: Vec<Dimension>,
}

#[derive(Message)]
pub struct Dimension {
    #[prost(int64, optional, tag = 1)]
    pub size: Option<i64>,
    #[prost(string, tag = 2)]
    pub name: String,
}

#[derive(Message)]
pub struct Tensor {
    #[prost(int64, repeated, tag = 1)]
    pub sizes: Vec<i64>,
    #[prost(int32, tag = 2)]
    pub element: i32,
    #[prost(float, repeated, tag = 4)]
    pub floats: Vec<f32>,
    /// Narrower integers, Booleans and the bits of 16-bit floats are here too.
    #[prost(int32, repeated, tag = 5)]
    pub int32s: Vec<i32>,
    #[prost(int64, repeated, tag = 7)]
    pub int64s: Vec<i64>,
    #[prost(string, tag = 8)]
    pub name: String,
    #[prost(bytes = "bytes", optional, tag = 9)]
    pub raw: Option<Bytes>,
    #[prost(double, repeated, tag = 10)]
    pub doubles: Vec<f64>,
    /// `uint32` is here too.
    #[prost(uint64, repeated, tag = 11)]
    pub uint64s: Vec<u64>,
    #[prost(message, repeated, tag = 13)]
    pub external: Vec<Entry>,
    #[prost(bool, tag = 14)]
    pub is_external: bool,
}

#[derive(Message)]
pub struct SparseTensor {
    #[prost(message, required, tag = 1)]
    pub values: Tensor,
    #[prost(message, required, tag = 2)]
    pub indices: Tensor,
    #[prost(int64, repeated, tag = 3)]
    pub sizes: Vec<i64>,
}

#[derive(Message)]
pub struct Entry {
    #[prost(string, tag = 1)]
    pub key: String,
    #[prost(string, tag = 2)]
    pub value: String,
}
