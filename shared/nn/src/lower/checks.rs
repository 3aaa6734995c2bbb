//! The checks of sizes that a program must make when it runs.

use std::collections::HashSet;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Editor, Function, Op, Result, ShapedType, Value};

use super::sizes::{Formulas, size};
use crate::build::about;
use crate::types::dims_of;
use crate::{Dim, conditions};

/// Puts each condition before the first op that needs it. Gives the formulas in each function's
/// types, which the conversion is about to drop.
pub fn add(module: &Editor) -> Result<Vec<Formulas>> {
    module.root().find_all::<Function>().into_iter().map(|it| add_to(module, it)).collect()
}

fn add_to<'c>(module: &'c Editor, function: Function<'c>) -> Result<Formulas> {
    let dims = |value: Value| {
        ShapedType::of(value.r#type()).filter(|it| it.has_encoding()).and_then(dims_of)
    };
    let arguments = function.block_arguments().into_iter().map(|it| dims(it).unwrap_or_default());
    let mut formulas = Formulas { arguments: arguments.collect(), counts: Vec::new() };
    let mut checked = HashSet::new();
    for op in function.descendants().into_iter().filter(|op| op.dialect() == "nn") {
        let shapes = Vec::from_iter(op.operands().chain(op.results()).filter_map(dims));
        let count = |shape: Vec<Dim>| shape.into_iter().filter(|&size| size != 0).product::<Dim>();
        formulas.counts.extend(shapes.into_iter().map(count));
        if op.results().len() == 1 && op.regions().is_empty() {
            check(module, op, &mut checked).map_err(|error| op.error(error.message))?;
        }
    }
    Ok(formulas)
}

/// `checked` has the conditions that have been checked outside any branch or loop.
fn check<'c>(module: &'c Editor, op: Op<'c>, checked: &mut HashSet<Dim>) -> Result {
    let (conditions, b) = (conditions::of(op)?, module.before(op));
    let always_runs = op.parent().is_some_and(|parent| parent.view::<Function>().is_some());
    for holds in conditions.all {
        if !checked.contains(&holds) {
            b.assert(b.cmpi("ne", size(&b, holds), b.index(0)), about(&b, &conditions.complaint));
        }
        checked.extend(always_runs.then_some(holds));
    }
    Ok(())
}
