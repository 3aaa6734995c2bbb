//! What an op does to memory: how it says so, and how a pass asks.

use crate::wire::{self, Call};
use crate::{Op, Value, View, ensure, ffi};

/// The Rust end of `MemoryEffectsOpInterface`, for effects that ODS's `MemRead` and the like cannot
/// state, since they depend on the op.
#[diagnostic::on_unimplemented(note = "its ODS declares `MemoryEffectsOpInterface`")]
pub trait MemoryEffects<'c> {
    /// All its effects. A value must be one of its operands or results.
    fn memory_effects(self) -> Vec<Effect<'c>>;
}

/// The Rust end of `ConditionallySpeculatable`.
#[diagnostic::on_unimplemented(note = "its ODS declares `ConditionallySpeculatable`")]
pub trait Speculatable {
    /// Whether it may run where the program would not have run it, as before a loop.
    #[expect(clippy::wrong_self_convention, reason = "views are `Copy`")]
    fn is_speculatable(self) -> bool;
}

/// Something that an op does to memory.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect<'c> {
    /// What it does.
    pub kind: EffectKind,
    /// The pointer or buffer, if the op says which.
    pub value: Option<Value<'c>>,
    /// Whether that memory is on the stack, and goes when its function returns.
    pub is_automatic: bool,
}

/// The kinds of [`Effect`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EffectKind {
    /// It makes new memory.
    Allocate,
    /// It gives memory back.
    Free,
    /// It reads.
    Read,
    /// It writes.
    Write,
}

impl EffectKind {
    /// In the order in which C++ numbers them.
    const ALL: [Self; 4] = [Self::Allocate, Self::Free, Self::Read, Self::Write];

    /// This effect on a value.
    pub fn on<'c>(self, value: impl Into<Value<'c>>) -> Effect<'c> {
        Effect { value: Some(value.into()), ..self.anywhere() }
    }

    /// This effect on memory that no value names, such as standard output.
    pub fn anywhere<'c>(self) -> Effect<'c> {
        Effect { kind: self, value: None, is_automatic: false }
    }
}

impl<'c> Op<'c> {
    /// Its effects, with those of the ops inside it if it has `RecursiveMemoryEffects`. An op that
    /// does not state its effects, such as a call, may have any, and gives `None`.
    pub fn effects(self) -> Option<Vec<Effect<'c>>> {
        // SAFETY: the function takes an op, and gives a kind, a value and a flag for each effect.
        let all: Vec<(usize, _, _)> = unsafe { wire::call(ffi::bridgeEffects, self) }?;
        let effect = |(kind, value, is_automatic)| Effect {
            kind: EffectKind::ALL[kind],
            value,
            is_automatic,
        };
        Some(all.into_iter().map(effect).collect())
    }

    /// The operand that its result is a view of, if it is a `ViewLikeOpInterface`.
    pub fn view_source(self) -> Option<Value<'c>> {
        // SAFETY: the function takes an op, and gives a value.
        unsafe { wire::call(ffi::bridgeViewSource, self) }
    }
}

#[allow(missing_docs, clippy::missing_safety_doc)]
pub mod glue {
    use super::*;

    pub unsafe fn effects<'c, V: View<'c> + MemoryEffects<'c>>(call: &mut Call) -> bool {
        let number = |op: Op<'c>, effect: Effect<'c>| {
            let place = op.operands().chain(op.results()).position(|it| Some(it) == effect.value);
            ensure!(
                place.is_some() == effect.value.is_some(),
                "has an effect on a value that is not its own"
            );
            Ok((effect.kind as usize, place.unwrap_or(usize::MAX)))
        };
        let effects = |view: V, ()| {
            view.memory_effects().into_iter().map(|it| number(view.op(), it)).collect()
        };
        let all = EffectKind::ALL.map(|kind| (kind as usize, usize::MAX));
        // SAFETY: the glue passes the op.
        unsafe { call.about(Vec::from(all), effects) }
    }

    pub unsafe fn speculatable<'c, V: View<'c> + Speculatable>(call: &mut Call) -> bool {
        // SAFETY: the glue passes the op.
        unsafe { call.about(false, |op: V, ()| Ok(op.is_speculatable())) }
    }
}
