//! A cycle of calls would never end, or might overflow the stack.

use std::collections::HashMap;

use mountain_goat_bridge::{Function, Op, Result, Symbol};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    OnPath,
    Done,
}

/// No function may call itself, directly or through others. `why` ends the error.
///
/// It is a depth-first search, with a stack of its own since a chain of calls can be long.
pub fn refuse_recursion(module: Op, why: &str) -> Result {
    let functions = module.find_all::<Function>();
    let by_name: HashMap<_, _> = functions.iter().map(|it| (it.symbol(), *it)).collect();
    let mut visits = HashMap::new();
    for start in functions {
        if visits.contains_key(&*start) {
            continue;
        }
        visits.insert(*start, Visit::OnPath);
        let mut path = vec![(start, start.descendants().into_iter())];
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
                    return Err(op.error(format!("closes the cycle {cycle}, {why}")));
                }
                None => {
                    visits.insert(*callee, Visit::OnPath);
                    path.push((callee, callee.descendants().into_iter()));
                }
            }
        }
    }
    Ok(())
}
