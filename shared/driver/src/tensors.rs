//! Tensors on the command line: where inputs come from, and where results go.

mod convert;
mod literal;
pub mod npy;

use std::fs;
use std::ops::Range;
use std::path::Path;

use mountain_goat_bridge::{Error, Result, Size, bail, ensure};
use mountain_goat_runtime::{ElementType, Entry, Parameter, Tensor};

use crate::TensorFormat;
use crate::flags::{CallFlags, OutputFormat};
use crate::output::{self, File};
use convert::Stored;

/// The size that `--random-inputs` gives to a `?`.
const RANDOM_SIZE: usize = 8;

/// The entry's arguments, from `--input` or `--random-inputs`.
pub(crate) fn inputs(flags: &CallFlags, entry: &Entry) -> Result<Vec<Tensor>> {
    let Entry { name, signature } = entry;
    if flags.random_inputs {
        return random_inputs(&signature.arguments, flags.seed.unwrap_or(0), |_| 0..10);
    }
    let (count, given) = (signature.arguments.len(), flags.input.len());
    let types: Vec<_> = signature.arguments.iter().map(Parameter::to_string).collect();
    let types = types.join(", ");
    ensure!(
        given == count,
        "@{name} takes ({types}), so it needs {count} --input, but has {given}{}",
        if given == 0 { "; or use --random-inputs" } else { "" }
    );
    let read = |(index, (word, parameter)): (usize, (&std::ffi::OsString, _))| {
        let what = format!("argument {index} of @{name}");
        input(Path::new(word), parameter, &what, flags.tensor_format)
            .map_err(|error| Error::new(format!("{what} is {parameter}, but {error}")))
    };
    flags.input.iter().zip(&signature.arguments).enumerate().map(read).collect()
}

/// An error completes a sentence that ends in "but".
fn input(
    word: &Path,
    parameter: &Parameter,
    what: &str,
    format: Option<TensorFormat>,
) -> Result<Tensor> {
    let extension = word.extension().unwrap_or_default().to_ascii_lowercase();
    let text = word.to_string_lossy();
    if extension != "npy" && extension != "bin" && literal::looks_like(&text) {
        return literal::parse(&text, parameter);
    }
    let read = || -> Result<Tensor> {
        let bytes =
            read_file(word).map_err(|error| Error::new(format!("cannot be read: {error}")))?;
        let other = format.filter(|it| extension == it.0).map(|it| it.1(&bytes)).transpose()?;
        let stored = match other.as_ref().map(Tensor::view) {
            Some(it) => Stored::native(it.element_type(), it.shape().to_vec(), it.as_bytes()),
            None if extension == "bin" => raw(&bytes, parameter)?,
            None => npy::parse(&bytes)?,
        };
        ensure!(parameter.fits(&stored.shape), "has the shape {:?}", stored.shape);
        let tensor = stored.convert(parameter.element)?;
        if stored.type_name() != parameter.element.name() {
            output::note(&format!(
                "converted {text} from {} to {} for {what}",
                stored.type_name(),
                parameter.element
            ));
        }
        Ok(tensor)
    };
    read().map_err(|error| Error::new(format!("{text} {error}")))
}

/// A pipe is read too, but not a device, which may never end.
fn read_file(path: &Path) -> std::io::Result<Vec<u8>> {
    use std::os::unix::fs::FileTypeExt;
    if fs::metadata(path)?.file_type().is_char_device() {
        return Err(std::io::Error::other("it is a device"));
    }
    fs::read(path)
}

/// A `.bin` file: the elements in row-major order, little-endian, and nothing else.
fn raw<'a>(bytes: &'a [u8], parameter: &Parameter) -> Result<Stored<'a>> {
    let (length, size) = (bytes.len(), parameter.element.size());
    ensure!(!bytes.starts_with(npy::MAGIC), "is a .npy file; give it that extension");
    ensure!(
        length % size == 0,
        "has {length} bytes, which is no whole number of {size}-byte elements"
    );
    Ok(Stored::native(parameter.element, shape_for(parameter, length / size)?, bytes))
}

/// The shape that a flat list of so many elements has, if it is to fit.
fn shape_for(parameter: &Parameter, count: usize) -> Result<Vec<usize>> {
    let known =
        parameter.sizes.iter().filter_map(|size| size.known()).fold(1, usize::saturating_mul);
    let plural = if count == 1 { "" } else { "s" };
    let open = match parameter.sizes.iter().filter(|&&size| size == Size::Dynamic).count() {
        0 if count == known => 0,
        0 => bail!("has {count} number{plural} instead of {known}"),
        1 if known > 0 && count.is_multiple_of(known) => count / known,
        1 if known > 0 => bail!("has {count} number{plural}, which is no multiple of {known}"),
        _ => bail!("is a flat list, which does not tell the shape; use brackets or a .npy file"),
    };
    Ok(parameter.sizes.iter().map(|size| size.known().unwrap_or(open)).collect())
}

/// What `--random-inputs` makes. Floats are uniform in [-1, 1), and integers in the range that
/// `integers` gives for the index of their parameter.
pub fn random_inputs(
    parameters: &[Parameter],
    seed: u64,
    integers: impl Fn(usize) -> Range<i64>,
) -> Result<Vec<Tensor>> {
    if parameters.iter().any(|it| it.sizes.contains(&Size::Dynamic)) {
        output::note(&format!("each ? of the random inputs is {RANDOM_SIZE}"));
    }
    let mut random = fastrand::Rng::with_seed(seed);
    let tensor = |(index, parameter): (usize, &Parameter)| {
        let range = integers(index);
        let shape: Vec<_> =
            parameter.sizes.iter().map(|size| size.known().unwrap_or(RANDOM_SIZE)).collect();
        match parameter.element {
            ElementType::F32 => Tensor::from_fn(&shape, |_| 2.0 * random.f32() - 1.0),
            ElementType::F64 => Tensor::from_fn(&shape, |_| 2.0 * random.f64() - 1.0),
            ElementType::I32 => Tensor::from_fn(&shape, |_| random.i64(range.clone()) as i32),
            ElementType::I64 => Tensor::from_fn(&shape, |_| random.i64(range.clone())),
            ElementType::U8 => Tensor::from_fn(&shape, |_| random.i64(range.clone()) as u8),
            ElementType::Bool => Tensor::from_fn(&shape, |_| random.bool()),
        }
    };
    parameters.iter().enumerate().map(tensor).collect()
}

/// Writes results to the folder that `--output` names, or else prints them.
pub(crate) fn deliver(flags: &CallFlags, results: &[Tensor]) -> Result {
    mountain_goat_runtime::check_stdout()?;
    let Some(folder) = &flags.output else {
        // Beside a report of times, a large result would only be in the way.
        let shown = if flags.bench { &[] } else { results };
        return shown.iter().try_for_each(|result| output::print(format!("{result}\n")));
    };
    fs::create_dir_all(folder).map_err(|error| {
        Error::new(format!("cannot make the folder {}: {error}", folder.display()))
    })?;
    let file = |(index, result): (usize, &Tensor)| match flags.output_format {
        OutputFormat::Npy => {
            File::new(folder.join(format!("output_{index}.npy")), npy::write(result.view()))
        }
        OutputFormat::Bin => {
            File::new(folder.join(format!("output_{index}.bin")), result.view().as_bytes())
        }
    };
    output::write_all(&results.iter().enumerate().map(file).collect::<Vec<_>>())
}
