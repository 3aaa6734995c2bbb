//! Two things that `!bril.ptr<T>` can become.

use mountain_goat_bridge::melior::dialect::llvm::r#type::{pointer, r#struct};
use mountain_goat_bridge::melior::ir::r#type::IntegerType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Context, Type, Value};

use super::checks::{call_once_defined, place};
use super::int;
use crate::bril::{BrilOp, PtrType};

// ANCHOR: memory
/// How pointers work. `element` is the converted type that one points to.
pub trait Memory: 'static {
    fn pointer_type(context: &Context) -> Type<'_>;
    fn alloc<'c>(b: &Builder<'c>, count: Value<'c>, size: Value<'c>) -> Value<'c>;
    fn free<'c>(b: &Builder<'c>, pointer: Value<'c>);
    fn add<'c>(
        b: &Builder<'c>,
        pointer: Value<'c>,
        offset: Value<'c>,
        element: Type<'c>,
    ) -> Value<'c>;
    /// Where to load or to store.
    fn address<'c>(
        b: &Builder<'c>,
        pointer: Value<'c>,
        element: Type<'c>,
        stores: bool,
    ) -> Value<'c>;

    /// The type converter.
    fn convert(r#type: Type) -> Type {
        PtrType::of(r#type).map_or(r#type, |it| Self::pointer_type(it.context()))
    }
}
// ANCHOR_END: memory

/// Lowers an op, if it is one of the five that work with pointers.
pub fn lower<'c, M: Memory>(
    b: &Builder<'c>,
    op: BrilOp<'c>,
    operands: &[Value<'c>],
) -> Option<Option<Value<'c>>> {
    let element =
        |it: Value<'c>| M::convert(PtrType::of(it.r#type()).expect("it is verified").element());
    Some(match op {
        BrilOp::Alloc(it) => Some(M::alloc(b, operands[0], size_of(b, element(it.result())))),
        BrilOp::Ptradd(it) => Some(M::add(b, operands[0], operands[1], element(it.pointer()))),
        BrilOp::Load(it) => Some(b.llvm_load(
            M::address(b, operands[0], element(it.pointer()), false),
            element(it.pointer()),
        )),
        BrilOp::Store(it) => {
            b.llvm_store(operands[1], M::address(b, operands[0], element(it.pointer()), true));
            None
        }
        BrilOp::Free(_) => {
            M::free(b, operands[0]);
            None
        }
        _ => return None,
    })
}

/// A pointer is an address, as in C.
pub struct Unchecked;

impl Memory for Unchecked {
    fn pointer_type(context: &Context) -> Type<'_> {
        pointer(context, 0)
    }

    fn alloc<'c>(b: &Builder<'c>, count: Value<'c>, size: Value<'c>) -> Value<'c> {
        call_for_pointer(b, "bril_alloc_unchecked", &[count, size, place(b)])
    }

    fn free<'c>(b: &Builder<'c>, pointer: Value<'c>) {
        b.llvm_call("bril_free_unchecked", &[pointer], None);
    }

    fn add<'c>(
        b: &Builder<'c>,
        pointer: Value<'c>,
        offset: Value<'c>,
        element: Type<'c>,
    ) -> Value<'c> {
        b.element_address(pointer, element, offset)
    }

    fn address<'c>(_: &Builder<'c>, pointer: Value<'c>, _: Type<'c>, _: bool) -> Value<'c> {
        pointer
    }
}

/// A pointer is a `struct block` of the support code, the generation that the block had when it was
/// allocated, and an offset.
pub struct Checked;

impl Memory for Checked {
    fn pointer_type(context: &Context) -> Type<'_> {
        let int = IntegerType::new(context, 64).into();
        r#struct(context, &[pointer(context, 0), int, int], false)
    }

    fn address<'c>(
        b: &Builder<'c>,
        pointer: Value<'c>,
        element: Type<'c>,
        stores: bool,
    ) -> Value<'c> {
        let [block, generation, offset] = fields(b, pointer);
        let arguments = [block, generation, offset, int(b, stores.into()), place(b)];
        let elements = call_once_defined(
            b,
            "mg.elements",
            &arguments,
            Some(b.pointer_type()),
            checked_elements,
        );
        b.element_address(elements.expect("the call has a result"), element, offset)
    }

    fn alloc<'c>(b: &Builder<'c>, count: Value<'c>, size: Value<'c>) -> Value<'c> {
        let block = call_for_pointer(b, "bril_alloc", &[count, size, place(b)]);
        let zero = b.op("llvm.mlir.zero").value(Self::pointer_type(b.context()));
        with_field(b, with_field(b, zero, 0, block), 1, b.llvm_load(block, b.integer_type(64)))
    }

    fn free<'c>(b: &Builder<'c>, pointer: Value<'c>) {
        b.llvm_call("bril_free", &[&fields(b, pointer)[..], &[place(b)]].concat(), None);
    }

    fn add<'c>(b: &Builder<'c>, pointer: Value<'c>, offset: Value<'c>, _: Type<'c>) -> Value<'c> {
        with_field(b, pointer, 2, b.binary("arith.addi", fields(b, pointer)[2], offset))
    }
}

// ANCHOR: fast
/// Takes the arguments of `bril_access`, and calls that unless two comparisons show that all is well.
fn checked_elements<'c>(b: &Builder<'c>, arguments: &[Value<'c>]) {
    let (block, int) = (arguments[0], b.integer_type(64));
    let field =
        |index, r#type| b.llvm_load(b.element_address(block, int, super::int(b, index)), r#type);
    let (generation, ready, elements) = (field(0, int), field(1, int), field(2, b.pointer_type()));
    let is_fine = b.binary(
        "arith.andi",
        b.cmpi("eq", generation, arguments[1]),
        b.cmpi("ult", arguments[2], ready),
    );

    let (fine, doubtful) = (b.new_block(&[]), b.new_block(&[]));
    b.branch_if(b.likely(is_fine), fine, doubtful);
    b.at_end(doubtful).llvm_call("bril_access", arguments, None);
    for block in [fine, doubtful] {
        b.at_end(block).op("llvm.return").operand(elements).insert();
    }
}
// ANCHOR_END: fast

fn fields<'c>(b: &Builder<'c>, pointer: Value<'c>) -> [Value<'c>; 3] {
    [(0, b.pointer_type()), (1, b.integer_type(64)), (2, b.integer_type(64))].map(
        |(index, r#type)| {
            b.op("llvm.extractvalue")
                .operand(pointer)
                .attribute("position", vec![index as i64])
                .value(r#type)
        },
    )
}

fn with_field<'c>(b: &Builder<'c>, pointer: Value<'c>, index: i64, field: Value<'c>) -> Value<'c> {
    b.op("llvm.insertvalue")
        .operands([pointer, field])
        .attribute("position", vec![index])
        .value(pointer.r#type())
}

/// The address of element 1 of an array at address 0.
fn size_of<'c>(b: &Builder<'c>, element: Type<'c>) -> Value<'c> {
    let second =
        b.element_address(b.op("llvm.mlir.zero").value(b.pointer_type()), element, int(b, 1));
    b.op("llvm.ptrtoint").operand(second).value(b.integer_type(64))
}

fn call_for_pointer<'c>(b: &Builder<'c>, name: &str, arguments: &[Value<'c>]) -> Value<'c> {
    b.llvm_call(name, arguments, Some(b.pointer_type())).expect("the call has a result")
}
