//! Expressions.

use mountain_goat_bridge::{
    Attribute, AttributeValue, Builder, Dense, Location, Result, ShapedType, Symbol, Value,
};

use super::kinds::Kind;
use super::{Arguments, Importer, Signature, Typed};
use crate::syntax::ExpressionKind::*;
use crate::syntax::habits::advice;
use crate::syntax::{self, Expression, Position};
use crate::toy::subscripts::RANGE;
use crate::toy::{self, *};

impl<'a, 'c> Importer<'a, 'c> {
    // ANCHOR: expression
    pub(super) fn expression(
        &mut self,
        b: &Builder<'c>,
        node: &'a Expression,
    ) -> Result<Typed<'c>> {
        let (b, at, unknown) = (&self.at(b, node.at), node.at, toy::unknown(b.context()));
        Ok(Typed::tensor(match &node.is {
            Number(number) => NumberOp::infer(b, *number)?.result(),
            Variable(name) => return Ok(self.variable(name, at)?.holds.clone()),
            Prefix(operator, operand) => apply(b, operator, &[self.tensor(b, operand)?]),
            Chain(first, rest) => {
                let mut left = self.tensor(b, first)?;
                for (operator, operand) in rest {
                    let operands = [left, self.tensor(b, operand)?];
                    left = apply(&self.at(b, operator.at), &operator.is, &operands);
                }
                left
            }
            Field(whole, name) => {
                let whole = self.expression(b, whole)?;
                let (index, kind) = self.field(&whole.kind, name, at)?;
                return Ok(Typed { value: FieldOp::one(b, whole.value, index), kind });
            }
            // ANCHOR_END: expression
            Subscript(whole, subscripts) => {
                let whole = self.tensor(b, whole)?;
                let (indices, list) = self.subscripts(b, whole, subscripts)?;
                SubscriptOp::build(b, whole, &indices, list, unknown).result()
            }
            List(items) => match literal(node) {
                Some((shape, numbers)) => self.dense(b, shape, &numbers, at)?,
                None => {
                    let items = items.iter().map(|item| self.tensor(b, item));
                    StackOp::build(b, &items.collect::<Result<Vec<_>>>()?, unknown).result()
                }
            },
            Initializer(items) => return self.initializer(b, items, at),
            Call(name, arguments) => {
                let returned = self.call(b, name, arguments, at)?;
                return returned.ok_or_else(|| self.error(at, format!("`{name}` returns nothing")));
            }
            Transformed(transforms, function, arguments) => {
                return self.transformed(b, transforms, function, arguments);
            }
        }))
    }

    /// An expression that must not be a struct.
    pub(super) fn tensor(&mut self, b: &Builder<'c>, node: &'a Expression) -> Result<Value<'c>> {
        let given = self.expression(b, node)?;
        Ok(self.fit(given, &Kind::Tensor, node.at)?.value)
    }

    fn dense(
        &self,
        b: &Builder<'c>,
        shape: Vec<usize>,
        numbers: &[f64],
        at: Position,
    ) -> Result<Value<'c>> {
        let r#type = Array::tensor(nn::shapes::all(&shape)).to_type(b.context());
        let r#type = r#type.map_err(|error| self.error(at, format!("this list {error}")))?;
        let shaped = ShapedType::of(r#type).expect("a list has an axis");
        Ok(*ConstantOp::build(b, Dense::from_floats(shaped, numbers), r#type).result())
    }

    fn initializer(
        &mut self,
        b: &Builder<'c>,
        items: &'a [Expression],
        at: Position,
    ) -> Result<Typed<'c>> {
        let fields =
            items.iter().map(|item| self.expression(b, item).map(|it| (it.value, it.kind)));
        let (values, kinds): (Vec<_>, _) = fields.collect::<Result<_>>()?;
        let kind = Kind::of_fields(kinds, None, Vec::new())
            .map_err(|error| self.error(at, error.message))?;
        Ok(Typed { value: PackOp::of_fields(b, &values), kind })
    }

    pub(super) fn field(&self, whole: &Kind, name: &str, at: Position) -> Result<(usize, Kind)> {
        let advice = match advice(name) {
            _ if whole.is_named() => String::new(),
            habit if !habit.is_empty() => habit,
            _ => "; a variable has fields if it is declared with a struct's name".to_owned(),
        };
        whole
            .field(name)
            .ok_or_else(|| self.error(at, format!("{whole} has no field `{name}`{advice}")))
    }

    /// A program's own function hides a builtin, so a new builtin breaks no program.
    pub(super) fn call(
        &mut self,
        b: &Builder<'c>,
        name: &str,
        arguments: &'a [Expression],
        at: Position,
    ) -> Result<Option<Typed<'c>>> {
        self.call_with(b, name, (arguments, None), at)
    }

    /// [`call`](Self::call), where a transform may give other values for the arguments.
    pub(super) fn call_with(
        &mut self,
        b: &Builder<'c>,
        name: &str,
        (arguments, values): (&'a [Expression], Option<&[Typed<'c>]>),
        at: Position,
    ) -> Result<Option<Typed<'c>>> {
        let signature = self.signatures.get(name).cloned();
        let mut given = Arguments { importer: self, b: *b, name, expressions: arguments, values };
        let Some(Signature { parameters, result }) = signature else {
            return Ok(given.for_builtin(at)?.map(Typed::tensor));
        };
        given.check_count(parameters.len()..=parameters.len(), at)?;
        let inputs = parameters.iter().enumerate().map(|(index, kind)| given.of_kind(index, kind));
        let inputs: Vec<_> = inputs.collect::<Result<_>>()?;
        // Once the call is inlined, only its location can tell an error what was called.
        let b = b.with_location(Location::name(b.context(), name, b.location()));
        let types = Vec::from_iter(result.iter().map(|kind| kind.to_type(b.context())));
        let call = CallOp::build(&b, &inputs, Symbol(name.to_owned()), &types);
        Ok(result.map(|kind| Typed { value: call.result(0), kind }))
    }

    /// The operands and the attribute for some subscripts.
    pub(super) fn subscripts(
        &mut self,
        b: &Builder<'c>,
        whole: Value<'c>,
        subscripts: &'a [syntax::Subscript],
    ) -> Result<(Vec<Value<'c>>, Attribute<'c>)> {
        let (context, mut indices, mut list) = (b.context(), Vec::new(), Vec::new());
        for (axis, subscript) in subscripts.iter().enumerate() {
            list.push(match subscript {
                syntax::Subscript::Slice(bounds)
                    if !self.are_constant(bounds[..2].iter().flatten()) =>
                {
                    indices.extend(self.range(b, (whole, axis), bounds)?);
                    RANGE.to_owned().into_attribute(context)
                }
                syntax::Subscript::Slice(bounds) => {
                    let [start, stop, step] = bounds
                        .each_ref()
                        .map(|it| it.as_ref().map(|it| self.integer(it)).transpose());
                    SliceAttr::new(context, start?, stop?, step?).into()
                }
                syntax::Subscript::Index(index) if self.constant(index).is_some() => {
                    self.integer(index)?.into_attribute(context)
                }
                syntax::Subscript::Index(index) => {
                    indices.push(self.tensor(b, index)?);
                    ().into_attribute(context)
                }
            });
        }
        Ok((indices, list.into_attribute(context)))
    }
}

fn apply<'c>(b: &Builder<'c>, operator: &str, operands: &[Value<'c>]) -> Value<'c> {
    let unknown = toy::unknown(b.context());
    match Elementwise::spelled(operator, operands.len()) {
        Some(function) => MapOp::build(b, operands, function, unknown).result(),
        None => MatmulOp::build(b, operands[0], operands[1], unknown).result(),
    }
}

/// The shape and the elements of lists that hold only numbers, in rows of one length.
fn literal(node: &Expression) -> Option<(Vec<usize>, Vec<f64>)> {
    match &node.is {
        Number(number) => Some((Vec::new(), vec![*number])),
        Prefix(operator, operand) if operator == "-" => {
            literal(operand).map(|(shape, numbers)| (shape, numbers.iter().map(|x| -x).collect()))
        }
        List(items) => {
            let (shapes, numbers): (Vec<_>, Vec<_>) =
                items.iter().map(literal).collect::<Option<_>>()?;
            let inner = shapes.first().cloned().unwrap_or_default();
            let is_even = shapes.iter().all(|shape| *shape == inner);
            is_even.then(|| ([vec![items.len()], inner].concat(), numbers.concat()))
        }
        _ => None,
    }
}
