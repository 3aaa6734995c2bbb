//! From a [`Model`] to a function of `nn` ops.

mod attention;
mod call;
mod einsum;
mod elementwise;
mod functions;
mod indexing;
mod known;
mod layers;
mod normalize;
mod order;
mod rearrange;
mod reductions;
mod resize;
mod signature;
mod table;
mod windows;

use std::collections::{HashMap, HashSet};

use mountain_goat_bridge::{
    Builder, Context, Editor, Error, Location, Module, Place, Result, Shaped, Value, ensure,
};
use mountain_goat_tensor::{Tensor, TensorType};
use nn::{Net, Term};

use crate::onnx::{Model, Node};
use call::Call;
use known::Known;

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
        self.check_operators()?;
        let (mut order, parameters) = (order::of(self)?, self.static_parameters()?);
        let used = self.used_values();
        order.retain(|&index| !is_spare_constant(&self.model.nodes[index], &used));
        ["func", "nn"].into_iter().for_each(|name| _ = context.get_or_load_dialect(name));

        let mut module = Module::new(Location::new(context, self.file, 1, 1));
        let editor = Editor::new(&mut module);
        let mut types = Vec::new();
        for (index, TensorType { dtype, sizes, .. }) in parameters.iter().enumerate() {
            let sizes: Vec<_> = sizes.iter().filter_map(|size| size.known()).collect();
            let r#type = Net(editor.append()).tensor_type(*dtype, &sizes);
            types.push(*r#type.map_err(|error| self.about_input(index, error))?);
        }
        editor
            .append()
            .public_function("main", &types, |b, arguments| self.body(b, arguments, &order))?;
        drop(editor);
        Ok(module)
    }

    // ANCHOR: body
    fn body<'c>(
        &self,
        b: &Builder<'c>,
        arguments: &[Value<'c>],
        order: &[usize],
    ) -> Result<Vec<Value<'c>>> {
        let (model, used) = (self.model, self.used_values());
        let known = Known::new(self, arguments);
        let mut values: HashMap<&str, Shaped> = HashMap::new();
        values.extend(
            model.inputs.iter().zip(arguments).map(|(port, &it)| (&*port.name, Shaped::new(it))),
        );
        self.add_initializers(b, &used, &mut values)?;

        for &index in order {
            let (node, line) = (&model.nodes[index], model.line_of_node(index));
            let net = self.net(b, &node.name, line);
            let inputs =
                node.inputs.iter().map(|name| Some(Term { net, value: *values.get(&**name)? }));
            let call = Call::new(net, node, model.opset, inputs.collect(), &known);
            let outputs = call.import().map_err(|error| {
                self.error(line, format!("the {} node `{}` {error}", node.operator, node.name))
            })?;
            let outputs = node.outputs.iter().zip(outputs).filter(|it| !it.0.is_empty());
            values.extend(outputs.map(|(name, term)| (&**name, term.value)));
        }
        (0..model.outputs.len()).map(|index| self.output(index, &values)).collect()
    }
    // ANCHOR_END: body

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
        check(values[&*port.name])
            .map_err(|error| self.error(line, format!("the output `{}` {error}", port.name)))
    }

    /// A place for ops whose location is a name, and a line of the model's text.
    fn net<'c>(&self, b: &Builder<'c>, name: &str, line: usize) -> Net<'c> {
        let place = Location::new(b.context(), self.file, line, 1);
        Net(b.with_location(Location::name(b.context(), name, place)))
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

fn is_spare_constant(node: &Node, used: &HashSet<&String>) -> bool {
    node.operator == "Constant" && !node.outputs.iter().any(|it| used.contains(it))
}
