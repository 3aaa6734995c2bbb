//! Gives each value its shape and its element type, from the entry down.

mod calls;
mod regions;
mod rules;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Block, Dialect, Editor, Error, Location, Note, Op, Pass, Place, Result, Trait,
};

use crate::toy::{self, AnyInferShape, Array, CallOp, FuncOp, ToyOp, leaves, types};
use calls::Versions;

/// `--infer-shapes`
pub struct InferShapes;

impl Pass for InferShapes {
    const NAME: &str = "infer-shapes";
    const DESCRIPTION: &str =
        "Infer shapes and element types, with a copy of a function for each use";
    const CREATES: &[Dialect] = &[toy::DIALECT];

    fn run(module: &mut Editor) -> Result {
        let functions = module.root().find_all::<FuncOp>();
        let mut inference = Inference { module, versions: Versions::of(&functions), depth: 0 };
        for entry in functions.into_iter().filter(|function| function.is_public()) {
            check_parameters(entry)?;
            inference.function(entry)?;
        }
        Ok(())
    }
}

struct Inference<'c> {
    module: &'c Editor<'c>,
    versions: Versions<'c>,
    /// How many blocks it is inside, through all calls.
    depth: usize,
}

impl<'c> Inference<'c> {
    /// The types of the function's arguments must be known.
    fn function(&mut self, function: FuncOp<'c>) -> Result {
        function.body().blocks().into_iter().try_for_each(|body| self.block(body))?;
        function.descendants().into_iter().for_each(|op| self.convert_what_is_passed(op));
        function.restate(self.module);
        Ok(())
    }

    // ANCHOR: walk
    /// A value is defined before it is used, so one walk in order meets only known operands.
    fn block(&mut self, block: Block<'c>) -> Result {
        self.depth += 1;
        for op in block.ops() {
            if let Some(inferred) = op.view::<AnyInferShape>() {
                let r#type = inferred.infer_shape().map_err(|error| blame(op, error))?;
                self.module.set_type(op.result(0), r#type);
            } else if let Some(call) = op.view::<CallOp>() {
                self.call(call)?;
            } else if op.has(Trait::LoopLike) {
                self.r#loop(op)?;
            } else if !op.regions().is_empty() {
                self.branches(op)?;
            } else if op.results().any(|result| result.r#type().is_unranked_tensor()) {
                return Err(op.error("has a result of unknown shape, and lacks `InferShape`"));
            }
        }
        self.depth -= 1;
        Ok(())
    }
    // ANCHOR_END: walk
}

/// Whether all that a function takes has a shape.
pub fn has_known_parameters(function: FuncOp) -> bool {
    leaves(types(function.body().arguments())).into_iter().all(|it| Array::of_type(it).is_some())
}

fn check_parameters(entry: FuncOp) -> Result {
    let name = entry.sym_name();
    let message = format!(
        "`{name}` is generic. To compile it, use --entry {name} with an --input for each tensor, \
         or give each parameter a shape, as in `x<2, 3>`"
    );
    if has_known_parameters(entry) { Ok(()) } else { Err(Error::new(message).at(entry.location())) }
}

/// Completes an error with what the program calls the op, its place, and the calls that it was inlined from.
fn blame(op: Op, error: Error) -> Error {
    let spelling = match op.view() {
        Some(ToyOp::Map(map)) => format!("`{}`", map.function().spelling()),
        Some(ToyOp::Reduce(reduce)) => format!("`{}`", reduce.function()),
        Some(ToyOp::Matmul(_)) => "`@`".to_owned(),
        Some(ToyOp::DynamicReshape(_)) => "`reshape`".to_owned(),
        Some(ToyOp::Stack(_)) => "this list".to_owned(),
        Some(ToyOp::Subscript(_) | ToyOp::Assign(_)) => "this subscript".to_owned(),
        Some(ToyOp::ToScalar(it)) if it.result().r#type().is_index() => "a loop's bound".to_owned(),
        Some(ToyOp::ToScalar(_)) => "a condition".to_owned(),
        _ => format!("`{}`", op.name().rsplit('.').next().unwrap_or_default()),
    };
    let mut error = Error::new(format!("{spelling} {error}")).at(op.location());
    error.notes.extend(frames(op.location()).into_iter().skip(1).map(call_note));
    error
}

// ANCHOR: frames
/// An op's own location, and then that of each call which the inliner has replaced.
fn frames(location: Location) -> Vec<Location> {
    match location.is_call_site() {
        true => [frames(location.call_site_callee()), frames(location.call_site_caller())].concat(),
        false => vec![location],
    }
}
// ANCHOR_END: frames

fn call_note(call: Location) -> Note {
    let name = call.is_name().then(|| call.name_value());
    let message = match name.as_ref().and_then(|name| name.as_string_ref().as_str().ok()) {
        Some(name) => format!("in this call of `{name}`"),
        None => "in this call".to_owned(),
    };
    Note { message, place: Place::of(call) }
}
