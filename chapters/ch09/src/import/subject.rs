//! What is being imported, and how ops and errors point into it.

use std::collections::BTreeMap;

use mountain_goat_bridge::{Builder, Error, Location, Place};
use mountain_goat_tensor::Tensor;
use nn::Net;

use crate::onnx::{Model, Node};

/// A size for each of some symbolic dimensions.
pub type Dimensions = BTreeMap<String, usize>;

/// A model, and what is known of the calls that it will get.
pub struct Import<'a> {
    /// The name of its file, for locations.
    pub file: &'a str,
    /// The model.
    pub model: &'a Model,
    /// The sizes of symbolic dimensions that no input gives.
    pub dimensions: &'a Dimensions,
    /// The inputs, if they are at hand.
    pub inputs: Option<&'a [Tensor]>,
}

impl Import<'_> {
    /// A place for ops whose location is a name, and a line of the model's text.
    pub(super) fn net<'c>(&self, b: &Builder<'c>, name: &str, line: usize) -> Net<'c> {
        let place = Location::new(b.context(), self.file, line, 1);
        Net(b.with_location(Location::name(b.context(), name, place)))
    }

    /// An error that has a place is about a node in one of this one's branches.
    pub(super) fn about_node(&self, index: usize, error: Error) -> Error {
        let Node { operator, name, .. } = &self.model.nodes[index];
        let message = format!("the {operator} node `{name}` {error}");
        if error.place.is_some() {
            error
        } else {
            self.error(self.model.line_of_node(index), message)
        }
    }

    pub(super) fn about_input(&self, index: usize, error: Error) -> Error {
        let name = &self.model.inputs[index].name;
        self.error(self.model.line_of_input(index), format!("the input `{name}` {error}"))
    }

    pub(super) fn error(&self, line: usize, message: String) -> Error {
        let mut error = Error::new(message);
        error.place = Some(Place { file: self.file.to_owned(), line, column: 1 });
        error
    }
}
