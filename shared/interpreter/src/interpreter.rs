//! Going through a function's ops, one after another.

use std::collections::HashMap;

use mg::MgOp;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Error, Function, Module, Op, Result, ShapedType, Size, Symbol, Type, Value, bail, ensure,
};

use crate::{Liberties, Tensor, ops};

/// Runs the functions of a verified module.
///
/// It runs every op. A compiler may drop an op whose result is unused, and its size checks with it.
pub struct Interpreter<'c> {
    module: Op<'c>,
    liberties: Liberties,
    printed: Vec<Tensor>,
    /// The functions that have been called and have not returned.
    active: Vec<Function<'c>>,
}

/// What an SSA value holds at run time.
#[derive(Clone, Debug)]
pub enum Datum {
    /// A tensor.
    Tensor(Tensor),
    /// An integer, such as the one that `@main` may return.
    Integer(i64),
}

impl<'c> Interpreter<'c> {
    /// An interpreter whose ranges hold whatever a compiler with these liberties may give.
    pub fn new(module: &'c Module, liberties: Liberties) -> Self {
        Self { module: Op::root(module), liberties, printed: Vec::new(), active: Vec::new() }
    }

    /// Calls a function. Sizes that do not fit an op are an error at that op's place.
    pub fn call(&mut self, name: &str, arguments: Vec<Datum>) -> Result<Vec<Datum>> {
        let function = Function::find(self.module, name).filter(|it| !it.is_external());
        let Some(function) = function else { bail!("@{name} is not defined") };
        ensure!(!self.active.contains(&function), "@{name} calls itself, and would never return");
        self.active.push(function);
        let results = self.run(function, arguments);
        self.active.pop();
        results
    }

    /// The tensors that `mg.print` has been given so far, also before an error.
    pub fn printed(&self) -> &[Tensor] {
        &self.printed
    }

    fn run(&mut self, function: Function<'c>, arguments: Vec<Datum>) -> Result<Vec<Datum>> {
        let mut frame = Frame::default();
        frame.define(function.block_arguments(), arguments).map_err(blame(*function))?;
        for op in function.children() {
            let operands = op.operands().map(|value| frame.0[&value.id()].clone()).collect();
            if op.name() == "func.return" {
                return Ok(operands);
            }
            let results = self.step(op, operands).map_err(blame(op))?;
            frame.define(op.results().collect(), results).map_err(blame(op))?;
        }
        Err(function.error("does not end in `func.return`"))
    }

    fn step(&mut self, op: Op<'c>, operands: Vec<Datum>) -> Result<Vec<Datum>> {
        if let Some(op) = op.view::<MgOp>() {
            let tensors: Vec<_> = operands.iter().filter_map(Datum::tensor).collect();
            if let MgOp::Print(_) = op {
                self.printed.push(tensors[0].clone());
                return Ok(Vec::new());
            }
            return Ok(vec![ops::evaluate(op, &tensors, self.liberties)?.into()]);
        }
        match op.name() {
            "func.call" => {
                let Symbol(callee) = op.attribute("callee").expect("ODS has verified the callee");
                self.call(&callee, operands)
            }
            // A cast is only the check that every result gets.
            "tensor.cast" => Ok(operands),
            "arith.constant" => match (op.attribute("value"), op.attribute("value")) {
                (Some(dense), _) => Ok(vec![ops::constant(dense)?.into()]),
                (_, Some(integer)) => Ok(vec![Datum::Integer(integer)]),
                _ => bail!("is neither a tensor nor an integer"),
            },
            _ => bail!("is unknown to the interpreter"),
        }
    }
}

/// Gives an error the place of `op`, unless it comes from an op in a callee.
fn blame(op: Op) -> impl Fn(Error) -> Error {
    move |error| if error.place.is_some() { error } else { op.error(error.message) }
}

/// The values of one call, by their ids.
#[derive(Default)]
struct Frame(HashMap<usize, Datum>);

impl Frame {
    fn define(&mut self, values: Vec<Value>, data: Vec<Datum>) -> Result {
        ensure!(values.len() == data.len(), "takes {} values, not {}", values.len(), data.len());
        for (value, datum) in values.into_iter().zip(data) {
            datum.check(value.r#type())?;
            self.0.insert(value.id(), datum);
        }
        Ok(())
    }
}

impl Datum {
    /// The tensor, if it is one.
    pub fn tensor(&self) -> Option<&Tensor> {
        match self {
            Self::Tensor(tensor) => Some(tensor),
            Self::Integer(_) => None,
        }
    }

    /// Fails unless a value of that type can hold this.
    fn check(&self, r#type: Type) -> Result {
        let Self::Tensor(tensor) = self else {
            ensure!(r#type.is_integer() || r#type.is_index(), "declares {type} for an integer");
            return Ok(());
        };
        let (sizes, precision) = (tensor.sizes(), tensor.precision());
        let size_fits = |(stated, &size): (Size, _)| stated.known().is_none_or(|it| it == size);
        let fits = ShapedType::of(r#type).is_some_and(|shape| {
            shape.element().to_string() == precision.to_string()
                && shape.rank() == sizes.len()
                && shape.sizes().into_iter().zip(sizes).all(size_fits)
        });
        ensure!(fits, "declares {type} for a tensor of {precision} with sizes {sizes:?}");
        Ok(())
    }
}

impl From<Tensor> for Datum {
    fn from(tensor: Tensor) -> Self {
        Self::Tensor(tensor)
    }
}
