//! The type of each value. A variable may be assigned values of several types, so a block's
//! argument takes its type from what is passed to it.

use std::collections::HashMap;

use mountain_goat_bridge::Result;

use super::{Definition, Ssa, ValueId};
use crate::syntax::{Code, Function, Type};

/// A value that nothing uses, or a variable that nothing ever assigns, may have none.
pub fn types<'a>(
    file: &str,
    function: &'a Function,
    ssa: &Ssa<'a>,
) -> Result<Vec<Option<&'a Type>>> {
    let mut followers = ssa.argument_users();
    let mut types = Vec::new();
    for (value, (_, definition)) in ssa.values.iter().enumerate() {
        types.push(match *definition {
            Definition::Parameter(index) => Some(&function.args[index].1),
            Definition::Result(instruction, copied) => {
                copied
                    .filter(|_| instruction.r#type.is_none())
                    .inspect(|&it| followers[it].push(value));
                instruction.r#type.as_ref()
            }
            Definition::Argument(..) | Definition::Unassigned => None,
        });
    }
    spread(&mut types, &followers);

    // What is left is never assigned on the way here. Any declaration of its variable will do.
    let declared = declarations(function);
    for (r#type, (variable, _)) in types.iter_mut().zip(&ssa.values) {
        *r#type = r#type.or(declared.get(variable.name()).copied());
    }
    spread(&mut types, &followers);

    for &argument in ssa.blocks.iter().flat_map(|it| &it.arguments) {
        let (variable, Definition::Argument(block, incoming)) = &ssa.values[argument] else {
            continue;
        };
        let assigned =
            incoming.iter().filter(|&&it| !matches!(ssa.values[it].1, Definition::Unassigned));
        let other = assigned.filter_map(|&it| types[it]).find(|&it| Some(it) != types[argument]);
        if let Some((one, other)) = types[argument].zip(other) {
            let message = format!(
                "`{}` is {one} on one path to here, and {other} on another",
                variable.name()
            );
            return Err(ssa.graph.blocks[*block].position.error(file, message));
        }
    }
    Ok(types)
}

/// Hands each type on to the values that follow it and have none.
fn spread(types: &mut [Option<&Type>], followers: &[Vec<ValueId>]) {
    let mut pending: Vec<_> = (0..types.len()).filter(|&it| types[it].is_some()).collect();
    while let Some(value) = pending.pop() {
        for &follower in &followers[value] {
            if types[follower].is_none() {
                types[follower] = types[value];
                pending.push(follower);
            }
        }
    }
}

fn declarations(function: &Function) -> HashMap<&str, &Type> {
    let declared = function.code.iter().rev().filter_map(|code| match code {
        Code::Instruction(it) => it.dest.as_deref().zip(it.r#type.as_ref()),
        Code::Label(..) => None,
    });
    declared.collect()
}
