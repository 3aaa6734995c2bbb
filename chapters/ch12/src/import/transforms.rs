//! Functions of functions. Toy itself has none.

use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Result, Value};

use super::{Importer, Kind, Typed};
use crate::split::{pack, unpack};
use crate::syntax::habits::advice;
use crate::syntax::{Expression, Name};
use crate::toy::PackOp;

/// The `grad` of `grad(f)(x)`. It decides what `f` is called with, and what becomes of the result.
#[derive(Clone)]
#[non_exhaustive]
pub struct Transform {
    name: &'static str,
    build: Build,
}

/// Calls the function that is being transformed. It takes as many arguments as the program gave.
pub type Callee<'f, 'c> = &'f mut dyn FnMut(&[Typed<'c>]) -> Result<Typed<'c>>;

type Build = for<'c> fn(&Builder<'c>, Callee<'_, 'c>, &[Typed<'c>]) -> Result<Typed<'c>>;

impl Transform {
    /// `build` gets the function and the arguments. An error completes a sentence about the name.
    pub const fn new(name: &'static str, build: Build) -> Self {
        Self { name, build }
    }

    /// What a program calls it.
    pub fn name(&self) -> &'static str {
        self.name
    }
}

impl<'a, 'c> Importer<'a, 'c> {
    pub(super) fn transformed(
        &mut self,
        b: &Builder<'c>,
        transforms: &[Name],
        function: &Name,
        arguments: &'a [Expression],
    ) -> Result<Typed<'c>> {
        let values = arguments.iter().map(|argument| self.expression(b, argument));
        let mut values: Vec<_> = values.collect::<Result<_>>()?;
        // `{w, b}` takes the names of the parameter that it is for.
        let parameters = self.signatures.get(&*function.is).map(|it| &it.parameters[..]);
        for (value, kind) in zip(&mut values, parameters.unwrap_or_default()) {
            if value.kind.fits(kind) {
                value.kind = kind.clone();
            }
        }
        self.apply(b, transforms, function, (arguments, &values))
    }

    fn apply(
        &mut self,
        b: &Builder<'c>,
        transforms: &[Name],
        function: &Name,
        (arguments, values): (&'a [Expression], &[Typed<'c>]),
    ) -> Result<Typed<'c>> {
        let [Name { is: name, at }, inner @ ..] = transforms else {
            let Name { is: name, at } = function;
            let returned =
                self.call_with(&self.at(b, *at), name, (arguments, Some(values)), *at)?;
            return returned.ok_or_else(|| self.error(*at, format!("`{name}` returns nothing")));
        };
        let Some(transform) = self.language.transforms.iter().find(|it| it.name == name) else {
            return Err(self.error(*at, format!("`{name}` takes no function{}", advice(name))));
        };
        let b = &self.at(b, *at);
        let callee =
            &mut |values: &[Typed<'c>]| self.apply(b, inner, function, (arguments, values));
        (transform.build)(b, callee, values).map_err(|error| match error.place {
            Some(_) => error,
            None => self.error(*at, format!("`{name}` {error}")),
        })
    }
}

impl<'c> Typed<'c> {
    /// A struct whose fields have names. It will do for any struct that has such fields in this order.
    pub fn record(b: &Builder<'c>, fields: &[(&str, Self)]) -> Result<Self> {
        let names = fields.iter().map(|(name, _)| name.to_string()).collect();
        let (values, kinds): (Vec<_>, _) =
            fields.iter().map(|(_, field)| (field.value, field.kind.clone())).unzip();
        let kind = Kind::of_fields(kinds, None, names)?;
        Ok(Self { value: PackOp::of_fields(b, &values), kind })
    }

    /// The tensor or the number, unless it is a struct.
    pub fn as_tensor(&self) -> Option<Value<'c>> {
        self.kind.layout().is_none().then_some(self.value)
    }

    /// Whether it could be assigned to a variable that holds another.
    pub fn fits(&self, other: &Self) -> bool {
        self.kind.fits(&other.kind)
    }

    /// The tensors in it, in order.
    pub fn tensors(&self, b: &Builder<'c>) -> Vec<Value<'c>> {
        unpack(b, [self.value])
    }

    /// One of the same kind, with the next of some tensors in the place of each of its own.
    pub fn with_tensors(
        &self,
        b: &Builder<'c>,
        tensors: impl IntoIterator<Item = Value<'c>>,
    ) -> Self {
        let value = pack(b, &[self.value.r#type()], &mut tensors.into_iter())[0];
        Self { value, kind: self.kind.clone() }
    }
}
