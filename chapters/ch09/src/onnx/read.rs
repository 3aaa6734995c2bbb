//! From a file's bytes to a [`Model`].

use std::collections::HashSet;
use std::path::Path;

use mountain_goat_bridge::{Error, Result, bail, ensure};
use prost::Message;
use prost::bytes::Bytes;

use super::tensor::{dense, sparse};
use super::{Attribute, DataType, Dimension, Model, Node, Port, schema};

const STANDARD_DOMAINS: &[&str] = &["", "ai.onnx"];

impl Model {
    /// Reads the contents of a model's file. Its external data, if any, must be in `folder`.
    pub fn decode(bytes: Vec<u8>, folder: Option<&Path>) -> Result<Self> {
        ensure!(!bytes.is_empty(), "the file is empty");
        ensure!(
            !bytes.starts_with(b"version https://git-lfs"),
            "the file is a Git LFS pointer, not the model; fetch that with `git lfs pull`"
        );
        let broken = |why: &dyn std::fmt::Display| {
            Error::new(format!("the file is not an ONNX model, or is cut short or corrupt: {why}"))
        };
        let model = schema::Model::decode(Bytes::from(bytes)).map_err(|error| broken(&error))?;
        let graph = model.graph.ok_or_else(|| broken(&"it has no graph"))?;
        if model.opsets.is_empty() {
            return Err(broken(&"it names no opset"));
        }
        let opset = model.opsets.iter().find(|it| STANDARD_DOMAINS.contains(&&*it.domain));

        let mut initializers = Vec::new();
        for tensor in &graph.initializers {
            initializers.push((tensor.name.clone(), named(&tensor.name, dense(tensor, folder))?));
        }
        for tensor in &graph.sparse_initializers {
            initializers.push((
                tensor.values.name.clone(),
                named(&tensor.values.name, sparse(tensor, folder))?,
            ));
        }
        let weights: HashSet<_> = initializers.iter().map(|it| &it.0).collect();
        ensure!(!graph.outputs.is_empty(), "the model has no outputs");
        Ok(Self {
            opset: opset.map_or(0, |it| it.version),
            inputs: graph
                .inputs
                .into_iter()
                .filter(|it| !weights.contains(&it.name))
                .map(port)
                .collect(),
            nodes: graph.nodes.into_iter().map(|it| node(it, folder)).collect::<Result<_>>()?,
            outputs: graph.outputs.into_iter().map(port).collect(),
            initializers,
        })
    }
}

fn port(info: schema::ValueInfo) -> Port {
    let tensor = info.r#type.and_then(|it| it.tensor).unwrap_or_default();
    let dimension = |(axis, it): (usize, schema::Dimension)| match it.size.map(usize::try_from) {
        Some(Ok(size)) => Dimension::Fixed(size),
        _ if matches!(&*it.name, "" | "?") => Dimension::Symbolic(format!("{}.{axis}", info.name)),
        _ => Dimension::Symbolic(it.name),
    };
    let dimensions =
        tensor.shape.map(|it| it.dimensions.into_iter().enumerate().map(dimension).collect());
    Port { name: info.name, element: DataType(tensor.element), dimensions }
}

fn node(node: schema::Node, folder: Option<&Path>) -> Result<Node> {
    let schema::Node { inputs, outputs, name, operator, attributes, domain } = node;
    let name = if name.is_empty() { outputs.first().cloned().unwrap_or_default() } else { name };
    let operator = if STANDARD_DOMAINS.contains(&&*domain) {
        operator
    } else {
        format!("{domain}.{operator}")
    };
    let mut read = Vec::<(String, _)>::new();
    for it in attributes {
        if read.iter().any(|known| known.0 == it.name) {
            bail!("the node `{name}` has the attribute `{}` twice", it.name);
        }
        read.push((it.name.clone(), named(&name, attribute(it, folder))?));
    }
    Ok(Node { name, operator, inputs, outputs, attributes: read })
}

fn attribute(attribute: schema::Attribute, folder: Option<&Path>) -> Result<Attribute> {
    Ok(match attribute.kind {
        1 => Attribute::Float(attribute.float),
        2 => Attribute::Integer(attribute.integer),
        3 => Attribute::Text(String::from_utf8_lossy(&attribute.text).into_owned()),
        4 => Attribute::Tensor(dense(&attribute.tensor.unwrap_or_default(), folder)?),
        6 => Attribute::Floats(attribute.floats),
        7 => Attribute::Integers(attribute.integers),
        11 => Attribute::Tensor(sparse(&attribute.sparse_tensor.unwrap_or_default(), folder)?),
        _ => Attribute::Other,
    })
}

fn named<T>(name: &str, read: Result<T>) -> Result<T> {
    read.map_err(|error| Error::new(format!("the tensor `{name}` {error}")))
}
