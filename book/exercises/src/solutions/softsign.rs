//! An operator in terms of others.

use ch09::onnx::{Attribute, Node};

// ANCHOR: solution
/// The nodes that take the place of `y = Softsign(x)`, which is `x / (1 + |x|)`.
pub fn expand(x: &str, y: &str) -> Vec<Node> {
    let [one, size, divisor] = ["one", "size", "divisor"].map(|it| format!("{y}/{it}"));
    let attributes = vec![("value_float".to_owned(), Attribute::Float(1.0))];
    vec![
        Node { attributes, ..node("Constant", &[], &one) },
        node("Abs", &[x], &size),
        node("Add", &[&one, &size], &divisor),
        node("Div", &[x, &divisor], y),
    ]
}
// ANCHOR_END: solution

fn node(operator: &str, inputs: &[&str], output: &str) -> Node {
    Node {
        name: output.to_owned(),
        operator: operator.to_owned(),
        inputs: inputs.iter().map(|&it| it.to_owned()).collect(),
        outputs: vec![output.to_owned()],
        attributes: Vec::new(),
    }
}
