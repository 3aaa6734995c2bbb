//! Printing results, or writing them to files.

use std::fs;
use std::path::PathBuf;

use mountain_goat_bridge::{Error, Result};
use mountain_goat_runtime::Tensor;

use super::convert::Stored;
use super::interface::{Interface, Port};
use super::npy;
use crate::flags::{CallFlags, OutputFormat};
use crate::output::{self, Output};

/// The files that `--output` asks for.
pub fn result_paths(flags: &CallFlags, interface: &Interface) -> Vec<PathBuf> {
    let Some(folder) = &flags.output else { return Vec::new() };
    let extension = match flags.output_format {
        OutputFormat::Npy => "npy",
        OutputFormat::Bin => "bin",
    };
    let path = |index| folder.join(format!("output_{index}.{extension}"));
    (0..interface.results().len()).map(path).collect()
}

/// Writes results to the folder that `--output` names, or else prints them.
pub fn deliver(flags: &CallFlags, interface: &Interface, results: &[Tensor]) -> Result {
    mountain_goat_runtime::check_stdout()?;
    let Some(folder) = &flags.output else {
        // Beside a report of times, a large result would only be in the way.
        let shown = if flags.bench { &[] } else { results };
        return shown.iter().zip(interface.results()).try_for_each(print);
    };
    fs::create_dir_all(folder).map_err(|error| {
        Error::new(format!("cannot make the folder {}: {error}", folder.display()))
    })?;
    let header = |(result, port): (&Tensor, Port)| match flags.output_format {
        OutputFormat::Npy => npy::header(&Stored::raw(port, result.shape().to_vec(), &[])),
        OutputFormat::Bin => Vec::new(),
    };
    let headers: Vec<_> = results.iter().zip(interface.results()).map(header).collect();
    let paths = result_paths(flags, interface);
    let output = |index: usize| {
        Output::new(&paths[index], vec![&headers[index], results[index].view().as_bytes()])
    };
    output::write_outputs(&(0..results.len()).map(output).collect::<Vec<_>>())
}

fn print((result, port): (&Tensor, Port)) -> Result {
    if !port.is_i8 {
        return output::print_line(result);
    }
    let bytes = result.as_slice::<u8>()?;
    output::print_line(Tensor::from_fn(result.shape(), |at| i32::from(bytes[at].cast_signed()))?)
}
