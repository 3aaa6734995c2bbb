//! Printing results, or writing them to files.

use std::path::PathBuf;

use mountain_goat_bridge::Result;
use mountain_goat_tensor::{Prototype, Tensor, npy};

use crate::flags::{CallFlags, OutputFormat};
use crate::output::{self, Output};

/// The files that `--output` asks for.
pub fn result_paths(flags: &CallFlags, entry: &Prototype) -> Vec<PathBuf> {
    let Some(folder) = &flags.output else { return Vec::new() };
    let extension = match flags.output_format {
        OutputFormat::Npy => "npy",
        OutputFormat::Bin => "bin",
    };
    let path = |index| folder.join(format!("output_{index}.{extension}"));
    (0..entry.results.len()).map(path).collect()
}

/// Writes results to the folder that `--output` names, or else prints them.
pub fn deliver(flags: &CallFlags, entry: &Prototype, results: &[Tensor]) -> Result {
    mountain_goat_runtime::check_stdout()?;
    let Some(folder) = &flags.output else {
        // Beside a report of times, a large result would only be in the way.
        let shown = if flags.bench { &[] } else { results };
        return shown.iter().try_for_each(output::print_line);
    };
    output::make_folder(folder)?;
    let header = |result: &Tensor| match flags.output_format {
        OutputFormat::Npy => npy::header(result.view()),
        OutputFormat::Bin => Vec::new(),
    };
    let headers: Vec<_> = results.iter().map(header).collect();
    let paths = result_paths(flags, entry);
    let output = |index: usize| {
        Output::new(&paths[index], vec![&headers[index], results[index].view().as_bytes()])
    };
    output::write_outputs(&(0..results.len()).map(output).collect::<Vec<_>>())
}
