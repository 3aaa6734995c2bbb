//! Puts the bodies of functions in the place of their calls, so that ops can fuse across them.
//!
//! Upstream's inliner has no limit. Where each function calls the next one twice, it makes a program
//! that is exponentially larger.

use std::collections::{HashMap, HashSet, VecDeque};
use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    AttributeValue, Builder, Dialect, Editor, Function, Location, Op, Pass, Result, Symbol, Trait,
    Value, op_view,
};

use crate::cost::INLINING_ALLOWANCE;
use crate::machine::is_left_to_schedule;

op_view!(Call = "func.call");

/// `--inline-calls`
pub struct InlineCalls;

impl Pass for InlineCalls {
    const NAME: &str = "inline-calls";
    const DESCRIPTION: &str =
        "Inline calls into the functions that start a program, up to a budget";
    const CREATES: &[Dialect] = &[];

    fn run(module: &mut Editor) -> Result {
        // A debugger is to find each function on the stack.
        if is_left_to_schedule(module.root())
            || module.root().attribute::<()>("target.debug").is_some()
        {
            return Ok(());
        }
        let inlined = inline_calls(module);
        module.erase_where(|op| inlined.contains(&op.id()));
        let reached = reachable(module.root());
        module.erase_where(|op| {
            op.view().is_some_and(|function: Function| !reached.contains(&function.symbol()))
        });
        Ok(())
    }
}

/// Goes from the outside in. Calls in loops come first, since each allocates its results. Gives
/// the ids of the calls that are no longer needed.
fn inline_calls(module: &Editor) -> HashSet<usize> {
    let root = module.root();
    let called: HashSet<_> = root.find_all().into_iter().map(callee).collect();
    let functions = root.children().into_iter().filter_map(Op::view::<Function>);
    let (starts, helpers): (Vec<_>, Vec<_>) =
        functions.partition(|function| function.is_entry() || !called.contains(&function.symbol()));
    let with_size = |function: Function<'_>| (function.symbol(), function.descendants().len());
    let helpers: HashMap<_, _> = helpers.into_iter().map(with_size).collect();

    let mut budget = root.descendants().len() + INLINING_ALLOWANCE;
    let (mut waiting, mut inlined) = (Queue::default(), HashSet::new());
    starts.iter().for_each(|function| waiting.add_calls_in(**function));
    while let Some(call) = waiting.next() {
        let (b, name) = (module.before(*call), callee(call));
        let body = b.find_symbol(&name.0).filter(|function| function.block_list().len() == 1);
        match body.zip(helpers.get(&name)) {
            None => call.remark(format!("stays a call: {name} is an entry, or is not one block")),
            _ if call.attribute::<()>("keep").is_some() => {
                call.remark("stays a call: it is marked `keep`");
            }
            Some((_, &size)) if size > budget => {
                call.remark("stays a call: inlining has made the program as large as it may");
            }
            Some((function, &size)) => {
                budget -= size;
                // Only the nearest call, or a long chain of them would make locations as long.
                let place = call.location();
                let caller = if place.is_call_site() { place.call_site_callee() } else { place };
                let results = copy_body(&b, function, call, |copy| {
                    for op in [copy].into_iter().chain(copy.descendants()) {
                        module.set_location(op, Location::call_site(op.location(), caller));
                    }
                    waiting.add_calls_in(copy);
                });
                zip(call.results(), results).for_each(|(old, new)| module.replace_uses(old, new));
                inlined.insert(call.id());
                call.remark(format!(
                    "is inlined, so that the ops of {name} can fuse with those around it"
                ));
            }
        }
    }
    inlined
}

/// Copies a function's ops to before a call of it, and gives what it returns.
fn copy_body<'c>(
    b: &Builder<'c>,
    function: Op<'c>,
    call: Call<'c>,
    mut copied: impl FnMut(Op<'c>),
) -> Vec<Value<'c>> {
    let mut twins: HashMap<_, _> =
        function.block_arguments().into_iter().map(Value::id).zip(call.operands()).collect();
    let mut ops = function.children();
    let end = ops.pop().expect("a function returns");
    for op in ops {
        let copy = b.copy_op(op, |value| *twins.get(&value.id()).unwrap_or(&value));
        twins.extend(op.results().map(Value::id).zip(copy.results()));
        copied(copy);
    }
    end.operands().map(|value| twins[&value.id()]).collect()
}

#[derive(Default)]
struct Queue<'c> {
    in_loops: VecDeque<Call<'c>>,
    others: VecDeque<Call<'c>>,
}

impl<'c> Queue<'c> {
    fn add_calls_in(&mut self, op: Op<'c>) {
        for call in op.view::<Call>().into_iter().chain(op.find_all()) {
            let is_in_loop = call.outwards().any(|holder| holder.has(Trait::LoopLike));
            if is_in_loop { &mut self.in_loops } else { &mut self.others }.push_back(call);
        }
    }

    fn next(&mut self) -> Option<Call<'c>> {
        self.in_loops.pop_front().or_else(|| self.others.pop_front())
    }
}

/// The functions that something outside the module may call, and those that they call.
fn reachable(module: Op) -> HashSet<Symbol> {
    let functions: HashMap<_, _> = module
        .find_all()
        .into_iter()
        .map(|function: Function| (function.symbol(), function))
        .collect();
    let is_visible = |function: Function| {
        function.is_entry()
            || function.attribute::<String>("sym_visibility").is_none_or(|word| word != "private")
    };
    let mut ahead: Vec<_> =
        functions.values().copied().filter(|&function| is_visible(function)).collect();
    let mut reached = HashSet::new();
    while let Some(function) = ahead.pop() {
        if reached.insert(function.symbol()) {
            let attributes = function.descendants().into_iter().flat_map(Op::attributes);
            let named = attributes.filter_map(|(_, value)| AttributeValue::from_attribute(value));
            ahead.extend(named.filter_map(|name: Symbol| functions.get(&name)));
        }
    }
    reached
}

fn callee(call: Call) -> Symbol {
    call.attribute("callee").expect("ODS requires it")
}
