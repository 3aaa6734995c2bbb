//! The CPUs that code can be compiled for.

use std::env::consts::ARCH;
use std::str::FromStr;

use mountain_goat_bridge::{Error, Result, bail};
use mountain_goat_passes::hardware::{Hardware, Vectors};

/// Which instructions code may use.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Cpu {
    /// All that this machine has.
    #[default]
    Host,
    /// Those that every machine of this architecture has.
    Generic,
    /// Those of one kind of CPU. Parse its name to get one.
    Named(&'static Model),
}

/// A kind of CPU.
#[derive(Debug, PartialEq, Eq)]
pub struct Model {
    /// LLVM's name for it.
    pub name: &'static str,
    vectors: Vectors,
    cache_kib: usize,
}

const MODELS: &[Model] = {
    use Vectors::*;
    const fn model(name: &'static str, vectors: Vectors, cache_kib: usize) -> Model {
        Model { name, vectors, cache_kib }
    }
    &[
        model("x86-64", Sse, 256),
        model("x86-64-v2", Sse, 256),
        model("x86-64-v3", Avx2, 512),
        model("x86-64-v4", Avx512, 1024),
        model("haswell", Avx2, 256),
        model("broadwell", Avx2, 256),
        model("skylake", Avx2, 256),
        model("alderlake", Avx2, 1280),
        model("skylake-avx512", Avx512, 1024),
        model("cascadelake", Avx512, 1024),
        model("icelake-server", Avx512, 1280),
        model("sapphirerapids", Avx512, 2048),
        model("znver1", Avx2, 512),
        model("znver2", Avx2, 512),
        model("znver3", Avx2, 512),
        model("znver4", Avx512, 1024),
        model("znver5", Avx512, 1024),
        model("apple-m1", Neon, 2048),
        model("apple-m2", Neon, 2048),
        model("cortex-a72", Neon, 512),
        model("cortex-a76", Neon, 512),
        model("neoverse-n1", Neon, 1024),
        model("neoverse-v1", Neon, 1024),
        model("neoverse-v2", Neon, 1024),
    ]
};

impl Cpu {
    /// Its vectors and its cache.
    pub fn hardware(&self) -> Hardware {
        match self {
            Self::Host => Hardware::host(),
            Self::Generic => Hardware::generic(),
            Self::Named(model) => model.vectors.with_cache(model.cache_kib),
        }
    }

    /// Its architecture, as Rust and LLVM spell it.
    pub(crate) fn architecture(&self) -> &'static str {
        match self {
            Self::Named(Model { vectors: Vectors::Neon, .. }) => "aarch64",
            Self::Named(_) => "x86_64",
            _ => ARCH,
        }
    }

    /// Fails unless this machine has the CPU's vector instructions.
    pub(crate) fn check_runs_here(&self) -> Result {
        match self {
            Self::Named(model) if self.architecture() != ARCH || !model.vectors.run_here() => {
                bail!("this machine cannot run code for {}; look at it with --emit asm", model.name)
            }
            _ => Ok(()),
        }
    }

    /// Unless it is the host, the CPU that the JIT tunes for and the one whose instructions it uses.
    /// Those go no further than what [`check_runs_here`](Self::check_runs_here) has checked.
    pub(crate) fn names_in_jit(&self) -> Option<(&'static str, &'static str)> {
        let (name, vectors) = match self {
            Self::Host => return None,
            Self::Generic => ("generic", Vectors::least()),
            Self::Named(model) => (model.name, model.vectors),
        };
        Some((name, vectors.baseline()))
    }
}

impl FromStr for Cpu {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match (name, MODELS.iter().find(|it| it.name == name)) {
            (_, Some(model)) => Ok(Self::Named(model)),
            ("host" | "native", _) => Ok(Self::Host),
            ("generic", _) => Ok(Self::Generic),
            _ => {
                let names: Vec<_> = MODELS.iter().map(|it| it.name).collect();
                bail!("the CPUs are host, generic, {}", names.join(", "))
            }
        }
    }
}
