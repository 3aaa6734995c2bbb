//! Statements that become ops with regions. The variables that one assigns are its *carried* values.

use std::iter::zip;

use mountain_goat_bridge::{AttributeValue, Builder, Op, Result, Type, Value};

use super::scopes::Variable;
use super::{Importer, Typed};
use crate::syntax::StatementKind::*;
use crate::syntax::{Block, Expression, Name, Statement};
use crate::toy::*;

/// A statement `keyword x { ... }`.
#[derive(Clone)]
#[non_exhaustive]
pub struct BlockStatement {
    /// The word that it begins with.
    pub keyword: &'static str,
    build: Build,
}

/// Imports the block where a builder stands. It takes a value for each variable that the block assigns,
/// and gives those that the variables hold at its end.
pub type Body<'b, 'c> = &'b mut dyn FnMut(&Builder<'c>, &[Value<'c>]) -> Result<Vec<Value<'c>>>;

type Build = for<'c> fn(&Builder<'c>, Value<'c>, &[Value<'c>], Body<'_, 'c>) -> Result<Op<'c>>;

impl BlockStatement {
    /// `build` gets `x`, the values of the variables that the block assigns, and the block. It makes an
    /// op with a result for each of those variables.
    pub const fn new(keyword: &'static str, build: Build) -> Self {
        Self { keyword, build }
    }
}

impl<'a, 'c> Importer<'a, 'c> {
    // ANCHOR: regions
    pub(super) fn with_regions(&mut self, b: &Builder<'c>, statement: &'a Statement) -> Result {
        let names = self.scopes.assigned_in(&statement.is);
        let op = match &statement.is {
            For(index, [start, end], body) => {
                let start = self.scalar(b, start, b.index_type())?;
                let end = self.scalar(b, end, b.index_type())?;
                let initial = self.values(b, &names);
                let carried = types(initial.clone());
                let arguments = [&[b.index_type()], &carried[..]].concat();
                let op = ForOp::build(b, start, end, &initial, &carried, &arguments);

                let (b, arguments) = b.inside_region(op.body());
                self.rebind(&names, &arguments[1..]);
                YieldOp::build(&b, &self.block(&b, body, Some((index, arguments[0])), &names)?);
                *op
            }
            // ANCHOR_END: regions
            While(condition, body) => self.while_loop(b, condition, body, &names)?,
            If(condition, branches) => self.branch(b, condition, branches, &names)?,
            Custom(keyword, operand, block) => {
                let known = self.language.statements.iter().find(|it| it.keyword == keyword);
                let unknown = || self.error(statement.at, format!("there is no `{keyword}`"));
                let build = known.ok_or_else(unknown)?.build;
                build(b, self.tensor(b, operand)?, &self.values(b, &names), &mut |b, values| {
                    self.rebind(&names, values);
                    self.block(b, block, None, &names)
                })?
            }
            _ => unreachable!("no other statement has a block"),
        };
        // ANCHOR: results
        self.rebind(&names, &Vec::from_iter(op.results()));
        // ANCHOR_END: results
        if !names.is_empty() {
            let names = names.iter().map(|&name| name.to_owned().into_attribute(b.context()));
            self.module.set_attribute(op, VARIABLES, Vec::from_iter(names));
        }
        Ok(())
    }

    fn while_loop(
        &mut self,
        b: &Builder<'c>,
        condition: &'a Expression,
        body: &'a Block,
        names: &[&str],
    ) -> Result<Op<'c>> {
        let initial = self.values(b, names);
        let carried = types(initial.clone());
        let op = WhileOp::build(b, &initial, &carried, &carried, &carried);

        let (test, arguments) = b.inside_region(op.test());
        self.rebind(names, &arguments);
        ConditionOp::build(&test, self.scalar(&test, condition, b.integer_type(1))?, &arguments);

        let (b, arguments) = b.inside_region(op.body());
        self.rebind(names, &arguments);
        YieldOp::build(&b, &self.block(&b, body, None, names)?);
        Ok(*op)
    }

    fn branch(
        &mut self,
        b: &Builder<'c>,
        condition: &'a Expression,
        branches: &'a [Block],
        names: &[&str],
    ) -> Result<Op<'c>> {
        let condition = self.scalar(b, condition, b.integer_type(1))?;
        let before: Vec<_> = names.iter().map(|name| self.carried(name).clone()).collect();
        let types: Vec<_> = before.iter().map(|it| it.holds.kind.to_type(b.context())).collect();
        let op = IfOp::build(b, condition, &types, &[], &[]);
        for (block, region) in zip(branches, op.regions()) {
            zip(names, &before).for_each(|(name, old)| *self.carried(name) = old.clone());
            let (b, _) = b.inside_region(region);
            YieldOp::build(&b, &self.block(&b, block, None, names)?);
        }
        Ok(*op)
    }

    // ANCHOR: block
    /// Imports a block, and gives what some variables from outside it hold at its end.
    fn block(
        &mut self,
        b: &Builder<'c>,
        block: &'a Block,
        index: Option<(&'a Name, Value<'c>)>,
        names: &[&str],
    ) -> Result<Vec<Value<'c>>> {
        self.scopes.open();
        if let Some((name, index)) = index {
            let holds = Typed::tensor(FromIndexOp::infer(&self.at(b, name.at), index)?.result());
            self.scopes.declare(&name.is, Variable { holds, constant: None });
        }
        block.statements.iter().try_for_each(|statement| self.statement(b, statement))?;
        self.scopes.close();
        Ok(self.values(b, names))
    }

    fn values(&mut self, b: &Builder<'c>, names: &[&str]) -> Vec<Value<'c>> {
        names.iter().map(|name| self.carried(name).holds.generic(b)).collect()
    }

    fn rebind(&mut self, names: &[&str], values: &[Value<'c>]) {
        for (name, &value) in zip(names, values) {
            let variable = self.carried(name);
            (variable.holds.value, variable.constant) = (value, None);
        }
    }
    // ANCHOR_END: block

    fn carried(&mut self, name: &str) -> &mut Variable<'c> {
        self.scopes.find(name).expect("only a variable that is in scope is carried")
    }

    pub(super) fn scalar(
        &mut self,
        b: &Builder<'c>,
        node: &'a Expression,
        to: Type<'c>,
    ) -> Result<Value<'c>> {
        Ok(ToScalarOp::build(&self.at(b, node.at), self.tensor(b, node)?, to).result())
    }
}
