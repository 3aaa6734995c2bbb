//! What holds for the layout of any graph.

use super::graph::{Block, Edge, Graph};
use super::layout::{Layout, Rect};

/// A sample of the graphs of four blocks with up to two branches each. Self-loops, loops with
/// two entries and unreachable blocks are all among them.
fn graphs() -> impl Iterator<Item = Graph> {
    (0..5_usize.pow(8)).step_by(37).map(|code| {
        let edge = |slot: usize| {
            let (from, to) = (slot / 2, code / 5_usize.pow(slot as u32) % 5);
            (to < 4).then(|| Edge { from, to, condition: String::new() })
        };
        let block = |_| Block { label: String::new(), ops: Vec::new() };
        Graph { blocks: (0..4).map(block).collect(), edges: (0..8).filter_map(edge).collect() }
    })
}

#[test]
fn edges_join_their_blocks_and_cross_none() {
    for graph in graphs() {
        let layout = Layout::new(&graph, &[(160, 40), (300, 90), (200, 60), (420, 50)]);
        for (edge, points) in graph.edges.iter().zip(&layout.edges) {
            let (from, to) = (layout.blocks[edge.from], layout.blocks[edge.to]);
            let (first, last) = (points[0], points[points.len() - 1]);
            assert!(first.1 == from.bottom() && (from.x..from.right()).contains(&first.0));
            assert!(last.1 == to.y && (to.x..to.right()).contains(&last.0));

            for pair in points.windows(2) {
                let ((x0, y0), (x1, y1)) = (pair[0].min(pair[1]), pair[0].max(pair[1]));
                let crosses = |b: &Rect| x0 < b.right() && b.x < x1 && y0 < b.bottom() && b.y < y1;
                assert!(x0 == x1 || y0 == y1, "{points:?} slants");
                assert!(!layout.blocks.iter().any(crosses), "{points:?} crosses a block");
            }
        }
    }
}
