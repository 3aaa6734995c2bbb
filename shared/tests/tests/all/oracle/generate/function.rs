//! A function that is being written, and the values in it.

use std::collections::HashSet;

use mountain_goat_interpreter::Precision;

use super::{Constants, Dice, Profile};

/// An SSA value, with the sizes that it will have at run time.
#[derive(Clone)]
pub struct Value {
    pub name: String,
    pub precision: Precision,
    pub sizes: Vec<usize>,
    /// For each axis, whether the type says `?`.
    pub hidden: Vec<bool>,
}

impl Value {
    pub fn r#type(&self) -> String {
        let axis = |(size, &hidden)| if hidden { "?x".to_owned() } else { format!("{size}x") };
        let axes: String = self.sizes.iter().zip(&self.hidden).map(axis).collect();
        format!("tensor<{axes}{}>", self.precision)
    }
}

/// What a result's type says of its sizes.
#[derive(Clone, Copy)]
pub enum Sizes {
    Stated,
    Hidden,
    Any,
}

pub struct Function {
    pub name: String,
    pub profile: Profile,
    pub dice: Dice,
    pub parameters: Vec<Value>,
    /// The values that a later op may use.
    pub values: Vec<Value>,
    /// The text of the functions that it calls.
    pub callees: Vec<String>,
    constants: Constants,
    /// The constants that its caller is to make.
    arguments: String,
    body: String,
    used: HashSet<String>,
    names: usize,
}

impl Function {
    pub fn new(name: String, profile: Profile, constants: Constants) -> Self {
        Self {
            name,
            profile,
            dice: Dice::new(0),
            parameters: Vec::new(),
            values: Vec::new(),
            callees: Vec::new(),
            constants,
            arguments: String::new(),
            body: String::new(),
            used: HashSet::new(),
            names: 0,
        }
    }

    /// Names a value, and leaves defining it to the caller.
    pub fn declare(&mut self, precision: Precision, sizes: &[usize], stated: Sizes) -> Value {
        let is_mixed = self.dice.one_in(3);
        let mut hide = |_| match stated {
            Sizes::Stated => false,
            Sizes::Hidden => true,
            Sizes::Any => is_mixed && !self.dice.one_in(3),
        };
        let hidden = sizes.iter().map(&mut hide).collect();
        self.declare_like(&Value { name: String::new(), precision, sizes: sizes.to_vec(), hidden })
    }

    pub fn declare_like(&mut self, model: &Value) -> Value {
        self.names += 1;
        let value = Value { name: format!("%v{}", self.names), ..model.clone() };
        self.values.push(value.clone());
        value
    }

    /// Writes a line that uses these values.
    pub fn write(&mut self, line: String, operands: &[Value]) {
        self.body += &format!("  {line}\n");
        self.used.extend(operands.iter().map(|it| it.name.clone()));
    }

    /// Writes an op with one result. `attributes` is empty or begins with a space.
    pub fn op(
        &mut self,
        op: &str,
        operands: &[Value],
        attributes: &str,
        (sizes, stated): (&[usize], Sizes),
    ) -> Value {
        let result = self.declare(operands[0].precision, sizes, stated);
        let arrow = if matches!(op, "mg.transpose" | "tensor.cast") { "to" } else { "->" };
        let signature = format!("{} {arrow} {}", types(operands), result.r#type());
        let line = format!("{} = {op} {}{attributes} : {signature}", result.name, names(operands));
        self.write(line, operands);
        result
    }

    pub fn cast(&mut self, x: Value, stated: Sizes) -> Value {
        self.op("tensor.cast", std::slice::from_ref(&x), "", (&x.sizes, stated))
    }

    pub fn constant(&mut self, precision: Precision, sizes: &[usize]) -> Value {
        let value = self.declare(precision, sizes, Sizes::Stated);
        let op = if self.dice.one_in(6) { "arith.constant" } else { "mg.constant" };
        let line =
            format!("{} = {op} dense<{}> : {}", value.name, self.elements(&value), value.r#type());
        if self.constants == Constants::InPlace {
            self.write(line, &[]);
        } else {
            self.arguments += &format!("  {line}\n");
            self.parameters.push(value.clone());
        }
        value
    }

    fn elements(&mut self, value: &Value) -> String {
        let count: usize = value.sizes.iter().product();
        let dice = &mut self.dice;
        let (is_splat, is_positive, is_wild) = (dice.one_in(6), dice.one_in(3), dice.one_in(4));
        // In a wide tensor, a few special values are enough to reach every sum.
        let rarity = 2 + count / 8;
        let mut number = || {
            let x = match is_wild && dice.one_in(rarity) {
                true => dice.special(value.precision),
                false => dice.ordinary(),
            };
            literal(value.precision, if is_positive { x.abs() } else { x })
        };
        match count {
            0 => String::new(),
            _ if is_splat => number(),
            _ => nested(&value.sizes, &mut number),
        }
    }

    pub fn print(&mut self, x: Value) {
        self.write(format!("mg.print {} : {}", x.name, x.r#type()), &[x]);
    }

    /// Makes most of the work count. The rest is dead code.
    pub fn print_unused(&mut self) {
        for (age, x) in self.values.clone().into_iter().rev().enumerate() {
            if !self.used.contains(&x.name) && (age == 0 || !self.dice.one_in(8)) {
                self.print(x);
            }
        }
    }

    /// Its text, after that of its callees.
    pub fn finish(&self, results: &[Value]) -> String {
        let Self { name, body, .. } = self;
        let parameter = |it: &Value| format!("{}: {}", it.name, it.r#type());
        let parameters = self.parameters.iter().map(parameter).collect::<Vec<_>>().join(", ");
        let end = match results {
            [] => "return".to_owned(),
            _ => format!("return {} : {}", names(results), types(results)),
        };
        let (callees, results) = (self.callees.concat(), types(results));
        format!("{callees}func.func @{name}({parameters}) -> ({results}) {{\n{body}  {end}\n}}\n")
    }

    /// Its text, and a `@main` that calls it.
    pub fn into_program(mut self) -> String {
        let (names, types) = (names(&self.parameters), types(&self.parameters));
        let call = format!("{}  call @{}({names}) : ({types}) -> ()", self.arguments, self.name);
        let main = if self.dice.one_in(4) {
            let status = format!("%status = arith.constant {} : i32", self.dice.bits() as i32);
            format!("func.func @main() -> i32 {{\n{call}\n  {status}\n  return %status : i32\n}}\n")
        } else {
            format!("func.func @main() {{\n{call}\n  return\n}}\n")
        };
        self.finish(&[]) + &main
    }
}

pub fn names(values: &[Value]) -> String {
    values.iter().map(|it| &*it.name).collect::<Vec<_>>().join(", ")
}

pub fn types(values: &[Value]) -> String {
    values.iter().map(Value::r#type).collect::<Vec<_>>().join(", ")
}

/// A number as its bits, which is how MLIR spells NaN and the infinities.
pub fn literal(precision: Precision, x: f64) -> String {
    match precision {
        Precision::F32 => format!("0x{:08X}", (x as f32).to_bits()),
        Precision::F64 => format!("0x{:016X}", x.to_bits()),
    }
}

fn nested(sizes: &[usize], number: &mut impl FnMut() -> String) -> String {
    let Some((&size, inner)) = sizes.split_first() else { return number() };
    format!("[{}]", (0..size).map(|_| nested(inner, number)).collect::<Vec<_>>().join(", "))
}
