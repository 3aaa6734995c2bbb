//! A jump passes all its values at once, and Bril copies one at a time.

use std::collections::HashSet;

use ch11::syntax::{Instruction, Type};

/// `to: type = id from`
#[derive(Clone)]
pub struct Assignment {
    pub to: String,
    pub r#type: Type,
    pub from: String,
}

// ANCHOR: sequence
/// An order in which no variable is overwritten while a copy still has to read it.
pub fn in_sequence(mut waiting: Vec<Assignment>) -> Vec<Assignment> {
    waiting.retain(|copy| copy.to != copy.from);
    let mut sequence = Vec::new();
    while let Some(first) = waiting.first().cloned() {
        let needed: HashSet<_> = waiting.iter().map(|copy| copy.from.clone()).collect();
        let done = sequence.len();
        sequence.extend(waiting.extract_if(.., |copy| !needed.contains(&copy.to)));
        if sequence.len() == done {
            // Only cycles are left. One value steps aside.
            let spare = format!("{}.old", first.to);
            for copy in waiting.iter_mut().filter(|copy| copy.from == first.to) {
                copy.from = spare.clone();
            }
            sequence.push(Assignment { to: spare, from: first.to, ..first });
        }
    }
    sequence
}
// ANCHOR_END: sequence

impl Assignment {
    pub fn into_instruction(self) -> Instruction {
        Instruction {
            op: "id".to_owned(),
            dest: Some(self.to),
            r#type: Some(self.r#type),
            args: vec![self.from],
            ..Instruction::default()
        }
    }
}
