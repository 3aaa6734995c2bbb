//! Joining a program's object code with the support functions, through the system's linker.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

use mountain_goat_bridge::{Error, Result};

use crate::Scratch;

/// `support/`, compiled when this crate was.
pub const SUPPORT: &[u8] = include_bytes!(env!("SUPPORT_OBJECT"));

#[derive(Clone, Copy)]
pub enum Product {
    Object,
    SharedLibrary,
    Executable,
    /// An executable that starts in `__wrap_main`.
    WrappedExecutable,
}

/// Links a program and its support code. `openmp` is the path of that library, if the program needs it.
pub fn link(objects: [&[u8]; 2], product: Product, openmp: Option<&str>) -> Result<Vec<u8>> {
    let linker = env::var("CC").unwrap_or_else(|_| "cc".to_owned());
    run(&linker, objects, product, openmp).map_err(|cause| {
        Error::new(format!("cannot link with `{linker}` (the variable CC names another): {cause}"))
    })
}

fn run(
    linker: &str,
    [program, support]: [&[u8]; 2],
    product: Product,
    openmp: Option<&str>,
) -> io::Result<Vec<u8>> {
    let folder = Scratch::new_in(&env::temp_dir())?;
    let [program_file, support_file, output] =
        ["program.o", "support.o", "linked"].map(|name| folder.path().join(name));
    fs::write(&program_file, program)?;
    fs::write(&support_file, support)?;

    let flags: &[&str] = match product {
        Product::Object => &["-r", "-nostdlib"],
        Product::SharedLibrary => &["-shared", "-lm", "-pthread"],
        Product::Executable => &["-lm", "-pthread"],
        Product::WrappedExecutable => &["-lm", "-pthread", "-Wl,--wrap=main"],
    };
    let mut words = linker.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or("cc"));
    // So the linker's own temporary files go when ours do.
    command.env("TMPDIR", folder.path());
    command.args(words).args([program_file, support_file]).args(flags).arg("-o").arg(&output);
    if let Some(library) = openmp.filter(|_| !matches!(product, Product::Object)) {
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
    fs::read(output)
}
