//! The parts of the bridge that no chapter's own tests reach.

mod misuse;

use std::thread;

use indoc::indoc;
use mg::{AddOp, MgOp, PrintOp};
use mountain_goat_bridge::*;

use crate::support::{Example, assert_contains, assert_lacks};

/// Applies a conversion to a program, outside any pass.
fn convert(text: &str, conversion: Conversion) -> Result<String> {
    let context = ch02::registry().context();
    for dialect in ch02::CREATES {
        context.get_or_load_dialect(dialect.name());
    }
    let mut module = parse(&context, "f.mlir", text)?;
    capture(&context, || Editor::new(&mut module).convert(&conversion).ok())?;
    Ok(print(&module))
}

fn to_loops() -> Conversion {
    let conversion = Conversion::new(ch02::tensor_to_memref).illegal(mg::DIALECT);
    conversion.pattern::<MgOp>(|b, op, operands| Ok(ch02::lower(b, op, operands)))
}

#[test]
fn signatures_calls_returns_and_branches_each_need_their_pattern() {
    let text = indoc! {"
        func.func private @g(tensor<2xf64>) -> tensor<2xf64>
        func.func @f(%a: tensor<2xf64>) -> tensor<2xf64> {
          %b = call @g(%a) : (tensor<2xf64>) -> tensor<2xf64>
          cf.br ^next(%b : tensor<2xf64>)
        ^next(%c: tensor<2xf64>):
          return %c : tensor<2xf64>
        }
    "};
    let error = |conversion| convert(text, conversion).unwrap_err().message;
    assert_contains(&error(to_loops()), "failed to legalize operation 'func.func'");
    assert_contains(&error(to_loops().function_signatures()), "'func.call'");
    assert_contains(&error(to_loops().function_signatures().calls()), "'cf.br'");
    assert_contains(&error(to_loops().function_signatures().calls().branches()), "'func.return'");
    let all = to_loops().function_signatures().calls().branches().returns();
    assert_lacks(&convert(text, all).unwrap(), "tensor");
}

#[test]
fn an_op_declared_legal_stays_behind_a_cast() {
    let spare_prints =
        |op: Op| if op.view::<PrintOp>().is_some() { Legality::Legal } else { Legality::Unknown };
    let conversion = || to_loops().function_signatures().calls().legality(spare_prints);
    let example = Example::read("example.mlir").text;
    assert_contains(
        &convert(&example, conversion()).unwrap_err().message,
        "unresolved materialization",
    );
    let text = convert(&example, conversion().leave_casts()).unwrap();
    assert_contains(&text, "builtin.unrealized_conversion_cast %alloc");
    assert_contains(&text, "mg.print");
}

#[test]
fn a_faulty_pattern_is_an_error_at_its_op() {
    let text = "func.func @f(%a: tensor<f64>) {\n%b = mg.add %a, %a : tensor<f64>, tensor<f64> -> tensor<f64>\nreturn }";
    let base = || Conversion::new(|it| it).illegal(mg::DIALECT);
    let cases = [
        (base().pattern::<AddOp>(|_, _, _| bail!("is unwelcome")), "is unwelcome"),
        (base().pattern::<AddOp>(|_, _, _| panic!("oops")), "made the compiler panic: oops"),
        (
            base().pattern::<AddOp>(|_, _, _| Ok(vec![])),
            "has 1 results, but its pattern returned 0",
        ),
        (
            base().pattern::<AddOp>(|_, op, _| Ok(vec![*op.result()])),
            "cannot be replaced by its own result",
        ),
        (
            base().pattern::<AddOp>(|b, _, x| Ok(vec![b.unary("tosa.abs", x[0])])),
            "its dialect in `CREATES`",
        ),
    ];
    for (conversion, cause) in cases {
        let error = convert(text, conversion).unwrap_err().to_string();
        assert_contains(&error, "f.mlir:2:6: 'mg.add' op ");
        assert_contains(&error, cause);
    }
}

/// `mg.neg`, computed in the buffer of its operand.
struct InPlace;

impl Bufferizable for InPlace {
    type Op<'c> = mg::NegOp<'c>;
    const CREATES: &[Dialect] = ch02::CREATES;

    fn reads(_: mg::NegOp, _: usize) -> bool {
        true
    }

    fn writes(_: mg::NegOp, _: usize) -> bool {
        true
    }

    fn aliases(_: mg::NegOp, _: usize, _: usize) -> bool {
        true
    }

    fn allocates(_: mg::NegOp, _: usize) -> bool {
        false
    }

    fn writable(_: mg::NegOp, _: usize) -> bool {
        true
    }

    fn bufferize<'c>(
        b: &Builder<'c>,
        _: mg::NegOp<'c>,
        operands: &[Value<'c>],
    ) -> Result<Vec<Value<'c>>> {
        let buffer = Buffer::new(operands[0]);
        b.for_each(buffer, |b, i| b.store(b.unary("arith.negf", b.load(buffer, i)), buffer, i));
        Ok(vec![*buffer])
    }
}

#[test]
fn an_op_that_writes_gets_a_copy_only_where_it_must() {
    let copies = |elements: &str, printed: &str| {
        let context =
            ch04::registry().bufferizable::<InPlace>().bufferizable::<ch05::MgModel>().context();
        let text = format!(
            "!t = tensor<9xf64>  func.func @f() {{ %x = mg.constant dense<{elements}> : !t
             %y = mg.neg %x : !t -> !t  mg.print {printed} : !t  return }}"
        );
        let mut module = parse(&context, "f.mlir", text).unwrap();
        run_passes(&mut module, "one-shot-bufferize").unwrap();
        print(&module).matches("memref.copy").count()
    };
    assert_eq!(copies("1.0", "%y"), 0);
    assert_eq!(copies("1.0", "%x"), 1, "the old value is read afterwards");
    assert_eq!(copies("[1., 2., 3., 4., 5., 6., 7., 8., 9.]", "%y"), 1, "a global is read-only");
}

#[test]
fn hooks_and_passes_work_on_several_threads() {
    let module =
        format!("module {{ {} }}", Example::read("shared/examples/programs/fold.mlir").text);
    let lower = |threaded| {
        let context = ch02::registry().context();
        context.enable_multi_threading(threaded);
        let mut module = parse(&context, "f.mlir", module.repeat(200)).unwrap();
        run_passes(&mut module, "builtin.module(func.func(canonicalize), convert-mg-to-affine)")
            .unwrap();
        print(&module)
    };
    let alone = lower(false);
    assert_eq!(alone.matches("1.200000e+01").count(), 200);
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(lower(true), alone));
        }
    });
}

#[test]
fn a_bad_pipeline_is_an_error() {
    let context = Registry::new().context();
    let error = run_passes(&mut parse(&context, "f.mlir", "module {}").unwrap(), "no-such-pass");
    assert_contains(
        &error.unwrap_err().message,
        "'no-such-pass' does not refer to a registered pass",
    );
}
