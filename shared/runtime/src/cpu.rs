//! The CPUs that code can be compiled for, and the numbers that an optimizer wants of each.

use std::env::consts::ARCH;
use std::str::FromStr;

use mountain_goat_bridge::{Error, Result, bail};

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

/// What tiles are sized by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hardware {
    /// The width of a vector register.
    pub vector_bytes: usize,
    /// The number of vector registers.
    pub registers: usize,
    /// The bytes in one core's second-level cache.
    pub cache: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Vectors {
    Sse,
    Avx2,
    Avx512,
    Neon,
}

const USUAL_CACHE_KIB: usize = 512;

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
            Self::Generic => Vectors::least().with_cache(USUAL_CACHE_KIB),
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

impl Hardware {
    /// This machine's.
    pub fn host() -> Self {
        let best = [Vectors::Avx512, Vectors::Avx2].into_iter().find(|it| it.run_here());
        best.unwrap_or(Vectors::least()).with_cache(host_cache_kib().unwrap_or(USUAL_CACHE_KIB))
    }
}

impl Vectors {
    fn least() -> Self {
        if ARCH == "aarch64" { Self::Neon } else { Self::Sse }
    }

    fn with_cache(self, kib: usize) -> Hardware {
        let (vector_bytes, registers) = match self {
            Self::Sse => (16, 16),
            Self::Avx2 => (32, 16),
            Self::Avx512 => (64, 32),
            Self::Neon => (16, 32),
        };
        Hardware { vector_bytes, registers, cache: kib << 10 }
    }

    /// LLVM's name for the plainest CPU that has them.
    fn baseline(self) -> &'static str {
        match self {
            Self::Sse => "x86-64",
            Self::Avx2 => "x86-64-v3",
            Self::Avx512 => "x86-64-v4",
            Self::Neon => "generic",
        }
    }

    #[cfg(target_arch = "x86_64")]
    fn run_here(self) -> bool {
        use std::is_x86_feature_detected as has;
        match self {
            Self::Sse => true,
            Self::Avx2 => has!("avx2") && has!("fma") && has!("bmi2"),
            Self::Avx512 => has!("avx512vl") && has!("avx512bw") && has!("avx512dq"),
            Self::Neon => false,
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn run_here(self) -> bool {
        self == Self::least()
    }
}

fn host_cache_kib() -> Option<usize> {
    let text = std::fs::read_to_string("/sys/devices/system/cpu/cpu0/cache/index2/size").ok()?;
    text.trim().strip_suffix('K')?.parse().ok().filter(|&kib| kib >= 64)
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
