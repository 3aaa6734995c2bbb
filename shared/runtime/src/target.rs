//! What code is compiled for.

use std::str::FromStr;

use mountain_goat_bridge::{Error, Result, bail};

/// How to compile. The default is `-O3` for the host CPU.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// How hard LLVM optimizes.
    pub level: OptLevel,
    /// What code compiled ahead of time may assume of its machine.
    pub cpu: Cpu,
}

impl From<OptLevel> for Target {
    fn from(level: OptLevel) -> Self {
        Self { level, ..Self::default() }
    }
}

/// Which instructions code may use.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Cpu {
    /// All that this machine has.
    #[default]
    Host,
    /// Those that every machine of this architecture has.
    Generic,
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
