//! The functions that a program need not define.

use std::ops::RangeInclusive;

use mountain_goat_bridge::{Builder, Result, Type, Value};

use super::{Importer, Kind, Typed};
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
        let (input, sizes) = (given.tensor(0)?, given.list(1)?);
        given.importer.reshape(b, input, sizes)
    }),
    Builtin::new("size", 1..=2, |b, given| {
        Ok(SizeOp::build(b, given.tensor(0)?, given.optional_integer(1)?, unknown(b)).result())
    }),
];
// ANCHOR_END: builtin

fn map<'c>(b: &Builder<'c>, given: &mut Arguments<'_, '_, 'c>) -> Result<Value<'c>> {
    let count = given.count();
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
    pub(super) importer: &'i mut Importer<'a, 'c>,
    pub(super) b: Builder<'c>,
    pub(super) name: &'i str,
    pub(super) expressions: &'a [Expression],
    /// What stands for each expression, if they have been imported already.
    pub(super) values: Option<&'i [Typed<'c>]>,
}

impl<'a, 'c> Arguments<'_, 'a, 'c> {
    /// A tensor or a number, which the program computes.
    pub fn tensor(&mut self, index: usize) -> Result<Value<'c>> {
        self.of_kind(index, &Kind::Tensor)
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.expressions.len()
    }

    /// A whole number that is known now.
    pub fn integer(&mut self, index: usize) -> Result<i64> {
        self.importer.integer(&self.expressions[index])
    }

    /// The same, unless the call ends before it.
    pub fn optional_integer(&mut self, index: usize) -> Result<Option<i64>> {
        self.expressions.get(index).map(|given| self.importer.integer(given)).transpose()
    }

    /// A list of such numbers.
    pub fn integers(&mut self, index: usize) -> Result<Vec<i64>> {
        self.list(index)?.iter().map(|item| self.importer.integer(item)).collect()
    }

    /// A number that may also come from sizes. A rule for shapes reads it with [`toy::formula`].
    pub fn size(&mut self, index: usize) -> Result<Value<'c>> {
        self.importer.size(&self.b, &self.expressions[index])
    }

    fn list(&self, index: usize) -> Result<&'a [Expression]> {
        match &self.expressions[index] {
            Expression { is: ExpressionKind::List(items), .. } => Ok(items),
            other => Err(self.importer.error(other.at, "expected a list of sizes, such as [2, 3]")),
        }
    }

    pub(super) fn of_kind(&mut self, index: usize, kind: &Kind) -> Result<Value<'c>> {
        let given = self.any(index)?;
        Ok(self.importer.fit(given, kind, self.expressions[index].at)?.value)
    }

    fn any(&mut self, index: usize) -> Result<Typed<'c>> {
        match self.values.and_then(|values| values.get(index)) {
            Some(value) => Ok(value.clone()),
            None => self.importer.expression(&self.b, &self.expressions[index]),
        }
    }

    /// Hands them to the builtin that the call names.
    pub(super) fn for_builtin(&mut self, at: Position) -> Result<Option<Value<'c>>> {
        let (b, name) = (self.b, self.name);
        if name == "print" {
            self.check_count(1..=usize::MAX, at)?;
            let values = (0..self.count()).map(|index| Ok(self.any(index)?.value));
            PrintOp::build(&b, &values.collect::<Result<Vec<_>>>()?);
            return Ok(None);
        }
        let mut all = self.importer.language.builtins.iter().cloned().chain(Builtin::all());
        let Some(builtin) = all.find(|builtin| builtin.name == name) else {
            let message = format!("there is no function `{name}`{}", advice(name));
            return Err(self.importer.error(at, message));
        };
        self.check_count(builtin.arguments, at)?;
        (builtin.build)(&b, self).map(Some)
    }

    pub(super) fn check_count(&self, wanted: RangeInclusive<usize>, at: Position) -> Result {
        let (name, given) = (self.name, self.count());
        let wanted = match (*wanted.start(), *wanted.end()) {
            _ if wanted.contains(&given) => return Ok(()),
            (1, 1) => "1 argument".to_owned(),
            (least, most) if least == most => format!("{least} arguments"),
            (least, usize::MAX) => format!("{least} or more arguments"),
            (least, most) => format!("{least} to {most} arguments"),
        };
        Err(self.importer.error(at, format!("`{name}` takes {wanted}, but has {given}")))
    }
}
