//! What code is compiled for.

use std::num::NonZeroUsize;
use std::str::FromStr;

use mountain_goat_bridge::{Error, Result, bail};

use crate::Cpu;

/// How to compile. The default is `-O3` for one thread of the host CPU.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// How hard LLVM optimizes.
    pub level: OptLevel,
    /// What the code may assume of its machine.
    pub cpu: Cpu,
    /// The most threads that one call uses, from chapter 8 on.
    pub threads: NonZeroUsize,
    /// Whether the code tells a debugger its functions and lines, as with `-g`.
    pub debug_info: bool,
    /// Whether kernels have timers, for [`profile`](crate::profile()). Only the JIT runs such code.
    pub timers: bool,
}

impl Default for Target {
    fn default() -> Self {
        Self {
            level: OptLevel::default(),
            cpu: Cpu::default(),
            threads: NonZeroUsize::MIN,
            debug_info: false,
            timers: false,
        }
    }
}

impl Target {
    /// The same, for the CPU of that name.
    pub fn with_cpu(self, name: &str) -> Result<Self> {
        Ok(Self { cpu: name.parse()?, ..self })
    }

    /// The same, for so many threads. 0 counts as 1.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: NonZeroUsize::new(threads).unwrap_or(NonZeroUsize::MIN), ..self }
    }

    /// The same, with or without debug information. Stepping works best at [`OptLevel::O0`].
    pub fn with_debug_info(self, debug_info: bool) -> Self {
        Self { debug_info, ..self }
    }

    /// The same, with or without a timer around each of the optimizer's kernels.
    pub fn with_timers(self, timers: bool) -> Self {
        Self { timers, ..self }
    }
}

impl From<OptLevel> for Target {
    fn from(level: OptLevel) -> Self {
        Self { level, ..Self::default() }
    }
}

/// How hard LLVM optimizes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum OptLevel {
    /// Not at all.
    O0,
    /// A little.
    O1,
    /// With most passes.
    O2,
    /// With all passes.
    #[default]
    O3,
}

impl FromStr for OptLevel {
    type Err = Error;

    fn from_str(digit: &str) -> Result<Self> {
        Ok(match digit {
            "0" => Self::O0,
            "1" => Self::O1,
            "2" => Self::O2,
            "3" => Self::O3,
            _ => bail!("the levels are 0, 1, 2 and 3"),
        })
    }
}
