//! Nodes to ops, one after another.

use std::collections::HashMap;

use mountain_goat_bridge::{Builder, Editor, Result, Shaped, bail};
use nn::{Net, Term};

use super::call::Call;
use super::formulas::Formulas;
use super::halves::Unrounded;
use super::known::Known;
use super::order::Step;
use super::subject::Import;
use super::table;
use crate::onnx::Node;

/// The function that is being written.
pub struct Body<'a, 'c> {
    pub import: &'a Import<'a>,
    pub editor: &'c Editor<'c>,
    pub known: Known<'a, 'c>,
    pub unrounded: Unrounded<'c>,
    pub formulas: Formulas,
    pub values: HashMap<&'a str, Shaped<'c>>,
}

impl<'c> Body<'_, 'c> {
    // ANCHOR: body
    pub fn add(&mut self, b: &Builder<'c>, steps: &[Step]) -> Result {
        let model = self.import.model;
        for step in steps {
            let (node, line) = (&model.nodes[step.node], model.line_of_node(step.node));
            let net = self.import.net(b, &node.name, line);
            let outputs = match &step.branches {
                Some(branches) => self.branch(net, node, branches),
                None => self.call(net, node),
            };
            let outputs = outputs.map_err(|error| self.import.about_node(step.node, error))?;
            let outputs = node.outputs.iter().zip(outputs).filter(|it| !it.0.is_empty());
            self.values.extend(outputs.map(|(name, term)| (&**name, term.value)));
        }
        Ok(())
    }
    // ANCHOR_END: body

    fn call(&mut self, net: Net<'c>, node: &Node) -> Result<Vec<Term<'c>>> {
        let input = |name: &String| (!name.is_empty()).then(|| self.term(net, name)).transpose();
        let inputs: Vec<_> = node.inputs.iter().map(input).collect::<Result<_>>()?;
        let values = Vec::from_iter(inputs.iter().flatten().map(|input| input.value));
        let outputs = Call::new(net, node, self.import.model.opset, inputs, &self.known)
            .import(table::run, &self.unrounded)?;
        let settle = |output| self.formulas.settle(&values, output, |it| self.known.constant(it));
        outputs.into_iter().map(settle).collect()
    }

    pub fn term(&self, net: Net<'c>, name: &str) -> Result<Term<'c>> {
        match self.values.get(name) {
            Some(&value) => Ok(net.term(value)),
            None => bail!("cannot see the value `{name}` from where it stands"),
        }
    }
}
