//! The `main` that a process starts in.

use mountain_goat_bridge::upstream::{ARITH, LLVM};
use mountain_goat_bridge::{
    Builder, Dialect, Editor, Error, Location, Op, Pass, Result, Symbol, Type, Value,
};

use crate::bril::{FuncOp, from_mlir};
use crate::syntax;

/// Goes before the name of every function, so that one named `printf` is not the C library's.
const PREFIX: &str = "bril.";

/// `--rename-main-function`
pub struct RenameMainFunction;

impl Pass for RenameMainFunction {
    const NAME: &str = "rename-main-function";
    const DESCRIPTION: &str =
        "Rename Bril's functions, and add a main that parses arguments and calls theirs";
    const CREATES: &[Dialect] = &[ARITH, LLVM];

    // ANCHOR: run
    fn run(module: &mut Editor) -> Result {
        module.rename_symbols(|op, name| op.view::<FuncOp>().map(|_| format!("{PREFIX}{name}")));
        let name = Symbol(format!("{PREFIX}main"));
        let main = module.append().find_symbol(&name.0).and_then(Op::view::<FuncOp>);
        let main = main.ok_or_else(|| Error::new("there is no @main to run"))?;
        let (b, types) = (module.append().with_location(main.location()), main.argument_types());
        if types.iter().any(|&it| matches!(from_mlir(it), Ok(syntax::Type::Ptr(_)))) {
            return Err(Error::new("@main cannot take a pointer").at(main.location()));
        }

        let body = b.define_llvm_function("mg.body", &[], None, |b, _| {
            let arguments: Vec<_> =
                types.iter().enumerate().map(|(index, &it)| argument(b, index, it)).collect();
            b.op("bril.call")
                .attribute("callee", name)
                .operands(arguments)
                .results(main.result_type())
                .insert();
            None
        });
        let int = b.integer_type(32);
        b.define_llvm_function("main", &[int, b.pointer_type()], Some(int), |b, words| {
            let count = b.integer(b.integer_type(64), types.len() as i64);
            b.llvm_call("bril_start", &[b.address_of(body), count, words[0], words[1]], Some(int))
        });
        keep_names(module);
        Ok(())
    }
    // ANCHOR_END: run
}

/// Puts each function's name in Bril into its location, where debug information finds it.
fn keep_names(module: &Editor) {
    for function in module.root().find_all::<FuncOp>() {
        let symbol: String = function.attribute("sym_name").unwrap_or_default();
        let name = symbol.strip_prefix(PREFIX).unwrap_or(&symbol);
        let location = Location::name(function.context(), name, function.location());
        module.set_location(*function, location);
    }
}

/// Has the support code parse a word of the command line.
fn argument<'c>(b: &Builder<'c>, index: usize, r#type: Type<'c>) -> Value<'c> {
    let (bril, wide) = (from_mlir(r#type).expect("it is verified"), b.integer_type(64));
    let parse = |result| {
        b.llvm_call(
            &format!("bril_{bril}_argument"),
            &[b.integer(wide, index as i64)],
            Some(result),
        )
    };
    let parsed = parse(if bril == syntax::Type::Bool { wide } else { r#type })
        .expect("the call has a result");
    if bril == syntax::Type::Bool {
        b.op("arith.trunci").operand(parsed).value(r#type)
    } else {
        parsed
    }
}
