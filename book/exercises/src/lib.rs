//! The book's exercises. `cargo run -p exercises` lists them.
//!
//! To add one called `some-name`:
//!
//! 1. Write `starters/some_name.rs` and `solutions/some_name.rs`, which export the same item.
//! 2. In `checks/chNN.rs`, write a function that takes that item and says what is wrong with it,
//!    and add a row to the file's `EXERCISES`. A new chapter's rows join [`all`].
//! 3. Describe it in `book/src/exercises/chNN.md`.
//! 4. If a wrong answer could pass for a right one, add it to `mistakes.rs`.
//! 5. Record its output with `CI=true ./run-all.sh accept`. Without `CI`, the snapshots of exercises are
//!    not compared, since a reader may have solved some.
//!
//! The tests then require that the solution passes, that each mistake is refused and, where `CI` is
//! set, that the starter fails.

#![forbid(unsafe_code)]

mod checks;
mod child;
mod command;
mod demos;
pub mod dialects;
mod mistakes;
mod pointer;
mod program;
mod slopes;
mod solutions;
// A starter comes with the imports and the parameters that its solution needs.
#[allow(unused)]
mod starters;
mod step;
mod toy;

pub use command::main;

/// What a check finds: nothing wrong, or the first thing that is, in words for the reader.
pub type Verdict<T = ()> = Result<T, String>;

/// A task for the reader, and the way to check it.
#[derive(Clone, Copy)]
pub struct Exercise {
    /// Its name on the command line.
    pub name: &'static str,
    /// The chapter that it belongs to.
    pub chapter: u32,
    /// The files to edit, in `src/starters`.
    pub files: &'static [&'static str],
    /// Checks the reader's files.
    attempt: fn() -> Verdict,
    /// Puts the solution to the same check.
    solution: fn() -> Verdict,
}

/// Every exercise, in the book's order.
pub fn all() -> Vec<Exercise> {
    use checks::*;
    [
        ch01::EXERCISES,
        ch02::EXERCISES,
        ch03::EXERCISES,
        ch04::EXERCISES,
        ch05::EXERCISES,
        ch06::EXERCISES,
        ch07::EXERCISES,
        ch08::EXERCISES,
        ch09::EXERCISES,
        ch10::EXERCISES,
        ch11::EXERCISES,
        ch12::EXERCISES,
        ch13::EXERCISES,
        ch14::EXERCISES,
        ch15::EXERCISES,
        ch16::EXERCISES,
    ]
    .concat()
}
