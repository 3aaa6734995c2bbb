//! The LLVM and MLIR installation that the build uses.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The variable that mlir-sys reads too, so that both use one installation.
const PREFIX_VARIABLE: &str = "MLIR_SYS_220_PREFIX";

/// An installation of LLVM and MLIR 22.
pub struct Llvm {
    llvm_config: PathBuf,
}

impl Llvm {
    /// Finds the installation under `MLIR_SYS_220_PREFIX`, or else through `PATH`.
    pub fn find() -> Result<Self> {
        println!("cargo::rerun-if-env-changed={PREFIX_VARIABLE}");
        let llvm_config = match env::var_os(PREFIX_VARIABLE) {
            Some(prefix) => Path::new(&prefix).join("bin/llvm-config"),
            None => PathBuf::from("llvm-config"),
        };
        let llvm = Self { llvm_config };
        let version = llvm
            .config("--version")
            .with_context(|| format!("set {PREFIX_VARIABLE} to the prefix of LLVM and MLIR 22"))?;
        ensure!(version.starts_with("22."), "MLIR 22 is needed, not {version}");
        Ok(llvm)
    }

    /// The folder of the libraries. The path is canonical, so that a binary that embeds it
    /// outlives any link that led here.
    pub fn library_folder(&self) -> Result<PathBuf> {
        Ok(Path::new(&self.config("--libdir")?).canonicalize()?)
    }

    pub(crate) fn include_folder(&self) -> Result<PathBuf> {
        Ok(self.config("--includedir")?.into())
    }

    /// A C++ build whose objects can be linked with MLIR's.
    pub fn cpp(&self) -> Result<cc::Build> {
        let mut build = cc::Build::new();
        build.cpp(true).std("c++17").debug(false).warnings(false);
        build.include(self.config("--includedir")?);
        build.flag("-fno-exceptions");
        // Across a shared library MLIR knows a trait by its C++ name, as Clang spells it.
        if self.is_shared() {
            build.compiler(Path::new(&self.config("--bindir")?).join("clang++"));
        }
        // The linker keeps one copy of each inline function, and MLIR's own code may be given ours.
        // So ours agree with MLIR's about assertions, and are optimized too. A shared library keeps
        // nearly all of its own, so there a debug build can save itself the time.
        let is_debug = env::var("PROFILE").is_ok_and(|profile| profile == "debug");
        build.opt_level(if is_debug && self.is_shared() { 0 } else { 2 });
        if self.config("--assertion-mode")? == "OFF" {
            build.define("NDEBUG", None);
        }
        if self.config("--has-rtti")? == "NO" {
            build.flag("-fno-rtti");
        }
        Ok(build)
    }

    /// Has Clang parse a header once, for all the files that begin with it. Gives the file for
    /// `-include-pch`, or nothing where the compiler may be another.
    #[doc(hidden)]
    pub fn precompile(&self, build: &cc::Build, header: &Path) -> Result<Option<PathBuf>> {
        if !self.is_shared() {
            return Ok(None);
        }
        let precompiled = crate::out_folder()?.join("header.pch");
        let mut command = build.try_get_compiler()?.to_command();
        command.args(["-fpch-instantiate-templates", "-x", "c++-header"]);
        output(command.arg(header).arg("-o").arg(&precompiled))?;
        Ok(Some(precompiled))
    }

    /// Whether mlir-sys links the shared library, as it does when it is offered no static ones.
    fn is_shared(&self) -> bool {
        output(Command::new(&self.llvm_config).args(["--link-static", "--libnames"])).is_err()
    }

    /// Runs one of the TableGen programs, or `mlir-pdll`, on a file, and returns what it prints.
    pub(crate) fn tablegen(
        &self,
        program: &str,
        flags: &[&str],
        file: &Path,
        includes: &[&Path],
    ) -> Result<String> {
        let mut command = Command::new(Path::new(&self.config("--bindir")?).join(program));
        command.args(flags).arg(file);
        command.arg("-I").arg(self.config("--includedir")?);
        for folder in includes {
            command.arg("-I").arg(std::path::absolute(Path::new(".").join(folder))?);
        }
        output(&mut command)
    }

    fn config(&self, question: &str) -> Result<String> {
        let answer = output(Command::new(&self.llvm_config).arg(question))?;
        Ok(answer.trim().to_owned())
    }
}

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed:\n{complaint}");
    Ok(String::from_utf8(output.stdout)?)
}
