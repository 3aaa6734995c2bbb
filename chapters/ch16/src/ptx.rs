//! Upstream's conversion for NVIDIA calls even `fabs` in libdevice, which comes only with the CUDA
//! toolkit. Nothing notices until the driver loads the PTX. But each function that is left in a kernel
//! by now is one instruction, and LLVM has an intrinsic for it.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::LLVM;
use mountain_goat_bridge::{Dialect, Editor, Op, Pass, Result, Symbol, bail};

const PREFIX: &str = "__nv_";

/// A function for `f64`, and its intrinsic. That for `f32` has an `f` at its end.
const INTRINSICS: &[(&str, &str)] = &[
    ("ceil", "ceil"),
    ("copysign", "copysign"),
    ("fabs", "fabs"),
    ("floor", "floor"),
    ("fma", "fma"),
    ("fmax", "maxnum"),
    ("fmin", "minnum"),
    ("rint", "roundeven"),
    ("sqrt", "sqrt"),
];

/// `--replace-libdevice`
pub struct ReplaceLibdevice;

impl Pass for ReplaceLibdevice {
    const NAME: &str = "replace-libdevice";
    const DESCRIPTION: &str = "Replace the calls of NVIDIA's math library with LLVM's intrinsics";
    const CREATES: &[Dialect] = &[LLVM];

    fn run(module: &mut Editor) -> Result {
        module.rewrite::<Op>(|b, op| {
            let Symbol(callee) = op.attribute("callee").unwrap_or(Symbol(String::new()));
            let Some(function) = callee.strip_prefix(PREFIX).filter(|_| op.name() == "llvm.call")
            else {
                return Ok(None);
            };
            let function = function.strip_suffix('f').unwrap_or(function);
            let Some((_, intrinsic)) = INTRINSICS.iter().find(|(name, _)| *name == function) else {
                bail!("needs `{callee}`, which only NVIDIA's toolkit has");
            };
            let name = format!("llvm.intr.{intrinsic}");
            Ok(Some(vec![b.op(&name).operands(op.operands()).value(op.result(0).r#type())]))
        })?;
        let is_of_library =
            |op: Op| op.attribute::<String>("sym_name").is_some_and(|it| it.starts_with(PREFIX));
        module.erase_where(|op| op.name() == "llvm.func" && is_of_library(op));
        Ok(())
    }
}
