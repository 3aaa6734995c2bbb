//! What all the sweeps over a module share: the functions that they have added, and a way to run a
//! block again without printing twice.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Block, Builder, Editor, Function, Op, Result, Symbol, Trait, Value};

use super::{CallOp, end_of};
use crate::activity::Activity;

pub struct Workshop<'c> {
    pub module: &'c Editor<'c>,
    /// For a function and its active arguments, its active results.
    summaries: Memo<(Symbol, Vec<bool>), Vec<bool>>,
    derivatives: Memo<Derivative, Result<Symbol>>,
    /// For a function, a copy that neither prints nor checks.
    quiet: Memo<Symbol, Symbol>,
    /// The ids of the prints and checks in copies. A pass can erase nothing while it holds handles.
    repeated_effects: RefCell<HashSet<usize>>,
}

/// What a backward function is for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Derivative {
    pub function: Symbol,
    /// For each argument, whether it is active.
    pub active: Vec<bool>,
    /// The positions of the results that have gradients.
    pub given: Vec<usize>,
}

impl<'c> Workshop<'c> {
    pub fn new(module: &'c Editor<'c>) -> Self {
        let (summaries, derivatives, quiet) = (Memo::new(), Memo::new(), Memo::new());
        Self { module, summaries, derivatives, quiet, repeated_effects: RefCell::default() }
    }

    pub fn into_repeated_effects(self) -> HashSet<usize> {
        self.repeated_effects.into_inner()
    }

    pub fn callee(&self, call: CallOp<'c>) -> Function<'c> {
        let name = call.attribute::<Symbol>("callee").expect("ODS requires it");
        self.module
            .before(*call)
            .find_symbol(&name.0)
            .and_then(Op::view)
            .expect("the call has verified")
    }

    /// For each result of a call, whether it depends on an active argument.
    pub fn active_results(&self, call: CallOp<'c>, active: Vec<bool>) -> Vec<bool> {
        let callee = self.callee(call);
        let [body] = callee.block_list()[..] else { return vec![true; call.results().len()] };
        self.summaries.get((callee.symbol(), active), |(_, active)| {
            let mut activity = Activity::of_arguments(body, active);
            activity.spread(self, &body.ops());
            activity.mask(end_of(body).operands())
        })
    }

    /// The backward function, which `write` makes the first time.
    pub fn derivative(
        &self,
        derivative: Derivative,
        write: impl FnOnce(&Derivative) -> Result<Symbol>,
    ) -> Result<Symbol> {
        self.derivatives.get(derivative, write)
    }

    /// Copies a block's ops to where a builder stands. Gives the copies, and what they yield.
    pub fn repeat(
        &self,
        b: &Builder<'c>,
        block: Block<'c>,
        arguments: &[Value<'c>],
    ) -> (Vec<Op<'c>>, Vec<Value<'c>>) {
        let mut twins: HashMap<_, _> =
            block.arguments().iter().map(|it| it.id()).zip(arguments.to_vec()).collect();
        let twin =
            |twins: &HashMap<_, _>, value: Value<'c>| *twins.get(&value.id()).unwrap_or(&value);
        let mut copies = Vec::new();
        for op in block.ops().into_iter().filter(|op| op.results().len() > 0) {
            let copy = b.copy_op(op, |value| twin(&twins, value));
            twins.extend(op.results().map(|result| result.id()).zip(copy.results()));
            self.silence(copy);
            copies.push(copy);
        }
        (copies, end_of(block).operands().map(|value| twin(&twins, value)).collect())
    }

    /// An op without results is there for its effect, and the forward pass has had that.
    fn silence(&self, copy: Op<'c>) {
        for op in copy.descendants().into_iter().chain(copy.view::<CallOp>().map(|call| *call)) {
            if op.results().len() == 0 && !op.has(Trait::Terminator) {
                self.repeated_effects.borrow_mut().insert(op.id());
            } else if let Some(call) = op.view() {
                self.module.set_attribute(op, "callee", self.quiet_copy(self.callee(call)));
            }
        }
    }

    fn quiet_copy(&self, function: Function<'c>) -> Symbol {
        self.quiet.get(function.symbol(), |name| {
            if function.is_external() {
                return name.clone();
            }
            self.module.append().define_symbol(&format!("{}.again", name.0), |b| {
                let copy = b.copy_op(*function, |same| same);
                self.module.set_attribute(copy, "sym_visibility", "private".to_owned());
                self.module.remove_attribute(copy, Function::C_INTERFACE);
                self.silence(copy);
                copy
            })
        })
    }
}

/// Answers that are worked out once. Working one out may ask for others.
struct Memo<K, V>(RefCell<HashMap<K, V>>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Self(RefCell::default())
    }

    fn get(&self, key: K, work_out: impl FnOnce(&K) -> V) -> V {
        let known = self.0.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let answer = work_out(&key);
            self.0.borrow_mut().insert(key, answer.clone());
            answer
        })
    }
}
