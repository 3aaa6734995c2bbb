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

mod into;

use mountain_goat_bridge::{Function as Func, Registry, Result, bail};
use mountain_goat_driver::{Chapter, Compilation, Source, Stage};
use mountain_goat_runtime::{Entry, Function, Target};

pub use into::AddIntoVariants;

// ANCHOR: entry
/// Makes a function the entry: notes its signature while that still has tensors, and asks for a
/// C wrapper.
pub fn choose_entry(program: &mut Compilation, name: &str) -> Result<Entry> {
    let entry = Entry::find(program.module(), name)?;
    add_c_wrapper(program, name)?;
    Ok(entry)
}

/// Lets a function be called from outside, if all that it calls is there.
pub fn add_c_wrapper(program: &mut Compilation, name: &str) -> Result {
    ch04::check_calls(program.module())?;
    let module = program.editor();
    let Some(function) = Func::find(module.root(), name) else { bail!("there is no @{name}") };
    module.set_attribute(*function, "llvm.emit_c_interface", ());
    Ok(())
}

/// Compiles one function of an `mg` program, to call from Rust.
pub fn compile(text: &str, entry: &str) -> Result<Function> {
    chapter().compile(&Source::new("<text>", text)?, entry, &Target::default())
}
// ANCHOR_END: entry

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
