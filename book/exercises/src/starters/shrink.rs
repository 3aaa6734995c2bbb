//! An operator in terms of others.

use ch09::onnx::{Attribute, Node};

/// The nodes that take the place of `y = Shrink(x)`, which moves `x` by up to 1 towards 0.
pub fn expand(x: &str, y: &str) -> Vec<Node> {
    // TODO: use only operators that the importer has.
    let attributes = ["lambd", "bias"].map(|name| (name.to_owned(), Attribute::Float(1.0)));
    vec![Node { attributes: attributes.into(), ..node("Shrink", &[x], y) }]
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
