//! One node, as its operator's importer sees it. An error completes a sentence about the node.

use std::cell::RefCell;

use mountain_goat_bridge::{Blob, Result, bail, ensure};
use mountain_goat_tensor::DType;
use nn::{Dim, Net, Number, Term, shapes};

use super::formulas::elements_of;
use super::halves::Unrounded;
use super::known::Known;
use crate::onnx::{Attribute, Data, DataType, Node};

/// Makes the ops for a call of the operator of some name.
type Run = for<'c> fn(&str, &Call<'_, 'c>) -> Result<Vec<Term<'c>>>;

/// It notes which inputs and attributes are asked for, so that none can be ignored.
pub struct Call<'a, 'c> {
    pub net: Net<'c>,
    pub opset: i64,
    node: &'a Node,
    inputs: Vec<Option<Term<'c>>>,
    known: &'a Known<'a, 'c>,
    unread_inputs: RefCell<Vec<usize>>,
    unread_attributes: RefCell<Vec<&'a str>>,
}

impl<'a, 'c> Call<'a, 'c> {
    pub fn new(
        net: Net<'c>,
        node: &'a Node,
        opset: i64,
        inputs: Vec<Option<Term<'c>>>,
        known: &'a Known<'a, 'c>,
    ) -> Self {
        let unread_inputs =
            RefCell::new((0..inputs.len()).filter(|&it| inputs[it].is_some()).collect());
        // Tools keep notes of their own in attributes whose names begin with `__`.
        let names = node.attributes.iter().map(|it| &*it.0).filter(|it| !it.starts_with("__"));
        let unread_attributes = RefCell::new(names.collect());
        Self { net, opset, node, inputs, known, unread_inputs, unread_attributes }
    }

    // ANCHOR: import
    pub fn import(mut self, run: Run, unrounded: &Unrounded<'c>) -> Result<Vec<Term<'c>>> {
        let outputs = self.with_halves(run, unrounded)?;
        let opset = self.opset;
        if let Some(name) = self.unread_attributes.borrow().first() {
            bail!("has the attribute `{name}`, which is not supported at opset {opset}");
        } else if let Some(&index) = self.unread_inputs.borrow().first() {
            bail!(
                "has the input `{}`, which is not supported at opset {opset}",
                self.node.inputs[index]
            );
        } else if let Some(name) =
            self.node.outputs.iter().skip(outputs.len()).find(|it| !it.is_empty())
        {
            bail!("has the output `{name}`, which is not supported");
        }
        Ok(outputs)
    }
    // ANCHOR_END: import

    /// The first input of numbers says which type of 16-bit floats the results have, if any.
    fn with_halves(&mut self, run: Run, unrounded: &Unrounded<'c>) -> Result<Vec<Term<'c>>> {
        let operator = &self.node.operator;
        if operator == "Cast" {
            let result = run(operator, self)?[0];
            return Ok(vec![unrounded.cast(self.input(0)?, result)]);
        } else if !unrounded.widens(operator, self.inputs.iter().flatten().copied()) {
            return run(operator, self);
        }
        let first = self.inputs.get(usize::from(operator == "Where"));
        let first = first.copied().flatten().map(Term::element);
        for input in self.inputs.iter_mut().flatten() {
            *input = unrounded.input(operator, *input)?;
        }
        let outputs = run(operator, self)?;
        match first.filter(|&it| nn::is_half(it)) {
            Some(half) => outputs.into_iter().map(|it| unrounded.output(it, half)).collect(),
            None => Ok(outputs),
        }
    }

    pub fn optional(&self, index: usize) -> Option<Term<'c>> {
        self.unread_inputs.borrow_mut().retain(|&it| it != index);
        *self.inputs.get(index)?
    }

    pub fn input(&self, index: usize) -> Result<Term<'c>> {
        self.optional(index).map_or_else(|| bail!("lacks its input {index}"), Ok)
    }

    /// At least one.
    pub fn all_inputs(&self) -> Result<Vec<Term<'c>>> {
        (0..self.inputs.len().max(1)).map(|index| self.input(index)).collect()
    }

    /// The first input, which must hold floats, in a type to compute with.
    pub fn floats(&self) -> Result<Term<'c>> {
        let x = self.input(0)?;
        ensure!(x.element().is_float(), "needs floats, but has {}", x.element());
        x.widened()
    }

    pub fn output_count(&self) -> usize {
        self.node.outputs.len()
    }

    /// The elements of an input, which must be known at compile time.
    pub fn known(&self, index: usize) -> Result<Option<Vec<Number>>> {
        self.optional(index).map(|it| Ok(self.known.value_of(it)?.numbers().collect())).transpose()
    }

    /// Likewise, for integers.
    pub fn known_integers(&self, index: usize) -> Result<Option<Vec<i64>>> {
        let integer = |number| match number {
            Number::Integer(it) => Ok(it as i64),
            Number::Float(_) => bail!("needs integers as its input {index}"),
        };
        self.known(index)?.map(|all| all.into_iter().map(integer).collect()).transpose()
    }

    /// The integers of an input, which may be made from dynamic sizes.
    pub fn formulas(&self, index: usize) -> Result<Option<Vec<Dim>>> {
        let given = self.optional(index).filter(|it| !it.element().is_float());
        match given.and_then(|it| self.as_formulas(it)) {
            None => Ok(self.known_integers(index)?.map(|all| shapes::all(&all))),
            found => Ok(found),
        }
    }

    pub fn as_formulas(&self, term: Term<'c>) -> Option<Vec<Dim>> {
        elements_of(term, |it| self.known.value_of(it).ok())
    }

    /// [`formulas`](Self::formulas) that were an attribute until some opset.
    pub fn moved_formulas(&self, name: &str, since: i64, index: usize) -> Result<Option<Vec<Dim>>> {
        if self.opset < since {
            Ok(self.integers(name)?.map(|all| shapes::all(&all)))
        } else {
            self.formulas(index)
        }
    }

    /// Sizes, none of which may be negative.
    pub fn sizes(&self, given: Option<Vec<Dim>>, name: &str) -> Result<Vec<Dim>> {
        let given = required(given, name)?;
        for &size in &given {
            self.net.require(Dim::from(0).at_most(size), || {
                format!("has a negative number in its `{name}`, {given:?}")
            })?;
        }
        Ok(given)
    }

    /// An input that is one integer, known at compile time.
    pub fn known_integer(&self, index: usize) -> Result<Option<i64>> {
        match self.known_integers(index)?.as_deref() {
            None => Ok(None),
            Some(&[only]) => Ok(Some(only)),
            Some(_) => bail!("needs a single number as its input {index}"),
        }
    }

    /// An input of either type of indices, as `i64`.
    pub fn indices(&self, index: usize) -> Result<Term<'c>> {
        let indices = self.input(index)?;
        let element = indices.element();
        ensure!(
            matches!(element, DType::I32 | DType::I64),
            "needs integers as indices, but has {element}"
        );
        indices.cast(DType::I64)
    }

    /// Integers that were an attribute until some opset, and have been an input since.
    pub fn moved(&self, name: &str, since: i64, index: usize) -> Result<Option<Vec<i64>>> {
        if self.opset < since { self.integers(name) } else { self.known_integers(index) }
    }

    pub fn attribute(&self, name: &str) -> Option<&'a Attribute> {
        self.unread_attributes.borrow_mut().retain(|&it| it != name);
        self.node.attributes.iter().find(|it| it.0 == name).map(|it| &it.1)
    }

    pub fn integer(&self, name: &str) -> Result<Option<i64>> {
        self.typed(name, "an integer", |it| {
            if let &Attribute::Integer(it) = it { Some(it) } else { None }
        })
    }

    pub fn integers(&self, name: &str) -> Result<Option<Vec<i64>>> {
        self.typed(name, "integers", |it| {
            if let Attribute::Integers(it) = it { Some(it.clone()) } else { None }
        })
    }

    /// A number or two for each axis. Some exporters write an empty list for the default.
    pub fn for_each_axis(&self, name: &str) -> Result<Option<Vec<i64>>> {
        Ok(self.integers(name)?.filter(|all| !all.is_empty()))
    }

    pub fn float(&self, name: &str, default: f32) -> Result<f64> {
        let given = self.typed(name, "a float", |it| {
            if let &Attribute::Float(it) = it { Some(it) } else { None }
        })?;
        Ok(given.unwrap_or(default).into())
    }

    pub fn float_list(&self, name: &str) -> Result<Option<Vec<f32>>> {
        self.typed(name, "floats", |it| {
            if let Attribute::Floats(it) = it { Some(it.clone()) } else { None }
        })
    }

    pub fn text(&self, name: &str) -> Result<Option<String>> {
        self.typed(name, "a text", |it| {
            if let Attribute::Text(it) = it { Some(it.clone()) } else { None }
        })
    }

    /// An attribute that must be there, and counts something.
    pub fn positive(&self, name: &str) -> Result<usize> {
        let given = required(self.integer(name)?, name)?;
        ensure!(
            (1..1 << 31).contains(&given),
            "needs a positive `{name}` below 2^31, but has {given}"
        );
        Ok(given as usize)
    }

    pub fn flag(&self, name: &str, default: bool) -> Result<bool> {
        Ok(self.integer(name)?.map_or(default, |it| it != 0))
    }

    /// A flag that came with some opset, and is off by default.
    pub fn flag_since(&self, name: &str, since: i64) -> Result<bool> {
        Ok(self.opset >= since && self.flag(name, false)?)
    }

    /// One of some words, of which the first is the default. An empty text stands for that too.
    pub fn word(&self, name: &str, words: &[&'static str]) -> Result<&'static str> {
        let find = |it: &Attribute| match it {
            Attribute::Text(text) => {
                words.iter().copied().find(|word| text.is_empty() || text == word)
            }
            _ => None,
        };
        Ok(self.typed(name, &format!("one of {}", words.join(", ")), find)?.unwrap_or(words[0]))
    }

    pub fn element_type(&self, name: &str) -> Result<Option<DType>> {
        let supported = |number: i64| DataType(number.try_into().unwrap_or(-1)).dtype();
        self.integer(name)?.map(supported).transpose()
    }

    /// The attribute `axis`, as an axis of a tensor.
    pub fn axis(&self, of: Term, default: i64) -> Result<usize> {
        axis(self.integer("axis")?.unwrap_or(default), of.rank())
    }

    fn typed<T>(
        &self,
        name: &str,
        kind: &str,
        read: impl Fn(&Attribute) -> Option<T>,
    ) -> Result<Option<T>> {
        let check =
            |it| read(it).map_or_else(|| bail!("needs {kind} as its `{name}`, but has {it}"), Ok);
        self.attribute(name).map(check).transpose()
    }
}

pub fn required<T>(value: Option<T>, name: &str) -> Result<T> {
    value.map_or_else(|| bail!("lacks its `{name}`"), Ok)
}

/// A negative axis counts from the end.
pub fn axis(axis: i64, rank: usize) -> Result<usize> {
    let count = rank as i64;
    ensure!(
        (-count..count).contains(&axis),
        "has the axis {axis}, which is out of range for rank {rank}"
    );
    Ok(axis.rem_euclid(count) as usize)
}

/// Several, of which none may repeat.
pub fn axes(given: &[i64], rank: usize) -> Result<Vec<usize>> {
    let mut all = Vec::new();
    for &it in given {
        ensure!(!all.contains(&axis(it, rank)?), "has an axis twice in {given:?}");
        all.push(axis(it, rank)?);
    }
    Ok(all)
}

pub fn sizes(given: &[i64], name: &str) -> Result<Vec<usize>> {
    let all: Result<_, _> = given.iter().map(|&it| usize::try_from(it)).collect();
    all.or_else(|_| bail!("has a negative number in its `{name}`, {given:?}"))
}

pub fn constant<'c>(net: Net<'c>, data: &Data) -> Result<Term<'c>> {
    net.weights(data.element.dtype()?, &data.sizes, Blob::new(data.bytes.clone()))
}
