//! Refuses what a kernel cannot do. The targets' lowerings would often go on, to a wrong answer or to
//! a call of a library that is not there.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Builder, Dialect, Editor, Error, Op, Pass, PassOption, Place, Result, ShapedType, Value,
};
use mountain_goat_tensor::DType;

use crate::outline::GpuFunction;

/// The ops of `math` that both targets have, to the last digit or nearly.
const NATIVE: &[&str] = &["absf", "ceil", "copysign", "floor", "fma", "roundeven", "sqrt"];

/// `--check-kernels`
pub struct CheckKernels;

impl Pass for CheckKernels {
    const NAME: &str = "check-kernels";
    const DESCRIPTION: &str =
        "Refuse kernels with types or functions that the device does not have";
    const CREATES: &[Dialect] = &[];
    const OPTIONS: &[PassOption] =
        &[PassOption::new("lacks", "", "The types that it does not have, as in f64+i8")];

    fn run(module: &mut Editor) -> Result {
        let lacks: String = module.option("lacks")?;
        for kernel in module.root().find_all::<GpuFunction>() {
            let b = module.before(*kernel);
            for op in kernel.descendants() {
                let mut values = op.operands().chain(op.results());
                let complaint = check_function(op)
                    .or_else(|| values.find_map(|value| check_type(&b, value, &lacks)));
                if let Some(complaint) = complaint {
                    let location = Some(op.location()).filter(|&it| Place::of(it).is_some());
                    return Err(Error::new(complaint).at(location.unwrap_or(kernel.location())));
                }
            }
        }
        Ok(())
    }
}

fn check_function(op: Op) -> Option<String> {
    let is_missing = op.name().strip_prefix("math.").is_some_and(|name| !NATIVE.contains(&name));
    is_missing.then(|| format!("this has no GPU kernel: it needs `{}`", op.name()))
}

fn check_type<'c>(b: &Builder<'c>, value: Value<'c>, lacks: &str) -> Option<String> {
    let buffer = ShapedType::of(value.r#type());
    let number = buffer.map_or_else(|| b.element_type(value), ShapedType::element);
    let dtype = match DType::of(number) {
        _ if !number.is_integer() && !number.is_float() => return None,
        None | Some(DType::BF16) => {
            return Some(format!("this has no GPU kernel: it needs {number}"));
        }
        Some(DType::Bool) if buffer.is_some() => DType::I8,
        Some(dtype) => dtype,
    };
    lacks
        .split('+')
        .any(|name| name == dtype.name())
        .then(|| format!("this needs {dtype}, which the device lacks"))
}
