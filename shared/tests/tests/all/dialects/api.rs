//! The generated types and builders, and the questions that a pass can ask.

use std::panic::{AssertUnwindSafe, catch_unwind};

use mountain_goat_bridge::melior::ir::AffineMap;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::*;
use mountain_goat_tests::{AllType, Colour, PaintOp, Rights, UnitType};
use poly::{
    ConstantOp, FieldOp, HalveOp, PackOp, PolyType, RepeatOp, Rounding, StructType, TermsAttr,
    YieldOp,
};

use crate::support::{Example, assert_contains};

/// Edits a module, and returns its text if that verifies.
fn edit(text: &str, change: impl FnOnce(&mut Editor)) -> Result<String> {
    let context = poly::registry().dialect(mountain_goat_tests::DIALECT).context();
    context.load_all_available_dialects();
    let mut module = parse(&context, "f.mlir", text)?;
    change(&mut Editor::new(&mut module));
    verify(&module).map(|()| print(&module))
}

const EMPTY: &str = "func.func @f(%x: i32, %n: i64) { return }";

/// Builds inside a function whose arguments are an `i32` and an `i64`.
fn build(add: impl for<'c> FnOnce(&Builder<'c>, Value<'c>, Value<'c>)) -> String {
    let change = |module: &mut Editor| {
        let function = module.root().children()[0];
        let arguments = function.block_arguments();
        add(&module.before(function.children()[0]), arguments[0], arguments[1]);
    };
    edit(EMPTY, change).unwrap()
}

#[test]
fn a_type_has_a_constructor_accessors_and_a_verifier() {
    build(|b, x, _| {
        let ten = PolyType::new(b.context(), 10);
        assert_eq!((ten.length(), ten.to_string()), (10, "!poly.poly<10>".into()));
        assert_eq!(PolyType::of(Type::parse(b.context(), "!poly.poly<10>").unwrap()), Some(ten));
        assert_eq!(PolyType::of(x.r#type()), None);
        assert_contains(&PolyType::try_new(b.context(), 65).unwrap_err().message, "not 65");
        assert_eq!(StructType::new(b.context(), &[x.r#type(), *ten]).fields(), [x.r#type(), *ten]);
    });
}

#[test]
fn every_kind_of_parameter_comes_back_and_parses_again() {
    build(|b, x, _| {
        let (context, integer) = (b.context(), x.r#type());
        let (own, any) = (UnitType::new(context), 5_i64.into_attribute(context));
        let map =
            AffineMap::from_attribute(Attribute::parse(context, "affine_map<(i) -> (i)>").unwrap())
                .unwrap();
        for (maybe, count) in [(None, None), (Some(integer), Some(0))] {
            let make = |class| {
                AllType::try_new(
                    context,
                    -3,
                    true,
                    "é\0",
                    2.5,
                    class,
                    own,
                    Colour::Blue,
                    any,
                    map,
                    maybe,
                    count,
                )
            };
            let all = make(integer).unwrap();
            assert_eq!(
                (all.signed_number(), all.flag(), all.text(), all.real()),
                (-3, true, "é\0".into(), 2.5)
            );
            assert_eq!(
                (all.integer(), all.own(), all.colour(), all.any()),
                (integer, own, Colour::Blue, any)
            );
            assert_eq!((all.map(), all.maybe(), all.count()), (map, maybe, count));
            assert_eq!(Type::parse(context, &all.to_string()), Some(*all));
            assert_contains(&make(*own).unwrap_err().message, "not of the class");
        }
    });
}

#[test]
fn enums_and_groups_of_operands_go_through_a_builder() {
    let text = build(|b, x, n| {
        assert_eq!(HalveOp::infer(b, x, Rounding::Up).unwrap().rounding(), Rounding::Up);
        let one = b.integer(n.r#type(), 1);
        let paint =
            PaintOp::build(b, &[n, n], one, &[n], Colour::Blue, None, Rights::READ | Rights::WRITE);
        assert_eq!((paint.before(), paint.middle(), paint.after()), (vec![n, n], one, vec![n]));
        assert_eq!((paint.colour(), paint.border()), (Colour::Blue, None));
        assert!(paint.rights().contains(Rights::WRITE) && !Rights::READ.contains(Rights::WRITE));
    });
    assert_contains(&text, "poly.halve up");
    assert_contains(&text, "#tiny<colour blue>");
}

#[test]
fn a_builder_infers_types_and_makes_regions() {
    let text = build(|b, x, _| {
        let p = ConstantOp::infer(b, TermsAttr::new(b.context(), &[1, -2])).unwrap().result();
        let both = PackOp::infer(b, &[x, p]).unwrap().result();
        assert_eq!(FieldOp::infer(b, both, 1).unwrap().result().r#type(), p.r#type());
        assert_contains(&FieldOp::infer(b, both, 2).unwrap_err().message, "cannot take field 2");

        let repeat = RepeatOp::build(b, x, &[p], &[p.r#type()], &[x.r#type(), p.r#type()]);
        let (inside, arguments) = b.inside_region(repeat.body());
        YieldOp::build(&inside, &arguments[1..]);
    });
    assert_contains(&text, "poly.yield %arg3 : !poly.poly<2>");
}

#[test]
fn a_block_cannot_move_into_itself() {
    let misuse = |module: &mut Editor| {
        let [outer, inner] = module.root().find_all::<RepeatOp>()[..] else { panic!() };
        let (b, arguments) = module.before(*outer).inside_region(inner.body());
        assert!(
            catch_unwind(AssertUnwindSafe(|| b.inline_block(outer.body().entry(), &arguments)))
                .is_err()
        );
        assert!(
            catch_unwind(AssertUnwindSafe(|| b.move_region((*outer, 0), (*inner, 0)))).is_err()
        );
        assert!(catch_unwind(AssertUnwindSafe(|| module.move_before(*outer, *inner))).is_err());
    };
    edit(&Example::read("book/poly/programs/nested-loops.mlir").text, misuse).unwrap();
}

/// The other way to lower an op with a region: its blocks move whole, and their arguments are converted.
#[test]
fn nested_regions_move_in_a_conversion() {
    fn widen(old: Type) -> Type {
        PolyType::of(old).map_or(old, |it| *PolyType::new(it.context(), 9))
    }
    let conversion =
        Conversion::new(widen).function_signatures().returns().pattern::<Op>(|b, op, operands| {
            ensure!(op.dialect() == "poly", "is left to upstream");
            let new = b
                .op(op.name())
                .operands(operands.iter().copied())
                .results(op.results().map(|it| widen(it.r#type())));
            let new = op.regions().iter().fold(new, |new, _| new.empty_region()).insert();
            (0..op.regions().len()).for_each(|index| b.move_region((op, index), (new, index)));
            Ok(new.results().collect())
        });
    let program = "!p = !poly.poly<2>
        func.func @f(%n: i32, %p: !p) -> !p {
          %q = poly.repeat %n (%p) : (!p) -> !p { ^outer(%i: i32, %a: !p):
            %r = poly.repeat %n (%a) : (!p) -> !p { ^inner(%j: i32, %b: !p): poly.yield %b : !p }
            poly.yield %r : !p
          }
          return %q : !p
        }";
    let text = edit(program, |module| module.convert(&conversion).unwrap()).unwrap();
    assert_eq!(
        (text.matches("poly.repeat").count(), text.matches("poly<2>").count()),
        (2, 0),
        "{text}"
    );
}

op_view!(Add = "arith.addi");
const SUM: &str =
    "func.func @f(%x: i32, %y: i32) -> i32 { %z = arith.addi %x, %y : i32 return %z : i32 }";

#[test]
fn the_greater_benefit_wins() {
    for (benefits, winner) in [([1, 2], "arith.ori"), ([2, 1], "arith.xori")] {
        let patterns = ["arith.xori", "arith.ori"].into_iter().zip(benefits).fold(
            Patterns::new(),
            |all, (name, benefit)| {
                all.pattern::<Add>(benefit, move |b, op| {
                    Ok(Some(vec![b.binary(name, op.operand(0), op.operand(1))]))
                })
            },
        );
        assert_contains(
            &edit(SUM, |module| module.apply_greedily(&patterns).unwrap()).unwrap(),
            winner,
        );
    }
}

/// The driver tries the last op first, and goes back only to the neighbours of an op that has changed.
#[test]
fn patterns_may_need_a_pass_over_the_ops_for_each_link_of_a_chain() {
    let link = |i| {
        format!("%m{i} = arith.muli %x{i}, %b : i32 %x{} = arith.addi %m{i}, %b : i32\n", i + 1)
    };
    let chain = format!(
        "func.func @f(%a: i32, %b: i32) -> i32 {{ %x0 = arith.ori %a, %b : i32 {} return %x30 : i32 }}",
        String::from_iter((0..30).map(link))
    );
    let spread = Patterns::new().pattern::<Add>(1, |b, op| {
        let before = op.operand(0).defining_op().and_then(|it| it.operand(0).defining_op());
        let is_next = before.is_some_and(|it| it.name() == "arith.ori");
        Ok(is_next.then(|| vec![b.binary("arith.ori", op.operand(0), op.operand(1))]))
    });
    let text = edit(&chain, |module| module.apply_greedily(&spread).unwrap()).unwrap();
    assert_eq!(text.matches("arith.ori").count(), 31);
}

#[test]
fn patterns_that_never_settle_are_an_error() {
    let swap = Patterns::new().pattern::<Add>(1, |b, op| {
        Ok(Some(vec![b.binary("arith.addi", op.operand(1), op.operand(0))]))
    });
    edit(SUM, |module| {
        assert_contains(&module.apply_greedily(&swap).unwrap_err().message, "never settle")
    })
    .unwrap();
    assert_contains(
        &edit(SUM, |module| module.apply_once(&swap).unwrap()).unwrap(),
        "%arg1, %arg0",
    );
}

#[test]
fn a_pdll_function_that_is_missing_or_of_another_kind_is_an_error() {
    let program = "func.func @f(%x: i64) -> i64 { %y = tiny.fickle %x return %y : i64 }";
    let pdll = || include_pdll!("Tiny").constraint("Check", |_| true);
    for (pdll, cause) in [
        (pdll(), "`Find` is not defined"),
        (pdll().helper("Find", |it| Some(it[0])), "declared to give [Value]"),
    ] {
        let patterns = Patterns::new().pdll(pdll);
        edit(program, |module| {
            assert_contains(&module.apply_once(&patterns).unwrap_err().message, cause)
        })
        .unwrap();
    }
}

#[test]
fn an_op_tells_its_traits_and_effects() {
    let program = "func.func @f(%c: !poly.cell) {
        %heap = memref.alloc() : memref<4xf32>
        %stack = memref.alloca() : memref<4xf32>
        %view = memref.cast %heap : memref<4xf32> to memref<?xf32>
        %x = poly.load %c
        %y = poly.load volatile %c
        func.call @f(%c) : (!poly.cell) -> ()
        return
    }";
    let ask = |module: &mut Editor| {
        let [heap, stack, view, load, volatile, call, end] =
            module.root().children()[0].children()[..]
        else {
            panic!()
        };
        assert_eq!(heap.effects(), Some(vec![EffectKind::Allocate.on(heap.result(0))]));
        assert!(stack.effects().unwrap()[0].is_automatic);
        assert_eq!((view.view_source(), load.view_source()), (Some(heap.result(0)), None));
        assert_eq!(load.effects(), Some(vec![EffectKind::Read.on(load.operand(0))]));
        assert_eq!(call.effects(), None);
        assert!(view.is_pure() && !load.is_pure());
        assert!(load.has(Trait::DeadIfUnused) && !volatile.has(Trait::DeadIfUnused));
        assert!(call.has(Trait::Call) && view.has(Trait::Cast) && !view.has(Trait::Call));
        assert!(
            end.has(Trait::Terminator) && end.has(Trait::ReturnLike) && !end.has(Trait::Function)
        );
    };
    edit(program, ask).unwrap();
}

#[test]
fn dominance_and_reachability_of_a_diamond() {
    let program = "func.func @f(%x: i32) {
        %yes = arith.constant true
        cf.cond_br %yes, ^left, ^right
      ^left:
        %y = arith.addi %x, %x : i32
        cf.br ^end
      ^right:
        cf.br ^end
      ^end:
        return
    }";
    let ask = |module: &mut Editor| {
        let (function, dominance) = (module.root().children()[0], module.dominance());
        let [entry, left, right, end] = function.block_list()[..] else { panic!() };
        assert!(dominance.block_dominates(entry, end) && !dominance.block_dominates(left, end));
        assert!(
            dominance.block_post_dominates(end, left)
                && !dominance.block_post_dominates(left, entry)
        );
        let [first, add, last] = [entry, left, end].map(|block| block.ops()[0]);
        assert!(
            dominance.op_dominates(first, last) && !dominance.op_dominates(module.root(), last)
        );
        assert!(
            dominance.value_dominates(add.operand(0), last)
                && !dominance.value_dominates(add.result(0), last)
        );

        let facts = module.analyze(&poly::ParityAnalysis).unwrap();
        assert!(facts.is_reachable(left) && !facts.is_reachable(right));
        assert_eq!(facts.of(add.result(0)), Some(&poly::Parity::Either));
    };
    edit(program, ask).unwrap();
}

#[test]
fn remarks_and_statistics_reach_a_rust_caller() {
    let context = poly::registry().context();
    let mut module =
        Example::read("book/poly/programs/cost.mlir").source().parse(&context).unwrap();
    let before = statistic::<poly::ReportCost>("priced");
    let (outcome, remarks) =
        capture_remarks(&context, || run_passes(&mut module, "func.func(report-cost)"));
    outcome.unwrap();
    assert_eq!((&*remarks[0].message, remarks[0].place.as_ref().unwrap().line), ("costs 11", 4));
    assert_eq!(statistic::<poly::ReportCost>("priced") - before, 2);
}
