//! The tree as text, for `--emit ast`: a line for each node, indented under the one that holds it.

use std::fmt::{self, Display};

use super::*;

impl Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let structs = self.structs.iter().map(r#struct);
        structs.chain(self.functions.iter().map(function)).try_for_each(|tree| tree.write(f, 0))
    }
}

struct Tree {
    label: String,
    at: Option<Position>,
    children: Vec<Tree>,
}

impl Tree {
    fn write(&self, f: &mut fmt::Formatter, depth: usize) -> fmt::Result {
        let place = self.at.map(|at| format!("  @{}:{}", at.line, at.column)).unwrap_or_default();
        writeln!(f, "{:indent$}{}{place}", "", self.label, indent = 2 * depth)?;
        self.children.iter().try_for_each(|child| child.write(f, depth + 1))
    }
}

fn tree(
    label: impl Into<String>,
    at: impl Into<Option<Position>>,
    children: impl IntoIterator<Item = Tree>,
) -> Tree {
    Tree { label: label.into(), at: at.into(), children: children.into_iter().collect() }
}

fn r#struct(Struct { name, fields }: &Struct) -> Tree {
    let fields = fields.iter().map(|field| declaration("field", field, None));
    tree(format!("struct {}", name.is), name.at, fields)
}

fn function(Function { name, parameters, body, .. }: &Function) -> Tree {
    let parameters = parameters.iter().map(|parameter| declaration("parameter", parameter, None));
    tree(format!("def {}", name.is), name.at, parameters.chain([block("body", body)]))
}

fn declaration(word: &str, declared: &Declaration, value: Option<&Expression>) -> Tree {
    let Declaration { name, r#struct, shape } = declared;
    let r#struct = r#struct.as_ref().map(|name| format!(": {}", name.is)).unwrap_or_default();
    let shape = (!shape.is_empty()).then(|| tree("shape", None, shape.iter().map(expression)));
    let children = shape.into_iter().chain(value.map(expression));
    tree(format!("{word} {}{struct}", name.is), name.at, children)
}

fn block(label: &str, block: &Block) -> Tree {
    tree(label, None, block.statements.iter().map(statement))
}

fn statement(&Node { ref is, at }: &Statement) -> Tree {
    use StatementKind::*;
    match is {
        Declare(declared, value) => declaration("var", declared, Some(value)),
        Assign(target, value) => tree("assign", at, [target, value].map(expression)),
        Evaluate(value) => expression(value),
        Return(value) => tree("return", at, value.iter().map(expression)),
        For(name, bounds, body) => {
            let children = bounds.iter().map(expression).chain([block("body", body)]);
            tree(format!("for {}", name.is), at, children)
        }
        While(test, body) => tree("while", at, [expression(test), block("body", body)]),
        If(test, [then, otherwise]) => {
            tree("if", at, [expression(test), block("then", then), block("else", otherwise)])
        }
        Custom(word, operand, body) => tree(word, at, [expression(operand), block("body", body)]),
    }
}

fn expression(&Node { ref is, at }: &Expression) -> Tree {
    use ExpressionKind::*;
    match is {
        Number(number) => tree(format!("number {number:?}"), at, []),
        Variable(name) => tree(format!("variable {name}"), at, []),
        List(items) => tree("list", at, items.iter().map(expression)),
        Initializer(items) => tree("initializer", at, items.iter().map(expression)),
        Call(name, arguments) => tree(format!("call {name}"), at, arguments.iter().map(expression)),
        Transformed(transforms, function, arguments) => {
            let names = Vec::from_iter(transforms.iter().chain([function]).map(|it| &*it.is));
            tree(format!("call {}", names.join(" of ")), at, arguments.iter().map(expression))
        }
        Prefix(operator, operand) => tree(operator, at, [expression(operand)]),
        Chain(first, rest) => {
            let operators: Vec<_> = rest.iter().map(|(operator, _)| &*operator.is).collect();
            let operands = [&**first].into_iter().chain(rest.iter().map(|(_, operand)| operand));
            tree(operators.join(" "), at, operands.map(expression))
        }
        Field(whole, name) => tree(format!("field {name}"), at, [expression(whole)]),
        Subscript(whole, subscripts) => {
            let children = [expression(whole)].into_iter().chain(subscripts.iter().map(subscript));
            tree("subscript", at, children)
        }
    }
}

fn subscript(subscript: &Subscript) -> Tree {
    let bound = |bound: &Option<_>| bound.as_ref().map_or(tree("default", None, []), expression);
    match subscript {
        Subscript::Index(index) => expression(index),
        Subscript::Slice(bounds) => tree("slice", None, bounds.iter().map(bound)),
    }
}
