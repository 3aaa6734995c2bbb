use melior::ir::r#type::FunctionType;

use crate::{Op, Symbol, Type, op_view};

op_view! {
    /// A `func.func`.
    pub Function = "func.func"
}

impl<'c> Function<'c> {
    /// The attribute that asks for a C wrapper. On a function with a body, it marks an entry.
    pub const C_INTERFACE: &'static str = "llvm.emit_c_interface";

    /// The function of that name in a module.
    pub fn find(module: Op<'c>, name: &str) -> Option<Self> {
        let mut functions = module.children().into_iter().filter_map(Op::view::<Self>);
        functions.find(|function| function.symbol().0 == name)
    }

    /// Its name.
    pub fn symbol(self) -> Symbol {
        Symbol(self.attribute("sym_name").unwrap_or_default())
    }

    /// Whether it is only declared, with its body somewhere else.
    pub fn is_external(self) -> bool {
        self.raw_blocks().is_empty()
    }

    /// Whether it has a body, and a C wrapper through which callers come in.
    pub fn is_entry(self) -> bool {
        !self.is_external() && self.attribute::<()>(Self::C_INTERFACE).is_some()
    }

    /// The types of its arguments.
    pub fn argument_types(self) -> Vec<Type<'c>> {
        let signature = self.signature();
        (0..signature.input_count()).flat_map(|i| signature.input(i)).collect()
    }

    /// The types of its results.
    pub fn result_types(self) -> Vec<Type<'c>> {
        let signature = self.signature();
        (0..signature.result_count()).flat_map(|i| signature.result(i)).collect()
    }

    fn signature(self) -> FunctionType<'c> {
        let signature = self.attribute::<Type>("function_type");
        signature.and_then(|it| it.try_into().ok()).expect("ODS has verified the attribute")
    }
}
