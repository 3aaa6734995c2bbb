//! The programs and files that benchmarks work with.

use std::os::unix::fs::symlink;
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

    /// The same chapters as they were at a commit, built in a folder of their own under `target`.
    pub fn chapters_at<const N: usize>(
        &self,
        commit: &str,
        names: [&str; N],
    ) -> Result<[PathBuf; N]> {
        let (checkout, archive) = (root().join("target").join(commit), self.path("commit.tar"));
        if !checkout.join(".llvm").exists() {
            output(
                Command::new("git")
                    .current_dir(root())
                    .args(["archive", commit, "-o"])
                    .arg(&archive),
            )?;
            fs::create_dir_all(&checkout)?;
            output(Command::new("tar").current_dir(&checkout).arg("-xf").arg(&archive))?;
            symlink(root().join(".llvm"), checkout.join(".llvm"))?;
        }
        let target = checkout.join("target");
        let mut words = Vec::from(names.map(|name| format!("--package={name}")));
        words.push(format!("--target-dir={}", target.display()));
        self.cargo_build(&checkout, &words)?;
        Ok(names.map(|name| target.join(self.profile()).join(name)))
    }

    /// Builds one of a chapter's Cargo examples, and gives its path.
    pub fn example(&self, chapter: &str, name: &str) -> Result<PathBuf> {
        let folder = self.build(&[format!("--package={chapter}"), format!("--example={name}")])?;
        Ok(folder.join("examples").join(name))
    }

    /// Gives the folder that Cargo has written to.
    fn build(&self, what: &[String]) -> Result<PathBuf> {
        self.cargo_build(root(), what)?;
        let this = env::current_exe()?;
        let target = this.ancestors().nth(2).context("this program is not in a target folder")?;
        Ok(target.join(self.profile()))
    }

    fn cargo_build(&self, workspace: &Path, what: &[String]) -> Result<()> {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.current_dir(workspace).args(["build", "--locked"]);
        cargo.args((!self.debug).then_some("--release"));
        cargo.args(what);
        ensure!(cargo.status().context("cannot start cargo")?.success(), "cannot build {what:?}");
        Ok(())
    }

    fn profile(&self) -> &'static str {
        if self.debug { "debug" } else { "release" }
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
