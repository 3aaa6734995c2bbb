//! The order in which to import functions. A call needs to know whether its function gives a struct.

use std::collections::HashMap;

use mountain_goat_bridge::Result;

use crate::syntax::{Function, Name, Program};

/// How deep calls may nest, counting the blocks and expressions around each. Inference recurses as deep.
pub const MAX_CALL_DEPTH: usize = 4_096;

/// Each function, after those that it calls. Recursion is an error.
pub fn callees_first(program: &Program) -> Result<Vec<&Function>> {
    let (by_name, depths, path, order) = Default::default();
    let mut search = Search { file: &program.file, by_name, depths, path, order };
    for function @ Function { name, .. } in &program.functions {
        if search.by_name.insert(&name.is, function).is_some() {
            return Err(name.at.error(search.file, format!("there is a `{}` already", name.is)));
        }
    }
    program.functions.iter().try_for_each(|function| search.visit(function, 0).map(drop))?;
    Ok(search.order)
}

struct Search<'a> {
    file: &'a str,
    by_name: HashMap<&'a str, &'a Function>,
    /// How deep the calls go below each function that is done.
    depths: HashMap<&'a str, usize>,
    /// The functions that are not done yet, each of which calls the next.
    path: Vec<&'a str>,
    order: Vec<&'a Function>,
}

impl<'a> Search<'a> {
    /// Takes the depth at which a function is called, and gives that of the calls below it.
    fn visit(&mut self, function: &'a Function, above: usize) -> Result<usize> {
        if let Some(&known) = self.depths.get(&*function.name.is) {
            return Ok(known);
        }
        self.path.push(&function.name.is);
        let mut below = 0;
        for (name, depth) in &function.calls {
            let Some(&callee) = self.by_name.get(&*name.is) else { continue };
            self.check(name, above + depth)?;
            below = below.max(depth + self.visit(callee, above + depth)?);
            self.check(name, above + below)?;
        }
        self.path.pop();
        self.depths.insert(&function.name.is, below);
        self.order.push(function);
        Ok(below)
    }

    fn check(&self, call: &Name, depth: usize) -> Result {
        let message = match self.path.iter().position(|&name| name == call.is) {
            Some(start) => format!(
                "Toy has no recursion, but this call closes the cycle {} -> {}; write a loop",
                self.path[start..].join(" -> "),
                call.is
            ),
            None if depth <= MAX_CALL_DEPTH => return Ok(()),
            None => format!("calls nest deeper than the limit of {MAX_CALL_DEPTH} levels"),
        };
        Err(call.at.error(self.file, message))
    }
}
