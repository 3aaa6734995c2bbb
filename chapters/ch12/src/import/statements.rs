//! Statements that make no region.

use mountain_goat_bridge::{Builder, Result};

use super::kinds::Kind;
use super::scopes::Variable;
use super::{Importer, Typed};
use crate::syntax::StatementKind::*;
use crate::syntax::habits::advice;
use crate::syntax::{Declaration, Expression, ExpressionKind, Position, Statement};
use crate::toy::{self, AssignOp, FieldOp, PackOp};

impl<'a, 'c> Importer<'a, 'c> {
    // ANCHOR: statement
    pub(super) fn statement(&mut self, b: &Builder<'c>, statement: &'a Statement) -> Result {
        let b = &self.at(b, statement.at);
        match &statement.is {
            Declare(declaration, expression) => {
                let (value, constant) =
                    (self.expression(b, expression)?, self.constant(expression));
                self.declare(b, declaration, value, constant)
            }
            Assign(target, expression) => {
                let (value, constant) =
                    (self.expression(b, expression)?, self.constant(expression));
                self.assign(b, target, Variable { holds: value, constant })
            }
            Evaluate(Expression { is: ExpressionKind::Call(name, arguments), at }) => {
                self.call(b, name, arguments, *at).map(drop)
            }
            Evaluate(expression) => self.expression(b, expression).map(drop),
            For(..) | While(..) | If(..) | Custom(..) => self.with_regions(b, statement),
            // ANCHOR_END: statement
            Return(_) => Err(self.error(
                statement.at,
                "`return` cannot leave a loop; set a variable, and test it in a `while`",
            )),
        }
    }

    pub(super) fn declare(
        &mut self,
        b: &Builder<'c>,
        declaration: &'a Declaration,
        mut holds: Typed<'c>,
        mut constant: Option<f64>,
    ) -> Result {
        let Declaration { name, r#struct, shape } = declaration;
        if r#struct.is_some() || !shape.is_empty() {
            holds = self.fit(holds, &self.structs.kind_of(declaration)?, name.at)?;
        }
        if !shape.is_empty() {
            (holds.value, constant) =
                (self.reshape(&self.at(b, name.at), holds.value, shape)?, None);
        }
        if self.scopes.declare(&name.is, Variable { holds, constant }) {
            return Ok(());
        }
        Err(self.error(
            name.at,
            format!("there is a `{}` already; assign to it without `var`", name.is),
        ))
    }

    // ANCHOR: assign
    /// No value ever changes. To assign a part is to assign a new whole.
    fn assign(&mut self, b: &Builder<'c>, target: &'a Expression, new: Variable<'c>) -> Result {
        let (whole, holds) = match &target.is {
            ExpressionKind::Variable(name) => {
                let kind = self.variable(name, target.at)?.holds.kind.clone();
                let holds = self.fit(new.holds, &kind, target.at)?;
                *self.variable(name, target.at)? = Variable { holds, ..new };
                return Ok(());
            }
            ExpressionKind::Field(whole, name) => {
                let old = self.expression(b, whole)?;
                let (index, kind) = self.field(&old.kind, name, target.at)?;
                let mut fields = FieldOp::all(b, old.value);
                fields[index] = self.fit(new.holds, &kind, target.at)?.value;
                (whole, Typed { value: PackOp::of_fields(b, &fields), ..old })
            }
            // ANCHOR_END: assign
            ExpressionKind::Subscript(whole, subscripts) => {
                let part = self.fit(new.holds, &Kind::Tensor, target.at)?.value;
                let old = self.tensor(b, whole)?;
                let (indices, list) = self.subscripts(b, old, subscripts)?;
                let (b, unknown) = (self.at(b, target.at), toy::unknown(b.context()));
                let op = AssignOp::build(&b, old, part, &indices, list, unknown);
                (whole, Typed::tensor(op.result()))
            }
            _ => unreachable!("the parser has found the variable"),
        };
        self.assign(b, whole, Variable { holds, constant: None })
    }

    pub(super) fn variable(&mut self, name: &str, at: Position) -> Result<&mut Variable<'c>> {
        let missing =
            || at.error(self.file, format!("no variable `{name}` is known here{}", advice(name)));
        self.scopes.find(name).ok_or_else(missing)
    }

    /// A value as one of some kind, if it will do for that.
    pub(super) fn fit(&self, given: Typed<'c>, wanted: &Kind, at: Position) -> Result<Typed<'c>> {
        if given.kind.fits(wanted) {
            return Ok(Typed { kind: wanted.clone(), ..given });
        }
        Err(self.error(at, format!("expected {wanted}, but found {}", given.kind)))
    }
}
