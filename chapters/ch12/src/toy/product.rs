//! The sizes of a `toy.matmul`, by numpy's rules.

use nn::{Dim, shapes};

pub struct Product {
    /// The axes before the matrices, after broadcasting.
    pub batch: Vec<Dim>,
    /// A vector on the left has no rows, and one on the right has no columns.
    pub rows: Option<Dim>,
    pub columns: Option<Dim>,
    pub depth: Dim,
}

impl Product {
    pub fn of(lhs: &[Dim], rhs: &[Dim]) -> Option<Self> {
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
        let batch =
            shapes::broadcast(left_batch, right_batch).ok().filter(|_| depth.equal(terms) != 0)?;
        Some(Self { batch, rows, columns, depth })
    }
}
