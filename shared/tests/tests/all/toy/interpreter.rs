//! Runs Toy's tree. It shares only the parser with the compiler, and has only `f64`.

use std::collections::HashMap;
use std::iter::zip;

use ch12::syntax::ExpressionKind::{self, *};
use ch12::syntax::StatementKind::*;
use ch12::syntax::{self, Block, Declaration, Expression, Program};

/// Each tensor that a program prints. No two of its structs may share a field's name.
pub fn run(program: &Program) -> Vec<Tensor> {
    let mut machine = Machine { program, scopes: Vec::new(), printed: Vec::new() };
    machine.call("main", Vec::new());
    machine.printed
}

#[derive(Clone)]
pub struct Tensor {
    shape: Vec<usize>,
    elements: Vec<f64>,
}

#[derive(Clone)]
enum Value {
    Tensor(Tensor),
    Struct(Vec<Value>),
}

/// The positions that a subscript takes along an axis, and whether the axis stays.
type Taken = (Vec<usize>, bool);

struct Machine<'a> {
    program: &'a Program,
    scopes: Vec<HashMap<&'a str, Value>>,
    printed: Vec<Tensor>,
}

impl<'a> Machine<'a> {
    fn call(&mut self, name: &str, arguments: Vec<Value>) -> Option<Value> {
        let Some(function) = self.program.functions.iter().find(|it| it.name.is == name) else {
            if name == "print" {
                self.printed.extend(arguments.into_iter().flat_map(Value::leaves));
                return None;
            }
            let arguments: Vec<_> = arguments.into_iter().map(Value::tensor).collect();
            return Some(Value::Tensor(builtin(name, &arguments)));
        };
        let outer = std::mem::replace(&mut self.scopes, vec![HashMap::new()]);
        zip(&function.parameters, arguments).for_each(|(it, value)| self.declare(it, value));
        let returned = self.block(&function.body, None).err();
        self.scopes = outer;
        returned.flatten()
    }

    /// A `return` is an `Err`.
    fn block(
        &mut self,
        block: &'a Block,
        index: Option<(&'a str, f64)>,
    ) -> Result<(), Option<Value>> {
        self.scopes.push(index.iter().map(|&(name, i)| (name, Value::Tensor(scalar(i)))).collect());
        for statement in &block.statements {
            match &statement.is {
                Declare(declared, value) => {
                    let value = self.value(value);
                    self.declare(declared, value);
                }
                Assign(target, value) => {
                    let value = self.value(value);
                    self.assign(target, value);
                }
                Evaluate(Expression { is: Call(name, arguments), .. }) => {
                    let arguments = self.values(arguments);
                    self.call(name, arguments);
                }
                Return(value) => return Err(value.as_ref().map(|it| self.value(it))),
                For(index, [start, end], body) => {
                    for i in self.integer(start)..self.integer(end) {
                        self.block(body, Some((&index.is, i as f64)))?;
                    }
                }
                While(test, body) => {
                    while self.tensor(test).elements[0] != 0.0 {
                        self.block(body, None)?;
                    }
                }
                If(test, branches) => {
                    let branch = usize::from(self.tensor(test).elements[0] == 0.0);
                    self.block(&branches[branch], None)?;
                }
                other => panic!("{other:?}"),
            }
        }
        self.scopes.pop();
        Ok(())
    }

    fn declare(&mut self, declared: &'a Declaration, mut value: Value) {
        if !declared.shape.is_empty() {
            let shape = Vec::from_iter(declared.shape.iter().map(|it| self.integer(it) as usize));
            value = Value::Tensor(value.tensor().reshaped(shape));
        }
        self.scopes.last_mut().unwrap().insert(&declared.name.is, value);
    }

    fn assign(&mut self, target: &Expression, new: Value) {
        match &target.is {
            Variable(name) => *self.variable(name) = new,
            Field(whole, name) => {
                let Value::Struct(mut fields) = self.value(whole) else { panic!("no struct") };
                fields[self.field(name)] = new;
                self.assign(whole, Value::Struct(fields));
            }
            ExpressionKind::Subscript(whole, subscripts) => {
                let (mut tensor, part) = (self.tensor(whole), new.tensor());
                let (shape, offsets) = self.select(&tensor, subscripts);
                zip(offsets, positions(&shape))
                    .for_each(|(to, at)| tensor.elements[to] = part.at(&at));
                self.assign(whole, Value::Tensor(tensor));
            }
            other => panic!("{other:?}"),
        }
    }

    fn value(&mut self, expression: &Expression) -> Value {
        Value::Tensor(match &expression.is {
            Number(number) => scalar(*number),
            Variable(name) => return self.variable(name).clone(),
            Initializer(fields) => return Value::Struct(self.values(fields)),
            Call(name, arguments) => {
                let arguments = self.values(arguments);
                return self.call(name, arguments).unwrap();
            }
            Field(whole, name) => match self.value(whole) {
                Value::Struct(fields) => return fields[self.field(name)].clone(),
                Value::Tensor(_) => panic!("no struct"),
            },
            List(items) => {
                let items = Vec::from_iter(items.iter().map(|item| self.tensor(item)));
                let shape =
                    [&[items.len()][..], items.first().map_or(&[][..], |it| &it.shape)].concat();
                Tensor { shape, elements: items.into_iter().flat_map(|it| it.elements).collect() }
            }
            Prefix(operator, operand) => builtin(operator, &[self.tensor(operand)]),
            Chain(first, rest) => {
                rest.iter().fold(self.tensor(first), |left, (operator, right)| {
                    builtin(&operator.is, &[left, self.tensor(right)])
                })
            }
            ExpressionKind::Subscript(whole, subscripts) => {
                let whole = self.tensor(whole);
                let (shape, offsets) = self.select(&whole, subscripts);
                Tensor { shape, elements: offsets.iter().map(|&at| whole.elements[at]).collect() }
            }
            other => panic!("{other:?}"),
        })
    }

    /// The shape of a part, and the offset of each of its elements.
    fn select(
        &mut self,
        whole: &Tensor,
        subscripts: &[syntax::Subscript],
    ) -> (Vec<usize>, Vec<usize>) {
        let (mut shape, mut offsets) = (Vec::new(), vec![0]);
        for (axis, &size) in whole.shape.iter().enumerate() {
            let all = ((0..size).collect(), true);
            let (taken, stays) = subscripts.get(axis).map_or(all, |it| self.take(it, size as i64));
            shape.extend(stays.then_some(taken.len()));
            offsets =
                offsets.iter().flat_map(|at| taken.iter().map(move |i| at * size + i)).collect();
        }
        (shape, offsets)
    }

    fn take(&mut self, subscript: &syntax::Subscript, size: i64) -> Taken {
        let from_start = |i: i64| if i < 0 { i + size } else { i };
        match subscript {
            syntax::Subscript::Index(index) => {
                let Tensor { shape, elements } = self.tensor(index);
                (
                    elements.iter().map(|&i| from_start(i as i64) as usize).collect(),
                    !shape.is_empty(),
                )
            }
            syntax::Subscript::Slice(bounds) => {
                let [start, stop, step] =
                    bounds.each_ref().map(|it| it.as_ref().map(|it| self.integer(it)));
                let (start, stop, step) =
                    (start.map(from_start), stop.map(from_start), step.unwrap_or(1));
                // A step's sign turns "before" around.
                let is_before = |i: i64, bound: i64| (i - bound) * step.signum() < 0;
                let order = (0..size).map(|i| if step < 0 { size - 1 - i } else { i });
                let inside = order
                    .filter(|&i| start.is_none_or(|start| !is_before(i, start)))
                    .filter(|&i| stop.is_none_or(|stop| is_before(i, stop)));
                (inside.step_by(step.unsigned_abs() as usize).map(|i| i as usize).collect(), true)
            }
            other => panic!("{other:?}"),
        }
    }

    fn values(&mut self, expressions: &[Expression]) -> Vec<Value> {
        expressions.iter().map(|it| self.value(it)).collect()
    }

    fn tensor(&mut self, expression: &Expression) -> Tensor {
        self.value(expression).tensor()
    }

    fn integer(&mut self, expression: &Expression) -> i64 {
        self.tensor(expression).elements[0] as i64
    }

    fn variable(&mut self, name: &str) -> &mut Value {
        self.scopes.iter_mut().rev().find_map(|scope| scope.get_mut(name)).unwrap()
    }

    fn field(&self, name: &str) -> usize {
        let mut structs = self.program.structs.iter();
        structs.find_map(|it| it.fields.iter().position(|field| field.name.is == name)).unwrap()
    }
}

fn builtin(name: &str, arguments: &[Tensor]) -> Tensor {
    let x = &arguments[0];
    let axis = || {
        arguments.get(1).map(|it| (it.elements[0] as i64).rem_euclid(x.shape.len() as i64) as usize)
    };
    match name {
        "sum" => x.reduced(axis(), |a, b| a + b),
        "max" => x.reduced(axis(), f64::max),
        "min" => x.reduced(axis(), f64::min),
        "size" => scalar(axis().map_or(x.elements.len(), |axis| x.shape[axis]) as f64),
        "reshape" => {
            x.clone().reshaped(arguments[1].elements.iter().map(|&it| it as usize).collect())
        }
        "transpose" => tabulate(reversed(&x.shape), |at| x.at(&reversed(at))),
        "@" => x.times(&arguments[1]),
        _ => {
            let shape = arguments.iter().fold(Vec::new(), |all, it| broadcast(&all, &it.shape));
            tabulate(shape, |at| {
                elementwise(name, &Vec::from_iter(arguments.iter().map(|it| it.at(at))))
            })
        }
    }
}

fn elementwise(name: &str, operands: &[f64]) -> f64 {
    match (name, operands) {
        ("-", &[x]) => -x,
        ("!", &[x]) => f64::from(x == 0.0),
        ("abs", &[x]) => x.abs(),
        ("relu", &[x]) => x.max(0.0),
        ("floor", &[x]) => x.floor(),
        ("+", &[x, y]) => x + y,
        ("-", &[x, y]) => x - y,
        ("*", &[x, y]) => x * y,
        ("/", &[x, y]) => x / y,
        ("<", &[x, y]) => f64::from(x < y),
        ("<=", &[x, y]) => f64::from(x <= y),
        (">", &[x, y]) => f64::from(x > y),
        (">=", &[x, y]) => f64::from(x >= y),
        ("==", &[x, y]) => f64::from(x == y),
        ("!=", &[x, y]) => f64::from(x != y),
        ("&", &[x, y]) => f64::from(x != 0.0 && y != 0.0),
        ("|", &[x, y]) => f64::from(x != 0.0 || y != 0.0),
        ("where", &[test, x, y]) => [x, y][usize::from(test == 0.0)],
        _ => panic!("{name} of {operands:?}"),
    }
}

impl Value {
    fn tensor(self) -> Tensor {
        if let Self::Tensor(tensor) = self { tensor } else { panic!("no tensor") }
    }

    fn leaves(self) -> Vec<Tensor> {
        match self {
            Self::Tensor(tensor) => vec![tensor],
            Self::Struct(fields) => fields.into_iter().flat_map(Self::leaves).collect(),
        }
    }
}

impl Tensor {
    /// As nested lists, with no sign on a zero.
    pub fn text(&self) -> String {
        let [count, inner @ ..] = &self.shape[..] else {
            return (self.elements[0] + 0.0).to_string();
        };
        if self.elements.is_empty() {
            return "[]".into();
        }
        let rows = self.elements.chunks(self.elements.len() / count);
        let rows = rows.map(|row| Self { shape: inner.to_vec(), elements: row.to_vec() }.text());
        format!("[{}]", Vec::from_iter(rows).join(", "))
    }

    /// The element at a position of any shape that it broadcasts to.
    fn at(&self, position: &[usize]) -> f64 {
        let own = &position[position.len() - self.shape.len()..];
        self.elements[zip(&self.shape, own).fold(0, |offset, (size, i)| offset * size + i % size)]
    }

    fn reshaped(self, shape: Vec<usize>) -> Self {
        let elements = self.elements.into_iter().cycle().take(shape.iter().product()).collect();
        Self { shape, elements }
    }

    fn reduced(&self, axis: Option<usize>, combine: fn(f64, f64) -> f64) -> Self {
        let Some(axis) = axis else {
            return scalar(self.elements.iter().copied().reduce(combine).unwrap());
        };
        let with = |at: &[usize], i| [&at[..axis], &[i], &at[axis + 1..]].concat();
        let along =
            |at: &[usize]| (0..self.shape[axis]).map(|i| self.at(&with(at, i))).reduce(combine);
        tabulate(with(&self.shape, 1), |at| along(at).unwrap())
    }

    fn times(&self, other: &Self) -> Self {
        let (depth, has_columns) = (*self.shape.last().unwrap(), other.shape.len() > 1);
        let batch = |it: &Self| it.shape[..it.shape.len().saturating_sub(2)].to_vec();
        let batch = broadcast(&batch(self), &batch(other));
        let rows = Vec::from_iter(self.shape.iter().rev().nth(1).copied());
        let columns = Vec::from_iter(other.shape.last().copied().filter(|_| has_columns));
        tabulate([&batch[..], &rows, &columns].concat(), |at| {
            let (outer, (row, column)) =
                (&at[..batch.len()], at[batch.len()..].split_at(rows.len()));
            let term = |k| {
                self.at(&[outer, row, &[k]].concat()) * other.at(&[outer, &[k], column].concat())
            };
            (0..depth).map(term).sum()
        })
    }
}

fn scalar(number: f64) -> Tensor {
    Tensor { shape: Vec::new(), elements: vec![number] }
}

fn tabulate(shape: Vec<usize>, element: impl Fn(&[usize]) -> f64) -> Tensor {
    Tensor { elements: positions(&shape).iter().map(|at| element(at)).collect(), shape }
}

fn positions(shape: &[usize]) -> Vec<Vec<usize>> {
    shape.iter().fold(vec![Vec::new()], |all, &size| {
        all.iter().flat_map(|start| (0..size).map(move |i| [&start[..], &[i]].concat())).collect()
    })
}

fn broadcast(x: &[usize], y: &[usize]) -> Vec<usize> {
    let size = |shape: &[usize], from_end| shape.iter().rev().nth(from_end).copied().unwrap_or(1);
    (0..x.len().max(y.len())).rev().map(|i| size(x, i).max(size(y, i))).collect()
}

fn reversed(numbers: &[usize]) -> Vec<usize> {
    numbers.iter().rev().copied().collect()
}
