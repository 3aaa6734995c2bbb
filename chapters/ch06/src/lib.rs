//! Chapter 6: call compiled code with your own data, or ship it as a library.
//!
//! ```
//! use mountain_goat_runtime::Tensor;
//!
//! let double = ch06::compile(
//!     "func.func @double(%x: tensor<?xf32>) -> tensor<?xf32> {
//!        %y = mg.add %x, %x : tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>
//!        return %y : tensor<?xf32>
//!      }",
//!     "double",
//! )?;
//! let results = double.call(&[Tensor::from(vec![1.0_f32, 2.5]).view()])?;
//! assert_eq!(results[0].as_slice::<f32>()?, [2.0, 5.0]);
//! # Ok::<(), mountain_goat_bridge::Error>(())
//! ```

#![forbid(unsafe_code)]

use mountain_goat_bridge::{Registry, Result};
use mountain_goat_driver::{Chapter, Source, Stage};
use mountain_goat_runtime::{Function, Target};

pub use mountain_goat_driver::{add_c_wrapper, choose_entry};
pub use mountain_goat_passes::AddIntoVariants;

/// Compiles one function of an `mg` program, to call from Rust.
pub fn compile(text: &str, entry: &str) -> Result<Function> {
    chapter().compile(&Source::new("<text>", text)?, entry, &Target::default())
}

// ANCHOR: chapter
/// The stage that this chapter adds, between chapter 5's two.
pub const EXPORTED: Stage = Stage::new(
    "exported",
    "with a variant of the entry that fills its caller's buffers",
    "add-into-variants",
);

/// Chapter 5's, and `--add-into-variants`.
pub fn registry() -> Registry {
    ch05::registry().pass::<AddIntoVariants>()
}

/// The compiler so far.
pub fn chapter() -> Chapter {
    let about = "Call a function of an mg program, or compile it to a library";
    let buffers = [ch05::BUFFERIZED, EXPORTED, ch05::DEALLOCATED];
    let pipeline = [ch01::STAGES, &buffers, ch03::STAGES, ch04::STAGES].concat();
    Chapter::new("ch06", about, registry(), pipeline).calling(choose_entry)
}
// ANCHOR_END: chapter
