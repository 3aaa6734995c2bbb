//! The body of `@distances`.

use mountain_goat_bridge::{Builder, IndexingMap, Shaped};

/// `result[i, j]` is the sum over `k` of the square of `points[i, k] - centres[j, k]`.
pub fn distances<'c>(b: &Builder<'c>, points: Shaped<'c>, centres: Shaped<'c>) -> Shaped<'c> {
    let (sizes, element) = ([b.sizes(points)[0], b.sizes(centres)[0]], points.shape().element());
    let zeros = b.fill(b.float(element, 0.0), b.empty(&sizes, element));
    // TODO: add the squares to these zeros, with one `b.generic`.
    zeros
}
