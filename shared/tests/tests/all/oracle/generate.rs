//! Random valid programs, as text.

mod calls;
mod dice;
mod function;
mod mismatch;
mod ops;

use proptest::collection::vec;
use proptest::prelude::*;

use dice::Dice;
use function::Function;

/// A kind of program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// Up to 16 steps on tensors of up to 7 a side.
    Small,
    /// Like `Small`, and then so many ops that the compiler outlines loops.
    Long,
    /// A few steps on tensors of up to 150 a side, for the edges of tiles and vectors.
    Wide,
}

/// Where the outermost function gets its constants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constants {
    /// Beside their uses, where folds see them.
    InPlace,
    /// From its caller.
    AsArguments,
}

/// A seed for each step of a program. Any list of seeds gives a valid program, so a failing one
/// shrinks by losing steps.
#[derive(Clone, Debug)]
pub struct Recipe {
    profile: Profile,
    steps: Vec<u64>,
}

impl Recipe {
    pub fn any(profile: Profile) -> impl Strategy<Value = Self> {
        let most = if profile == Profile::Wide { 5 } else { 16 };
        vec(any::<u64>().no_shrink(), 1..=most).prop_map(move |steps| Self { profile, steps })
    }

    pub fn program(&self, constants: Constants) -> String {
        let mut body = Function::new("body".into(), self.profile, constants);
        for &seed in &self.steps {
            body.dice = Dice::new(seed);
            body.step();
        }
        if self.profile == Profile::Long {
            body.long_tail();
        }
        body.print_unused();
        body.into_program()
    }
}
