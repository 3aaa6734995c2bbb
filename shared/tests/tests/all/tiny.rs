//! The bridge, with the dialect in this package's library.

use std::sync::Barrier;
use std::thread;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::ARITH;
use mountain_goat_bridge::*;
use mountain_goat_runtime::{Jit, OptLevel};
use mountain_goat_tests::*;

use crate::support::{assert_contains, assert_lacks};

struct LowerTiny;

impl Pass for LowerTiny {
    const NAME: &str = "lower-tiny";
    const DESCRIPTION: &str = "Lower tiny to arith";
    const CREATES: &[Dialect] = &[ARITH];

    fn run(module: &mut Editor) -> Result {
        let conversion = Conversion::new(|it| it)
            .illegal(DIALECT)
            .pattern::<NumberOp>(|b, op, _| Ok(vec![b.integer(op.result().r#type(), op.value())]))
            .pattern::<MixOp>(|b, _, operands| {
                let [first, terms @ .., last] = operands else { bail!("has too few operands") };
                let sum =
                    terms.iter().copied().reduce(|x, y| b.binary("arith.addi", x, y)).unwrap();
                Ok(vec![b.binary("arith.subi", b.binary("arith.muli", *first, sum), *last)])
            });
        module.convert(&conversion)
    }
}

fn context() -> Context {
    Registry::new().dialect(DIALECT).pass::<LowerTiny>().context()
}

/// The text of `@f(%x: i64) -> i64` after some passes.
fn transform(body: &str, passes: &str) -> Result<String> {
    let context = context();
    let text = format!("func.func @f(%x: i64) -> i64 {{\n{body}\nreturn %r : i64 }}");
    let mut module = parse(&context, "tiny.mlir", text)?;
    run_passes(&mut module, passes)?;
    Ok(print(&module))
}

#[test]
fn it_verifies() {
    let error = transform("%r = tiny.mix %x () %x", "cse").unwrap_err();
    assert_eq!(error.to_string(), "tiny.mlir:2:6: 'tiny.mix' op needs a term");
}

#[test]
fn a_panic_in_a_hook_is_an_error_at_its_op() {
    let error = transform(r#"%r = tiny.mix %x (%x) %x {type = "explosive"}"#, "cse").unwrap_err();
    assert_contains(&error.to_string(), "tiny.mlir:2:6: 'tiny.mix' op made the compiler panic");
    assert_contains(&error.message, "bang");
}

#[test]
fn a_verifier_may_print_its_op() {
    let error = transform(r#"%r = tiny.mix %x (%x) %x {type = "talkative"}"#, "cse").unwrap_err();
    assert_contains(&error.message, r#"op is %0 = "tiny.mix"(%arg0, %arg0, %arg0)"#);
}

#[test]
fn a_fold_to_the_ops_own_result_is_an_error() {
    let error = transform(r#"%r = tiny.mix %x (%x) %x {type = "circular"}"#, "canonicalize");
    assert_contains(&error.unwrap_err().message, "cannot be replaced by its own result");
}

#[test]
fn it_folds_and_materializes() {
    let text = transform(
        "%a = tiny.number 2 %b = tiny.number 5 %r = tiny.mix %a (%b, %b) %a",
        "canonicalize",
    )
    .unwrap();
    assert_contains(&text, "tiny.number 18");
    assert_lacks(&text, "tiny.mix");
}

#[test]
fn it_canonicalizes() {
    let text = transform(
        "%z = tiny.number 0 %a = tiny.number 3 %r = tiny.mix %a (%z, %x, %z) %z",
        "canonicalize",
    )
    .unwrap();
    assert_contains(&text, "tiny.mix %1(%arg0) %0");
}

#[test]
fn it_lowers_and_runs() {
    let text = "
        func.func @mix(%a: i64, %b: i64, %c: i64) -> i64 {
          %one = tiny.number 1
          %r = tiny.mix %a (%b, %c) %one
          return %r : i64
        }
        func.func @main() -> i32 {
          %a = tiny.number 2 %b = tiny.number 30 %c = tiny.number 400
          %r = call @mix(%a, %b, %c) : (i64, i64, i64) -> i64
          %short = arith.trunci %r : i64 to i32
          return %short : i32
        }";
    let context = context();
    let mut module = parse(&context, "tiny.mlir", text).unwrap();
    run_passes(&mut module, "lower-tiny, convert-to-llvm").unwrap();
    assert_eq!(Jit::new(&module, OptLevel::O0).unwrap().run_main().unwrap().result, Some(859));
}

/// Each thread has a context, and each context has threads that share its modules between them.
#[test]
fn every_kind_of_callback_runs_on_many_threads_at_once() {
    const THREADS: usize = 6;
    const MODULES: usize = 100;
    let module = |n: usize| {
        format!(
            "module {{
               func.func @folds() -> i64 {{
                 %n = tiny.number {n}  %k = tiny.number 1000
                 %r = tiny.mix %k (%k, %n) %n
                 return %r : i64
               }}
               func.func @simplifies(%x: i64) -> i64 {{
                 %zero = tiny.number 0
                 %r = tiny.mix %x (%zero, %x) %x
                 return %r : i64
               }}
               func.func @bufferizes(%x: tensor<2xf64>) {{
                 %y = mg.neg %x : tensor<2xf64> -> tensor<2xf64>
                 mg.print %y : tensor<2xf64>
                 return
               }}
             }}"
        )
    };
    let (text, start): (String, _) = ((0..MODULES).map(module).collect(), Barrier::new(THREADS));
    let compile = || {
        start.wait();
        let context = ch05::registry().dialect(DIALECT).pass::<LowerTiny>().context();
        context.enable_multi_threading(true);
        let mut program = parse(&context, "many.mlir", &text).unwrap();
        let passes = "builtin.module(func.func(canonicalize), lower-tiny, one-shot-bufferize)";
        run_passes(&mut program, passes).unwrap();

        let modules = Op::root(&program).children();
        assert_eq!(modules.len(), MODULES);
        for (n, module) in modules.iter().map(Op::to_string).enumerate() {
            assert_contains(&module, &format!("arith.constant {} : i64", 1000 * (1000 + n) - n));
            assert_contains(&module, "arith.muli %arg0, %arg0");
            assert_contains(&module, "arith.negf");
            assert_eq!(module.matches("@printMemrefF64(").count(), 2, "a declaration and a call");
        }
    };
    thread::scope(|scope| (0..THREADS).for_each(|_| _ = scope.spawn(compile)));
}
