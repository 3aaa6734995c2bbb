//! From a [`Model`] to a function of `nn` ops.

mod attention;
mod bits;
mod body;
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
mod subject;
mod table;
mod windows;

use std::collections::{HashMap, HashSet};
use std::iter::zip;

use mountain_goat_bridge::{
    Builder, Context, Editor, Error, Location, Module, Result, Shaped, Value, ensure,
};
use nn::Net;

use crate::onnx::Node;
use body::Body;
use known::Known;
use signature::Argument;

pub use subject::{Dimensions, Import};
pub use table::reference;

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
}

fn is_spare_constant(node: &Node, used: &HashSet<&String>) -> bool {
    node.operator == "Constant" && !node.outputs.iter().any(|it| used.contains(it))
}
