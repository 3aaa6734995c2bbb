//! From the tree to `toy` ops, in one walk. Names end here: a variable becomes the SSA values that
//! it holds in turn, and a field becomes a number.

mod builtins;
mod control;
mod expressions;
mod kinds;
mod order;
mod returns;
mod scopes;
mod sizes;
mod statements;
mod transforms;

use std::collections::HashMap;

use mountain_goat_bridge::{
    Builder, Context, Dialect, Editor, Error, Location, Module, Result, Value, verify,
};

use crate::syntax::{Function, Position, Program};
use crate::toy::{self, FuncOp, ReturnOp};
pub use builtins::{Arguments, Builtin};
pub use control::{BlockStatement, Body};
use kinds::{Kind, Structs};
pub use order::MAX_CALL_DEPTH;
use scopes::Scopes;
pub use transforms::{Callee, Transform};

/// What a compiler adds to Toy. The default adds nothing.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Language {
    /// Functions that a program may call without defining them.
    pub builtins: Vec<Builtin>,
    /// Statements of the form `keyword x { ... }`.
    pub statements: Vec<BlockStatement>,
    /// Functions of functions, as in `grad(f)(x)`.
    pub transforms: Vec<Transform>,
    /// The dialects whose ops those make, beside `toy`.
    pub dialects: Vec<Dialect>,
}

impl Language {
    /// The words that its statements begin with.
    pub(crate) fn keywords(&self) -> Vec<&'static str> {
        self.statements.iter().map(|statement| statement.keyword).collect()
    }
}

/// Makes a generic `toy.func` of each function.
pub fn import<'c>(
    context: &'c Context,
    program: &Program,
    language: &Language,
) -> Result<Module<'c>> {
    for dialect in language.dialects.iter().chain([&toy::DIALECT]) {
        context.get_or_load_dialect(dialect.name());
    }
    let mut module = Module::new(Location::new(context, &program.file, 0, 0));
    let editor = Editor::new(&mut module);
    let mut importer = Importer {
        module: &editor,
        file: &program.file,
        language,
        structs: Structs::new(program)?,
        signatures: HashMap::new(),
        scopes: Scopes::default(),
        early_returns: 0,
    };
    order::callees_first(program)?.into_iter().try_for_each(|it| importer.function(it))?;
    drop(editor);
    verify(&module).map(|()| module)
}

// ANCHOR: importer
struct Importer<'a, 'c> {
    module: &'c Editor<'c>,
    file: &'a str,
    language: &'a Language,
    structs: Structs<'a>,
    /// Those of the functions so far.
    signatures: HashMap<&'a str, Signature>,
    /// These two are about the function that is being imported.
    scopes: Scopes<'a, 'c>,
    early_returns: usize,
}

/// What an expression gives.
#[derive(Clone)]
pub struct Typed<'c> {
    value: Value<'c>,
    kind: Kind,
}
// ANCHOR_END: importer

#[derive(Clone)]
struct Signature {
    parameters: Vec<Kind>,
    result: Option<Kind>,
}

impl<'a, 'c> Importer<'a, 'c> {
    fn function(&mut self, function: &'a Function) -> Result {
        let Function { name, parameters, body, .. } = function;
        let b = self.at(&self.module.append(), name.at);
        let kinds = parameters.iter().map(|parameter| self.structs.kind_of(parameter));
        let kinds: Vec<_> = kinds.collect::<Result<_>>()?;
        let types: Vec<_> = kinds.iter().map(|kind| kind.to_type(b.context())).collect();
        let op = b.op("toy.func").attribute("sym_name", name.is.clone()).region(&types).insert();

        let (b, arguments) = b.enter(op, 0);
        (self.scopes, self.early_returns) = (Scopes::default(), 0);
        for (index, parameter) in parameters.iter().enumerate() {
            let argument = Typed { value: arguments[index], kind: kinds[index].clone() };
            self.declare(&b, parameter, argument, None)?;
        }
        let (returned, at) = self.finish(&b, &body.statements, &[])?.unzip();
        let b = self.at(&b, at.unwrap_or(body.end));
        ReturnOp::build(&b, &Vec::from_iter(returned.iter().map(|it| it.generic(&b))));
        op.view::<FuncOp>().expect("it has that name").restate(self.module);

        let signature = Signature { parameters: kinds, result: returned.map(|it| it.kind) };
        self.signatures.insert(&name.is, signature);
        Ok(())
    }

    /// The same place in the IR, for ops that come from another place in the text.
    fn at(&self, b: &Builder<'c>, at: Position) -> Builder<'c> {
        b.with_location(Location::new(b.context(), self.file, at.line, at.column))
    }

    fn error(&self, at: Position, message: impl Into<String>) -> Error {
        at.error(self.file, message)
    }
}

impl<'c> Typed<'c> {
    /// A tensor or a number.
    pub fn tensor(value: Value<'c>) -> Self {
        Self { value, kind: Kind::Tensor }
    }

    /// The value with no shape in its type, as it must be where two paths meet.
    fn generic(&self, b: &Builder<'c>) -> Value<'c> {
        toy::cast(b, self.value, self.kind.to_type(b.context()))
    }
}
