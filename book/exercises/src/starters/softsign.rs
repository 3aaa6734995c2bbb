//! An operator in terms of others.

use ch09::onnx::{Attribute, Node};

/// The nodes that take the place of `y = Softsign(x)`, which is `x / (1 + |x|)`.
pub fn expand(x: &str, y: &str) -> Vec<Node> {
    // TODO: use only operators that the importer has.
    vec![node("Softsign", &[x], y)]
}

fn node(operator: &str, inputs: &[&str], output: &str) -> Node {
    Node {
        name: output.to_owned(),
        operator: operator.to_owned(),
        inputs: inputs.iter().map(|&it| it.to_owned()).collect(),
        outputs: vec![output.to_owned()],
        attributes: Vec::new(),
    }
}
