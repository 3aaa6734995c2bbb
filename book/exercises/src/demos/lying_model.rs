//! What one wrong answer to One-Shot Bufferize does to a program.

use mg::AddOp;
use mountain_goat_bridge::{Buffer, Bufferizable, Builder, Dialect, Result, Value};
use mountain_goat_passes::LimitUses;

use crate::Verdict;
use crate::program::{Program, context, program_file};

/// A model of `mg.add` that puts the sum into the buffer of the left operand.
struct InPlaceAdd<const TRUTHFUL: bool>;

impl<const TRUTHFUL: bool> Bufferizable for InPlaceAdd<TRUTHFUL> {
    type Op<'c> = AddOp<'c>;

    const CREATES: &'static [Dialect] = ch02::CREATES;

    // ANCHOR: lie
    /// `lhs[index] += rhs[index]`, and the result is `lhs`.
    fn bufferize<'c>(b: &Builder<'c>, _: AddOp, operands: &[Value<'c>]) -> Result<Vec<Value<'c>>> {
        let (lhs, rhs) = (Buffer::new(operands[0]), Buffer::new(operands[1]));
        b.for_each(lhs, |b, i| b.store(b.addf(b.load(lhs, i), b.load(rhs, i)), lhs, i));
        Ok(vec![*lhs])
    }

    fn writes(_: AddOp, operand: usize) -> bool {
        if TRUTHFUL { operand == 0 } else { false }
    }
    // ANCHOR_END: lie

    fn reads(_: AddOp, _operand: usize) -> bool {
        true
    }

    fn aliases(_: AddOp, operand: usize, _result: usize) -> bool {
        operand == 0
    }

    fn allocates(_: AddOp, _result: usize) -> bool {
        false
    }

    fn writable(_: AddOp, _result: usize) -> bool {
        true
    }
}

/// Runs one program with each model.
pub fn run() -> Verdict {
    show::<InPlaceAdd<true>>("The model says that mg.add writes to its left operand:")?;
    show::<InPlaceAdd<false>>("\nThe model says that mg.add writes to nothing:")
}

fn show<Model: Bufferizable>(heading: &str) -> Verdict {
    // An op keeps the first model that it gets, so chapter 5's serves only the other ops.
    let models = ch04::registry().bufferizable::<Model>().bufferizable::<ch05::MgModel>();
    let context =
        context(models.pass::<LimitUses>().pass::<ch05::CheckCasts>().pass::<ch05::FreeBuffers>());
    let mut program = Program::parse(&context, program_file!("lying-model.mlir"))?;
    program.stages(&[ch05::STAGES, ch03::STAGES, ch04::STAGES].concat())?;
    let (run, printed) = program.run()?;
    println!("{heading}");
    for (name, tensor) in ["%sum", "%a"].iter().zip(printed) {
        println!("  {name:4} = {tensor}");
    }
    println!("  {} buffers allocated", run.allocations);
    Ok(())
}
