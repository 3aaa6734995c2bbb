//! A model as text, which is what `--emit proto` prints and what locations point into.
//! After the opset, each input, initializer, node and output takes exactly one line.

use std::fmt::{self, Display};

use mountain_goat_tensor::{DType, Number, Tensor};

use super::{Attribute, Data, Dimension, Model, Node, Port};

/// A larger tensor shows only its type.
const MAX_SHOWN_ELEMENTS: usize = 8;

impl Model {
    pub(crate) fn line_of_input(&self, index: usize) -> usize {
        2 + index
    }

    pub(crate) fn line_of_initializer(&self, index: usize) -> usize {
        self.line_of_input(self.inputs.len()) + index
    }

    pub(crate) fn line_of_node(&self, index: usize) -> usize {
        self.line_of_initializer(self.initializers.len()) + index
    }

    pub(crate) fn line_of_output(&self, index: usize) -> usize {
        self.line_of_node(self.nodes.len()) + index
    }
}

impl Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "opset {}", self.opset)?;
        self.inputs.iter().try_for_each(|it| writeln!(f, "input {it}"))?;
        self.initializers
            .iter()
            .try_for_each(|(name, it)| writeln!(f, "initializer {}: {it}", name.escape_debug()))?;
        self.nodes.iter().try_for_each(|it| writeln!(f, "{it}"))?;
        self.outputs.iter().try_for_each(|it| writeln!(f, "output {it}"))
    }
}

impl Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.name.escape_debug(), self.element)?;
        self.dimensions.as_ref().map_or(Ok(()), |all| write!(f, "[{}]", list(all)))
    }
}

impl Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Fixed(size) => size.fmt(f),
            Self::Symbolic(name) => name.escape_debug().fmt(f),
        }
    }
}

impl Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = |all: &[String]| list(all.iter().map(|it| it.escape_debug()));
        write!(
            f,
            "{} = {}({})",
            names(&self.outputs),
            self.operator.escape_debug(),
            names(&self.inputs)
        )?;
        self.attributes
            .iter()
            .try_for_each(|(name, it)| write!(f, " {}={it}", name.escape_debug()))?;
        match self.outputs.first() == Some(&self.name) {
            true => Ok(()),
            false => write!(f, "  # {}", self.name.escape_debug()),
        }
    }
}

impl Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Floats(numbers) => write!(f, "{numbers:?}"),
            Self::Integer(number) => number.fmt(f),
            Self::Integers(numbers) => write!(f, "{numbers:?}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Tensor(data) => data.fmt(f),
            Self::Other => f.write_str("..."),
        }
    }
}

impl Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{:?}", self.element, self.sizes)?;
        let is_small = |it: &DType| self.bytes.len() <= MAX_SHOWN_ELEMENTS * it.size();
        let Some(element) = self.element.dtype().ok().filter(is_small) else { return Ok(()) };
        let show = |number| match number {
            Number::Float(x) if element != DType::F64 => format!("{:?}", x as f32),
            Number::Float(x) => format!("{x:?}"),
            Number::Integer(x) => x.to_string(),
        };
        let Ok(tensor) = Tensor::from_bytes(element, &self.sizes, &self.bytes) else {
            return Ok(());
        };
        write!(f, "({})", list(tensor.numbers().map(show)))
    }
}

fn list(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|it| it.to_string()).collect::<Vec<_>>().join(", ")
}
