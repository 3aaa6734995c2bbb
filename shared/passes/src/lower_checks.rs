//! Lowers `cf.assert` to a call that says where the check came from.
//!
//! Upstream's lowering also ends in `puts` and `abort`, but it leaves the location out, splits a
//! block at each check, and searches the whole module for each message's name.

use mountain_goat_bridge::upstream::{CF, FUNC, LLVM};
use mountain_goat_bridge::{Builder, Dialect, Editor, Location, Op, Pass, Place, Result, op_view};

op_view!(Assert = "cf.assert");

/// `--lower-checks`
pub struct LowerChecks;

impl Pass for LowerChecks {
    const NAME: &str = "lower-checks";
    const DESCRIPTION: &str = "Turn each cf.assert into a call that reports its source location";
    const CREATES: &[Dialect] = &[CF, FUNC, LLVM];

    fn run(module: &mut Editor) -> Result {
        module.rewrite::<Assert>(|b, assert| {
            let message: String = assert.attribute("msg").unwrap_or_default();
            let message = b.c_string(&located(assert.location(), &message));
            let check = b.define_symbol_once("mg.check", define_check);
            b.llvm_call(&check.0, &[assert.operand(0), message], None);
            Ok(Some(vec![]))
        })
    }
}

/// `file:line:column: message`, the form in which compiled code reports an error.
pub fn located(location: Location, message: &str) -> String {
    match Place::of(location) {
        Some(place) => format!("{place}: {message}"),
        None => message.to_owned(),
    }
}

/// `void check(bool ok, char *message) { if (!ok) { puts(message); fflush(NULL); abort(); } }`
fn define_check<'c>(module: &Builder<'c>) -> Op<'c> {
    let module = module.with_location(Location::unknown(module.context()));
    let types = [module.integer_type(1), module.pointer_type()];
    let function = module.llvm_function(&types, None).region(&types).insert();
    let (b, arguments) = module.enter(function, 0);
    let (passed, failed) = (b.new_block(&[]), b.new_block(&[]));
    b.branch_if(arguments[0], passed, failed);

    b.at_end(passed).op("llvm.return").insert();

    let b = b.at_end(failed);
    b.llvm_call("puts", &[arguments[1]], Some(b.integer_type(32)));
    // `abort` drops what the C library still holds, which in a pipe includes the message.
    let all_streams = b.op("llvm.mlir.zero").value(b.pointer_type());
    b.llvm_call("fflush", &[all_streams], Some(b.integer_type(32)));
    b.llvm_call("abort", &[], None);
    b.op("llvm.unreachable").insert();
    function
}
