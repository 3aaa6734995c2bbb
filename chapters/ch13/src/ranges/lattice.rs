use std::fmt::{self, Display};

use mountain_goat_bridge::Lattice;

// ANCHOR: lattice
/// The integers from one to another, both included. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    low: i64,
    high: i64,
}

impl Lattice for Range {
    fn top() -> Self {
        Self::ALL
    }

    fn join(&self, other: &Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }
}
// ANCHOR_END: lattice

impl Range {
    /// Every integer.
    pub const ALL: Self = Self::new(i64::MIN, i64::MAX);

    /// Panics if `low` is above `high`.
    pub const fn new(low: i64, high: i64) -> Self {
        assert!(low <= high, "a range is never empty");
        Self { low, high }
    }

    /// One integer.
    pub const fn only(number: i64) -> Self {
        Self::new(number, number)
    }

    /// Its least integer.
    pub fn low(self) -> i64 {
        self.low
    }

    /// Its greatest integer.
    pub fn high(self) -> i64 {
        self.high
    }

    /// Its integer, if it has just one.
    pub fn number(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    /// Whether an integer is in it.
    pub fn contains(self, number: i64) -> bool {
        self.overlaps(Self::only(number))
    }

    /// Whether any integer is in both.
    pub fn overlaps(self, other: Self) -> bool {
        self.low <= other.high && other.low <= self.high
    }

    /// The integers that are in both. If there are none, the code cannot run, and any answer will do.
    pub fn within(self, limits: Self) -> Self {
        let clamp = |bound: i64| bound.clamp(limits.low, limits.high);
        Self::new(clamp(self.low), clamp(self.high))
    }

    // ANCHOR: corners
    /// The range of a function that only rises or only falls when one operand rises. Its extremes are
    /// then at the operands' bounds. `None` is an overflow, which may wrap around to anything.
    pub fn at_corners(self, other: Self, function: fn(i64, i64) -> Option<i64>) -> Self {
        let corners =
            [self.low, self.high].map(|x| [other.low, other.high].map(|y| function(x, y)));
        let ranges =
            corners.as_flattened().iter().map(|corner| corner.map_or(Self::ALL, Self::only));
        ranges.reduce(|all, range| all.join(&range)).expect("there are four corners")
    }
    // ANCHOR_END: corners
}

impl Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = |bound| match bound {
            i64::MIN => "min".to_owned(),
            i64::MAX => "max".to_owned(),
            _ => bound.to_string(),
        };
        write!(f, "[{}, {}]", name(self.low), name(self.high))
    }
}
