//! The body of `@distances`.

use mountain_goat_bridge::{Builder, IndexingMap, Shaped};

// ANCHOR: solution
/// `result[i, j]` is the sum over `k` of the square of `points[i, k] - centres[j, k]`.
pub fn distances<'c>(b: &Builder<'c>, points: Shaped<'c>, centres: Shaped<'c>) -> Shaped<'c> {
    let (sizes, element) = ([b.sizes(points)[0], b.sizes(centres)[0]], points.shape().element());
    let zeros = b.fill(b.float(element, 0.0), b.empty(&sizes, element));
    let [i, j, k] = [0, 1, 2];
    let at = |axes: [usize; 2]| IndexingMap::select(3, axes);
    let inputs = [(points, at([i, k])), (centres, at([j, k]))];
    b.generic(&inputs, &[(zeros, at([i, j]))], |b, elements| {
        let difference = b.binary("arith.subf", elements[0], elements[1]);
        vec![b.addf(elements[2], b.mulf(difference, difference))]
    })[0]
}
// ANCHOR_END: solution
