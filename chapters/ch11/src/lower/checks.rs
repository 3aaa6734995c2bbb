//! Checks at run time. A pattern cannot split its block, so whatever branches is a small function,
//! which LLVM inlines.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Location, Symbol, Type, Value};
use mountain_goat_passes::located;

/// Ends the program with a message unless a condition holds.
pub fn require<'c>(b: &Builder<'c>, condition: Value<'c>, complaint: &str) {
    let message = b.c_string(&located(b.location(), complaint));
    call_once_defined(b, "mg.require", &[condition, message], None, |b, arguments| {
        let (passed, failed) = (b.new_block(&[]), b.new_block(&[]));
        b.branch_if(arguments[0], passed, failed);
        b.at_end(passed).op("llvm.return").insert();
        b.at_end(failed).llvm_call("bril_fail", &[arguments[1]], None);
        b.at_end(failed).op("llvm.unreachable").insert();
    });
}

pub fn fail(b: &Builder, complaint: &str) {
    b.llvm_call("bril_fail", &[b.c_string(&located(b.location(), complaint))], None);
}

/// `file:line:column: `, for the support code to put before a cause.
pub fn place<'c>(b: &Builder<'c>) -> Value<'c> {
    b.c_string(&located(b.location(), ""))
}

/// Calls a helper. The first call defines it, with a `body` that must end each of its blocks.
pub fn call_once_defined<'c>(
    b: &Builder<'c>,
    name: &str,
    arguments: &[Value<'c>],
    result: Option<Type<'c>>,
    body: impl FnOnce(&Builder<'c>, &[Value<'c>]),
) -> Option<Value<'c>> {
    let Symbol(name) = b.define_symbol_once(name, |module| {
        let module = module.with_location(Location::unknown(b.context()));
        let types: Vec<_> = arguments.iter().map(|it| it.r#type()).collect();
        let function = module
            .llvm_function(&types, result)
            .attribute("always_inline", ())
            .region(&types)
            .insert();
        let (b, parameters) = module.enter(function, 0);
        body(&b, &parameters);
        function
    });
    b.llvm_call(&name, arguments, result)
}
