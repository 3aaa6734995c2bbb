//! Random Toy programs against central differences. `ORACLE_CASES` and `ORACLE_SEED` choose how many,
//! and which.

use fastrand::Rng;
use mountain_goat_driver::Source;
use mountain_goat_tensor::{Tensor, TensorType};

use super::{assert_slopes, call, floats, noise};
use crate::support::{Shell, setting, targets};

/// The entries that are compared: each has a gradient of the one before.
const ENTRIES: &str = "
struct Both { var a; var b; }
def value(Both p, n) { return mean(f0(p.a, p.b, n)); }
def slopes(Both p, n) { return grad(value)(p, n); }
def steepness(Both p, n) { var g = slopes(p, n); return sum(sin(g.a) + g.b * p.a); }
def curves(Both p, n) { return grad(steepness)(p, n); }
";
const FUNCTIONS: usize = 3;

#[test]
fn gradients_agree() {
    let (first, targets) = (u64::from(setting("ORACLE_SEED", 0)) << 16, targets());
    for (seed, target) in
        (first..).take(setting("ORACLE_CASES", 24) as usize).zip(targets.iter().cycle())
    {
        let (text, inputs) = case(seed);
        let types = Vec::from_iter(inputs.iter().map(|input| TensorType::of(input.view())));
        let source = Source::new("f.toy", &*text).unwrap();
        let compile = |entry| {
            ch14::compile_for(&source, entry, &types, target)
                .unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"))
        };
        let orders = [("value", "slopes"), ("steepness", "curves")];
        for (value, slopes) in orders.into_iter().take(if seed % 3 == 0 { 2 } else { 1 }) {
            let gradients = call(&compile(slopes), &inputs);
            assert_slopes(
                &format!("`{slopes}` of seed {seed}:\n{text}"),
                (&compile(value), &inputs),
                &gradients,
                9,
            );
        }
    }
}

/// Under `-g` no call is inlined, so each gets a backward function.
#[test]
fn gradients_through_calls_agree() {
    let first = (1 << 32) + (u64::from(setting("ORACLE_SEED", 0)) << 16);
    for seed in (first..).take(setting("ORACLE_CASES", 6) as usize) {
        let ((text, inputs), shell) = (case(seed), Shell::new());
        let (value, slopes) =
            if seed % 3 == 0 { ("steepness", "curves") } else { ("value", "slopes") };
        let mut command = format!("ch14 f.toy -g -O1 --entry {slopes} --output out");
        for (index, input) in inputs.iter().enumerate() {
            shell.write(&format!("{index}.npy"), mountain_goat_tensor::npy::write(input.view()));
            command += &format!(" --input {index}.npy");
        }
        shell.write("f.toy", &text).stdout(&command);
        let read = |index| {
            mountain_goat_tensor::npy::read(
                &std::fs::read(shell.path(&format!("out/output_{index}.npy"))).unwrap(),
            )
        };
        let types = Vec::from_iter(inputs.iter().map(|input| TensorType::of(input.view())));
        let value = ch14::compile(&text, value, &types).unwrap();
        assert_slopes(
            &format!("seed {seed}:\n{text}"),
            (&value, &inputs),
            &[0, 1].map(|it| read(it).unwrap()),
            9,
        );
    }
}

/// A program, two matrices to differentiate by, and a bound for its loops.
fn case(seed: u64) -> (String, [Tensor; 3]) {
    let mut writer = Writer { dice: Rng::with_seed(seed), function: 0, indices: Vec::new() };
    let functions: String = (0..FUNCTIONS).map(|function| writer.function(function)).collect();
    let dice = &mut writer.dice;
    let inputs =
        [noise(&[3, 3], dice), noise(&[3, 3], dice), Tensor::scalar(f64::from(dice.u8(2..=3)))];
    (format!("# For {:?}\n{functions}{ENTRIES}", inputs.each_ref().map(floats)), inputs)
}

/// Every variable is a matrix of 3 by 3. `c` starts as a constant, so it is active only from some point on.
struct Writer {
    dice: Rng,
    function: usize,
    /// Those of the loops around the place.
    indices: Vec<String>,
}

impl Writer {
    fn function(&mut self, function: usize) -> String {
        self.function = function;
        let (body, result) = (self.block(2), self.matrix(1));
        format!(
            "def f{function}(a, b, n) {{\nvar c = cos(reshape(arange(9), [3, 3]));\n{body}return a * b + c + {result};\n}}\n"
        )
    }

    fn block(&mut self, depth: usize) -> String {
        (0..self.dice.usize(1..=3)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        let (name, value) = (self.pick(&["a", "b", "c"]), self.matrix(2));
        match self.dice.usize(..if depth == 0 { 6 } else { 10 }) {
            0 => format!("{name}[{}] = sin({value})[{}];", self.index(), self.index()),
            1 => format!("{name}[1:, {}] = sin({value})[0, :2];", self.index()),
            2 => format!("{name} = {};", self.pick(&["a", "b", "c"])),
            3 if self.function + 1 < FUNCTIONS => {
                let callee = self.dice.usize(self.function + 1..FUNCTIONS);
                format!(
                    "{name} = tanh(f{callee}(sin({value}), {}, n) / 4);",
                    self.pick(&["a", "b", "c"])
                )
            }
            3..6 => format!("{name} = sin({value});"),
            6 | 7 => {
                let condition = self.pick(&["sum(a) > 0.1", "b[0, 1] < c[2, 0] + 0.1", "n > 2"]);
                format!(
                    "if {condition} {{\n{}}} else {{\n{}}}",
                    self.block(depth - 1),
                    self.block(depth - 1)
                )
            }
            _ => {
                let (index, start) =
                    (format!("i{}", self.indices.len()), self.pick(&["0", "0", "1", "n"]));
                let end = self.dice.choice(
                    self.indices.iter().map(String::as_str).chain(["n", "3"]).collect::<Vec<_>>(),
                );
                let head = format!("for {index} in {start}..{}", end.unwrap());
                self.indices.push(index);
                let body = self.block(depth - 1);
                self.indices.pop();
                format!("{head} {{\n{body}}}")
            }
        }
    }

    fn matrix(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.pick(&["a", "b", "c"]).to_owned();
        }
        let form = self.pick(&[
            "X + Y",
            "X - 2 * Y",
            "X * Y",
            "X / (2 + sin(Y))",
            "X @ Y / 2",
            "-transpose(X)",
            "tanh(X)",
            "exp(cos(X))",
            "log(2 + sin(X))",
            "sqrt(1 + abs(X + 0.1))",
            "relu(X + 0.1)",
            "where(X > 0.1, log(X), Y)",
            "X * sum(Y, 0)",
            "X - max(Y, 1)",
            "X * mean(Y) + min(X)",
            "X[I] * Y",
            "X[::-1]",
            "X[:, [2, 0, 2]]",
            "[X[1], Y[:, I], X[2] * Y[0, 0]]",
            "X + Y[::2, ::2][1, I * 0]",
            "conv(reshape(X, [1, 1, 3, 3]), reshape(Y, [1, 1, 3, 3]), 1, 1)[0, 0] / 3",
            "X * max_pool(reshape(Y, [1, 3, 3]), 2)[0]",
            "X * uniform([3, 3], I)",
        ]);
        let (x, y) = (self.matrix(depth - 1), self.matrix(depth - 1));
        format!("({})", form.replace('I', &self.index()).replace('X', &x).replace('Y', &y))
    }

    fn index(&mut self) -> String {
        let all =
            Vec::from_iter(self.indices.iter().map(String::as_str).chain(["1", "(n - 1)", "-1"]));
        all[self.dice.usize(..all.len())].to_owned()
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.dice.usize(..choices.len())]
    }
}
