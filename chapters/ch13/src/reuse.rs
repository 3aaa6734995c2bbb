//! What CSE must leave: an op that may fail need not run twice either, nor a load of what is known.

use std::collections::{HashMap, HashSet};

use ch11::bril::{FuncOp, PtrType, StoreOp};
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, EffectKind, Op, Pass, Result, Statistic, Value};

use crate::graph::Graph;

/// The most results that a block hands on, so that long functions take linear time.
const MAX_INHERITED: usize = 64;

/// `--reuse-results`
pub struct ReuseResults;

impl Pass for ReuseResults {
    const NAME: &str = "reuse-results";
    const DESCRIPTION: &str = "Drop a load or a division whose result is at hand";
    const CREATES: &[Dialect] = &[];
    const STATISTICS: &[Statistic] = &[Statistic::new("reused", "ops whose result was at hand")];

    fn run(module: &mut Editor) -> Result {
        let mut repeats = HashSet::new();
        for function in module.root().find_all::<FuncOp>() {
            let mut at_end = HashMap::<_, Known>::new();
            for node in &Graph::of(module, function).nodes {
                let mut known = match node.incoming[..] {
                    [only] => at_end.get(&only.source()).cloned().unwrap_or_default(),
                    _ => Known::default(),
                };
                for op in node.block.ops() {
                    if let Some(earlier) = known.pass(op) {
                        module.replace_uses(op.result(0), earlier);
                        repeats.insert(op.id());
                    }
                }
                if known.loaded.len() + known.computed.len() <= MAX_INHERITED {
                    at_end.insert(node.block, known);
                }
            }
        }
        module.count("reused", repeats.len());
        module.erase_where(|op| repeats.contains(&op.id()));
        Ok(())
    }
}

#[derive(Clone, Default)]
struct Known<'c> {
    /// What each pointer points to, by its id.
    loaded: HashMap<usize, Value<'c>>,
    /// The results of ops that may fail and touch no memory, by name and operands.
    computed: HashMap<(&'c str, Vec<usize>), Value<'c>>,
}

impl<'c> Known<'c> {
    // ANCHOR: pass
    /// Takes note of an op, and gives an earlier value if its result must be that.
    fn pass(&mut self, op: Op<'c>) -> Option<Value<'c>> {
        // A call does not say what it does.
        let Some(effects) = op.effects() else {
            self.loaded.clear();
            return None;
        };
        let result = op.results().next().filter(|_| !effects.is_empty());
        let on_memory = effects.iter().find_map(|effect| Some((effect.kind, effect.value?)));
        let known = match on_memory {
            None => {
                let operands = op.operands().map(|operand| operand.id()).collect();
                *self.computed.entry((op.name(), operands)).or_insert(result?)
            }
            Some((EffectKind::Read, pointer)) => {
                *self.loaded.entry(pointer.id()).or_insert(result?)
            }
            Some((EffectKind::Allocate, _)) => return None,
            Some((_, pointer)) => {
                // Bril has no casts, so only a pointer of the same type can lead to the same memory.
                let element = PtrType::of(pointer.r#type()).map(PtrType::element);
                self.loaded.retain(|_, value| Some(value.r#type()) != element);
                self.loaded.extend(op.view::<StoreOp>().map(|store| (pointer.id(), store.value())));
                return None;
            }
        };
        Some(known).filter(|&known| Some(known) != result)
    }
    // ANCHOR_END: pass
}
