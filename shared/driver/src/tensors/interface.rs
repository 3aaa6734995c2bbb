//! An entry as its user sees it. The runtime's bytes are unsigned, but a language's may not be.

use std::fmt::{self, Display};

use mountain_goat_runtime::{Entry, Parameter};

/// Which of an entry's arguments and results are `i8`. By default none is.
#[derive(Clone, Debug, Default)]
pub struct Signs {
    arguments: Vec<bool>,
    results: Vec<bool>,
}

impl Signs {
    /// Takes an answer for each argument, and for each result.
    pub fn new(arguments: Vec<bool>, results: Vec<bool>) -> Self {
        Self { arguments, results }
    }
}

pub(crate) struct Interface {
    pub entry: Entry,
    pub signs: Signs,
    /// The indices of the arguments that take a tensor of any rank.
    pub unranked: Vec<usize>,
}

/// An argument or a result.
#[derive(Clone, Copy)]
pub(crate) struct Port<'a> {
    pub parameter: &'a Parameter,
    pub is_i8: bool,
    /// Whether any shape will do. The parameter is then that of a flat list.
    pub is_unranked: bool,
}

impl Interface {
    pub fn new(entry: Entry, signs: Signs) -> Self {
        Self { entry, signs, unranked: Vec::new() }
    }

    pub fn arguments(&self) -> impl ExactSizeIterator<Item = Port<'_>> {
        let all = ports(&self.entry.signature.arguments, &self.signs.arguments).enumerate();
        all.map(|(index, port)| Port { is_unranked: self.unranked.contains(&index), ..port })
    }

    pub fn results(&self) -> impl ExactSizeIterator<Item = Port<'_>> {
        ports(&self.entry.signature.results, &self.signs.results)
    }
}

fn ports<'a>(all: &'a [Parameter], signs: &'a [bool]) -> impl ExactSizeIterator<Item = Port<'a>> {
    let port = |(index, parameter)| Port {
        parameter,
        is_i8: signs.get(index) == Some(&true),
        is_unranked: false,
    };
    all.iter().enumerate().map(port)
}

impl Port<'_> {
    pub fn fits(self, shape: &[usize]) -> bool {
        self.is_unranked || self.parameter.fits(shape)
    }

    pub fn element_name(self) -> &'static str {
        if self.is_i8 { "i8" } else { self.parameter.element.name() }
    }
}

impl Display for Port<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_unranked {
            return write!(f, "tensor<*x{}>", self.element_name());
        }
        let own_name = self.parameter.element.name();
        f.write_str(&self.parameter.to_string().replace(own_name, self.element_name()))
    }
}
