//! The rules for expressions.

use mountain_goat_bridge::Result;

use super::Parser;
use crate::syntax::ExpressionKind::{self, *};
use crate::syntax::lexer::Kind;
use crate::syntax::{self, Expression, Name, Node};

// ANCHOR: precedence
/// The operators between two operands, from those that bind least.
const LEVELS: &[&[&str]] = &[&["|"], &["&"], COMPARISONS, &["+", "-"], &["*", "/", "@"]];
const COMPARISONS: &[&str] = &["<", "<=", ">", ">=", "==", "!="];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expression> {
        self.nested(|parser| parser.chain(LEVELS))
    }

    /// Operands of the tighter levels, joined by operators of the first.
    fn chain(&mut self, levels: &[&[&str]]) -> Result<Expression> {
        let [operators, tighter @ ..] = levels else { return self.prefixed() };
        let (first, mut rest) = (self.chain(tighter)?, Vec::new());
        while self.sees(operators) {
            if *operators == COMPARISONS && !rest.is_empty() {
                return Err(
                    self.error(self.token.at, "comparisons do not chain; join two with `&`")
                );
            }
            rest.push((self.take_text(), self.chain(tighter)?));
        }
        Ok(match rest.last() {
            Some((last, _)) => Node { at: last.at, is: Chain(first.into(), rest) },
            None => first,
        })
    }
    // ANCHOR_END: precedence

    /// An expression that a `>` ends.
    pub(super) fn sum(&mut self) -> Result<Expression> {
        self.chain(&LEVELS[3..])
    }

    fn prefixed(&mut self) -> Result<Expression> {
        if !self.sees(&["-", "!"]) {
            let primary = if self.accept("(") {
                self.expression().and_then(|inner| self.expect(")").map(|()| inner))?
            } else {
                Node { at: self.token.at, is: self.primary()? }
            };
            return self.suffixes(primary);
        }
        let Node { is: operator, at } = self.take_text();
        Ok(Node { is: Prefix(operator, self.nested(Self::prefixed)?.into()), at })
    }

    fn suffixes(&mut self, whole: Expression) -> Result<Expression> {
        let at = self.token.at;
        let is = if self.accept(".") {
            Field(whole.into(), self.name()?.is)
        } else if self.accept("[") {
            ExpressionKind::Subscript(whole.into(), self.list("]", Self::subscript)?)
        } else {
            return Ok(whole);
        };
        self.nested(|parser| parser.suffixes(Node { is, at }))
    }

    fn subscript(&mut self) -> Result<syntax::Subscript> {
        let start = if self.sees(&[":"]) { None } else { Some(self.expression()?) };
        match start {
            Some(index) if !self.sees(&[":"]) => Ok(syntax::Subscript::Index(index)),
            _ => Ok(syntax::Subscript::Slice([start, self.bound()?, self.bound()?].into())),
        }
    }

    /// What follows a slice's next colon, if anything does.
    fn bound(&mut self) -> Result<Option<Expression>> {
        let is_there = self.accept(":") && !self.sees(&[":", ",", "]"]);
        is_there.then(|| self.expression()).transpose()
    }

    fn primary(&mut self) -> Result<ExpressionKind> {
        Ok(if self.token.kind == Kind::Number {
            Number(self.number()?)
        } else if self.accept("[") {
            List(self.list("]", Self::expression)?)
        } else if self.accept("{") {
            Initializer(self.list("}", Self::expression)?)
        } else if !self.sees_name() {
            return Err(self.unexpected("an expression"));
        } else {
            let name = self.take_text();
            if !self.accept("(") {
                return Ok(Variable(name.is));
            }
            self.call(name)?
        })
    }

    /// What follows `name(`. A second list of arguments makes the first a function.
    fn call(&mut self, name: Name) -> Result<ExpressionKind> {
        self.calls.push((name.clone(), self.depth));
        let first = self.list(")", Self::expression)?;
        if !self.sees(&["("]) {
            return Ok(Call(name.is, first));
        }
        let (mut transforms, mut inner) = (vec![name], &first[..]);
        let function = loop {
            match inner {
                [Node { is: Variable(name), at }] => break Node { is: name.clone(), at: *at },
                [Node { is: Call(name, arguments), at }] => {
                    transforms.push(Node { is: name.clone(), at: *at });
                    inner = arguments;
                }
                _ => {
                    let message = "only a function can be called, as in `f(x)` or `grad(f)(x)`";
                    return Err(self.error(self.token.at, message));
                }
            }
        };
        self.advance();
        self.calls.push((function.clone(), self.depth));
        Ok(Transformed(transforms, function, self.list(")", Self::expression)?))
    }

    fn number(&mut self) -> Result<f64> {
        let token = self.advance();
        match token.text.parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(number),
            Ok(_) => Err(self.error(token.at, format!("{token} is too large for an f64"))),
            Err(_) => Err(self.error(token.at, format!("{token} is not a number"))),
        }
    }
}
