//! Where the blocks and edges of a graph go.
//!
//! Rows are centred on x = 0. Every edge leaves the bottom of a block and enters the top of one. If
//! the two are not in neighbouring rows, it goes around the rows between in a lane at the side:
//! on the left if it closes a loop, and mostly on the right if it skips ahead. So no edge crosses
//! a block.

use std::ops::Range;

use super::channel::{self, End, Stretch};
use super::{Graph, rows};

const BLOCK_GAP: i32 = 28;
const LANE_GAP: i32 = 20;
const TRACK_GAP: i32 = 12;
/// The room under a row, for conditions, and over a row, for arrowheads.
const STUB: i32 = 20;
/// The distance between the edges that leave a block, which is enough for a condition.
pub const PORT_GAP: i32 = 52;

/// An x and a y.
pub type Point = (i32, i32);

/// The place of a block.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

/// The places of a graph's blocks and the corners of its edges, both in the graph's order.
pub struct Layout {
    pub blocks: Vec<Rect>,
    pub edges: Vec<Vec<Point>>,
}

impl Layout {
    /// Lays out `graph`, whose blocks have the given widths and heights.
    pub fn new(graph: &Graph, sizes: &[Point]) -> Self {
        let mut plan = Plan::new(graph, sizes);
        plan.choose_lanes();
        plan.choose_ports();
        plan.stack_rows()
    }
}

/// A layout whose x coordinates are being chosen.
struct Plan {
    rows: Vec<Vec<usize>>,
    blocks: Vec<Rect>,
    routes: Vec<Route>,
}

/// The way that an edge takes. Channel n is above row n.
#[derive(Default)]
struct Route {
    from: usize,
    to: usize,
    first_channel: usize,
    last_channel: usize,
    start: i32,
    lane: Option<i32>,
    end: i32,
}

impl Plan {
    fn new(graph: &Graph, sizes: &[Point]) -> Self {
        let rows = rows::rows(graph);
        let mut blocks = vec![Rect::default(); sizes.len()];
        let mut row_of = vec![0; sizes.len()];
        for (number, row) in rows.iter().enumerate() {
            let total: i32 = row.iter().map(|&block| sizes[block].0 + BLOCK_GAP).sum();
            let mut x = (BLOCK_GAP - total) / 2;
            for &block in row {
                let (width, height) = sizes[block];
                blocks[block] = Rect { x, y: 0, width, height };
                row_of[block] = number;
                x += width + BLOCK_GAP;
            }
        }
        let routes = graph.edges.iter().map(|edge| Route {
            from: edge.from,
            to: edge.to,
            first_channel: row_of[edge.from] + 1,
            last_channel: row_of[edge.to],
            ..Route::default()
        });
        Self { rows, blocks, routes: routes.collect() }
    }

    /// Gives lanes to the shortest edges first, so that longer ones go around them.
    fn choose_lanes(&mut self) {
        let mut routes: Vec<_> = self.routes.iter_mut().filter(|r| !r.rows().is_empty()).collect();
        routes.sort_by_key(|route| route.rows().len());
        let mut taken: Vec<(Range<usize>, i32)> = Vec::new();
        for route in routes {
            let rows = route.rows();
            let lean = self.blocks[route.from].centre() + self.blocks[route.to].centre();
            let closes_loop = route.last_channel < route.first_channel;
            let side = match lean {
                _ if lean.abs() > BLOCK_GAP => lean.signum(),
                _ if closes_loop => -1,
                _ => 1,
            };
            let blocks = self.rows[rows.clone()].iter().flatten().map(|&block| self.blocks[block]);
            let lanes = taken.iter().filter(|(r, _)| r.start <= rows.end && rows.start <= r.end);
            let obstacles = blocks.flat_map(|b| [b.x, b.right()]).chain(lanes.map(|&(_, x)| x));
            let lane = side * (obstacles.map(|x| side * x).max().unwrap_or(0) + LANE_GAP);
            route.lane = Some(lane);
            taken.push((rows, lane));
        }
    }

    /// Chooses where each edge leaves and enters, as near as may be to where it is heading.
    fn choose_ports(&mut self) {
        for route in &mut self.routes {
            let (from, to) = (self.blocks[route.from], self.blocks[route.to]);
            let between = (from.x.max(to.x) + from.right().min(to.right())) / 2;
            route.start = route.lane.unwrap_or(between);
        }
        for (index, block) in self.blocks.iter().enumerate() {
            let leaving = self.routes.iter_mut().filter(|route| route.from == index);
            let ports = leaving.map(|route| (route.nesting(), &mut route.start));
            spread(ports.collect(), block, PORT_GAP);
        }
        for route in &mut self.routes {
            route.end = route.lane.unwrap_or(route.start);
        }
        for (index, block) in self.blocks.iter().enumerate() {
            let entering = self.routes.iter_mut().filter(|route| route.to == index);
            let ports = entering.map(|route| (route.nesting(), &mut route.end));
            spread(ports.collect(), block, LANE_GAP);
        }
    }

    /// Stacks channels and rows from the top, which settles every y.
    fn stack_rows(mut self) -> Layout {
        // For each edge, the y at which it runs through its first channel and through its last.
        let mut levels = vec![[0; 2]; self.routes.len()];
        let mut y = 0;
        for channel in 0..=self.rows.len() {
            let (owners, stretches): (Vec<_>, Vec<_>) = (self.routes.iter().enumerate())
                .flat_map(|(edge, route)| {
                    route.stretches(channel).map(move |(half, s)| ((edge, half), s))
                })
                .unzip();
            let tracks = channel::tracks(&stretches);
            for (&(edge, half), track) in owners.iter().zip(&tracks) {
                levels[edge][half] = y + STUB + track * TRACK_GAP;
            }
            y += 2 * STUB + tracks.iter().max().unwrap_or(&0) * TRACK_GAP;

            let row = self.rows.get(channel).map_or(&[][..], Vec::as_slice);
            row.iter().for_each(|&block| self.blocks[block].y = y);
            y += row.iter().map(|&block| self.blocks[block].height).max().unwrap_or(0);
        }

        let corners = |(route, [first, last]): (&Route, [i32; 2])| {
            let mut points =
                vec![(route.start, self.blocks[route.from].bottom()), (route.start, first)];
            match route.lane {
                Some(lane) => points.extend([(lane, first), (lane, last), (route.end, last)]),
                None => points.push((route.end, first)),
            }
            points.push((route.end, self.blocks[route.to].y));
            points.dedup();
            points
        };
        let edges = self.routes.iter().zip(levels).map(corners).collect();
        Layout { blocks: self.blocks, edges }
    }
}

impl Route {
    /// The rows that the edge has to go around.
    fn rows(&self) -> Range<usize> {
        self.first_channel.min(self.last_channel)..self.first_channel.max(self.last_channel)
    }

    /// Orders the edges that want the same corner of a block: the innermost lane gets it.
    fn nesting(&self) -> i32 {
        self.lane.map_or(0, |lane| 1_000_000 / lane)
    }

    /// The edge's stretches in `channel`: number 0 follows its start, and 1 follows its lane.
    fn stretches(&self, channel: usize) -> impl Iterator<Item = (usize, Stretch)> + use<> {
        let (start, end) = (End::Up(self.start), End::Down(self.end));
        let (first, last) = match self.lane {
            None => (Stretch(start, end), None),
            Some(x) if self.first_channel < self.last_channel => {
                (Stretch(start, End::Down(x)), Some(Stretch(End::Up(x), end)))
            }
            Some(x) => (Stretch(start, End::Up(x)), Some(Stretch(End::Down(x), end))),
        };
        let first = (channel == self.first_channel).then_some((0, first));
        let last = last.filter(|_| channel == self.last_channel).map(|last| (1, last));
        first.into_iter().chain(last)
    }
}

/// Moves each x onto the side of `block`, at least `gap` from the next. Each has a tie-breaker.
fn spread(mut ports: Vec<(i32, &mut i32)>, block: &Rect, gap: i32) {
    let (left, right) = (block.x + STUB, block.right() - STUB);
    ports.sort_by_key(|(tie, x)| ((**x).clamp(left, right), *tie));
    let count = ports.len() as i32;
    let gap = gap.min((right - left) / (count - 1).max(1));
    let mut free = left;
    for ((_, x), later) in ports.into_iter().zip((0..count).rev()) {
        *x = (*x).max(free).min(right - later * gap);
        free = *x + gap;
    }
}

impl Rect {
    /// The x of the right side.
    pub fn right(&self) -> i32 {
        self.x + self.width
    }

    /// The y of the bottom.
    pub fn bottom(&self) -> i32 {
        self.y + self.height
    }

    fn centre(&self) -> i32 {
        self.x + self.width / 2
    }
}
