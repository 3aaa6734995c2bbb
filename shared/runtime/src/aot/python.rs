//! The Python module of a library.

use indoc::formatdoc;
use mountain_goat_tensor::{DType, Kind, Size};

use super::names::quoted;
use crate::{Callable, TensorType};

/// What stands in place of the module's `py` in its library's name. Python would import a plain
/// `m.so` instead of `m.py`.
pub const PYTHON_LIBRARY_EXTENSION: &str = "library.so";

/// What all such modules share.
const SUPPORT: &str = include_str!("../../support/module.py");

/// A module whose function `run` calls an entry with numpy's arrays, in a
/// [`PythonLibrary`](super::Binary::PythonLibrary).
pub fn python_module(entry: &impl Callable) -> String {
    let entry = &entry.prototype();
    let inputs = ports("argument", &entry.arguments, &entry.names.arguments);
    let outputs = ports("result", &entry.results, &entry.names.results);
    let signature = entry.signature();
    formatdoc! {r#"
        {SUPPORT}

        INPUTS: list[Port] = [{inputs}
        ]
        OUTPUTS: list[Port] = [{outputs}
        ]
        _library = _Library(
            Path(__file__).with_suffix(".{PYTHON_LIBRARY_EXTENSION}"),
            "{signature}",
        )


        def run(*arrays: ArrayLike, **named: ArrayLike) -> list[NDArray[Any]]:
            """Takes the INPUTS, in order or by name, and gives the OUTPUTS."""
            return _library.call(_arguments(INPUTS, arrays, named), OUTPUTS)
    "#}
}

fn ports(kind: &str, types: &[TensorType], names: &[String]) -> String {
    let port = |(index, it): (usize, &TensorType)| {
        let name = names.get(index).cloned().unwrap_or_else(|| format!("{kind}{index}"));
        let size = |size: &Size| size.known().map_or("None".to_owned(), |it| it.to_string());
        let sizes: Vec<_> = it.sizes.iter().map(size).collect();
        let comma = if sizes.len() == 1 { "," } else { "" };
        let passing = if it.is_scalar { ", is_scalar=True" } else { "" };
        let (name, dtype, sizes) = (quoted(&name), numpy_name(it.dtype), sizes.join(", "));
        format!("\n    Port({name}, np.dtype(\"{dtype}\"), ({sizes}{comma}){passing}),")
    };
    types.iter().enumerate().map(port).collect()
}

fn numpy_name(dtype: DType) -> String {
    let bits = 8 * dtype.size();
    match dtype.kind() {
        // numpy lacks it, and writes such an array to a file as two opaque bytes for each element.
        _ if dtype == DType::BF16 => "V2".to_owned(),
        Kind::Float => format!("float{bits}"),
        Kind::Signed => format!("int{bits}"),
        Kind::Unsigned => format!("uint{bits}"),
        _ => "bool".to_owned(),
    }
}
