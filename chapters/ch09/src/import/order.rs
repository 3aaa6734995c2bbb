//! An order in which each node comes after those that it needs. The standard asks that of a file,
//! but not every tool obliges.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use mountain_goat_bridge::Result;

use super::subject::Import;
use crate::onnx::{BRANCHES, IN_BRANCH, Model};

/// A node, by its index.
pub struct Step {
    pub node: usize,
    /// What is inside it, if it is an `If`.
    pub branches: Option<[Vec<Step>; 2]>,
}

/// Moves the nodes of each branch into their `If`. One that comes after that is of no use to it.
pub fn steps(model: &Model, order: Vec<usize>) -> Vec<Step> {
    let mut by_label = HashMap::<_, Vec<_>>::new();
    for index in order {
        let node = &model.nodes[index];
        let mut take = |side| by_label.remove(&Some(node.text(side)?));
        let branches =
            (node.operator == "If").then(|| BRANCHES.map(|it| take(it).unwrap_or_default()));
        by_label.entry(node.text(IN_BRANCH)).or_default().push(Step { node: index, branches });
    }
    by_label.remove(&None).unwrap_or_default()
}

pub fn of(import: &Import) -> Result<Vec<usize>> {
    let (model, makers) = (import.model, makers(import)?);
    let undefined = |line, name| import.error(line, format!("nothing defines the value `{name}`"));
    for (index, port) in model.outputs.iter().enumerate() {
        makers
            .get(&*port.name)
            .ok_or_else(|| undefined(model.line_of_output(index), &port.name))?;
    }

    let (mut needs, mut users) =
        (vec![Vec::new(); model.nodes.len()], vec![Vec::new(); model.nodes.len()]);
    for (index, node) in model.nodes.iter().enumerate() {
        for name in node.inputs.iter().filter(|name| !name.is_empty()) {
            let maker =
                makers.get(&**name).ok_or_else(|| undefined(model.line_of_node(index), name))?;
            needs[index].extend(*maker);
            maker.inspect(|&maker| users[maker].push(index));
        }
    }

    let mut waiting: Vec<_> = needs.iter().map(Vec::len).collect();
    let mut ready: BinaryHeap<_> =
        (0..waiting.len()).filter(|&it| waiting[it] == 0).map(Reverse).collect();
    let mut order = Vec::new();
    while let Some(Reverse(index)) = ready.pop() {
        order.push(index);
        for &user in &users[index] {
            waiting[user] -= 1;
            ready.extend((waiting[user] == 0).then_some(Reverse(user)));
        }
    }

    // A node that still waits does so for another. Following those long enough ends inside a cycle.
    let Some(stuck) = waiting.iter().position(|&it| it > 0) else { return Ok(order) };
    let back =
        |index: usize, _| needs[index].iter().copied().find(|&it| waiting[it] > 0).unwrap_or(index);
    let index = (0..waiting.len()).fold(stuck, back);
    let message = format!(
        "the node `{}` is part of a cycle: it needs its own output",
        model.nodes[index].name
    );
    Err(import.error(model.line_of_node(index), message))
}

/// For each value, the node that makes it, unless it is an input or an initializer.
fn makers<'a>(import: &Import<'a>) -> Result<HashMap<&'a str, Option<usize>>> {
    let model = import.model;
    let inputs =
        model.inputs.iter().enumerate().map(|(i, it)| (&it.name, None, model.line_of_input(i)));
    let weights = model
        .initializers
        .iter()
        .enumerate()
        .map(|(i, it)| (&it.0, None, model.line_of_initializer(i)));
    let results = model.nodes.iter().enumerate().flat_map(|(i, node)| {
        node.outputs
            .iter()
            .filter(|name| !name.is_empty())
            .map(move |name| (name, Some(i), model.line_of_node(i)))
    });
    let mut makers = HashMap::new();
    for (name, maker, line) in inputs.chain(weights).chain(results) {
        if name.is_empty() {
            return Err(import.error(line, "a value has no name".to_owned()));
        } else if makers.insert(&**name, maker).is_some() {
            return Err(import.error(line, format!("the value `{name}` is defined twice")));
        }
    }
    Ok(makers)
}
