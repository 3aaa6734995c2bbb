//! Writing results, so that a failure leaves existing files as they were, and no input is lost.

mod destination;
mod replace;

use std::fmt::Display;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use mountain_goat_bridge::{Error, Result, bail, ensure};
use mountain_goat_runtime::aot;

use destination::Destination;
pub(crate) use destination::is_stdout;
use replace::Replacement;

/// The files that [`protect`] has been given.
static INPUTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Writes to standard output. Unlike `print!`, this does not panic if that fails.
pub fn print(contents: impl AsRef<[u8]>) -> Result {
    to_stdout(|stdout| stdout.write_all(contents.as_ref()))
}

/// [`print`] for a value and a line break, without holding all of its text at once.
pub(crate) fn print_line(value: impl Display) -> Result {
    to_stdout(|stdout| writeln!(stdout, "{value}"))
}

fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    let mut stdout = BufWriter::new(io::stdout().lock());
    let written = write(&mut stdout).and_then(|()| stdout.flush());
    written.map_err(|error| Error::new(format!("cannot write to standard output: {error}")))
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn say(line: &str) {
    _ = writeln!(io::stderr(), "{line}");
}

/// Tells the user of something that is not an error.
pub fn note(message: &str) {
    say(&format!("note: {message}"));
}

/// Replaces a file in one step, or writes to standard output if the path is `-`.
pub fn write(path: &Path, contents: impl Into<Vec<u8>>) -> Result {
    write_all(&[File::new(path, contents)])
}

/// Replaces several files: all of them, or after a failure none.
pub fn write_all(files: &[File]) -> Result {
    write_outputs(&files.iter().map(Output::from).collect::<Vec<_>>())
}

/// Makes a folder for results, with those above it, unless it is there.
pub fn make_folder(path: &Path) -> Result {
    fs::create_dir_all(path)
        .or_else(|cause| bail!("cannot make the folder {}: {cause}", path.display()))
}

/// Marks a file as an input, which this module then refuses to replace by any name or link.
pub fn protect(input: &Path) {
    let input = if input == Path::new("-") { Path::new("/dev/stdin") } else { input };
    INPUTS.lock().expect("nothing panics with the lock").push(input.to_owned());
}

/// Fails if writing to a path would destroy an input.
pub(crate) fn check_spares_inputs(path: &Path) -> Result {
    let identity = |path: &Path| {
        fs::metadata(path).ok().filter(|it| it.is_file()).map(|it| (it.dev(), it.ino()))
    };
    let Some(existing) = identity(path).filter(|_| !is_stdout(path)) else { return Ok(()) };
    let inputs = INPUTS.lock().expect("nothing panics with the lock");
    match inputs.iter().find(|input| identity(input) == Some(existing)) {
        Some(input) if input == path => bail!("cannot write {}: it is an input", path.display()),
        Some(input) => {
            bail!("cannot write {}: it is the input {}", path.display(), input.display())
        }
        None => Ok(()),
    }
}

/// A file to be written.
pub struct File {
    path: PathBuf,
    contents: Vec<u8>,
    /// What follows those.
    linked: Option<aot::Linked>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    Executable,
    Header,
}

impl File {
    /// An ordinary file.
    pub fn new(path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), contents: contents.into(), linked: None, kind: Kind::Plain }
    }

    /// A file that may be run.
    pub fn executable(path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) -> Self {
        Self { kind: Kind::Executable, ..Self::new(path, contents) }
    }

    /// What the linker has made, which need not pass through memory.
    pub fn linked(path: impl Into<PathBuf>, linked: aot::Linked) -> Self {
        let kind = if linked.is_executable() { Kind::Executable } else { Kind::Plain };
        Self { linked: Some(linked), kind, ..Self::new(path, []) }
    }

    /// A library's header. Nobody has asked for its path by name, so it replaces only another
    /// header of the compiler's.
    pub fn header(path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) -> Self {
        Self { kind: Kind::Header, ..Self::new(path, contents) }
    }
}

/// A [`File`] that borrows its contents, in parts. A result may take most of the memory there is.
pub(crate) struct Output<'a> {
    path: &'a Path,
    parts: Vec<&'a [u8]>,
    linked: Option<&'a aot::Linked>,
    kind: Kind,
}

impl<'a> From<&'a File> for Output<'a> {
    fn from(file: &'a File) -> Self {
        Self {
            path: &file.path,
            parts: vec![&file.contents],
            linked: file.linked.as_ref(),
            kind: file.kind,
        }
    }
}

impl<'a> Output<'a> {
    pub fn new(path: &'a Path, parts: Vec<&'a [u8]>) -> Self {
        Self { path, parts, linked: None, kind: Kind::Plain }
    }

    fn write_to(&self, mut stream: impl Write) -> io::Result<()> {
        self.parts.iter().try_for_each(|part| stream.write_all(part))?;
        self.linked.map_or(Ok(()), |linked| io::copy(&mut linked.open()?, &mut stream).map(drop))
    }

    /// Writes the new contents beside the file that they are to replace.
    fn prepare(&self, file: PathBuf) -> io::Result<Replacement> {
        let is_foreign =
            |old: Vec<u8>| !old.is_empty() && !aot::is_header(&String::from_utf8_lossy(&old));
        if self.kind == Kind::Header && fs::read(&file).is_ok_and(is_foreign) {
            let advice = "move it, or give the library another name";
            return Err(io::Error::other(format!(
                "the compiler did not write that header; {advice}"
            )));
        }
        Replacement::new(file, self.kind == Kind::Executable, |new| self.write_to(new))
    }

    fn error(&self, cause: io::Error) -> Error {
        Error::new(format!("cannot write {}: {cause}", self.path.display()))
    }
}

/// What goes to a stream cannot be taken back, so that comes after all that may fail, but for the
/// renames, which can.
pub(crate) fn write_outputs(outputs: &[Output]) -> Result {
    let (mut replacements, mut streams) = (Vec::<(&Output, Replacement)>::new(), Vec::new());
    for output in outputs {
        check_spares_inputs(output.path)?;
        match Destination::of(output.path).map_err(|it| output.error(it))? {
            Destination::File(file) => {
                let is_new = replacements.iter().all(|(_, other)| other.path() != file);
                ensure!(is_new, "cannot write {}: two outputs lead there", file.display());
                replacements.push((output, output.prepare(file).map_err(|it| output.error(it))?));
            }
            Destination::Stream(stream) => streams.push((output, stream)),
        }
    }
    for (output, stream) in streams {
        match stream {
            destination::Stream::Stdout => to_stdout(|stdout| output.write_to(stdout))?,
            other => {
                other.open().and_then(|it| output.write_to(it)).map_err(|it| output.error(it))?
            }
        }
    }
    let (outputs, replacements): (Vec<_>, Vec<_>) = replacements.into_iter().unzip();
    replace::all(&replacements).map_err(|(index, cause)| outputs[index].error(cause))
}
