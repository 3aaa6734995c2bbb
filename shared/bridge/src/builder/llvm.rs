//! Pointers, C strings and C functions: the `llvm` dialect.

use melior::dialect::llvm::attributes::{Linkage, linkage};
use melior::dialect::llvm::r#type::{array, function, pointer, void};
use melior::ir::ValueLike;

use crate::{Builder, NewOp, Symbol, Type, Value};

impl<'c> Builder<'c> {
    /// The type `!llvm.ptr`.
    pub fn pointer_type(&self) -> Type<'c> {
        pointer(self.context(), 0)
    }

    /// `llvm.mlir.addressof @symbol`
    pub fn address_of(&self, symbol: Symbol) -> Value<'c> {
        self.op("llvm.mlir.addressof").attribute("global_name", symbol).value(self.pointer_type())
    }

    /// `llvm.mlir.constant(1 : i64)`
    pub fn llvm_integer(&self, r#type: Type<'c>, number: i64) -> Value<'c> {
        let value = self.integer_attribute(r#type, number);
        self.op("llvm.mlir.constant").attribute("value", value).value(r#type)
    }

    /// `llvm.alloca`: room on the stack for one value.
    pub fn llvm_alloca(&self, r#type: Type<'c>) -> Value<'c> {
        let one = self.llvm_integer(self.integer_type(64), 1);
        self.op("llvm.alloca")
            .operand(one)
            .attribute("elem_type", r#type)
            .value(self.pointer_type())
    }

    /// `llvm.load %address`
    pub fn llvm_load(&self, address: Value<'c>, r#type: Type<'c>) -> Value<'c> {
        self.op("llvm.load").operand(address).value(r#type)
    }

    /// `llvm.store %value, %address`
    pub fn llvm_store(&self, value: Value<'c>, address: Value<'c>) {
        self.op("llvm.store").operands([value, address]).insert();
    }

    /// `llvm.getelementptr %address[0, field]`: where a field of a struct or an array is.
    pub fn field_address(&self, address: Value<'c>, aggregate: Type<'c>, field: i32) -> Value<'c> {
        self.op("llvm.getelementptr")
            .operand(address)
            .attribute("rawConstantIndices", vec![0, field])
            .attribute("elem_type", aggregate)
            .value(self.pointer_type())
    }

    /// `llvm.getelementptr %address[%index]`: where an element of an array is.
    pub fn element_address(
        &self,
        address: Value<'c>,
        element: Type<'c>,
        index: Value<'c>,
    ) -> Value<'c> {
        /// Stands for an operand.
        const DYNAMIC: i32 = i32::MIN;
        let op = self.op("llvm.getelementptr").operands([address, index]);
        op.attribute("rawConstantIndices", vec![DYNAMIC])
            .attribute("elem_type", element)
            .value(self.pointer_type())
    }

    /// `llvm.intr.expect`: the same condition, with the hint that it nearly always holds.
    pub fn likely(&self, condition: Value<'c>) -> Value<'c> {
        self.binary("llvm.intr.expect", condition, self.llvm_integer(condition.r#type(), 1))
    }

    /// Adds an `llvm.func` of one block to the module. `body` gets its arguments and returns its result.
    pub fn define_llvm_function(
        &self,
        name: &str,
        arguments: &[Type<'c>],
        result: Option<Type<'c>>,
        body: impl FnOnce(&Self, &[Value<'c>]) -> Option<Value<'c>>,
    ) -> Symbol {
        self.define_symbol(name, |module| {
            let function = module.llvm_function(arguments, result).region(arguments).insert();
            let (b, arguments) = module.enter(function, 0);
            let result = body(&b, &arguments);
            b.op("llvm.return").operands(result).insert();
            function
        })
    }

    /// A pointer to a constant C string.
    pub fn c_string(&self, text: &str) -> Value<'c> {
        let terminated = format!("{text}\0");
        let r#type = array(self.integer_type(8), terminated.len() as u32);
        let global = self.define_symbol("text", |module| {
            module
                .op("llvm.mlir.global")
                .attribute("global_type", r#type)
                .attribute("constant", ())
                .attribute("linkage", linkage(self.context(), Linkage::Private))
                .attribute("value", terminated)
                .empty_region()
                .insert()
        });
        self.address_of(global)
    }

    /// Starts on an `llvm.func`, which still needs a region and a name.
    pub fn llvm_function(&self, arguments: &[Type<'c>], result: Option<Type<'c>>) -> NewOp<'_, 'c> {
        let signature = function(result.unwrap_or(void(self.context())), arguments, false);
        self.op("llvm.func").attribute("function_type", signature)
    }

    /// `llvm.call @name(%arguments)`. If the module has no such function, this declares it.
    pub fn llvm_call(
        &self,
        name: &str,
        arguments: &[Value<'c>],
        result: Option<Type<'c>>,
    ) -> Option<Value<'c>> {
        let callee = self.define_symbol_once(name, |module| {
            let types: Vec<_> = arguments.iter().map(|argument| argument.r#type()).collect();
            module.llvm_function(&types, result).empty_region().insert()
        });
        self.op("llvm.call")
            .attribute("callee", callee)
            .operand_groups(&[arguments, &[]])
            .attribute("op_bundle_sizes", Vec::<i32>::new())
            .results(result)
            .insert()
            .results()
            .next()
    }
}
