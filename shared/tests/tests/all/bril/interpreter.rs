//! A plain interpreter of Bril without `get`, `set` and `undef`. It shares only the parser with the
//! compilers.

use std::collections::HashMap;

use ch11::syntax::{Code, Instruction, Literal, Program};

#[derive(Debug, Default)]
pub struct Run {
    /// Integers and Booleans are as Bril prints them.
    pub printed: String,
    pub failure: Option<&'static str>,
    pub instructions: usize,
}

#[derive(Clone, Copy, Debug)]
enum Value {
    Int(i64),
    Bool(bool),
    Float(f64),
    Char(char),
    /// An allocation's number, and an offset.
    Pointer(usize, i64),
}

use Value::{Bool, Char, Float, Int, Pointer};

type Outcome<T> = Result<T, &'static str>;

pub fn run(program: &Program, arguments: &[i64]) -> Run {
    let mut machine = Machine { program, heap: Vec::new(), run: Run::default() };
    let outcome = machine.call("main", arguments.iter().copied().map(Int).collect());
    let leak = machine.heap.iter().any(Option::is_some).then_some("leak");
    Run { failure: outcome.err().or(leak), ..machine.run }
}

struct Machine<'p> {
    program: &'p Program,
    heap: Vec<Option<Vec<Option<Value>>>>,
    run: Run,
}

impl Machine<'_> {
    fn call(&mut self, name: &str, arguments: Vec<Value>) -> Outcome<Option<Value>> {
        let function = self.program.functions.iter().find(|it| it.name == name).unwrap();
        let find = |label: &String| {
            function
                .code
                .iter()
                .position(|it| matches!(it, Code::Label(it, _) if it == label))
                .unwrap()
        };
        let mut variables: HashMap<_, _> =
            function.args.iter().map(|it| &it.0).zip(arguments).collect();
        let (mut next, mut result) = (0, None);
        while let Some(line) = function.code.get(next) {
            next += 1;
            let Code::Instruction(it) = line else { continue };
            self.run.instructions += 1;
            assert!(self.run.instructions < 10_000_000, "the program does not end");
            let operands = it.args.iter().map(|it| variables.get(it).copied().ok_or("undefined"));
            match (&*it.op, &operands.collect::<Outcome<Vec<_>>>()?[..]) {
                ("jmp", _) => next = find(&it.labels[0]),
                ("br", &[Bool(holds)]) => next = find(&it.labels[usize::from(!holds)]),
                ("ret", operands) => (result, next) = (operands.first().copied(), usize::MAX),
                (_, operands) => {
                    variables.extend(it.dest.as_ref().zip(self.execute(it, operands)?))
                }
            }
        }
        if function.r#type.is_some() && result.is_none() { Err("no result") } else { Ok(result) }
    }

    fn execute(&mut self, it: &Instruction, operands: &[Value]) -> Outcome<Option<Value>> {
        match (&*it.op, operands) {
            ("call", _) => return self.call(&it.funcs[0], operands.to_vec()),
            ("nop", _) => {}
            ("print", _) => {
                self.run.printed += &(Vec::from_iter(operands.iter().map(show)).join(" ") + "\n")
            }
            ("alloc", &[Int(count)]) => {
                self.heap.push(Some(vec![
                    None;
                    Some(count).filter(|&it| it > 0).ok_or("size")? as usize
                ]));
                return Ok(Some(Pointer(self.heap.len() - 1, 0)));
            }
            ("free", &[Pointer(block, offset)]) => {
                _ = self.heap[block].take_if(|_| offset == 0).ok_or("free")?
            }
            ("store", &[pointer, value]) => *self.cell(pointer)? = Some(value),
            ("load", &[pointer]) => return self.cell(pointer)?.ok_or("uninitialized").map(Some),
            (name, _) => return compute(name, it.value, operands).map(Some),
        }
        Ok(None)
    }

    fn cell(&mut self, pointer: Value) -> Outcome<&mut Option<Value>> {
        let Pointer(block, offset) = pointer else { panic!("{pointer:?} is no pointer") };
        self.heap[block].as_mut().ok_or("freed")?.get_mut(offset as usize).ok_or("bounds")
    }
}

fn compute(name: &str, literal: Option<Literal>, operands: &[Value]) -> Outcome<Value> {
    Ok(match (name, operands) {
        ("const", []) => match literal.unwrap() {
            Literal::Int(x) => Int(x),
            Literal::Bool(x) => Bool(x),
            Literal::Float(x) => Float(x),
            Literal::Char(x) => Char(x),
        },
        ("id", &[x]) => x,
        ("add", &[Int(x), Int(y)]) => Int(x.wrapping_add(y)),
        ("sub", &[Int(x), Int(y)]) => Int(x.wrapping_sub(y)),
        ("mul", &[Int(x), Int(y)]) => Int(x.wrapping_mul(y)),
        ("div", &[_, Int(0)]) => return Err("division"),
        ("div", &[Int(x), Int(y)]) => Int(x.wrapping_div(y)),
        ("eq", &[Int(x), Int(y)]) => Bool(x == y),
        ("lt", &[Int(x), Int(y)]) => Bool(x < y),
        ("gt", &[Int(x), Int(y)]) => Bool(x > y),
        ("le", &[Int(x), Int(y)]) => Bool(x <= y),
        ("ge", &[Int(x), Int(y)]) => Bool(x >= y),
        ("and", &[Bool(x), Bool(y)]) => Bool(x & y),
        ("or", &[Bool(x), Bool(y)]) => Bool(x | y),
        ("not", &[Bool(x)]) => Bool(!x),
        ("fadd", &[Float(x), Float(y)]) => Float(x + y),
        ("fsub", &[Float(x), Float(y)]) => Float(x - y),
        ("fmul", &[Float(x), Float(y)]) => Float(x * y),
        ("fdiv", &[Float(x), Float(y)]) => Float(x / y),
        ("feq", &[Float(x), Float(y)]) => Bool(x == y),
        ("flt", &[Float(x), Float(y)]) => Bool(x < y),
        ("fge", &[Float(x), Float(y)]) => Bool(x >= y),
        ("cle", &[Char(x), Char(y)]) => Bool(x <= y),
        ("char2int", &[Char(x)]) => Int(x as i64),
        ("int2char", &[Int(x)]) => {
            Char(x.try_into().ok().and_then(char::from_u32).ok_or("character")?)
        }
        ("ptradd", &[Pointer(block, offset), Int(step)]) => {
            Pointer(block, offset.wrapping_add(step))
        }
        _ => panic!("the interpreter has no `{name}` of {operands:?}"),
    })
}

fn show(value: &Value) -> String {
    match value {
        Int(number) => number.to_string(),
        Bool(truth) => truth.to_string(),
        other => format!("{other:?}"),
    }
}
