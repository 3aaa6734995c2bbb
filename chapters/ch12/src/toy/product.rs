//! The sizes of a `toy.matmul`, by numpy's rules.

use mountain_goat_tensor::shape::broadcast_static;

pub struct Product {
    /// The axes before the matrices, after broadcasting.
    pub batch: Vec<usize>,
    /// A vector on the left has no rows, and one on the right has no columns.
    pub rows: Option<usize>,
    pub columns: Option<usize>,
    pub depth: usize,
}

impl Product {
    pub fn of(lhs: &[usize], rhs: &[usize]) -> Option<Self> {
        let (left_batch, rows, depth) = match *lhs {
            [] => return None,
            [depth] => (&[][..], None, depth),
            [ref batch @ .., rows, depth] => (batch, Some(rows), depth),
        };
        let (right_batch, terms, columns) = match *rhs {
            [] => return None,
            [terms] => (&[][..], terms, None),
            [ref batch @ .., terms, columns] => (batch, terms, Some(columns)),
        };
        let batch = broadcast_static(left_batch, right_batch).filter(|_| depth == terms)?;
        Some(Self { batch, rows, columns, depth })
    }
}
