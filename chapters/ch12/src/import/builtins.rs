//! The functions that a program need not define.

use std::ops::RangeInclusive;

use mountain_goat_bridge::{Builder, Result, Type, Value};

use super::Importer;
use crate::syntax::habits::advice;
use crate::syntax::{Expression, ExpressionKind, Position};
use crate::toy::{self, *};

// ANCHOR: builtin
/// A function that makes ops in the place of a call.
#[derive(Clone)]
#[non_exhaustive]
pub struct Builtin {
    name: &'static str,
    arguments: RangeInclusive<usize>,
    build: Build,
}

type Build = for<'c> fn(&Builder<'c>, &mut Arguments<'_, '_, 'c>) -> Result<Value<'c>>;

/// Beside these, each case of [`Elementwise`] and of [`Reduction`] is one.
const BUILTINS: &[Builtin] = &[
    Builtin::new("transpose", 1..=1, |b, given| {
        Ok(TransposeOp::build(b, given.tensor(0)?, unknown(b)).result())
    }),
    Builtin::new("reshape", 2..=2, |b, given| {
        Ok(ReshapeOp::build(b, given.tensor(0)?, given.integers(1)?, unknown(b)).result())
    }),
    Builtin::new("size", 1..=2, |b, given| {
        Ok(SizeOp::build(b, given.tensor(0)?, given.optional_integer(1)?, unknown(b)).result())
    }),
];
// ANCHOR_END: builtin

fn map<'c>(b: &Builder<'c>, given: &mut Arguments<'_, '_, 'c>) -> Result<Value<'c>> {
    let count = given.expressions.len();
    let function = Elementwise::spelled(given.name, count).expect("it was found by its name");
    let inputs: Vec<_> = (0..count).map(|index| given.tensor(index)).collect::<Result<_>>()?;
    Ok(MapOp::build(b, &inputs, function, unknown(b)).result())
}

fn reduce<'c>(b: &Builder<'c>, given: &mut Arguments<'_, '_, 'c>) -> Result<Value<'c>> {
    let function = Reduction::ALL.iter().find(|function| function.as_str() == given.name);
    let function = *function.expect("it was found by its name");
    Ok(ReduceOp::build(b, given.tensor(0)?, function, given.optional_integer(1)?, unknown(b))
        .result())
}

fn unknown<'c>(b: &Builder<'c>) -> Type<'c> {
    toy::unknown(b.context())
}

impl Builtin {
    /// A builtin that takes so many arguments. `build` reads those, and gives the result.
    pub const fn new(name: &'static str, arguments: RangeInclusive<usize>, build: Build) -> Self {
        Self { name, arguments, build }
    }

    fn all() -> impl Iterator<Item = Self> {
        let map = |it: &Elementwise| Self::new(it.spelling(), it.arity()..=it.arity(), map);
        let reduce = |it: &Reduction| Self::new(it.as_str(), 1..=2, reduce);
        let (maps, reductions) =
            (Elementwise::ALL.iter().map(map), Reduction::ALL.iter().map(reduce));
        BUILTINS.iter().cloned().chain(maps).chain(reductions)
    }
}

/// What a call gives a builtin, which says how each argument is to be read.
pub struct Arguments<'i, 'a, 'c> {
    importer: &'i mut Importer<'a, 'c>,
    b: Builder<'c>,
    name: &'i str,
    expressions: &'a [Expression],
}

impl<'c> Arguments<'_, '_, 'c> {
    /// A tensor or a number, which the program computes.
    pub fn tensor(&mut self, index: usize) -> Result<Value<'c>> {
        self.importer.tensor(&self.b, &self.expressions[index])
    }

    /// A whole number that is known now, unless the call ends before it.
    pub fn optional_integer(&mut self, index: usize) -> Result<Option<i64>> {
        self.expressions.get(index).map(|given| self.importer.integer(given)).transpose()
    }

    /// A list of such numbers.
    pub fn integers(&mut self, index: usize) -> Result<Vec<i64>> {
        let Expression { is: ExpressionKind::List(items), .. } = &self.expressions[index] else {
            let at = self.expressions[index].at;
            return Err(self.importer.error(at, "expected a list of sizes, such as [2, 3]"));
        };
        items.iter().map(|item| self.importer.integer(item)).collect()
    }
}

impl<'a, 'c> Importer<'a, 'c> {
    pub(super) fn builtin(
        &mut self,
        b: &Builder<'c>,
        name: &str,
        expressions: &'a [Expression],
        at: Position,
    ) -> Result<Option<Value<'c>>> {
        if name == "print" {
            self.check_count(name, 1..=usize::MAX, expressions.len(), at)?;
            let values = expressions.iter().map(|given| Ok(self.expression(b, given)?.value));
            PrintOp::build(b, &values.collect::<Result<Vec<_>>>()?);
            return Ok(None);
        }
        let mut all = self.language.builtins.iter().cloned().chain(Builtin::all());
        let Some(builtin) = all.find(|builtin| builtin.name == name) else {
            return Err(self.error(at, format!("there is no function `{name}`{}", advice(name))));
        };
        self.check_count(name, builtin.arguments, expressions.len(), at)?;
        (builtin.build)(b, &mut Arguments { importer: self, b: *b, name, expressions }).map(Some)
    }

    pub(super) fn check_count(
        &self,
        name: &str,
        wanted: RangeInclusive<usize>,
        given: usize,
        at: Position,
    ) -> Result {
        let wanted = match (*wanted.start(), *wanted.end()) {
            _ if wanted.contains(&given) => return Ok(()),
            (1, 1) => "1 argument".to_owned(),
            (least, most) if least == most => format!("{least} arguments"),
            (least, usize::MAX) => format!("{least} or more arguments"),
            (least, most) => format!("{least} to {most} arguments"),
        };
        Err(self.error(at, format!("`{name}` takes {wanted}, but has {given}")))
    }
}
