//! Running commands as a reader would.

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

use mountain_goat_runtime::signals::CRASH_NOTE;
use tempfile::TempDir;

use crate::{CHAPTERS, assert_contains, root};

/// A scratch folder that looks like the repository's root. In its commands, `cargo run -p ch05 --`
/// and plain `ch05` both run a chapter. A process gets 4 GB of memory and five minutes of CPU time,
/// so that one which never ends fails its test.
pub struct Shell {
    folder: TempDir,
    may_crash_upstream: bool,
}

/// How a command ended. A signal or a panic fails the test instead.
#[derive(Debug)]
pub struct Outcome {
    /// Its exit status.
    pub status: i32,
    /// What it printed.
    pub stdout: String,
    /// What it said beside that.
    pub stderr: String,
}

impl Default for Shell {
    fn default() -> Self {
        Self::new()
    }
}

impl Shell {
    /// A new folder.
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        for name in [".llvm", "book", "chapters", "shared"] {
            symlink(root().join(name), folder.path().join(name)).unwrap();
        }
        fs::copy(root().join("example.mlir"), folder.path().join("example.mlir")).unwrap();
        fs::create_dir(folder.path().join(".bin")).unwrap();
        symlink(stand_in(), folder.path().join(".bin/cargo")).unwrap();
        Self { folder, may_crash_upstream: false }
    }

    /// For input that is known to crash upstream's code, which the driver then reports as an error.
    /// Any other test fails on such an error.
    pub fn expecting_upstream_to_crash(self) -> Self {
        Self { may_crash_upstream: true, ..self }
    }

    /// The full path of a file in it.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Makes a file in it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    /// The text of a file in it.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a command with bash.
    #[track_caller]
    pub fn run(&self, command: &str) -> Outcome {
        let define =
            |(name, _): &(&str, _)| format!("{name}() {{ cargo run -p {name} -- \"$@\"; }}\n");
        let chapters: String = CHAPTERS.iter().map(define).collect();
        let output = Command::new("bash")
            .args([
                "-o",
                "pipefail",
                "-c",
                &format!("ulimit -t 300; ulimit -v 4000000 2>&-\n{chapters}{command}"),
            ])
            .current_dir(self.folder.path())
            .env("PATH", format!("{}:{}", self.path(".bin").display(), env::var("PATH").unwrap()))
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        let crashed = stderr.contains(CRASH_NOTE) || stdout.contains(CRASH_NOTE);
        assert!(!crashed || self.may_crash_upstream, "`{command}` crashed:\n{stderr}");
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

/// The binary of the package under test, which [stands in for Cargo](crate::stand_in_for_cargo).
/// A test's own binary is one folder further down.
fn stand_in() -> PathBuf {
    let package = env::var("CARGO_PKG_NAME").expect("Cargo runs the tests");
    env::current_exe().unwrap().ancestors().nth(2).unwrap().join(package)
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
