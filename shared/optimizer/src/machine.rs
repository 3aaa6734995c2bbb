//! What the optimizer knows of the machine. The driver writes it into the module's attributes.

use mountain_goat_bridge::Op;
use mountain_goat_passes::hardware::Hardware;

/// The attributes that [`Machine::of`] reads.
pub const ATTRIBUTES: &[&str] =
    &["target.vector_bytes", "target.registers", "target.cache", "target.threads"];

/// The numbers that tiles and threads follow.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub vector_bytes: usize,
    pub registers: usize,
    /// The size of one core's second-level cache, in bytes.
    pub cache: usize,
    pub threads: usize,
}

impl Machine {
    /// Where an attribute is missing, as it may be under `opt`, this is one thread of the host.
    pub fn of(module: Op) -> Self {
        let host = Hardware::host();
        let read = |name, default, least: usize, most: usize| {
            let number =
                module.attribute::<i64>(name).and_then(|number| usize::try_from(number).ok());
            number.unwrap_or(default).clamp(least, most)
        };
        Self {
            vector_bytes: read("target.vector_bytes", host.vector_bytes, 8, 256)
                .next_power_of_two(),
            registers: read("target.registers", host.registers, 4, 64),
            cache: read("target.cache", host.cache, 1 << 14, 1 << 26),
            threads: read("target.threads", 1, 1, 1 << 10),
        }
    }
}

/// Whether the reader's own schedule has run, and has not asked the optimizer to do the rest.
pub fn is_left_to_schedule(module: Op) -> bool {
    let has = |name| module.attribute::<()>(name).is_some();
    has("target.scheduled") && !has("plan.optimize")
}

/// The attribute of a module whose kernels may hold `f16`. A CPU's do not.
pub const HALVES: &str = "target.halves";

/// Whether the module that an op is in has that attribute.
pub fn has_halves(op: Op) -> bool {
    op.outwards().last().is_some_and(|module| module.attribute::<()>(HALVES).is_some())
}
