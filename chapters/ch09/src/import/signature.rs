//! The entry's arguments, and the sizes of symbolic dimensions.

use mountain_goat_bridge::{Error, Result, Size, bail, ensure};
use mountain_goat_tensor::{DType, TensorType};
use nn::{Dim, shapes};

use super::subject::{Dimensions, Import};
use crate::onnx::{Dimension, Port};

/// What exporters call an axis that has no name. Two such axes need not be equally long.
const PLACEHOLDERS: &[&str] = &["any", "dyn", "dynamic", "none", "null", "unk", "unknown"];

/// The type of one of the entry's arguments.
pub struct Argument {
    pub element: DType,
    pub sizes: Vec<Dim>,
}

impl Import<'_> {
    /// What the model takes. A symbolic dimension whose size is not known is a `?`. `undeclared`
    /// may give sizes for the index of an input that declares none.
    pub(crate) fn parameters(
        &self,
        undeclared: impl Fn(usize) -> Option<Vec<Size>>,
    ) -> Result<Vec<TensorType>> {
        let sizes = self.known_dimensions()?;
        let parameter = |index, port: &Port| {
            ensure!(port.element.0 != 0, "is not a tensor");
            let element = port.element.dtype()?;
            let size = |dimension| match dimension {
                Dimension::Fixed(size) => Size::Static(size),
                Dimension::Symbolic(name) => {
                    sizes.get(&name).map_or(Size::Dynamic, |&it| Size::Static(it))
                }
            };
            let declared = port.dimensions.is_some().then(|| self.axes(port).map(size).collect());
            match declared.or_else(|| undeclared(index)) {
                Some(sizes) => Ok(TensorType::new(element, sizes)),
                None => bail!("has no declared shape; give it with --input"),
            }
        };
        let inputs = self.model.inputs.iter().enumerate();
        inputs
            .map(|(index, port)| {
                parameter(index, port).map_err(|error| self.about_input(index, error))
            })
            .collect()
    }

    /// Each symbolic dimension has the size that the inputs or `--dim` give it.
    pub(super) fn static_arguments(&self) -> Result<Vec<Argument>> {
        let sizes = self.known_dimensions()?;
        if let Some((index, _, name)) = self.symbolic().find(|it| !sizes.contains_key(&it.2)) {
            let complaint = format!(
                "has the symbolic dimension `{name}`; give --input, --dim {name}=N or --dynamic"
            );
            return Err(self.about_input(index, Error::new(complaint)));
        }
        self.arguments(&sizes)
    }

    /// Only `--dim` gives sizes.
    pub(super) fn dynamic_arguments(&self) -> Result<Vec<Argument>> {
        self.arguments(self.dimensions)
    }

    fn arguments(&self, fixed: &Dimensions) -> Result<Vec<Argument>> {
        let size = |dimension| match dimension {
            Dimension::Fixed(size) => size.into(),
            Dimension::Symbolic(name) => {
                fixed.get(&name).map_or_else(|| Dim::named(&name), |&it| it.into())
            }
        };
        let argument = |(index, parameter): (usize, TensorType)| {
            let port = &self.model.inputs[index];
            let sizes = match (&port.dimensions, self.inputs) {
                (None, Some(inputs)) => shapes::all(inputs[index].shape()),
                _ => self.axes(port).map(size).collect(),
            };
            Argument { element: parameter.dtype, sizes }
        };
        Ok(self.checked_parameters()?.into_iter().enumerate().map(argument).collect())
    }

    /// [`parameters`](Self::parameters), which must fit the inputs.
    fn checked_parameters(&self) -> Result<Vec<TensorType>> {
        let as_given = |index: usize| Some(TensorType::of(self.inputs?.get(index)?.view()).sizes);
        let parameters = self.parameters(as_given)?;
        let Some(inputs) = self.inputs else { return Ok(parameters) };
        ensure!(
            inputs.len() == parameters.len(),
            "the model has {} inputs, but was given {}",
            parameters.len(),
            inputs.len()
        );
        for (index, (parameter, input)) in parameters.iter().zip(inputs).enumerate() {
            let given = TensorType::of(input.view());
            if given != *parameter {
                return Err(self.about_input(
                    index,
                    Error::new(format!("must be {parameter}, but is {given}")),
                ));
            }
        }
        Ok(parameters)
    }

    fn known_dimensions(&self) -> Result<Dimensions> {
        if let Some(name) =
            self.dimensions.keys().find(|&name| self.symbolic().all(|it| it.2 != *name))
        {
            bail!("no input has a symbolic dimension named `{name}`; --emit proto shows them");
        }
        let mut sizes = self.dimensions.clone();
        for (index, axis, name) in self.symbolic() {
            let given = self.inputs.and_then(|all| all.get(index)?.shape().get(axis));
            let Some(&size) = given else { continue };
            let earlier = *sizes.entry(name.clone()).or_insert(size);
            if earlier != size {
                let complaint =
                    format!("has the size {size} for `{name}`, which is {earlier} elsewhere");
                return Err(self.about_input(index, Error::new(complaint)));
            }
        }
        Ok(sizes)
    }

    /// The input, the axis and the name of each symbolic dimension.
    fn symbolic(&self) -> impl Iterator<Item = (usize, usize, String)> {
        self.model.inputs.iter().enumerate().flat_map(|(index, port)| {
            self.axes(port).enumerate().filter_map(move |(axis, it)| match it {
                Dimension::Symbolic(name) => Some((index, axis, name)),
                Dimension::Fixed(_) => None,
            })
        })
    }

    /// An input's dimensions. A placeholder gets a name of its own, unless a size is given for it.
    fn axes(&self, port: &Port) -> impl Iterator<Item = Dimension> {
        port.dimensions.iter().flatten().enumerate().map(|(axis, dimension)| match dimension {
            Dimension::Symbolic(name)
                if is_placeholder(name) && !self.dimensions.contains_key(name) =>
            {
                Dimension::unnamed(&port.name, axis)
            }
            _ => dimension.clone(),
        })
    }
}

/// A name without a letter, such as `*` or `-1`, is one too.
fn is_placeholder(name: &str) -> bool {
    PLACEHOLDERS.contains(&&*name.to_lowercase()) || !name.contains(char::is_alphabetic)
}
