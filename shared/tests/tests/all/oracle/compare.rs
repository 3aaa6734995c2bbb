//! Holding a compiled run against an interpreted one.

use std::fmt::{self, Display};

use mountain_goat_bridge::{Error, Registry, parse};
use mountain_goat_driver::Source;
use mountain_goat_interpreter::{Datum, Interpreter, Liberties, Tensor};
use mountain_goat_runtime::{Printed, Run, Target};

use super::Route;
use crate::support::run;

pub const FILE: &str = "test.mlir";

/// Agreement, or the first difference.
pub type Verdict = Result<(), String>;

/// What the interpreter makes of a program.
pub struct Expected {
    pub printed: Vec<Tensor>,
    /// What `@main` returns, or the check that fails.
    pub outcome: Result<Option<i32>, Error>,
}

impl Expected {
    pub fn of(program: &str, liberties: Liberties) -> Self {
        let context = Registry::new().dialect(mg::DIALECT).context();
        let module = parse(&context, FILE, program).unwrap_or_else(|it| panic!("{it}\n{program}"));
        let mut interpreter = Interpreter::new(&module, liberties);
        let outcome = interpreter.call("main", Vec::new()).map(|results| match results[..] {
            [Datum::Integer(number)] => Some(number as i32),
            _ => None,
        });
        Self { printed: interpreter.printed().to_vec(), outcome }
    }
}

/// Everything but the place of an error.
impl Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for tensor in &self.printed {
            write!(f, "{:?}:", tensor.sizes())?;
            tensor.elements().iter().try_for_each(|element| write!(f, " {element}"))?;
            writeln!(f)?;
        }
        write!(f, "{:?}", self.outcome.as_ref().map_err(|error| &error.message))
    }
}

/// Compiles and runs a program, and compares all that it does.
pub fn compiled(
    route: &Route,
    program: &str,
    target: impl Into<Target>,
    expected: &Expected,
) -> Verdict {
    ran(
        run(&route.chapter, &Source::new(FILE, program).unwrap(), target),
        route.terms.frees,
        expected,
    )
}

/// Compares how a run has ended, and what it has printed.
pub fn ran(
    (outcome, printed): (Result<Run, Error>, Vec<Printed>),
    must_free: bool,
    expected: &Expected,
) -> Verdict {
    match (&outcome, &expected.outcome) {
        (Ok(run), Ok(result)) if run.result == *result => {
            if must_free && run.frees != run.allocations {
                return Err(format!("frees {} of {} buffers", run.frees, run.allocations));
            }
        }
        (Err(error), Err(wanted)) if error.place == wanted.place => {}
        (outcome, wanted) => return Err(format!("ends with {outcome:?}, not {wanted:?}")),
    }
    prints(&printed, &expected.printed)
}

pub fn prints(printed: &[Printed], expected: &[Tensor]) -> Verdict {
    if printed.len() != expected.len() {
        return Err(format!("prints {} tensors, not {}", printed.len(), expected.len()));
    }
    for (number, (Printed { sizes, values }, tensor)) in printed.iter().zip(expected).enumerate() {
        if sizes != tensor.sizes() || values.len() != tensor.elements().len() {
            return Err(format!("print {number} has sizes {sizes:?}, not {:?}", tensor.sizes()));
        }
        for (position, (&value, range)) in values.iter().zip(tensor.elements()).enumerate() {
            if !range.contains(value) {
                return Err(format!("print {number} has {value:?} at {position}, not {range}"));
            }
        }
    }
    Ok(())
}
