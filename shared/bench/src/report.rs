//! Markdown tables, and the numbers in them.

use std::fmt::{self, Display};

use crate::race::Samples;

pub struct Table(String);

impl Table {
    /// A table whose columns of `labels` are aligned left, and of `figures` right.
    pub fn new(labels: &[&str], figures: &[&str]) -> Self {
        let headings = [labels, figures].concat().join(" | ");
        let rule = "---|".repeat(labels.len()) + &"--:|".repeat(figures.len());
        Self(format!("| {headings} |\n|{rule}\n"))
    }

    pub fn row(&mut self, cells: &[&str]) {
        self.0 += &format!("| {} |\n", cells.join(" | "));
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// `40 ns`, `7 µs`, `2.5 ms`, `35 ms` or `1.25 s`
pub fn time(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.0} ns", seconds * 1e9),
        ..1e-3 => format!("{:.0} µs", seconds * 1e6),
        ..1e-2 => format!("{:.1} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

/// `33 ms to 41 ms`
pub fn spread(seconds: &Samples) -> String {
    let (least, greatest) = seconds.extremes();
    format!("{} to {}", time(least), time(greatest))
}

/// `26 kB` or `120 MB`
pub fn memory(bytes: f64) -> String {
    match bytes {
        ..1e6 => format!("{:.0} kB", bytes / 1e3),
        _ => format!("{:.0} MB", bytes / 1e6),
    }
}

/// The median of the rounds' ratios. Two medians could come from a fast spell and a slow one.
pub fn ratio(a: &Samples, b: &Samples) -> String {
    format!("{:.2}", a.over(b).median())
}
