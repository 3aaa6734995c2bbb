//! From a file's bytes to a [`Model`].

use std::collections::HashSet;
use std::path::Path;

use mountain_goat_bridge::{Error, Result, bail, ensure};
use prost::Message;
use prost::bytes::Bytes;

use super::tensor::{dense, sparse};
use super::{Attribute, Data, DataType, Dimension, Model, Node, Port, schema};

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
        let standard = model.opsets.iter().filter(|it| STANDARD_DOMAINS.contains(&&*it.domain));

        let initializers = initializers(&graph, folder)?;
        let sparse_values = graph.sparse_initializers.iter().map(|it| &it.values);
        let weights: HashSet<_> =
            graph.initializers.iter().chain(sparse_values).map(|it| &it.name).collect();
        ensure!(!graph.outputs.is_empty(), "the model has no outputs");
        Ok(Self {
            opset: standard.map(|it| it.version).max().unwrap_or(0),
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

/// One that cannot be read is left out, unless something uses it.
fn initializers(graph: &schema::Graph, folder: Option<&Path>) -> Result<Vec<(String, Data)>> {
    let outputs = graph.outputs.iter().map(|it| &it.name);
    let used: HashSet<_> = graph.nodes.iter().flat_map(|it| &it.inputs).chain(outputs).collect();
    let dense = graph.initializers.iter().map(|it| (&it.name, dense(it, folder)));
    let sparse = graph.sparse_initializers.iter().map(|it| (&it.values.name, sparse(it, folder)));
    let kept = dense.chain(sparse).filter(|(name, data)| data.is_ok() || used.contains(name));
    kept.map(|(name, data)| Ok((name.clone(), named(name, data)?))).collect()
}

fn port(info: schema::ValueInfo) -> Port {
    let tensor = info.r#type.and_then(|it| it.tensor).unwrap_or_default();
    let dimension = |(axis, it): (usize, schema::Dimension)| match it.size.map(usize::try_from) {
        Some(Ok(size)) => Dimension::Fixed(size),
        _ if matches!(&*it.name, "" | "?") => Dimension::unnamed(&info.name, axis),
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
