//! Writes random Toy programs whose shapes fit. All their numbers stay small and whole, so that no
//! order of additions can change a result or a branch.

use fastrand::Rng;

const PRELUDE: &str = "struct Pair { var a; var b; }
struct Nest { Pair p; var c; }
def tame(x) { return where(abs(x) < 20, x, 3); }
def swap(Pair p) { return {p.b, p.a}; }
";

type Shape = Vec<usize>;

#[derive(Clone)]
enum Kind {
    Tensor(Shape),
    Pair(Shape, Shape),
    Nest(Shape, Shape, Shape),
}

#[derive(Clone)]
struct Variable {
    name: String,
    kind: Kind,
    /// A loop's counter must be left alone.
    is_fixed: bool,
}

struct Writer {
    random: Rng,
    variables: Vec<Variable>,
    /// What each function so far takes and returns.
    functions: Vec<(Vec<Kind>, Kind)>,
    names: usize,
}

pub fn program(seed: u64) -> String {
    let (variables, functions) = Default::default();
    let mut writer = Writer { random: Rng::with_seed(seed), variables, functions, names: 0 };
    let functions: String = (0..writer.random.usize(..4)).map(|_| writer.function()).collect();
    writer.variables.clear();
    let body: String = (0..6).map(|_| writer.statement(2)).collect();
    let names = Vec::from_iter(writer.variables.iter().map(|it| &*it.name).chain(["0"]));
    format!("{PRELUDE}{functions}def main() {{\n{body}print({});\n}}\n", names.join(", "))
}

impl Writer {
    fn function(&mut self) -> String {
        self.variables.clear();
        let (kinds, result) =
            (Vec::from_iter((0..self.random.usize(1..3)).map(|_| self.kind())), self.kind());
        let parameters = Vec::from_iter(kinds.iter().map(|kind| self.declare(kind.clone(), false)));
        let mut body = self.statement(1);
        if self.random.bool() {
            body += &format!("if {} {{ return {}; }}\n", self.condition(), self.value(&result));
        }
        body += &self.statement(1);
        let (number, returned) = (self.functions.len(), self.value(&result));
        self.functions.push((kinds, result));
        format!("def f{number}({}) {{\n{body}return {returned};\n}}\n", parameters.join(", "))
    }

    fn statement(&mut self, depth: usize) -> String {
        let assignable = self.places(true);
        match self.random.usize(..if depth == 0 { 7 } else { 11 }) {
            2.. if assignable.is_empty() => self.declaration(),
            0 => self.declaration(),
            1 if !self.functions.is_empty() => {
                let number = self.random.usize(..self.functions.len());
                let (call, kind) = (self.call(number), self.functions[number].1.clone());
                format!("{} = {call};\n", self.declare(kind, false))
            }
            1 => self.declaration(),
            2 | 3 => {
                let (place, shape) = self.pick(&assignable);
                format!("{place} = {};\n", self.value(&Kind::Tensor(shape)))
            }
            4 => {
                let (place, shape) = self.pick(&assignable);
                let (subscripts, part) = self.part_of(&shape);
                let part = self.narrower(&part);
                format!("{place}{subscripts} = {};\n", self.value(&Kind::Tensor(part)))
            }
            5 => {
                let free = Vec::from_iter(self.variables.iter().filter(|it| !it.is_fixed).cloned());
                let Variable { name, kind, .. } = self.pick(&free);
                format!("{name} = {};\n", self.value(&kind))
            }
            6 => format!("print({});\n", self.pick(&assignable).0),
            7 | 8 => {
                let (start, scope) = (self.random.i32(-1..2), self.variables.len());
                let end = match self.random.bool() {
                    true => self.random.usize(..4).to_string(),
                    false => format!("min([3, tame({})])", self.expression(&[], 1)),
                };
                let index = self.declare(Kind::Tensor(Vec::new()), true).replace("var ", "");
                format!("for {index} in {start}..{end} {}", self.block(depth, scope))
            }
            9 => {
                let counter = self.declare(Kind::Tensor(Vec::new()), true).replace("var ", "");
                let (test, scope) = (self.condition(), self.variables.len());
                let body = self.block(depth, scope).replacen(
                    '{',
                    &format!("{{ {counter} = {counter} + 1;"),
                    1,
                );
                format!("var {counter} = 0;\nwhile {counter} < 1 | {counter} < 3 & ({test}) {body}")
            }
            _ => {
                let (test, scope) = (self.condition(), self.variables.len());
                let then = self.block(depth, scope);
                match self.random.bool() {
                    true => format!("if {test} {then}"),
                    false => format!("if {test} {then}else {}", self.block(depth, scope)),
                }
            }
        }
    }

    /// Afterwards only so many variables are left.
    fn block(&mut self, depth: usize, scope: usize) -> String {
        let body: String =
            (0..self.random.usize(1..4)).map(|_| self.statement(depth - 1)).collect();
        self.variables.truncate(scope);
        format!("{{\n{body}}}\n")
    }

    fn declaration(&mut self) -> String {
        let kind = self.kind();
        let value = self.value(&kind);
        format!("{} = {value};\n", self.declare(kind, false))
    }

    fn declare(&mut self, kind: Kind, is_fixed: bool) -> String {
        self.names += 1;
        let word = match kind {
            Kind::Tensor(_) => "var",
            Kind::Pair(..) => "Pair",
            Kind::Nest(..) => "Nest",
        };
        self.variables.push(Variable { name: format!("v{}", self.names), kind, is_fixed });
        format!("{word} v{}", self.names)
    }

    /// Each variable or field that is a tensor, with its shape.
    fn places(&self, to_assign: bool) -> Vec<(String, Shape)> {
        let places = |Variable { name, kind, .. }: &Variable| {
            let fields = match kind.clone() {
                Kind::Tensor(shape) => vec![("", shape)],
                Kind::Pair(a, b) => vec![(".a", a), (".b", b)],
                Kind::Nest(a, b, c) => vec![(".p.a", a), (".p.b", b), (".c", c)],
            };
            Vec::from_iter(
                fields.into_iter().map(|(field, shape)| (format!("{name}{field}"), shape)),
            )
        };
        self.variables.iter().filter(|it| !(to_assign && it.is_fixed)).flat_map(places).collect()
    }

    fn value(&mut self, kind: &Kind) -> String {
        let mut tensor = |shape: &Shape| match self.random.usize(..4) {
            0 => self.leaf(shape),
            _ => format!("tame({})", self.expression(shape, 2)),
        };
        match kind {
            Kind::Tensor(shape) => tensor(shape),
            Kind::Pair(a, b) => format!("{{{}, {}}}", tensor(a), tensor(b)),
            Kind::Nest(a, b, c) => {
                format!("{{swap({{{}, {}}}), {}}}", tensor(b), tensor(a), tensor(c))
            }
        }
    }

    fn call(&mut self, number: usize) -> String {
        let arguments =
            Vec::from_iter(self.functions[number].0.clone().iter().map(|it| self.value(it)));
        format!("f{number}({})", arguments.join(", "))
    }

    fn condition(&mut self) -> String {
        let operator = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
        format!("{} {operator} {}", self.expression(&[], 1), self.expression(&[], 0))
    }

    fn expression(&mut self, shape: &[usize], depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(shape) };
        let (rank, extra) = (shape.len(), self.random.usize(1..5));
        let with = |axis: usize, size| [&shape[..axis], &[size], &shape[axis + 1..]].concat();
        match self.random.usize(..12) {
            0..3 => {
                let (operator, narrow) = (self.pick(&["+", "-", "*"]), self.narrower(shape));
                let mut operands = [self.expression(shape, depth), self.expression(&narrow, depth)];
                self.random.shuffle(&mut operands);
                format!("({} {operator} {})", operands[0], operands[1])
            }
            3 => format!("{}({})", self.pick(&["-", "abs", "relu"]), self.expression(shape, depth)),
            4 => {
                let (test, other) = (self.narrower(shape), self.narrower(shape));
                let [test, x, y] = [&test, shape, &other].map(|it| self.expression(it, depth));
                format!("where({}({test} > 0), floor({x} / 2), {y})", self.pick(&["", "!"]))
            }
            5 => {
                let reversed = Vec::from_iter(shape.iter().rev().copied());
                format!("transpose({})", self.expression(&reversed, depth))
            }
            6 => {
                format!("reshape({}, {shape:?})", self.expression(&[shape.iter().product()], depth))
            }
            7 => {
                let function = self.pick(&["sum", "max", "min"]);
                match shape.iter().position(|&size| size == 1) {
                    Some(axis) => format!(
                        "{function}({}, {axis})",
                        self.expression(&with(axis, extra), depth)
                    ),
                    None => format!(
                        "({function}({}) + {})",
                        self.expression(&[extra, 2], depth),
                        self.leaf(shape)
                    ),
                }
            }
            8 => {
                let (left, right) = match rank {
                    0 => (vec![extra], vec![extra]),
                    1 if self.random.bool() => (vec![extra], vec![extra, shape[0]]),
                    1 => (vec![shape[0], extra], vec![extra]),
                    _ => (
                        with(rank - 1, extra),
                        [self.narrower(&shape[..rank - 2]), vec![extra, shape[rank - 1]]].concat(),
                    ),
                };
                format!("({} @ {})", self.expression(&left, depth), self.expression(&right, depth))
            }
            9 if rank > 0 && shape[0] < 4 => {
                let items =
                    Vec::from_iter((0..shape[0]).map(|_| self.expression(&shape[1..], depth)));
                format!("[{}]", items.join(", "))
            }
            10 if rank > 0 => {
                let indices = Vec::from_iter(
                    (0..shape[0]).map(|_| self.random.i64(-(extra as i64)..extra as i64)),
                );
                format!("({})[{indices:?}]", self.expression(&with(0, extra), depth))
            }
            _ => {
                let (mut whole, mut subscripts) = (vec![extra], vec![self.index(extra)]);
                for &size in shape {
                    let (subscript, size) = self.pick(&[
                        ("1:-1", size + 2),
                        ("::-1", size),
                        ("::2", 2 * size),
                        (":", size),
                    ]);
                    whole.push(size);
                    subscripts.push(subscript.into());
                }
                format!("({})[{}]", self.expression(&whole, depth), subscripts.join(", "))
            }
        }
    }

    fn leaf(&mut self, shape: &[usize]) -> String {
        let places = self.places(false);
        let fitting = Vec::from_iter(places.iter().filter(|it| it.1 == shape).cloned());
        let literal = self.literal(shape);
        match self.random.usize(..4) {
            0 => literal,
            _ if !fitting.is_empty() => self.pick(&fitting).0,
            1 if !places.is_empty() => {
                format!("({literal} + max({}) - size({0}))", self.pick(&places).0)
            }
            _ => literal,
        }
    }

    fn literal(&mut self, shape: &[usize]) -> String {
        let [size, inner @ ..] = shape else { return self.random.i32(-3..5).to_string() };
        format!("[{}]", Vec::from_iter((0..*size).map(|_| self.literal(inner))).join(", "))
    }

    /// Subscripts, and the shape that they give.
    fn part_of(&mut self, shape: &[usize]) -> (String, Shape) {
        let (mut subscripts, mut part) = (Vec::new(), Vec::new());
        for &size in shape {
            let slices =
                [("1:", size - 1), (":-1", size - 1), ("::-2", size.div_ceil(2)), (":9", size)];
            match self.pick(&slices) {
                (slice, count @ 1..) if self.random.bool() => {
                    subscripts.push(slice.into());
                    part.push(count);
                }
                _ => subscripts.push(self.index(size)),
            }
        }
        (
            if shape.is_empty() { String::new() } else { format!("[{}]", subscripts.join(", ")) },
            part,
        )
    }

    fn index(&mut self, size: usize) -> String {
        let [x, y] = [(); 2].map(|()| self.random.i64(-(size as i64)..size as i64));
        if self.random.bool() {
            x.to_string()
        } else {
            format!("where({} > 0, {x}, {y})", self.leaf(&[]))
        }
    }

    /// A shape that broadcasts to another.
    fn narrower(&mut self, shape: &[usize]) -> Shape {
        let kept = &shape[self.random.usize(..=shape.len()) * self.random.usize(..2)..];
        kept.iter().map(|&size| if self.random.usize(..4) == 0 { 1 } else { size }).collect()
    }

    fn kind(&mut self) -> Kind {
        let shapes =
            [&[][..], &[], &[3], &[3], &[2, 3], &[2, 3], &[3, 3], &[2, 1], &[2, 2, 3], &[9]];
        let [a, b, c] = [(); 3].map(|()| self.pick(&shapes).to_vec());
        match self.random.usize(..6) {
            0 => Kind::Pair(a, b),
            1 => Kind::Nest(a, b, c),
            _ => Kind::Tensor(a),
        }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }
}
