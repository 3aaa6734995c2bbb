//! The space between two rows, where edges run sideways, each on a track of its own.

/// One end of a sideways stretch: its x, and whether the edge goes up or down from there.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Up(i32),
    Down(i32),
}

/// The part of an edge that lies in one channel.
#[derive(Clone, Copy)]
pub struct Stretch(pub End, pub End);

/// Gives each stretch a track, counted from the top, so that few edges cross.
pub fn tracks(stretches: &[Stretch]) -> Vec<i32> {
    let mut order: Vec<usize> = Vec::new();
    for (index, new) in stretches.iter().enumerate().filter(|(_, s)| s.0.x() != s.1.x()) {
        let crossings_at = |position: &usize| {
            let (above, below) = order.split_at(*position);
            let above = above.iter().map(|&other| stretches[other].crossings(new));
            let below = below.iter().map(|&other| new.crossings(&stretches[other]));
            above.chain(below).sum::<u32>()
        };
        order.insert((0..=order.len()).min_by_key(crossings_at).unwrap_or(0), index);
    }

    // Stretches that do not overlap can share a track.
    let mut tracks = vec![0; stretches.len()];
    for (position, &index) in order.iter().enumerate() {
        let overlapping =
            order[..position].iter().filter(|&&o| stretches[o].overlaps(&stretches[index]));
        tracks[index] = overlapping.map(|&other| tracks[other] + 1).max().unwrap_or(0);
    }
    tracks
}

impl End {
    fn x(self) -> i32 {
        let (Self::Up(x) | Self::Down(x)) = self;
        x
    }
}

impl Stretch {
    /// Lines closer than this look like one.
    const CLEARANCE: i32 = 4;

    fn covers(&self, x: i32) -> bool {
        let (a, b) = (self.0.x(), self.1.x());
        (a.min(b) - Self::CLEARANCE..=a.max(b) + Self::CLEARANCE).contains(&x)
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.covers(other.0.x()) || self.covers(other.1.x()) || other.covers(self.0.x())
    }

    /// How badly the two edges meet if this one has the higher track.
    fn crossings(&self, lower: &Self) -> u32 {
        let mut count = 0;
        for (high, low) in [(self.0, lower.0), (self.1, lower.1)] {
            count += u32::from(matches!(high, End::Down(x) if lower.covers(x)));
            count += u32::from(matches!(low, End::Up(x) if self.covers(x)));
        }
        // Two edges that run along each other are far worse than two that cross.
        let shares_a_line = [self.0, self.1].into_iter().any(|high| {
            [lower.0, lower.1].into_iter().any(|low| {
                matches!((high, low), (End::Down(a), End::Up(b)) if (a - b).abs() <= Self::CLEARANCE)
            })
        });
        count + 100 * u32::from(shares_a_line)
    }
}
