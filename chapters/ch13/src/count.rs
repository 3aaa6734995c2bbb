//! `-p`, which counts the instructions of the program that `--emit json` gives.

use ch11::bril::FuncOp;
use ch11::{Counted, INSTRUCTIONS, PROFILE};
use mountain_goat_bridge::{Dialect, Editor, Pass, Result};
use mountain_goat_driver::FrontEnd;

use crate::export::Listing;
use crate::graph::Graph;
use crate::split::SplitEdges;

pub const FRONT_END: FrontEnd =
    FrontEnd { read: |request| ch11::read(request, Counted::Later), ..ch11::FRONT_END };

/// `--count-instructions`
pub struct CountInstructions;

impl Pass for CountInstructions {
    const NAME: &str = "count-instructions";
    const DESCRIPTION: &str =
        "If the module asks for it, note what each block costs out of SSA form";
    const CREATES: &[Dialect] = SplitEdges::CREATES;

    fn run(module: &mut Editor) -> Result {
        if module.root().attribute::<()>(PROFILE).is_none() {
            return Ok(());
        }
        SplitEdges::run(module)?;
        for function in module.root().find_all::<FuncOp>() {
            let graph = Graph::of(module, function);
            for (node, count) in graph.nodes.iter().zip(Listing::of(&graph)?.counts) {
                module.set_attribute(node.terminator, INSTRUCTIONS, count as i64);
            }
        }
        Ok(())
    }
}
