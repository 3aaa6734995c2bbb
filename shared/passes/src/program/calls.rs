//! In a program without branches, a cycle of calls can never end.

use std::collections::HashMap;

use mountain_goat_bridge::{Function, Op, Result, Symbol};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    OnPath,
    Done,
}

/// A depth-first search, with a stack of its own since a chain of calls can be long.
pub fn refuse_cycles(module: Op) -> Result {
    let functions = module.find_all::<Function>();
    let by_name: HashMap<_, _> = functions.iter().map(|it| (it.symbol(), *it)).collect();
    let mut visits = HashMap::new();
    for start in functions {
        if visits.contains_key(&*start) {
            continue;
        }
        visits.insert(*start, Visit::OnPath);
        let mut path = vec![(start, start.children().into_iter())];
        while let Some((caller, remaining)) = path.last_mut() {
            let Some(op) = remaining.next() else {
                visits.insert(**caller, Visit::Done);
                path.pop();
                continue;
            };
            let Some(&callee) = op.attribute("callee").and_then(|name: Symbol| by_name.get(&name))
            else {
                continue;
            };
            match visits.get(&*callee) {
                Some(Visit::Done) => {}
                Some(Visit::OnPath) => {
                    let cycle = path.iter().map(|step| step.0).skip_while(|&it| it != callee);
                    let names: Vec<_> =
                        cycle.chain([callee]).map(|it| it.symbol().to_string()).collect();
                    let cycle = names.join(" -> ");
                    return Err(op.error(format!(
                        "closes the cycle {cycle}, which can never end: a program has no branches"
                    )));
                }
                None => {
                    visits.insert(*callee, Visit::OnPath);
                    path.push((callee, callee.children().into_iter()));
                }
            }
        }
    }
    Ok(())
}
