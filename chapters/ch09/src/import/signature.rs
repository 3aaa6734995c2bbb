//! The entry's arguments, and the sizes of symbolic dimensions.

use std::collections::BTreeMap;

use mountain_goat_bridge::{Error, Result, Size, bail, ensure};
use mountain_goat_runtime::Parameter;

use super::Import;
use crate::onnx::{Dimension, Port};

/// A size for each of some symbolic dimensions.
pub type Dimensions = BTreeMap<String, usize>;

impl Import<'_> {
    /// What the model takes. A symbolic dimension whose size is not known is a `?`.
    pub fn parameters(&self) -> Result<Vec<Parameter>> {
        let sizes = self.known_dimensions()?;
        let parameter = |port: &Port| {
            let Some(dimensions) = &port.dimensions else {
                bail!("is not a tensor with a declared shape")
            };
            let size = |dimension: &Dimension| match dimension {
                Dimension::Fixed(size) => Size::Static(*size),
                Dimension::Symbolic(name) => {
                    sizes.get(name).map_or(Size::Dynamic, |&it| Size::Static(it))
                }
            };
            let sizes = dimensions.iter().map(size).collect();
            Ok(Parameter { element: port.element.supported()?, sizes, is_scalar: false })
        };
        let inputs = self.model.inputs.iter().enumerate();
        inputs
            .map(|(index, port)| parameter(port).map_err(|error| self.about_input(index, error)))
            .collect()
    }

    /// [`parameters`](Self::parameters), which must have no `?` and fit the inputs.
    pub(super) fn static_parameters(&self) -> Result<Vec<Parameter>> {
        let (parameters, sizes) = (self.parameters()?, self.known_dimensions()?);
        if let Some((index, _, name)) = self.symbolic().find(|it| !sizes.contains_key(it.2)) {
            let complaint =
                format!("has the symbolic dimension `{name}`; give --input, or --dim {name}=N");
            return Err(self.about_input(index, Error::new(complaint)));
        }
        let Some(inputs) = self.inputs else { return Ok(parameters) };
        ensure!(
            inputs.len() == parameters.len(),
            "the model has {} inputs, but was given {}",
            parameters.len(),
            inputs.len()
        );
        for (index, (parameter, input)) in parameters.iter().zip(inputs).enumerate() {
            let given = Parameter::of(input.view());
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
            self.dimensions.keys().find(|&name| self.symbolic().all(|it| it.2 != name))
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
    fn symbolic(&self) -> impl Iterator<Item = (usize, usize, &String)> {
        self.model.inputs.iter().enumerate().flat_map(|(index, port)| {
            port.dimensions.iter().flatten().enumerate().filter_map(move |(axis, it)| match it {
                Dimension::Symbolic(name) => Some((index, axis, name)),
                Dimension::Fixed(_) => None,
            })
        })
    }
}
