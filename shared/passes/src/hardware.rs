//! The numbers that a pass wants to know of a CPU.

use std::env::consts::ARCH;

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

/// A family of vector instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vectors {
    /// x86's 128 bits.
    Sse,
    /// x86's 256 bits.
    Avx2,
    /// x86's 512 bits.
    Avx512,
    /// Arm's 128 bits.
    Neon,
}

const USUAL_CACHE_KIB: usize = 512;

impl Hardware {
    /// This machine's.
    pub fn host() -> Self {
        let best = [Vectors::Avx512, Vectors::Avx2].into_iter().find(|it| it.run_here());
        best.unwrap_or(Vectors::least()).with_cache(host_cache_kib().unwrap_or(USUAL_CACHE_KIB))
    }

    /// What every machine of this architecture has.
    pub fn generic() -> Self {
        Vectors::least().with_cache(USUAL_CACHE_KIB)
    }
}

impl Vectors {
    /// Those that every machine of this architecture has.
    pub fn least() -> Self {
        if ARCH == "aarch64" { Self::Neon } else { Self::Sse }
    }

    /// The numbers of a CPU with these, and a cache of so many KiB.
    pub fn with_cache(self, kib: usize) -> Hardware {
        let (vector_bytes, registers) = match self {
            Self::Sse => (16, 16),
            Self::Avx2 => (32, 16),
            Self::Avx512 => (64, 32),
            Self::Neon => (16, 32),
        };
        Hardware { vector_bytes, registers, cache: kib << 10 }
    }

    /// LLVM's name for the plainest CPU that has them.
    pub fn baseline(self) -> &'static str {
        match self {
            Self::Sse => "x86-64",
            Self::Avx2 => "x86-64-v3",
            Self::Avx512 => "x86-64-v4",
            Self::Neon => "generic",
        }
    }

    /// Whether this machine has them.
    #[cfg(target_arch = "x86_64")]
    pub fn run_here(self) -> bool {
        use std::is_x86_feature_detected as has;
        match self {
            Self::Sse => true,
            Self::Avx2 => has!("avx2") && has!("fma") && has!("bmi2"),
            Self::Avx512 => has!("avx512vl") && has!("avx512bw") && has!("avx512dq"),
            Self::Neon => false,
        }
    }

    /// Whether this machine has them.
    #[cfg(not(target_arch = "x86_64"))]
    pub fn run_here(self) -> bool {
        self == Self::least()
    }
}

fn host_cache_kib() -> Option<usize> {
    let text = std::fs::read_to_string("/sys/devices/system/cpu/cpu0/cache/index2/size").ok()?;
    text.trim().strip_suffix('K')?.parse().ok().filter(|&kib| kib >= 64)
}
