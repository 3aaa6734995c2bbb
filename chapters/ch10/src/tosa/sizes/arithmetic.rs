//! Arithmetic on sizes, and demands on them. Both take ops only if a size is dynamic.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Index, Result, Value, ensure};

use super::Sizes;

impl<'c> Sizes<'c> {
    pub(super) fn add(&self, x: Index<'c>, y: Index<'c>) -> Index<'c> {
        match (x, y) {
            (Index::Static(x), Index::Static(y)) => Index::Static(x + y),
            (Index::Static(0), other) | (other, Index::Static(0)) => other,
            _ => self.b.binary("arith.addi", self.b.index(x), self.b.index(y)).into(),
        }
    }

    /// It rounds down.
    pub(super) fn divide(&self, size: Index<'c>, by: usize) -> Index<'c> {
        match size {
            _ if by == 1 => size,
            Index::Static(size) => Index::Static(size / by),
            Index::Dynamic(size) => self.b.binary("arith.divui", size, self.b.index(by)).into(),
        }
    }

    /// `size + by`, which must not be negative.
    pub(super) fn offset(&self, size: Index<'c>, by: i64, complaint: &str) -> Result<Index<'c>> {
        let (b, distance) = (&self.b, by.unsigned_abs() as usize);
        Ok(match size {
            _ if by >= 0 => self.add(size, distance.into()),
            Index::Static(size) => {
                ensure!(size >= distance, "{complaint}");
                Index::Static(size - distance)
            }
            Index::Dynamic(size) => {
                self.assert(b.cmpi("uge", size, b.index(distance)), complaint);
                b.binary("arith.subi", size, b.index(distance)).into()
            }
        })
    }

    pub(super) fn at_most(&self, size: Index<'c>, limit: usize, complaint: &str) -> Result {
        match size {
            Index::Static(size) => ensure!(size <= limit, "{complaint}"),
            Index::Dynamic(size) => {
                self.assert(self.b.cmpi("ule", size, self.b.index(limit)), complaint);
            }
        }
        Ok(())
    }

    /// Two sizes must be equal. It gives the static one, if either is.
    pub(super) fn same(&self, x: Index<'c>, y: Index<'c>, complaint: &str) -> Result<Index<'c>> {
        if x != y {
            ensure!(!Index::dynamic(&[x, y]).is_empty(), "{complaint}");
            self.assert(self.b.cmpi("eq", self.b.index(x), self.b.index(y)), complaint);
        }
        match (x, y) {
            (Index::Dynamic(open), Index::Static(size))
            | (Index::Static(size), Index::Dynamic(open)) => {
                self.settled.borrow_mut().insert(open.id(), size);
                Ok(size.into())
            }
            _ => Ok(x),
        }
    }

    /// The static size that one has had to equal, or else the size itself.
    pub(super) fn settle(&self, size: Index<'c>) -> Index<'c> {
        let Index::Dynamic(open) = size else { return size };
        self.settled.borrow().get(&open.id()).map_or(size, |&it| it.into())
    }

    pub(super) fn assert(&self, condition: Value<'c>, complaint: &str) {
        if let Some(op) = self.checked {
            self.b.assert(condition, format!("'{}' op {complaint}", op.name()));
        }
    }
}
