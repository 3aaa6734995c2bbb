//! A model is one function, so `--entry` does not choose among several: it gives that one its name.

use mountain_goat_bridge::{Result, bail};
use mountain_goat_driver::Compilation;
use mountain_goat_passes::program::check_name;
use mountain_goat_runtime::Entry;
use nn::only_function;

/// A library's exports take the name too, so one program can link several models.
pub fn name_entry(program: &mut Compilation, name: &str) -> Result<Entry> {
    let module = program.editor();
    if let Some(function) = only_function(module.root()) {
        module.set_attribute(*function, "sym_name", name.to_owned());
        check_name(function).or_else(|error| bail!("the entry {error}"))?;
    }
    drop(module);
    ch06::choose_entry(program, name)
}
