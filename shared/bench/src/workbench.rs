//! The programs and files that benchmarks work with.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

pub struct Workbench {
    /// Whether the chapters are built without `--release`.
    pub debug: bool,
    writes_book: bool,
    scratch: TempDir,
}

impl Workbench {
    pub fn new(debug: bool, writes_book: bool) -> Result<Self> {
        Ok(Self { debug, writes_book, scratch: TempDir::new()? })
    }

    /// Builds the binaries of some chapters, and gives their paths.
    pub fn chapters<const N: usize>(&self, names: [&str; N]) -> Result<[PathBuf; N]> {
        let folder = self.build(&names.map(|name| format!("--package={name}")))?;
        Ok(names.map(|name| folder.join(name)))
    }

    /// Builds one of a chapter's Cargo examples, and gives its path.
    pub fn example(&self, chapter: &str, name: &str) -> Result<PathBuf> {
        let folder = self.build(&[format!("--package={chapter}"), format!("--example={name}")])?;
        Ok(folder.join("examples").join(name))
    }

    /// Gives the folder that Cargo has written to.
    fn build(&self, what: &[String]) -> Result<PathBuf> {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.current_dir(root()).args(["build", "--locked"]);
        cargo.args((!self.debug).then_some("--release"));
        cargo.args(what);
        ensure!(cargo.status().context("cannot start cargo")?.success(), "cannot build {what:?}");

        let this = env::current_exe()?;
        let target = this.ancestors().nth(2).context("this program is not in a target folder")?;
        Ok(target.join(if self.debug { "debug" } else { "release" }))
    }

    /// The path for a file that lasts as long as the workbench.
    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Writes such a file, and gives its path.
    pub fn write(&self, name: &str, contents: &str) -> Result<PathBuf> {
        let path = self.path(name);
        fs::write(&path, contents)?;
        Ok(path)
    }

    /// Writes a file under `book/`, unless the book is to be left as it is.
    pub fn publish(&self, name: &str, contents: &str) -> Result<()> {
        let path = root().join("book").join(name);
        if self.writes_book {
            fs::write(&path, contents).with_context(|| format!("cannot write {path:?}"))?;
        }
        Ok(())
    }
}

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this is shared/bench")
}

/// A file of the LLVM and MLIR installation, such as `bin/mlir-opt`.
pub fn llvm(path: &str) -> PathBuf {
    root().join(".llvm").join(path)
}

/// What a command prints.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} ended with {}:\n{errors}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
