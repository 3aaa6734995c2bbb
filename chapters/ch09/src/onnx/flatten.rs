//! One list of nodes, from a graph that calls functions and has graphs inside it.
//!
//! A function's nodes take the place of each call. The nodes of an `If`'s branches stand before it,
//! each with the label of its branch as the attribute [`IN_BRANCH`]. The `If` reads its condition,
//! what the first branch gives, and what the second gives. A name from inside a function or a
//! branch gets a prefix, which makes it unique.

use std::collections::HashMap;
use std::iter::zip;
use std::path::Path;

use mountain_goat_bridge::{Error, Result, bail, ensure};

use super::tensor::{dense, sparse};
use super::{Attribute, BRANCHES, Data, IN_BRANCH, Node, schema};

const STANDARD_DOMAINS: &[&str] = &["", "ai.onnx"];

/// A few functions that each call the next twice stand for any number of nodes.
const MAX_INLINED_NODES: usize = 200_000;
const MAX_DEPTH: usize = 64;

#[derive(Default)]
pub struct Flat {
    pub nodes: Vec<Node>,
    pub initializers: Vec<(String, Result<Data>)>,
}

struct Flattener<'a> {
    flat: Flat,
    /// By operator and overload.
    functions: HashMap<(String, &'a str), &'a schema::Function>,
    folder: Option<&'a Path>,
    inlined: usize,
}

/// What the names in a graph or a function stand for.
#[derive(Default)]
struct Scope<'a, 's> {
    prefix: String,
    /// A function's inputs and outputs, or all that a branch defines.
    values: HashMap<&'a str, String>,
    /// A branch sees the values around it. A function does not.
    outer: Option<&'s Scope<'a, 's>>,
    /// Those of the call, in a function.
    attributes: HashMap<&'a str, &'a schema::Attribute>,
    branch: Option<String>,
    is_in_function: bool,
    depth: usize,
}

impl Flat {
    pub fn of(
        graph: &schema::Graph,
        functions: &[schema::Function],
        folder: Option<&Path>,
    ) -> Result<Self> {
        let functions =
            functions.iter().map(|it| ((operator(&it.domain, &it.name), &*it.overload), it));
        let mut flattener =
            Flattener { flat: Self::default(), functions: functions.collect(), folder, inlined: 0 };
        flattener.graph(graph, &Scope::default())?;
        Ok(flattener.flat)
    }
}

impl<'a> Flattener<'a> {
    fn graph(&mut self, graph: &'a schema::Graph, scope: &Scope<'a, '_>) -> Result {
        let dense = graph.initializers.iter().map(|it| (&it.name, dense(it, self.folder)));
        let sparse =
            graph.sparse_initializers.iter().map(|it| (&it.values.name, sparse(it, self.folder)));
        let weights =
            dense.chain(sparse).map(|(name, data)| (scope.value(name), named(name, data)));
        self.flat.initializers.extend(weights);
        graph.nodes.iter().try_for_each(|node| self.node(node, scope))
    }

    fn node(&mut self, given: &'a schema::Node, scope: &Scope<'a, '_>) -> Result {
        let values = |names: &[String]| Vec::from_iter(names.iter().map(|name| scope.value(name)));
        let (inputs, outputs) = (values(&given.inputs), values(&given.outputs));
        let name = match &*given.name {
            "" => outputs.first().cloned().unwrap_or_default(),
            own => format!("{}{own}", scope.prefix),
        };
        self.inlined += usize::from(scope.is_in_function);
        ensure!(
            self.inlined <= MAX_INLINED_NODES,
            "the model's functions make over {MAX_INLINED_NODES} nodes"
        );

        let operator = operator(&given.domain, &given.operator);
        let attributes = scope.attributes_of(given, &name)?;
        let mut node = Node { name, operator, inputs, outputs, attributes: Vec::new() };
        if let Some(function) = self.functions.get(&(node.operator.clone(), &*given.overload)) {
            return self.call(function, &node, &attributes, scope);
        }
        for &(name, value) in attributes.iter().filter(|it| it.0 != IN_BRANCH) {
            node.attributes
                .push((name.to_owned(), named(&node.name, attribute(value, self.folder))?));
        }
        if node.operator == "If" {
            self.branches(given, &mut node, scope)?;
        }
        node.attributes
            .extend(scope.branch.clone().map(|it| (IN_BRANCH.into(), Attribute::Text(it))));
        self.flat.nodes.push(node);
        Ok(())
    }

    fn call(
        &mut self,
        function: &'a schema::Function,
        call: &Node,
        attributes: &[(&'a str, &'a schema::Attribute)],
        caller: &Scope<'a, '_>,
    ) -> Result {
        let about = format!("the node `{}` calls the function {}", call.name, call.operator);
        ensure!(
            call.inputs.len() <= function.inputs.len()
                && call.outputs.len() <= function.outputs.len(),
            "{about} with more inputs or outputs than that has"
        );
        let defaults = function.defaults.iter().map(|it| (&*it.name, it));
        let is_declared = |name: &str| {
            function.attributes.iter().any(|it| it == name)
                || defaults.clone().any(|it| it.0 == name)
        };
        if let Some((name, _)) =
            attributes.iter().find(|it| !is_declared(it.0) && !it.0.starts_with("__"))
        {
            bail!("{about}, which has no attribute `{name}`");
        }

        let given = |index| call.inputs.get(index).cloned().unwrap_or_default();
        let inputs =
            function.inputs.iter().enumerate().map(|(index, name)| (&**name, given(index)));
        let outputs = zip(&function.outputs, &call.outputs).filter(|it| !it.1.is_empty());
        let scope = Scope {
            values: outputs.map(|(name, it)| (&**name, it.clone())).chain(inputs).collect(),
            attributes: defaults.chain(attributes.iter().copied()).collect(),
            is_in_function: true,
            ..caller.inside(label(call))?
        };
        function.nodes.iter().try_for_each(|node| self.node(node, &scope))
    }

    fn branches(
        &mut self,
        given: &'a schema::Node,
        node: &mut Node,
        outer: &Scope<'a, '_>,
    ) -> Result {
        let about = format!("the If node `{}`", node.name);
        ensure!(node.inputs.len() == 1, "{about} needs one input");
        for side in BRANCHES {
            let graph =
                given.attributes.iter().find(|it| it.name == side).and_then(|it| it.graph.as_ref());
            let Some(graph) = graph else { bail!("{about} needs a graph as its `{side}`") };
            ensure!(
                graph.outputs.len() == node.outputs.len(),
                "{about} has {} outputs, but its `{side}` has {}",
                node.outputs.len(),
                graph.outputs.len()
            );
            let label = format!("{}/{side}", label(node));
            let weights = graph
                .initializers
                .iter()
                .chain(graph.sparse_initializers.iter().map(|it| &it.values));
            let defined =
                weights.map(|it| &it.name).chain(graph.nodes.iter().flat_map(|it| &it.outputs));
            let scope = Scope {
                values: defined.map(|name| (&**name, format!("{label}/{name}"))).collect(),
                outer: Some(outer),
                branch: Some(label.clone()),
                ..outer.inside(&label)?
            };
            self.graph(graph, &scope)?;
            node.inputs.extend(graph.outputs.iter().map(|it| scope.value(&it.name)));
            node.attributes.retain(|it| it.0 != side);
            node.attributes.push((side.to_owned(), Attribute::Text(label)));
        }
        Ok(())
    }
}

impl<'a> Scope<'a, '_> {
    /// The name of a value in the flat list.
    fn value(&self, name: &str) -> String {
        match (self.values.get(name), self.outer) {
            _ if name.is_empty() => String::new(),
            (Some(bound), _) => bound.clone(),
            (None, Some(outer)) => outer.value(name),
            (None, None) => format!("{}{name}", self.prefix),
        }
    }

    /// One that refers to an attribute which the call leaves out is left out too.
    fn attributes_of(
        &self,
        node: &'a schema::Node,
        name: &str,
    ) -> Result<Vec<(&'a str, &'a schema::Attribute)>> {
        let mut all = Vec::<(&str, _)>::new();
        for it in &node.attributes {
            ensure!(
                all.iter().all(|known| known.0 != it.name),
                "the node `{name}` has the attribute `{}` twice",
                it.name
            );
            let value = match self.is_in_function && !it.reference.is_empty() {
                true => self.attributes.get(&*it.reference).copied(),
                false => Some(it),
            };
            all.extend(value.map(|value| (&*it.name, value)));
        }
        Ok(all)
    }

    /// A scope one level further in, which has no values yet.
    fn inside<'s>(&self, label: &str) -> Result<Scope<'a, 's>> {
        ensure!(
            self.depth < MAX_DEPTH,
            "the model's functions and branches are nested over {MAX_DEPTH} deep, or a function calls itself"
        );
        Ok(Scope {
            prefix: format!("{label}/"),
            values: HashMap::new(),
            outer: None,
            attributes: self.attributes.clone(),
            branch: self.branch.clone(),
            is_in_function: self.is_in_function,
            depth: self.depth + 1,
        })
    }
}

/// The version of the standard operators among some imports: the highest.
pub fn standard_opset(opsets: &[schema::Opset]) -> Option<i64> {
    opsets.iter().filter(|it| STANDARD_DOMAINS.contains(&&*it.domain)).map(|it| it.version).max()
}

fn operator(domain: &str, name: &str) -> String {
    if STANDARD_DOMAINS.contains(&domain) { name.to_owned() } else { format!("{domain}.{name}") }
}

/// Two nodes may have one name, but never one output.
fn label(node: &Node) -> &str {
    node.outputs.iter().find(|name| !name.is_empty()).unwrap_or(&node.name)
}

fn attribute(attribute: &schema::Attribute, folder: Option<&Path>) -> Result<Attribute> {
    let text = |bytes: &[u8]| Attribute::Text(String::from_utf8_lossy(bytes).into_owned());
    let blank = schema::SparseTensor::default();
    Ok(match attribute.kind {
        1 => Attribute::Float(attribute.float),
        2 => Attribute::Integer(attribute.integer),
        3 => text(&attribute.text),
        4 => {
            Attribute::Tensor(dense(attribute.tensor.as_deref().unwrap_or(&blank.values), folder)?)
        }
        6 => Attribute::Floats(attribute.floats.clone()),
        7 => Attribute::Integers(attribute.integers.clone()),
        8 => text(&attribute.texts.join(&b',')),
        11 => {
            Attribute::Tensor(sparse(attribute.sparse_tensor.as_deref().unwrap_or(&blank), folder)?)
        }
        _ => Attribute::Other,
    })
}

fn named<T>(name: &str, read: Result<T>) -> Result<T> {
    read.map_err(|error| Error::new(format!("the tensor `{name}` {error}")))
}
