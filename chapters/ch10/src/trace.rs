//! Capturing a function by calling it on stand-ins, which record what is done to them.

use std::panic::Location;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mountain_goat_bridge::{Error, Result, ensure};
use mountain_goat_runtime::{self as runtime, Target};

use crate::op::Op;
use crate::tensor::{State, at_caller};
use crate::{Spec, Tensor};

// ANCHOR: trace
/// What a function does, step by step. Its first steps are its arguments.
pub struct Trace {
    pub(crate) steps: Vec<Step>,
    pub(crate) outputs: Vec<usize>,
    pub(crate) target: Target,
}

#[derive(Clone)]
pub struct Step {
    pub action: Action,
    pub result: Spec,
    /// The line of Rust that asked for it.
    pub caller: &'static Location<'static>,
}

#[derive(Clone)]
pub enum Action {
    Argument,
    /// A tensor that the function has captured or made.
    Constant(Arc<runtime::Tensor>),
    /// With the steps that give its inputs.
    Op(Op, Vec<usize>),
}

/// Calls a function once, on stand-ins for its arguments. Each is described by a [`Spec`], or by a
/// tensor that is like it. Rust's own loops and branches run now, and leave only their ops behind.
#[track_caller]
pub fn trace<const N: usize>(
    function: impl TensorFunction<N>,
    arguments: [impl Into<Spec>; N],
) -> Result<Trace> {
    let (tape, caller) = (Tape::default(), Location::caller());
    let specs: [Spec; N] = arguments.map(Into::into);
    if let Err(cause) = specs.iter().try_for_each(Spec::check) {
        return Err(at_caller(format!("an argument {cause}")));
    }
    let stand_ins =
        specs.map(|spec| Tensor(State::Traced(tape.record(Action::Argument, spec, caller))));
    let outputs = function
        .call(&stand_ins)
        .iter()
        .map(|it| tape.step_of(it, caller))
        .collect::<Result<_>>()?;
    Ok(Trace { steps: tape.steps().clone(), outputs, target: Target::default() })
}
// ANCHOR_END: trace

/// The steps so far, which all the stand-ins of one trace share.
#[derive(Clone, Default)]
struct Tape(Arc<Mutex<Vec<Step>>>);

/// The result of a step.
#[derive(Clone)]
pub struct Recorded {
    tape: Tape,
    step: usize,
    pub spec: Spec,
}

impl Recorded {
    /// Records an op. At least one of its inputs is a stand-in.
    pub fn op(op: Op, inputs: &[&Tensor], spec: Spec, caller: &'static Location) -> Result<Self> {
        let tape =
            |it: &&Tensor| if let State::Traced(it) = &it.0 { Some(it.tape.clone()) } else { None };
        let tape = inputs.iter().find_map(tape).expect("not all the inputs are known");
        let inputs = inputs.iter().map(|it| tape.step_of(it, caller)).collect::<Result<_>>()?;
        Ok(tape.record(Action::Op(op, inputs), spec, caller))
    }
}

impl Tape {
    fn record(&self, action: Action, spec: Spec, caller: &'static Location) -> Recorded {
        let mut steps = self.steps();
        steps.push(Step { action, result: spec.clone(), caller });
        Recorded { tape: self.clone(), step: steps.len() - 1, spec }
    }

    fn step_of(&self, tensor: &Tensor, caller: &'static Location) -> Result<usize> {
        match &tensor.0 {
            State::Known(data) => {
                Ok(self.record(Action::Constant(data.clone()), tensor.spec(), caller).step)
            }
            State::Traced(it) => {
                ensure!(
                    Arc::ptr_eq(&it.tape.0, &self.0),
                    "uses a tensor that belongs to another trace"
                );
                Ok(it.step)
            }
            State::Failed(error) => Err(Error::clone(error)),
        }
    }

    fn steps(&self) -> MutexGuard<'_, Vec<Step>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A function or a closure that takes up to 16 `&Tensor`, and returns [`Outputs`].
pub trait TensorFunction<const N: usize> {
    /// Calls it.
    fn call(self, arguments: &[Tensor; N]) -> Vec<Tensor>;
}

/// A tensor, or an array or a `Vec` of them.
pub trait Outputs {
    /// All of them.
    fn into_vec(self) -> Vec<Tensor>;
}

impl Outputs for Tensor {
    fn into_vec(self) -> Vec<Tensor> {
        vec![self]
    }
}

impl<const N: usize> Outputs for [Tensor; N] {
    fn into_vec(self) -> Vec<Tensor> {
        self.into()
    }
}

impl Outputs for Vec<Tensor> {
    fn into_vec(self) -> Self {
        self
    }
}

/// Implements [`TensorFunction`] for so many arguments, and then for one fewer.
macro_rules! tensor_functions {
    (@type $name:ident) => { &Tensor };
    (@impl $($name:ident)*) => {
        impl<F, R> TensorFunction<{ <[&str]>::len(&[$(stringify!($name)),*]) }> for F
        where
            F: FnOnce($(tensor_functions!(@type $name)),*) -> R,
            R: Outputs,
        {
            fn call(self, [$($name),*]: &[Tensor; <[&str]>::len(&[$(stringify!($name)),*])]) -> Vec<Tensor> {
                self($($name),*).into_vec()
            }
        }
    };
    () => {};
    ($first:ident $($rest:ident)*) => {
        tensor_functions!(@impl $first $($rest)*);
        tensor_functions!($($rest)*);
    };
}

tensor_functions!(a b c d e f g h i j k l m n o p);
