//! Chapter 15: a language model in a page of Toy.
//!
//! ```no_run
//! use ch15::{Checkpoint, Model, Vocabulary};
//! use mountain_goat_runtime::Target;
//!
//! let folder = "target/models/smollm2".as_ref();
//! let model = Model::load(&Checkpoint::open(folder)?, None, &Target::default())?;
//! let prompt = Vocabulary::open(folder)?.encode("Goats climb")?;
//! let mut text = model.begin(prompt.len())?;
//! let next = ch15::most_likely(text.feed(&prompt)?);
//! # Ok::<(), mountain_goat_bridge::Error>(())
//! ```

#![forbid(unsafe_code)]

mod checkpoint;
mod config;
mod files;
mod front;
mod generate;
mod model;
mod pack;
mod program;
mod sample;
mod speed;
mod vocabulary;
mod weights;

use ch12::Language;
use mountain_goat_driver::{Chapter, Stage};
use mountain_goat_optimizer as optimizer;

pub use checkpoint::Checkpoint;
pub use config::Config;
pub use model::{Caching, Model, Text};
pub use pack::Format;
pub use program::LLAMA;
pub use sample::{Sampler, most_likely};
pub use speed::bandwidth;
pub use vocabulary::Vocabulary;

/// Chapter 14's Toy, without gradients.
pub fn language() -> Language {
    let mut language = ch14::language();
    language.transforms.retain(|transform| transform.name() == "each");
    language
}

/// The compiler for a checkpoint's folder, or for a program of that language.
pub fn chapter() -> Chapter {
    let nn = Stage::new("nn", "nn ops, in loops of scf", ch14::STAGES[0].passes).quiet();
    let front = ch12::STAGES.iter().map(|&stage| if stage.name == "nn" { nn } else { stage });
    let stages = front.chain(optimizer::STAGES.iter().copied()).collect();
    Chapter::new("ch15", "Compile a language model, and let it write", ch14::registry(), stages)
        .reading(front::FRONT_END)
        .calling(ch12::choose_entry)
        .taking_donations()
}
