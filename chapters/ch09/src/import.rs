//! From a [`Model`] to a function of `nn` ops.

mod attention;
mod bits;
mod branch;
mod call;
mod cuts;
mod einsum;
mod elementwise;
mod formulas;
mod functions;
mod halves;
mod indexing;
mod known;
mod layers;
mod normalize;
mod order;
mod quantized;
mod rearrange;
mod recurrent;
mod reductions;
mod resize;
mod scatter;
mod signature;
mod table;
mod windows;

use std::collections::{HashMap, HashSet};
use std::iter::zip;

use mountain_goat_bridge::{
    Builder, Context, Editor, Error, Location, Module, Place, Result, Shaped, Value, bail, ensure,
};
use mountain_goat_tensor::Tensor;
use nn::{Net, Term};

use crate::onnx::{Model, Node};
use call::Call;
use formulas::Formulas;
use halves::Unrounded;
use known::Known;
use order::Step;
use signature::Argument;

pub use signature::Dimensions;
pub use table::reference;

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
    /// A module whose `@main` takes the model's inputs and returns its outputs.
    pub fn module<'c>(&self, context: &'c Context) -> Result<Module<'c>> {
        self.module_for(context, Self::static_arguments)
    }

    /// [`module`](Self::module), for any size of each symbolic dimension that is not in `dimensions`.
    pub fn dynamic_module<'c>(&self, context: &'c Context) -> Result<Module<'c>> {
        self.module_for(context, Self::dynamic_arguments)
    }

    fn module_for<'c>(
        &self,
        context: &'c Context,
        arguments: fn(&Self) -> Result<Vec<Argument>>,
    ) -> Result<Module<'c>> {
        self.check_operators()?;
        let (mut order, parameters) = (order::of(self)?, arguments(self)?);
        let used = self.used_values();
        order.retain(|&index| !is_spare_constant(&self.model.nodes[index], &used));
        let steps = order::steps(self.model, order);
        ["func", "nn"].into_iter().for_each(|name| _ = context.get_or_load_dialect(name));

        let mut module = Module::new(Location::new(context, self.file, 1, 1));
        let editor = Editor::new(&mut module);
        let mut types = Vec::new();
        for (index, Argument { element, sizes }) in parameters.iter().enumerate() {
            let r#type = Net(editor.append()).tensor_type(*element, sizes);
            types.push(*r#type.map_err(|error| self.about_input(index, error))?);
        }
        editor.append().public_function("main", &types, |b, arguments| {
            let names = self.model.inputs.iter().map(|port| &*port.name);
            let values = zip(names, arguments.iter().copied().map(Shaped::new)).collect();
            let known = Known::new(self, arguments);
            let (unrounded, formulas) = Default::default();
            let mut body =
                Body { import: self, editor: &editor, known, unrounded, formulas, values };
            self.add_initializers(b, &used, &mut body.values)?;
            body.add(b, &steps)?;
            (0..self.model.outputs.len()).map(|index| self.output(index, &body.values)).collect()
        })?;
        drop(editor);
        Ok(module)
    }

    /// The names that a node or an output reads. Any other constant may have any type.
    fn used_values(&self) -> HashSet<&String> {
        let outputs = self.model.outputs.iter().map(|it| &it.name);
        self.model.nodes.iter().flat_map(|it| &it.inputs).chain(outputs).collect()
    }

    fn add_initializers<'a, 'c>(
        &'a self,
        b: &Builder<'c>,
        used: &HashSet<&String>,
        values: &mut HashMap<&'a str, Shaped<'c>>,
    ) -> Result {
        let model = self.model;
        for (index, (name, data)) in
            model.initializers.iter().enumerate().filter(|it| used.contains(&it.1.0))
        {
            let line = model.line_of_initializer(index);
            let constant = call::constant(self.net(b, name, line), data);
            let constant = constant
                .map_err(|error| self.error(line, format!("the tensor `{name}` {error}")))?;
            values.insert(name, constant.value);
        }
        Ok(())
    }

    /// A declared shape is only a hint, and exporters often leave a stale one.
    fn output<'c>(&self, index: usize, values: &HashMap<&str, Shaped<'c>>) -> Result<Value<'c>> {
        let port = &self.model.outputs[index];
        let check = |value: Shaped<'c>| {
            let actual = nn::element(value);
            ensure!(
                port.element.0 == 0 || port.element.dtype()? == actual,
                "is declared as {}, but is {actual}",
                port.element
            );
            Ok(*value)
        };
        let line = self.model.line_of_output(index);
        let value = values.get(&*port.name).ok_or_else(|| Error::new("is inside a branch"));
        value
            .and_then(|&value| check(value))
            .map_err(|error| self.error(line, format!("the output `{}` {error}", port.name)))
    }

    /// A place for ops whose location is a name, and a line of the model's text.
    fn net<'c>(&self, b: &Builder<'c>, name: &str, line: usize) -> Net<'c> {
        let place = Location::new(b.context(), self.file, line, 1);
        Net(b.with_location(Location::name(b.context(), name, place)))
    }

    /// An error that has a place is about a node in one of this one's branches.
    fn about_node(&self, index: usize, error: Error) -> Error {
        let Node { operator, name, .. } = &self.model.nodes[index];
        let message = format!("the {operator} node `{name}` {error}");
        if error.place.is_some() {
            error
        } else {
            self.error(self.model.line_of_node(index), message)
        }
    }

    fn about_input(&self, index: usize, error: Error) -> Error {
        let name = &self.model.inputs[index].name;
        self.error(self.model.line_of_input(index), format!("the input `{name}` {error}"))
    }

    fn error(&self, line: usize, message: String) -> Error {
        let mut error = Error::new(message);
        error.place = Some(Place { file: self.file.to_owned(), line, column: 1 });
        error
    }
}

/// The function that is being written.
struct Body<'a, 'c> {
    import: &'a Import<'a>,
    editor: &'c Editor<'c>,
    known: Known<'a, 'c>,
    unrounded: Unrounded<'c>,
    formulas: Formulas,
    values: HashMap<&'a str, Shaped<'c>>,
}

impl<'c> Body<'_, 'c> {
    // ANCHOR: body
    fn add(&mut self, b: &Builder<'c>, steps: &[Step]) -> Result {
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
            .import(&self.unrounded)?;
        let settle = |output| self.formulas.settle(&values, output, |it| self.known.constant(it));
        outputs.into_iter().map(settle).collect()
    }

    fn term(&self, net: Net<'c>, name: &str) -> Result<Term<'c>> {
        match self.values.get(name) {
            Some(&value) => Ok(net.term(value)),
            None => bail!("cannot see the value `{name}` from where it stands"),
        }
    }
}

fn is_spare_constant(node: &Node, used: &HashSet<&String>) -> bool {
    node.operator == "Constant" && !node.outputs.iter().any(|it| used.contains(it))
}
