//! An entry's arguments, as the command line fills them.

use std::fmt::{self, Display};

use mountain_goat_tensor::{Prototype, TensorType};

/// An argument.
#[derive(Clone, Copy)]
pub(crate) struct Port<'a> {
    pub parameter: &'a TensorType,
    /// Whether any shape will do. The parameter is then that of a flat list.
    pub is_unranked: bool,
}

impl<'a> Port<'a> {
    /// An entry's arguments. Those at some indices take a tensor of any rank.
    pub fn all(entry: &'a Prototype, unranked: &[usize]) -> Vec<Self> {
        let port = |(index, parameter)| Self { parameter, is_unranked: unranked.contains(&index) };
        entry.arguments.iter().enumerate().map(port).collect()
    }

    pub fn fits(self, shape: &[usize]) -> bool {
        self.is_unranked || self.parameter.fits(shape)
    }
}

impl Display for Port<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.is_unranked {
            true => write!(f, "tensor<*x{}>", self.parameter.dtype),
            false => self.parameter.fmt(f),
        }
    }
}
