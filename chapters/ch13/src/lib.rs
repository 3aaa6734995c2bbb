//! Chapter 13: rewrites and analyses that make a Bril program execute fewer instructions.
//!
//! ```
//! use mountain_goat_driver::Compilation;
//!
//! let text = "@main(x: int) { one: int = const 1; y: int = mul x one; z: int = id y; print z; }";
//! let chapter = ch13::chapter();
//! let context = chapter.context();
//! let module = ch11::import(&context, &ch11::syntax::Program::parse("p.bril", text)?)?;
//! let mut program = Compilation::new(module, ch13::OPTIMIZING)?;
//! program.finish()?;
//! assert_eq!(ch13::export(program.module())?.functions[0].code.len(), 1);
//! # Ok::<(), mountain_goat_bridge::Error>(())
//! ```

#![forbid(unsafe_code)]

mod branches;
mod constants;
mod cost;
mod count;
mod edges;
mod export;
mod funnel;
mod graph;
mod hide;
mod hoist;
mod identities;
mod loops;
pub mod ranges;
mod reuse;
mod seesaw;
mod split;
mod undefined;

use mountain_goat_bridge::Registry;
use mountain_goat_driver::{Chapter, Stage};

pub use export::export;

// ANCHOR: stages
/// The stages that hold only `bril` ops. Chapter 11's take it from there.
#[rustfmt::skip]
pub const OPTIMIZING: &[Stage] = &[
    Stage::new("bril", "the program in SSA form", "check-bril-program"),
    step("guarded", "with a branch wherever a value may be undefined", "guard-undefined"),
    step("folded", "after upstream's folding and CSE", "limit-edges, sccp, canonicalize, cse"),
    // The inliner would empty a private function that it is done with, which `bril.func` does not allow.
    step("inlined", "with short functions inlined", "inline, hide-functions, symbol-dce, sccp, cse"),
    step("simplified", "with fewer blocks and branches", "simplify-branches, cse"),
    step("rewritten", "after algebraic identities", "apply-identities, cse"),
    step("reused", "with nothing loaded or divided twice", "reuse-results, canonicalize, cse"),
    step("narrowed", "with what each branch tells of its operands", "split-edges, narrow-at-branches"),
    step("decided", "without what ranges show to be needless", "limit-edges, decide-by-ranges, simplify-branches, cse"),
    step("hoisted", "with invariant ops before their loops", "split-edges, hoist-invariants, cse"),
    step("placed", "with each constant where it runs least often", "place-constants"),
];
// ANCHOR_END: stages

const COUNTED: Stage = Stage::new(
    "counted",
    "under -p, with each block's number of instructions",
    "count-instructions",
);

/// A stage that explains itself only under `--remarks`.
const fn step(name: &'static str, summary: &'static str, passes: &'static str) -> Stage {
    Stage::new(name, summary, passes).quiet()
}

/// Chapter 11's, and this chapter's passes.
pub fn registry() -> Registry {
    ch11::registry()
        .pass::<undefined::GuardUndefined>()
        .pass::<funnel::LimitEdges>()
        .pass::<hide::HideFunctions>()
        .pass::<branches::SimplifyBranches>()
        .pass::<identities::ApplyIdentities>()
        .pass::<seesaw::Seesaw>()
        .pass::<reuse::ReuseResults>()
        .pass::<split::SplitEdges>()
        .pass::<ranges::NarrowAtBranches>()
        .pass::<ranges::PrintRanges>()
        .pass::<ranges::DecideByRanges>()
        .pass::<hoist::HoistInvariants>()
        .pass::<constants::PlaceConstants>()
        .pass::<count::CountInstructions>()
}

/// The optimizing compiler for Bril.
pub fn chapter() -> Chapter {
    let stages = [OPTIMIZING, &[COUNTED], &ch11::STAGES[1..]].concat();
    Chapter::new("ch13", "Optimize a Bril program and run it", registry(), stages)
        .reading(count::FRONT_END)
        .exporting("json", "Bril JSON, optimized and out of SSA form", |it| {
            Ok(export(it)?.to_json())
        })
        .exporting_from("placed")
        .standing_alone(ch11::SUPPORT)
        .failing_with(2)
}
