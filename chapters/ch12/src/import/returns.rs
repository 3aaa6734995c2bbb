//! `return`, which may stand in a branch.

use std::iter::zip;

use mountain_goat_bridge::{Builder, Result};

use super::{Importer, Kind, Typed};
use crate::syntax::StatementKind::{If, Return};
use crate::syntax::{Block, Expression, Position, Statement};
use crate::toy::{self, IfOp, YieldOp};

/// Each nests the rest of its function in a region, and may copy it.
const MAX_EARLY_RETURNS: usize = 100;

/// What a function returns, and where it says so.
type Returned<'c> = Option<(Typed<'c>, Position)>;

impl<'a, 'c> Importer<'a, 'c> {
    /// Imports the last statements of a function, and then `later`: what follows them in each block
    /// around them, from the outermost.
    pub(super) fn finish(
        &mut self,
        b: &Builder<'c>,
        statements: &'a [Statement],
        later: &[&'a [Statement]],
    ) -> Result<Returned<'c>> {
        for (index, statement) in statements.iter().enumerate() {
            match &statement.is {
                Return(None) => return Ok(None),
                Return(Some(value)) => return Ok(Some((self.expression(b, value)?, statement.at))),
                If(condition, branches) if may_return(statement) => {
                    let later = [later, &[&statements[index + 1..]]].concat();
                    return self.return_early(
                        &self.at(b, statement.at),
                        condition,
                        branches,
                        &later,
                    );
                }
                _ => self.statement(b, statement)?,
            }
        }
        let [outer @ .., next] = later else { return Ok(None) };
        self.scopes.close();
        self.finish(b, next, outer)
    }

    /// No op can leave a region early. So each branch takes the rest of the function in, and yields
    /// what that returns.
    fn return_early(
        &mut self,
        b: &Builder<'c>,
        condition: &'a Expression,
        branches: &'a [Block; 2],
        later: &[&'a [Statement]],
    ) -> Result<Returned<'c>> {
        let at = condition.at;
        self.early_returns += 1;
        if self.early_returns > MAX_EARLY_RETURNS {
            let message =
                format!("a function may have only {MAX_EARLY_RETURNS} ways to return early");
            return Err(self.error(at, message));
        }
        let condition = self.scalar(b, condition, b.integer_type(1))?;
        let mut rest =
            branches.iter().map(|block| &block.statements[..]).chain(later.iter().copied());
        let has_value = rest.any(|statements| statements.iter().any(returns_value));
        let types = Vec::from_iter(has_value.then(|| toy::unknown(b.context())));
        let op = IfOp::build(b, condition, &types, &[], &[]);

        let (before, mut kind) = (self.scopes.clone(), None::<Kind>);
        for (block, region) in zip(branches, op.regions()) {
            let (b, _) = b.inside_region(region);
            self.scopes = before.clone();
            self.scopes.open();
            let value = match (self.finish(&b, &block.statements, later)?, &kind) {
                (None, _) if !has_value => None,
                (None, _) => {
                    return Err(self.error(at, "a value is returned on only some paths from here"));
                }
                (Some((second, at)), Some(first)) if !first.fits(&second.kind) => {
                    Some(self.fit(second, first, at)?)
                }
                (Some((value, _)), _) => Some(value),
            };
            YieldOp::build(&b, &Vec::from_iter(value.iter().map(|value| value.generic(&b))));
            kind = value.map(|value| value.kind);
        }
        Ok(kind.map(|kind| {
            self.module.set_type(op.result(0), kind.to_type(b.context()));
            (Typed { value: op.result(0), kind }, at)
        }))
    }
}

fn may_return(statement: &Statement) -> bool {
    matches!(statement.is, Return(_)) || inside(statement).any(may_return)
}

fn returns_value(statement: &Statement) -> bool {
    matches!(statement.is, Return(Some(_))) || inside(statement).any(returns_value)
}

fn inside(statement: &Statement) -> impl Iterator<Item = &Statement> {
    statement.is.blocks().iter().flat_map(|block| &block.statements)
}
