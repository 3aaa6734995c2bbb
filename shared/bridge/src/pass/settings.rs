//! A pass's options and statistics.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Pass, Registration, registered};
use crate::{Editor, Result, bail};

/// An option of a [`Pass`].
#[derive(Clone, Copy, Debug)]
pub struct PassOption {
    pub(super) name: &'static str,
    pub(super) default: &'static str,
    pub(super) help: &'static str,
}

impl PassOption {
    /// The default is written as a pipeline would write it. If it is `true` or `false`, the option's
    /// name alone means `true`.
    pub const fn new(name: &'static str, default: &'static str, help: &'static str) -> Self {
        Self { name, default, help }
    }
}

/// Something that a [`Pass`] counts. Packaged builds of LLVM leave upstream's own counters out.
#[derive(Clone, Copy, Debug)]
pub struct Statistic {
    name: &'static str,
    about: &'static str,
}

impl Statistic {
    /// A name, and a few words on what it counts.
    pub const fn new(name: &'static str, about: &'static str) -> Self {
        Self { name, about }
    }
}

/// One run of a pass.
pub(crate) struct PassRun {
    pub pass: &'static Registration,
    /// One for each option.
    pub values: Vec<String>,
    /// Whether the pass has promised that its editor sees every change.
    pub edits_only_by_editor: bool,
}

impl Editor<'_> {
    /// The value of one of the running pass's options. Panics if it has none of that name.
    pub fn option<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T> {
        let PassRun { pass, values, .. } = self.pass_run();
        let Some((option, value)) = pass.options.iter().zip(values).find(|(it, _)| it.name == name)
        else {
            panic!("`{name}` is not among the `OPTIONS` of `{}`", pass.name);
        };
        let is_bare_flag = value.is_empty() && option.default.parse::<bool>().is_ok();
        let value = if is_bare_flag { "true" } else { value };
        value.parse().or_else(|cause| {
            bail!("the option `{name}` of `{}` cannot be `{value}`: {cause}", pass.name)
        })
    }

    /// Adds to one of the running pass's statistics. Panics if it has none of that name.
    pub fn count(&self, name: &str, amount: usize) {
        counter(self.pass_run().pass, name).fetch_add(amount as u64, Ordering::Relaxed);
    }
}

/// What a pass has counted in this process so far.
pub fn statistic<P: Pass>(name: &str) -> u64 {
    let pass = registered().iter().copied().find(|pass| pass.name == P::NAME);
    pass.map_or(0, |pass| counter(pass, name).load(Ordering::Relaxed))
}

/// A line for each statistic of each pass that has counted anything.
pub(crate) fn report_statistics() -> String {
    let mut report = String::new();
    for pass in registered().iter() {
        let counts = pass.statistics.iter().map(|(it, count)| (it, count.load(Ordering::Relaxed)));
        if counts.clone().any(|(_, count)| count > 0) {
            report += &format!("{}\n", pass.name);
            report.extend(
                counts.map(|(it, count)| format!("  (S) {count} {} - {}\n", it.name, it.about)),
            );
        }
    }
    report
}

fn counter<'p>(pass: &'p Registration, name: &str) -> &'p AtomicU64 {
    match pass.statistics.iter().find(|(it, _)| it.name == name) {
        Some((_, count)) => count,
        None => panic!("`{name}` is not among the `STATISTICS` of `{}`", pass.name),
    }
}
