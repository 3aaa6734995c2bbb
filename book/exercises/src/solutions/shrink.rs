//! An operator in terms of others.

use ch09::onnx::{Attribute, Node};

// ANCHOR: solution
/// The nodes that take the place of `y = Shrink(x)`, which moves `x` by up to 1 towards 0.
pub fn expand(x: &str, y: &str) -> Vec<Node> {
    let [low, high, step] = ["low", "high", "step"].map(|it| format!("{y}/{it}"));
    let constant = |name, number| Node {
        attributes: vec![("value_float".to_owned(), Attribute::Float(number))],
        ..node("Constant", &[], name)
    };
    vec![
        constant(&low, -1.0),
        constant(&high, 1.0),
        node("Clip", &[x, &low, &high], &step),
        node("Sub", &[x, &step], y),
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
