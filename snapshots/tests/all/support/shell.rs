//! Running commands as a reader would.

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

use super::{assert_contains, root};

/// A scratch folder that looks like the repository's root. In its commands, `cargo run -p ch05 --`
/// and plain `ch05` both run a chapter. Memory is capped at 4 GB.
pub struct Shell(TempDir);

/// How a command ended. A signal or a panic fails the test instead.
#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        for name in ["book", "chapters", "shared"] {
            symlink(root().join(name), folder.path().join(name)).unwrap();
        }
        fs::copy(root().join("example.mlir"), folder.path().join("example.mlir")).unwrap();
        symlink(env!("MLIR_SYS_220_PREFIX"), folder.path().join(".llvm")).unwrap();
        fs::create_dir(folder.path().join(".bin")).unwrap();
        symlink(env!("CARGO_BIN_EXE_any-chapter"), folder.path().join(".bin/cargo")).unwrap();
        Self(folder)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn run(&self, command: &str) -> Outcome {
        let define =
            |(name, _): &(&str, _)| format!("{name}() {{ cargo run -p {name} -- \"$@\"; }}\n");
        let chapters: String = snapshots::CHAPTERS.iter().map(define).collect();
        let output = Command::new("bash")
            .args(["-o", "pipefail", "-c", &format!("ulimit -v 4000000 2>&-\n{chapters}{command}")])
            .current_dir(self.0.path())
            .env("PATH", format!("{}:{}", self.path(".bin").display(), env::var("PATH").unwrap()))
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        match output.status.code() {
            Some(status @ 0..=100) => Outcome { status, stdout, stderr },
            _ => panic!("`{command}` ended with {}:\n{stderr}", output.status),
        }
    }

    /// Runs a command that must succeed and say nothing on standard error.
    #[track_caller]
    pub fn stdout(&self, command: &str) -> String {
        let outcome = self.run(command);
        assert!(outcome.status == 0 && outcome.stderr.is_empty(), "`{command}`: {outcome:#?}");
        outcome.stdout
    }

    /// Runs a command that must exit 1 with one error, which mentions `cause`.
    #[track_caller]
    pub fn fails(&self, command: &str, cause: &str) -> Outcome {
        let outcome = self.run(command);
        assert_eq!(outcome.status, 1, "`{command}`: {outcome:#?}");
        assert_eq!(outcome.stderr.matches("error: ").count(), 1, "`{command}`: {outcome:#?}");
        assert_contains(
            outcome.stderr.lines().find(|line| line.contains("error: ")).unwrap(),
            cause,
        );
        outcome
    }
}

impl Outcome {
    /// The command and all that came of it, as the book shows it.
    pub fn transcript(&self, command: &str) -> String {
        let status = match self.status {
            0 => String::new(),
            status => format!("[exit status {status}]\n"),
        };
        format!("$ {command}\n{}{}{status}", self.stdout, self.stderr)
    }
}
