//! Which value each variable holds, at the point that the importer has reached.

use std::collections::{HashMap, HashSet};

use super::Typed;
use crate::syntax::{Block, StatementKind};

// ANCHOR: scopes
/// The variables of each block that is open, from the outermost.
#[derive(Clone)]
pub struct Scopes<'a, 'c>(Vec<HashMap<&'a str, Variable<'c>>>);

#[derive(Clone)]
pub struct Variable<'c> {
    pub holds: Typed<'c>,
    /// Its value, if that is a lone number which does not depend on the run.
    pub constant: Option<f64>,
}

impl<'a, 'c> Scopes<'a, 'c> {
    pub fn find(&mut self, name: &str) -> Option<&mut Variable<'c>> {
        self.0.iter_mut().rev().find_map(|scope| scope.get_mut(name))
    }

    /// Gives whether the name is new in the innermost block.
    pub fn declare(&mut self, name: &'a str, variable: Variable<'c>) -> bool {
        self.0.last_mut().is_some_and(|scope| scope.insert(name, variable).is_none())
    }
    // ANCHOR_END: scopes

    pub fn open(&mut self) {
        self.0.push(HashMap::new());
    }

    pub fn close(&mut self) {
        self.0.pop();
    }

    /// The variables that are here now and that some blocks assign, in the order of the text. A loop's
    /// index hides any variable of its name.
    pub fn assigned_in(&mut self, statement: &'a StatementKind) -> Vec<&'a str> {
        let (mut names, mut seen) = (assigned(statement), HashSet::new());
        names.retain(|&name| seen.insert(name) && self.find(name).is_some());
        names
    }
}

impl Default for Scopes<'_, '_> {
    fn default() -> Self {
        Self(vec![HashMap::new()])
    }
}

// ANCHOR: assigned
/// The names that a statement assigns without having declared them.
fn assigned(statement: &StatementKind) -> Vec<&str> {
    let mut names: Vec<_> = statement.blocks().iter().flat_map(assigned_in_block).collect();
    match statement {
        StatementKind::Assign(target, _) => names.extend(target.is.root()),
        StatementKind::For(index, ..) => names.retain(|&name| name != index.is),
        _ => {}
    }
    names
}

fn assigned_in_block(block: &Block) -> Vec<&str> {
    let (mut names, mut own) = (Vec::new(), HashSet::new());
    for statement in &block.statements {
        names.extend(assigned(&statement.is).into_iter().filter(|name| !own.contains(name)));
        if let StatementKind::Declare(declared, _) = &statement.is {
            own.insert(&*declared.name.is);
        }
    }
    names
}
// ANCHOR_END: assigned
