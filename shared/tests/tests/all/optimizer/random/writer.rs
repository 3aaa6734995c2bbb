//! Writes a program's text, and beside it the closures that do the same in Rust.
//!
//! Every variable is a square matrix of the type `!t`. Other shapes occur within one statement.

use std::collections::HashMap;
use std::fmt::{self, Display, Write};
use std::mem::take;
use std::rc::Rc;

use super::matrix::Matrix;

pub struct Program {
    /// It has an `@f` that takes the inputs.
    pub text: String,
    pub inputs: Vec<Matrix>,
    pub results: Vec<Matrix>,
    size: usize,
}

#[derive(Clone, Copy)]
pub enum Sizes {
    Small,
    Large,
}

/// An SSA value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(usize);

/// The values of a running program.
#[derive(Default)]
pub struct State {
    pub matrices: HashMap<Name, Matrix>,
    pub indices: HashMap<Name, usize>,
}

/// What some statements do.
#[derive(Clone, Default)]
pub struct Action(Vec<Rc<Step>>);

type Step = dyn Fn(&mut State);

pub struct Writer {
    pub dice: fastrand::Rng,
    pub size: usize,
    /// The size as a type has it.
    pub declared: String,
    /// The variables in scope, and the indices of the loops around.
    pub matrices: Vec<Name>,
    pub indices: Vec<Name>,
    pub depth: usize,
    pub text: String,
    pub functions: String,
    action: Action,
    names: usize,
}

const PRELUDE: &str = "
#same = affine_map<(i, j) -> (i, j)>
#swapped = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>
";

impl Program {
    pub fn random(seed: u64, sizes: Sizes) -> Self {
        let mut dice = fastrand::Rng::with_seed(seed);
        let size = match sizes {
            Sizes::Small => dice.usize(2..20),
            Sizes::Large => dice.usize(257..270),
        };
        let declared = if dice.bool() { size.to_string() } else { "?".into() };
        let inputs: Vec<_> =
            (0..3).map(|_| Matrix::new(size, size, |_, _| dice.i8(-3..4).into())).collect();
        let (matrices, indices, text, functions, action) = Default::default();
        let mut writer = Writer {
            dice,
            size,
            declared,
            matrices,
            indices,
            depth: 0,
            text,
            functions,
            action,
            names: 0,
        };

        let (arguments, results, action) = writer.function("@f", inputs.len());
        let mut state = State {
            matrices: arguments.into_iter().zip(inputs.clone()).collect(),
            ..State::default()
        };
        action.run(&mut state);
        let Writer { declared, functions, .. } = writer;
        let text = format!("!t = tensor<{declared}x{declared}xf32>{PRELUDE}{functions}");
        Self { text, inputs, results: state.get(&results), size }
    }

    /// A `@main` that prints what `@f` makes of the inputs.
    pub fn main(&self) -> String {
        let (mut text, exact) =
            ("func.func @main() {\n".to_owned(), format!("tensor<{0}x{0}xf32>", self.size));
        for (i, input) in self.inputs.iter().enumerate() {
            let rows: Vec<_> = input.elements.chunks(self.size).collect();
            _ = writeln!(
                text,
                "%k{i} = arith.constant dense<{rows:?}> : {exact}\n%a{i} = tensor.cast %k{i} : {exact} to !t"
            );
        }
        let count = self.results.len();
        _ = writeln!(
            text,
            "%r:{count} = call @f(%a0, %a1, %a2) : ({}) -> ({})",
            types(3),
            types(count)
        );
        (0..count).for_each(|i| _ = writeln!(text, "mg.print %r#{i} : !t"));
        text + "return }"
    }
}

impl Writer {
    pub fn name(&mut self) -> Name {
        self.names += 1;
        Name(self.names)
    }

    pub fn names(&mut self, count: usize) -> Vec<Name> {
        (0..count).map(|_| self.name()).collect()
    }

    /// A variable in scope, more often a recent one.
    pub fn pick(&mut self) -> Name {
        let count = self.matrices.len();
        self.matrices[self.dice.usize(..count).max(self.dice.usize(..count))]
    }

    pub fn picks(&mut self, count: usize) -> Vec<Name> {
        (0..count).map(|_| self.pick()).collect()
    }

    pub fn line(&mut self, text: impl Display) {
        _ = writeln!(self.text, "{text}");
    }

    pub fn act(&mut self, action: impl Fn(&mut State) + 'static) {
        self.action.0.push(Rc::new(action));
    }

    /// Writes a few statements with more variables in scope, and picks so many to hand on.
    pub fn block(&mut self, arguments: &[Name], count: usize) -> (Vec<Name>, Action) {
        let (outer, scope) = (take(&mut self.action), self.matrices.len());
        self.matrices.extend(arguments);
        self.depth += 1;
        for _ in 0..self.dice.usize(if self.depth == 1 { 2..7 } else { 0..4 }) {
            if self.depth < 4 && self.dice.usize(..self.depth + 1) == 0 {
                self.control()
            } else {
                self.op()
            }
        }
        let results = self.picks(count);
        self.depth -= 1;
        self.matrices.truncate(scope);
        (results, std::mem::replace(&mut self.action, outer))
    }

    /// Writes a function, and gives its arguments, what it returns, and what it does.
    pub fn function(&mut self, header: &str, inputs: usize) -> (Vec<Name>, Vec<Name>, Action) {
        let outer = (take(&mut self.text), take(&mut self.matrices), take(&mut self.indices));
        let (arguments, count) = (self.names(inputs), self.dice.usize(1..4));
        let parameters: Vec<_> = arguments.iter().map(|name| format!("{name}: !t")).collect();
        self.line(format!(
            "func.func {header}({}) -> ({}) {{",
            parameters.join(", "),
            types(count)
        ));
        (0..4)
            .for_each(|number| self.line(format!("%c{number} = arith.constant {number} : index")));
        self.line(format!("%n = tensor.dim {} , %c0 : !t", arguments[0]));
        self.line("%zero = arith.constant 0.0 : f32\n%seven = arith.constant 7.0 : f32");
        let (results, action) = self.block(&arguments, count);
        self.line(format!("return {} : {}\n}}", list(&results), types(count)));
        self.functions += &take(&mut self.text);
        (self.text, self.matrices, self.indices) = outer;
        (arguments, results, action)
    }
}

impl State {
    pub fn get(&self, names: &[Name]) -> Vec<Matrix> {
        names.iter().map(|name| self.matrices[name].clone()).collect()
    }

    /// All at once, so that two may change places.
    pub fn assign(&mut self, to: &[Name], from: &[Name]) {
        let values = self.get(from);
        self.matrices.extend(to.iter().copied().zip(values));
    }
}

impl Action {
    pub fn run(&self, state: &mut State) {
        self.0.iter().for_each(|statement| statement(state));
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "%v{}", self.0)
    }
}

pub fn list(names: &[Name]) -> String {
    Vec::from_iter(names.iter().map(Name::to_string)).join(", ")
}

pub fn types(count: usize) -> String {
    vec!["!t"; count].join(", ")
}
