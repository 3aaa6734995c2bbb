//! From a file's bytes to a [`Model`].

use std::collections::HashSet;
use std::path::Path;

use mountain_goat_bridge::{Blob, Error, Result, ensure};
use prost::Message;
use prost::bytes::Bytes;

use super::flatten::{Flat, standard_opset};
use super::{DataType, Dimension, Model, Port, schema};

impl Model {
    /// Reads the contents of a model's file. Its external data, if any, must be in `folder`.
    pub fn decode(bytes: Vec<u8>, folder: Option<&Path>) -> Result<Self> {
        Self::decode_blob(Blob::new(bytes), folder)
    }

    /// [`decode`](Self::decode), for a file that may be mapped. Raw weights stay where they are in it.
    pub fn decode_blob(bytes: Blob, folder: Option<&Path>) -> Result<Self> {
        ensure!(!bytes.is_empty(), "the file is empty");
        ensure!(
            !bytes.starts_with(b"version https://git-lfs"),
            "the file is a Git LFS pointer, not the model; fetch that with `git lfs pull`"
        );
        let broken = |why: &dyn std::fmt::Display| {
            Error::new(format!("the file is not an ONNX model, or is cut short or corrupt: {why}"))
        };
        let model =
            schema::Model::decode(Bytes::from_owner(bytes)).map_err(|error| broken(&error))?;
        let graph = model.graph.ok_or_else(|| broken(&"it has no graph"))?;
        if model.opsets.is_empty() {
            return Err(broken(&"it names no opset"));
        }
        // A model that only calls functions need not import the standard operators itself.
        let of_functions = || model.functions.iter().find_map(|it| standard_opset(&it.opsets));
        let opset = standard_opset(&model.opsets).or_else(of_functions).unwrap_or(0);
        let Flat { nodes, initializers } = Flat::of(&graph, &model.functions, folder)?;
        ensure!(!graph.outputs.is_empty(), "the model has no outputs");

        let weights: HashSet<_> = initializers.iter().map(|it| &it.0).collect();
        let inputs = graph.inputs.into_iter().filter(|it| !weights.contains(&it.name));
        let inputs = inputs.map(port).collect();
        let outputs: Vec<_> = graph.outputs.into_iter().map(port).collect();

        // A weight that cannot be read is left out, unless something uses it.
        let results = outputs.iter().map(|it| &it.name);
        let used: HashSet<_> = nodes.iter().flat_map(|it| &it.inputs).chain(results).collect();
        let kept =
            initializers.into_iter().filter(|(name, data)| data.is_ok() || used.contains(name));
        let initializers = kept.map(|(name, data)| Ok((name, data?))).collect::<Result<_>>()?;
        Ok(Self { opset, inputs, initializers, nodes, outputs })
    }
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
