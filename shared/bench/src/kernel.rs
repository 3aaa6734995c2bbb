//! Our side of a race against a library: a compiled function with its inputs.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use mountain_goat_runtime::{DType, ElementType, Function, Tensor};
use tempfile::TempDir;

use crate::turns::Runner;
use crate::workbench::output;

pub struct Kernel<'a> {
    function: Function,
    inputs: &'a [Tensor],
    is_threaded: bool,
    /// Where its results go, unless each call allocates them.
    room: Option<Vec<Tensor>>,
}

impl<'a> Kernel<'a> {
    /// Finishes a chapter's command with the flags for a shared library, and loads that.
    pub fn compile(command: &mut Command, entry: &str, inputs: &'a [Tensor]) -> Result<Self> {
        let folder = TempDir::new()?;
        let library = folder.path().join("kernel.so");
        output(command.args(["--entry", entry, "--emit", "shared", "-o"]).arg(&library))?;
        let threads = command.get_args().skip_while(|&it| it != "--threads").nth(1);
        Self::load(&library, entry, inputs, threads.is_some_and(|it| it != "1"))
    }

    pub fn load(
        library: &Path,
        entry: &str,
        inputs: &'a [Tensor],
        is_threaded: bool,
    ) -> Result<Self> {
        Ok(Self { function: Function::load(library, entry)?, inputs, is_threaded, room: None })
    }

    /// Compiles the `@f` of a program's text.
    pub fn of(chapter: &Path, program: &str, flags: &[&str], inputs: &'a [Tensor]) -> Result<Self> {
        let folder = TempDir::new()?;
        let file = folder.path().join("f.mlir");
        std::fs::write(&file, program)?;
        Self::compile(Command::new(chapter).arg(file).args(flags), "f", inputs)
    }

    pub fn results(&self) -> Result<Vec<Tensor>> {
        Ok(self.function.call(&Vec::from_iter(self.inputs.iter().map(Tensor::view)))?)
    }

    /// Has it write its results to the same place in each call, as ONNX Runtime does.
    pub fn bound(self) -> Result<Self> {
        Ok(Self { room: Some(self.results()?), ..self })
    }

    /// Fails unless a call gives these results, apart from rounding.
    pub fn agreeing_with(self, expected: &[Tensor]) -> Result<Self> {
        self.agreeing_within(None, expected)
    }

    /// The same, with a tolerance of its own.
    pub fn agreeing_within(self, tolerance: Option<f64>, expected: &[Tensor]) -> Result<Self> {
        let results = self.results()?;
        ensure!(results.len() == expected.len(), "the numbers of results differ");
        results
            .iter()
            .zip(expected)
            .try_for_each(|(ours, theirs)| check_within(tolerance, ours, theirs))?;
        Ok(self)
    }
}

impl Runner for Kernel<'_> {
    fn time(&mut self, calls: u32) -> Result<f64> {
        let arguments: Vec<_> = self.inputs.iter().map(Tensor::view).collect();
        let mut room =
            self.room.as_mut().map(|room| Vec::from_iter(room.iter_mut().map(Tensor::view_mut)));
        let start = Instant::now();
        for _ in 0..calls {
            match &mut room {
                Some(room) => self.function.call_into(&arguments, room)?,
                None => drop(self.function.call(&arguments)?),
            }
        }
        Ok(start.elapsed().as_secs_f64())
    }

    fn is_threaded(&self) -> bool {
        self.is_threaded
    }
}

/// Numbers between -1 and 1, which are the same on every run.
pub fn random(element: ElementType, shape: &[usize], seed: u8) -> Result<Tensor> {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    let mut state = hasher.finish();
    let mut next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        state as i64 as f64 / i64::MAX as f64
    };
    Ok(match element {
        ElementType::F64 => Tensor::from_fn(shape, |_| next())?,
        _ => Tensor::from_fn(shape, |_| next() as f32)?,
    })
}

pub fn check(ours: &Tensor, theirs: &Tensor) -> Result<()> {
    check_within(None, ours, theirs)
}

/// A sum's error follows the size of its terms, so the largest element sets the scale.
pub fn check_within(tolerance: Option<f64>, ours: &Tensor, theirs: &Tensor) -> Result<()> {
    let r#type = |it: &Tensor| (it.dtype(), it.shape().to_vec());
    ensure!(r#type(ours) == r#type(theirs), "got {:?} for {:?}", r#type(ours), r#type(theirs));
    let tolerance = tolerance.unwrap_or(if ours.dtype() == DType::F32 { 2e-5 } else { 1e-13 });
    let limit = tolerance * theirs.numbers().fold(0.0, |most, it| it.as_f64().abs().max(most));
    for (i, (x, y)) in ours.numbers().zip(theirs.numbers()).enumerate() {
        let (x, y) = (x.as_f64(), y.as_f64());
        ensure!((x - y).abs() <= limit, "element {i} is {x}, but the peer's is {y}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_may_differ_by_rounding_only() {
        let agrees =
            |ours: &[f32]| check(&ours.to_vec().into(), &vec![1.0_f32, 8.0].into()).is_ok();
        assert!(agrees(&[1.00001, 8.0]));
        assert!(!agrees(&[1.01, 8.0]) && !agrees(&[f32::NAN, 8.0]) && !agrees(&[1.0]));
    }
}
