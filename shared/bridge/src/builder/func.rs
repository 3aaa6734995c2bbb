//! Functions and calls: the `func` dialect.

use melior::ir::ValueLike;
use melior::ir::r#type::FunctionType;

use crate::{Builder, Function, NewOp, Op, Symbol, Type, Value};

impl<'c> Builder<'c> {
    /// `func.call @callee(%arguments)`
    pub fn call(
        &self,
        callee: &Symbol,
        arguments: &[Value<'c>],
        results: &[Type<'c>],
    ) -> Vec<Value<'c>> {
        let op = self.op("func.call").attribute("callee", callee.clone());
        op.operands(arguments.iter().copied())
            .results(results.iter().copied())
            .insert()
            .results()
            .collect()
    }

    /// Calls an external function that takes pointers to memref descriptors, as C functions do.
    /// The first call declares it, with `llvm.emit_c_interface`.
    pub fn call_c(&self, name: &str, arguments: &[Value<'c>]) {
        let callee = self.define_symbol_once(name, |module| {
            let types: Vec<_> = arguments.iter().map(|argument| argument.r#type()).collect();
            let declaration = module.private_function(&types, &[]).empty_region();
            declaration.attribute(Function::C_INTERFACE, ()).insert()
        });
        self.call(&callee, arguments, &[]);
    }

    /// Adds a private `func.func` to the module, with a name that begins with `name`. `body` gets
    /// its arguments and returns its results.
    pub fn function(
        &self,
        name: &str,
        arguments: &[Type<'c>],
        results: &[Type<'c>],
        body: impl FnOnce(&Self, &[Value<'c>]) -> Vec<Value<'c>>,
    ) -> Symbol {
        self.define_symbol(name, |module| {
            let function = module.private_function(arguments, results).region(arguments).insert();
            let (b, arguments) = module.enter(function, 0);
            let results = body(&b, &arguments);
            b.op("func.return").operands(results).insert();
            function
        })
    }

    /// Inserts a public `func.func`, whose results are whatever `body` returns.
    pub fn public_function<E>(
        &self,
        name: &str,
        arguments: &[Type<'c>],
        body: impl FnOnce(&Self, &[Value<'c>]) -> Result<Vec<Value<'c>>, E>,
    ) -> Result<Op<'c>, E> {
        let function =
            self.op("func.func").attribute("sym_name", name.to_owned()).region(arguments).insert();
        let (b, values) = self.enter(function, 0);
        let results = body(&b, &values)?;
        let types: Vec<_> = results.iter().map(|it| it.r#type()).collect();
        b.op("func.return").operands(results).insert();
        function.set_attribute(
            "function_type",
            Type::from(FunctionType::new(self.context(), arguments, &types)),
        );
        Ok(function)
    }

    fn private_function(&self, arguments: &[Type<'c>], results: &[Type<'c>]) -> NewOp<'_, 'c> {
        let signature: Type = FunctionType::new(self.context(), arguments, results).into();
        self.op("func.func")
            .attribute("function_type", signature)
            .attribute("sym_visibility", "private".to_owned())
    }
}
