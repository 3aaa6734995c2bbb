//! Mistakes that safe code can make with the bridge. Each must be an error or a panic that names it,
//! where MLIR alone would use freed memory or end the process.

use std::panic::{AssertUnwindSafe, catch_unwind};

use mountain_goat_bridge::*;

use crate::support::assert_contains;

op_view!(Region = "scf.execute_region");
op_view!(Negate = "arith.negf");

const NESTED: &str = "func.func @f(%x: f64) -> f64 {
    %r = scf.execute_region -> f64 {
      %n = arith.negf %x : f64
      scf.yield %n : f64
    }
    return %r : f64
}";

fn with_module<T>(text: &str, action: impl FnOnce(&mut Module) -> T) -> T {
    let context = Registry::new().context();
    context.get_or_load_dialect("llvm");
    action(&mut parse(&context, "f.mlir", text).unwrap())
}

#[track_caller]
fn assert_panics<T>(cause: &str, action: impl FnOnce() -> T) {
    let panic = catch_unwind(AssertUnwindSafe(action)).err().expect("it should panic");
    let message = panic.downcast_ref::<String>().map(String::as_str);
    assert_contains(message.or(panic.downcast_ref::<&str>().copied()).unwrap(), cause);
}

#[test]
fn a_value_cannot_outlive_the_op_around_it() {
    with_module(NESTED, |module| {
        let mut editor = Editor::new(module);
        let itself = editor.rewrite::<Region>(|_, op| Ok(Some(vec![op.children()[0].result(0)])));
        assert_contains(
            &itself.unwrap_err().to_string(),
            "f.mlir:2:10: 'scf.execute_region' op cannot be replaced by a value from inside it",
        );
        let its_user = editor.rewrite::<Region>(|b, op| {
            Ok(Some(vec![b.unary("arith.negf", op.children()[0].result(0))]))
        });
        assert_contains(&its_user.unwrap_err().message, "'arith.negf' uses a value from inside it");
    });
}

#[test]
fn one_module_cannot_refer_to_another() {
    with_module(NESTED, |module| {
        let (before, other) = (print(module), duplicate(module));
        let editor = Editor::new(module);
        let [mine, theirs] =
            [editor.root(), Op::root(&other)].map(|root| *root.find_all::<Negate>()[0]);
        let (b, value) = (editor.before(mine), theirs.operand(0));
        let region = theirs.parent().unwrap();

        assert_panics("of another", || editor.set_operand(mine, 0, value));
        assert_panics("of another", || editor.set_operand_groups(mine, &[vec![value]]));
        assert_panics("of another", || b.unary("arith.negf", value));
        assert_panics("of another", || b.copy_op(theirs, |it| it));
        assert_panics("of another", || b.enter(region, 0));
        assert_panics("of another", || b.at_end(region.block_list()[0]));
        assert_panics("its own module", || editor.replace_uses(mine.operand(0), value));
        assert_panics("its own module", || editor.set_attribute(theirs, "seen", ()));
        assert_panics("its own module", || editor.before(theirs));
        assert_eq!([editor.root().to_string(), print(&other)], [&*before; 2]);
    });
}

#[test]
fn an_operand_that_has_gone_cannot_be_read() {
    with_module(NESTED, |module| {
        let editor = Editor::new(module);
        let negate = *editor.root().find_all::<Negate>()[0];
        let mut operands = negate.operands();
        editor.set_operand_groups(negate, &[]);
        assert_panics("has no operand 0", || operands.next());
    });
}

#[test]
fn a_constant_needs_a_type_that_can_hold_it() {
    with_module(NESTED, |module| {
        let editor = Editor::new(module);
        let b = editor.append();
        let int = b.integer_type(32);
        let pointers = ShapedType::tensor(&[Size::Static(1)], b.pointer_type());
        assert_panics("i32 is not a float type", || b.float(int, 1.0));
        assert_panics("vector<4xi32> is not an integer type", || b.zero(b.vector_type(4, int)));
        assert_panics("not a static tensor of numbers", || Dense::from_bytes(pointers, &[0; 8]));
    });
}

#[test]
fn an_op_cannot_take_the_body_that_it_is_in() {
    with_module(NESTED, |module| {
        let editor = Editor::new(module);
        let b = editor.before(*editor.root().find_all::<Negate>()[0]);
        let inner = b.op("scf.execute_region").empty_region().insert();
        assert_panics("must keep its body", || b.move_body(editor.root().children()[0], inner));
    });
}

#[test]
fn ops_that_were_erased_before_their_turn_are_not_visited() {
    with_module(&format!("func.func private @empty()  {NESTED}"), |module| {
        let mut visited = Vec::new();
        let outcome = Editor::new(module).rewrite::<Op>(|b, op| {
            visited.push(op.name().to_owned());
            let is_first = visited.len() == 1;
            if is_first {
                b.move_body(op.next().unwrap(), op);
            }
            Ok(is_first.then(Vec::new))
        });
        outcome.unwrap();
        assert_eq!(visited, ["func.func"; 2]);
    });
}

#[test]
fn a_symbol_of_a_failed_attempt_is_defined_again() {
    fn pattern(conversion: Conversion, fails: bool) -> Conversion {
        conversion.pattern::<Negate>(move |b, _, operands| {
            b.call_c("g", operands);
            Ok(vec![if fails { b.addf(operands[0], operands[0]) } else { operands[0] }])
        })
    }
    // MLIR chooses which pattern it tries first.
    for order in [[true, false], [false, true]] {
        let conversion = Conversion::new(|it| it).illegal(upstream::ARITH);
        with_module(NESTED, |module| {
            Editor::new(module).convert(&order.into_iter().fold(conversion, pattern)).unwrap();
            verify(module).unwrap();
        });
    }
}

#[test]
fn each_nested_module_has_symbols_of_its_own() {
    with_module(&format!("module {{ {NESTED} }}").repeat(2), |module| {
        let outcome = Editor::new(module).rewrite::<Negate>(|b, op| {
            b.call_c("g", &[op.operand(0)]);
            Ok(None)
        });
        outcome.and_then(|()| verify(module)).unwrap();
        assert_eq!(print(module).matches("func.func private @g(").count(), 2);
    });
}

#[test]
fn a_pass_cannot_take_a_name_of_upstreams() {
    struct Cse;

    impl Pass for Cse {
        const NAME: &str = "cse";
        const DESCRIPTION: &str = "Fail";
        const CREATES: &[Dialect] = &[];

        fn run(_: &mut Editor) -> Result {
            bail!("this is not upstream's")
        }
    }

    assert_panics("MLIR has a pass named `cse` already", || Registry::new().pass::<Cse>());
    with_module(NESTED, |module| run_passes(module, "cse")).unwrap();
}

#[test]
fn a_schedule_cannot_come_from_another_context() {
    let outcome = with_module(NESTED, |program| with_module("", |it| apply_schedule(program, it)));
    assert_contains(&outcome.unwrap_err().message, "in the context of its program");
}
