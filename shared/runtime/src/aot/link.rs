//! Joining a program's object code with the support functions, through the system's linker.

use std::process::Command;
use std::{env, fs, io};

use mountain_goat_bridge::{Error, Result};

/// `support/`, compiled when this crate was.
const SUPPORT: &[u8] = include_bytes!(env!("SUPPORT_OBJECT"));

#[derive(Clone, Copy)]
pub enum Product {
    Object,
    SharedLibrary,
    Executable,
}

pub fn link(program: &[u8], product: Product) -> Result<Vec<u8>> {
    let linker = env::var("CC").unwrap_or_else(|_| "cc".to_owned());
    run(&linker, program, product).map_err(|cause| {
        Error::new(format!("cannot link with `{linker}` (the variable CC names another): {cause}"))
    })
}

fn run(linker: &str, program: &[u8], product: Product) -> io::Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let [program_file, support_file, output] =
        ["program.o", "support.o", "linked"].map(|name| folder.path().join(name));
    fs::write(&program_file, program)?;
    fs::write(&support_file, SUPPORT)?;

    let flags: &[&str] = match product {
        Product::Object => &["-r", "-nostdlib"],
        Product::SharedLibrary => &["-shared", "-lm"],
        Product::Executable => &["-lm"],
    };
    let mut words = linker.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or("cc"));
    command.args(words).args([program_file, support_file]).args(flags).arg("-o").arg(&output);
    let finished = command.output()?;
    if !finished.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&finished.stderr).trim()));
    }
    fs::read(output)
}
