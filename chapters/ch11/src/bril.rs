//! The `bril` dialect. `Bril.td` declares its ops and its type.

mod folds;
mod interfaces;

use mountain_goat_bridge::melior::ir::attribute::IntegerAttribute;
use mountain_goat_bridge::melior::ir::r#type::{FunctionType, IntegerType};
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Attribute, AttributeValue, Builder, Context, Dialect, Editor, Op, Pass, Result, Type, Value,
    Verify, bail, ensure,
};
use mountain_goat_passes::program::check_attributes;

use crate::syntax::{self, Literal};
pub use interfaces::{NEVER_FAILS, may_fail};

mountain_goat_bridge::include_dialect!("bril");

// ANCHOR: types
/// A Bril type in MLIR.
pub fn to_mlir<'c>(context: &'c Context, r#type: &syntax::Type) -> Type<'c> {
    let integer = |bits| IntegerType::new(context, bits).into();
    match r#type {
        syntax::Type::Int => integer(64),
        syntax::Type::Bool => integer(1),
        syntax::Type::Char => integer(32),
        syntax::Type::Float => Type::float64(context),
        syntax::Type::Ptr(element) => *PtrType::new(to_mlir(context, element)),
    }
}
// ANCHOR_END: types

/// The Bril type that an MLIR type stands for.
pub fn from_mlir(r#type: Type) -> Result<syntax::Type> {
    let width =
        IntegerType::try_from(r#type).ok().filter(|it| it.is_signless()).map(|it| it.width());
    Ok(match (width, PtrType::of(r#type)) {
        (Some(64), _) => syntax::Type::Int,
        (Some(1), _) => syntax::Type::Bool,
        (Some(32), _) => syntax::Type::Char,
        (_, Some(pointer)) => syntax::Type::Ptr(from_mlir(pointer.element())?.into()),
        _ if r#type.is_f64() => syntax::Type::Float,
        _ => bail!("uses {type}, which Bril does not have"),
    })
}

pub(crate) fn to_attribute(context: &Context, literal: Literal) -> Attribute<'_> {
    match literal {
        Literal::Int(it) => it.into_attribute(context),
        Literal::Bool(it) => it.into_attribute(context),
        Literal::Float(it) => it.into_attribute(context),
        Literal::Char(it) => {
            IntegerAttribute::new(to_mlir(context, &syntax::Type::Char), u32::from(it).into())
                .into()
        }
    }
}

fn from_attribute(attribute: Attribute, r#type: Type) -> Option<Literal> {
    match from_mlir(r#type).ok()? {
        syntax::Type::Int => i64::from_attribute(attribute).map(Literal::Int),
        syntax::Type::Bool => bool::from_attribute(attribute).map(Literal::Bool),
        syntax::Type::Float => f64::from_attribute(attribute).map(Literal::Float),
        _ => char::from_u32(i64::from_attribute(attribute)?.try_into().ok()?).map(Literal::Char),
    }
}

/// Makes a `bril.const`.
pub fn constant<'c>(b: &Builder<'c>, literal: Literal) -> Value<'c> {
    let value = to_attribute(b.context(), literal);
    ConstOp::build(b, value, value.r#type()).result()
}

/// What a value is, if a `bril.const` makes it.
pub fn literal_of(value: Value) -> Option<Literal> {
    value.defining_op()?.view::<ConstOp>()?.literal()
}

impl ConstOp<'_> {
    /// Its value, unless that is none of Bril's.
    pub fn literal(self) -> Option<Literal> {
        from_attribute(self.value(), self.result().r#type())
    }
}

impl<'c> FuncOp<'c> {
    /// The type of its result, if it has one.
    pub fn result_type(self) -> Option<Type<'c>> {
        self.signature().result(0).ok()
    }

    /// The types of its arguments.
    pub fn argument_types(self) -> Vec<Type<'c>> {
        (0..self.signature().input_count()).flat_map(|it| self.signature().input(it)).collect()
    }

    fn signature(self) -> FunctionType<'c> {
        self.attribute::<Type>("function_type")
            .and_then(|it| it.try_into().ok())
            .expect("ODS has verified it")
    }
}

// ANCHOR: verify
impl Verify for LoadOp<'_> {
    fn verify(self) -> Result {
        check_element(self.pointer(), self.result())
    }
}

impl Verify for StoreOp<'_> {
    fn verify(self) -> Result {
        check_element(self.pointer(), self.value())
    }
}

fn check_element(pointer: Value, value: Value) -> Result {
    let (pointer, value) = (from_mlir(pointer.r#type())?, from_mlir(value.r#type())?);
    ensure!(
        pointer == syntax::Type::Ptr(value.clone().into()),
        "cannot use a {pointer} for a value of type {value}"
    );
    Ok(())
}
// ANCHOR_END: verify

impl Verify for FuncOp<'_> {
    fn verify(self) -> Result {
        ensure!(
            !self.blocks().is_empty() && self.signature().result_count() <= 1,
            "needs a body, and at most one result"
        );
        let types =
            self.block_arguments().into_iter().map(|it| it.r#type()).chain(self.result_type());
        types.map(from_mlir).try_for_each(|it| it.map(drop))
    }
}

impl Verify for RetOp<'_> {
    fn verify(self) -> Result {
        let declared = self.parent().and_then(Op::view::<FuncOp>).and_then(FuncOp::result_type);
        let Some(given) =
            self.operands().next().map(|it| it.r#type()).filter(|&it| Some(it) != declared)
        else {
            return Ok(());
        };
        let declared = declared
            .map_or(Ok("nothing".to_owned()), |it| from_mlir(it).map(|it| it.to_string()))?;
        bail!("returns {}, but its function returns {declared}", from_mlir(given)?)
    }
}

impl Verify for ConstOp<'_> {
    fn verify(self) -> Result {
        ensure!(self.literal().is_some(), "needs a number, a Boolean or a Unicode code point");
        Ok(())
    }
}

/// `--check-bril-program`
pub struct CheckProgram;

impl Pass for CheckProgram {
    const NAME: &str = "check-bril-program";
    const DESCRIPTION: &str = "Refuse what is not functions of bril ops";
    const CREATES: &[Dialect] = &[];

    fn run(module: &mut Editor) -> Result {
        check_attributes(module.root())?;
        for op in module.root().descendants() {
            if op.dialect() != "bril"
                || op.view::<FuncOp>().is_some() != (op.parent() == Some(module.root()))
            {
                return Err(op.error(
                    "cannot be lowered: a program is `bril.func` ops, which hold other bril ops",
                ));
            }
            op.results()
                .try_for_each(|it| from_mlir(it.r#type()).map(drop))
                .map_err(|it| op.error(it.message))?;
            check_attributes(op)?;
        }
        Ok(())
    }
}
