//! Joining a program's object code with the support functions, through the system's linker.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use mountain_goat_bridge::{Error, Result, bail};

use crate::Scratch;
use crate::weights::Weights;

/// `support/`, compiled when this crate was.
pub const SUPPORT: &[u8] = include_bytes!(env!("SUPPORT_OBJECT"));

#[derive(Clone, Copy)]
pub enum Product<'a> {
    Object,
    /// With the name that its file will have.
    SharedLibrary(&'a OsStr),
    Executable,
    /// An executable that starts in `__wrap_main`.
    WrappedExecutable,
}

/// What the linker has made, in a temporary file.
pub struct Linked {
    folder: Scratch,
    is_executable: bool,
}

impl Linked {
    /// Whether it is more than an object file.
    pub fn is_executable(&self) -> bool {
        self.is_executable
    }

    /// The file, to read from its start.
    pub fn open(&self) -> io::Result<File> {
        File::open(self.path())
    }

    /// The contents of the file.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        fs::read(self.path())
            .or_else(|cause| bail!("cannot read what the linker has made: {cause}"))
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("linked")
    }
}

/// Links a program and its support code. `openmp` is the path of that library, if the program needs it.
pub fn link(
    objects: [&[u8]; 2],
    weights: &Weights,
    product: Product,
    openmp: Option<&str>,
) -> Result<Linked> {
    let linker = env::var("CC").unwrap_or_else(|_| "cc".to_owned());
    run(&linker, (objects, weights), product, openmp).map_err(|cause| {
        Error::new(format!("cannot link with `{linker}` (the variable CC names another): {cause}"))
    })
}

fn run(
    linker: &str,
    ([program, support], weights): ([&[u8]; 2], &Weights),
    product: Product,
    openmp: Option<&str>,
) -> io::Result<Linked> {
    let is_executable = !matches!(product, Product::Object);
    let linked = Linked { folder: Scratch::new_in(&env::temp_dir())?, is_executable };
    let folder = &linked.folder;
    let mut objects = Vec::from(["program.o", "support.o"].map(|name| folder.path().join(name)));
    fs::write(&objects[0], program)?;
    fs::write(&objects[1], support)?;
    if !weights.0.is_empty() {
        objects.push(folder.path().join("weights.o"));
        weights.write_object(File::create(&objects[2])?)?;
    }

    let flags: &[&str] = match product {
        Product::Object => &["-r", "-nostdlib"],
        Product::SharedLibrary(_) => &["-shared", "-lm", "-pthread"],
        Product::Executable => &["-lm", "-pthread"],
        Product::WrappedExecutable => &["-lm", "-pthread", "-Wl,--wrap=main"],
    };
    let mut words = linker.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or("cc"));
    // So the linker's own temporary files go when ours do.
    command.env("TMPDIR", folder.path());
    command.args(words).args(objects).args(flags).arg("-o").arg(linked.path());
    // On macOS a caller looks for a library by the name inside it, which would be the temporary one.
    if let (Product::SharedLibrary(name), "macos") = (product, env::consts::OS) {
        let install_name = OsString::from_iter(["@rpath/".as_ref(), name]);
        command.args(["-Xlinker", "-install_name", "-Xlinker"]).arg(install_name);
    }
    if let Some(library) = openmp.filter(|_| is_executable) {
        let folder = Path::new(library).parent().unwrap_or(Path::new("/"));
        command.arg(library).args(["-Xlinker", "-rpath", "-Xlinker"]).arg(folder);
        // OpenMP's threads outlive a call, so its code must stay when the library is closed.
        if cfg!(target_os = "linux") {
            command.arg("-Wl,-z,nodelete");
        }
    }
    let finished = command.output()?;
    if !finished.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&finished.stderr).trim()));
    }
    Ok(linked)
}
