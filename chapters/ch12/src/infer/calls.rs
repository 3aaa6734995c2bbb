//! A call that is left gets a copy of its function, for the types of its arguments.

use std::collections::HashMap;
use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Error, Location, Result, Symbol, Type};

use super::{Inference, blame, call_note, frames};
use crate::import::MAX_CALL_DEPTH;
use crate::syntax::MAX_DEPTH;
use crate::toy::{CallOp, FuncOp, types};

/// Calls that each change a shape can ask for exponentially many.
const MAX_VERSIONS: usize = 1_000;

pub struct Versions<'c> {
    /// The generic function for its own name, and for that of each copy.
    originals: HashMap<Symbol, FuncOp<'c>>,
    /// A function's copies, each with the types that it takes.
    copies: HashMap<usize, Vec<(Vec<Type<'c>>, FuncOp<'c>)>>,
}

impl<'c> Versions<'c> {
    pub fn of(functions: &[FuncOp<'c>]) -> Self {
        let originals = functions.iter().map(|&it| (Symbol(it.sym_name()), it)).collect();
        Self { originals, copies: HashMap::new() }
    }
}

impl<'c> Inference<'c> {
    // ANCHOR: call
    pub(super) fn call(&mut self, call: CallOp<'c>) -> Result {
        let (generic, arguments) = (self.versions.originals[&call.callee()], types(call.inputs()));
        let copies = self.versions.copies.entry(generic.id()).or_default();
        let version = match copies.iter().find(|(takes, _)| *takes == arguments) {
            Some(&(_, known)) => known,
            None => {
                let number = copies.len() + 1;
                self.check_limits(call, number)?;
                let copy = self.copy(generic, number, &arguments);
                self.function(copy).map_err(|error| called_from(call, error))?;
                self.versions.copies.entry(generic.id()).or_default().push((arguments, copy));
                copy
            }
        };
        self.module.set_attribute(*call, "callee", Symbol(version.sym_name()));
        zip(call.outputs(), version.result_types())
            .for_each(|(it, r#type)| self.module.set_type(it, r#type));
        Ok(())
    }
    // ANCHOR_END: call

    /// The location keeps the name that a debugger is to show.
    fn copy(&mut self, generic: FuncOp<'c>, number: usize, arguments: &[Type<'c>]) -> FuncOp<'c> {
        let (b, name) = (self.module.append(), generic.sym_name());
        let mut made = None;
        let symbol = b.define_symbol(&format!("v{number}.{name}"), |b| {
            *made.insert(b.copy_op(*generic, |same| same))
        });
        let copy = made.and_then(FuncOp::of).expect("it is a copy of a function");
        self.module.set_attribute(*copy, "sym_visibility", "private".to_owned());
        self.module.set_location(*copy, Location::name(b.context(), &name, generic.location()));
        zip(copy.body().arguments(), arguments)
            .for_each(|(it, &r#type)| self.module.set_type(it, r#type));
        self.versions.originals.insert(symbol, generic);
        copy
    }

    /// The importer refuses recursion, but a file of MLIR may have some.
    fn check_limits(&self, call: CallOp, versions: usize) -> Result {
        let message = if versions > MAX_VERSIONS {
            format!("needs its function for more than the limit of {MAX_VERSIONS} lists of shapes")
        } else if self.depth > MAX_CALL_DEPTH + 2 * MAX_DEPTH {
            "nests too deeply; Toy has no recursion".to_owned()
        } else {
            return Ok(());
        };
        Err(blame(*call, Error::new(message)))
    }
}

fn called_from(call: CallOp, mut error: Error) -> Error {
    error.notes.extend(frames(call.location()).into_iter().map(call_note));
    error
}
