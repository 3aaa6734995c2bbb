//! Patterns that were written in PDLL, and the Rust functions that they call.

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::{ptr, slice};

use melior::ir::{AttributeLike, TypeLike, ValueLike};
use mlir_sys::*;

use crate::callback::shield;
use crate::module::parse;
use crate::{
    Attribute, AttributeValue, Context, Editor, Error, Op, Result, Type, Value, bail, ensure, ffi,
    trace,
};

/// The patterns of a PDLL file, from [`include_pdll!`](crate::include_pdll). A pass on functions that
/// applies them must have [`PDL`](crate::upstream::PDL) in its `CREATES`.
pub struct Pdll {
    name: &'static str,
    /// What `mlir-pdll` has made of the file: ops of the `pdl` dialect.
    compiled: &'static str,
    natives: Vec<(&'static str, Native)>,
}

type Native = Box<dyn for<'c> Fn(&[Matched<'c>]) -> Option<Vec<Matched<'c>>>>;

/// What a pattern passes to Rust, or gets back.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Matched<'c> {
    /// PDLL's `Attr`.
    Attribute(Attribute<'c>),
    /// PDLL's `Op`.
    Op(Op<'c>),
    /// PDLL's `Type`.
    Type(Type<'c>),
    /// PDLL's `Value`.
    Value(Value<'c>),
}

/// The patterns of the file that `mountain_goat_build::pdll` has compiled, named without `.pdll`.
#[macro_export]
macro_rules! include_pdll {
    ($name:literal) => {
        $crate::Pdll::new(
            concat!($name, ".pdll"),
            include_str!(concat!(env!("OUT_DIR"), "/", $name, ".pdl.mlir")),
        )
    };
}

impl Pdll {
    #[doc(hidden)]
    pub fn new(name: &'static str, compiled: &'static str) -> Self {
        Self { name, compiled, natives: Vec::new() }
    }

    /// Defines what the file declares as `Constraint NAME(...);`.
    pub fn constraint(mut self, name: &'static str, holds: fn(&[Matched]) -> bool) -> Self {
        self.natives.push((name, Box::new(move |arguments| holds(arguments).then(Vec::new))));
        self
    }

    /// Defines what the file declares as `Constraint NAME(...) -> Attr;`, or with another result. With
    /// `None`, the pattern does not match.
    pub fn helper(
        mut self,
        name: &'static str,
        compute: for<'c> fn(&[Matched<'c>]) -> Option<Matched<'c>>,
    ) -> Self {
        self.natives.push((name, Box::new(move |arguments| Some(vec![compute(arguments)?]))));
        self
    }

    /// Upstream would crash on a function that is missing, and make ops that no dialect knows.
    pub(super) fn load<'p>(&'p self, root: Op<'p>) -> Result<Loaded<'p>> {
        let context = root.context();
        ensure!(
            root.is_module() || context.is_registered_operation("pdl.pattern"),
            "a pass on functions that applies {} needs `PDL` in its `CREATES`",
            self.name
        );
        let mut module = parse(context, self.name, self.compiled)?;
        if trace::is_on() {
            announce_names(&Editor::new(&mut module));
        }
        let mut bindings = Vec::new();
        for op in Op::root(&module).descendants() {
            let blame = |error: Error| Error::new(error.message).at(op.location());
            match op.name() {
                "pdl.apply_native_constraint" => {
                    bindings.push(self.bind(op, context).map_err(blame)?)
                }
                "pdl.operation" if op.parent().is_some_and(|it| it.name() == "pdl.rewrite") => {
                    let name: String = op.attribute("opName").unwrap_or_default();
                    if !context.is_registered_operation(&name) {
                        let advice = "is it spelled right, and its dialect in `CREATES`?";
                        return Err(blame(Error::new(format!("`{name}` is not known; {advice}"))));
                    }
                }
                _ => {}
            }
        }
        // SAFETY: the new object takes the module over. It copies the names, and `Loaded` keeps the
        // bindings for as long as the object lives.
        unsafe {
            let raw = mlirPDLPatternModuleFromModule(ManuallyDrop::new(module).to_raw());
            for binding in &bindings {
                let (name, data) =
                    (ffi::string_ref(binding.name), (&raw const *binding).cast_mut());
                mlirPDLPatternModuleRegisterConstraintFunction(raw, name, Some(apply), data.cast());
            }
            let name = ffi::string_ref(ANNOUNCE);
            mlirPDLPatternModuleRegisterRewriteFunction(raw, name, Some(announce), ptr::null_mut());
            Ok(Loaded { raw, _bindings: bindings })
        }
    }

    fn bind<'p>(&'p self, call: Op, context: &'p Context) -> Result<Binding<'p>> {
        let wanted: String = call.attribute("name").unwrap_or_default();
        let Some((name, native)) = self.natives.iter().find(|(name, _)| *name == wanted) else {
            bail!("`{wanted}` is not defined; give it to `Pdll::constraint` or `Pdll::helper`");
        };
        let kinds = |values: Vec<Value>| values.into_iter().map(Kind::of).collect::<Result<_>>();
        let (arguments, results) =
            (kinds(call.operands().collect())?, kinds(call.results().collect())?);
        Ok(Binding { name, native, arguments, results, context })
    }
}

const ANNOUNCE: &str = "bridge.announce";

/// Upstream drops a pattern's name when it compiles it. So each rewrite first tells the trace.
fn announce_names(module: &Editor) {
    for pattern in module.root().children() {
        let first = pattern.children().pop().and_then(|it| it.children().into_iter().next());
        let Some((name, first)) = pattern.attribute::<String>("sym_name").zip(first) else {
            continue;
        };
        let b = module.before(first);
        // SAFETY: the context is alive, and has loaded the dialect of these ops.
        let handle = unsafe { Type::from_raw(mlirPDLAttributeTypeGet(b.context().to_raw())) };
        let name = b.op("pdl.attribute").attribute("value", name).value(handle);
        b.op("pdl.apply_native_rewrite")
            .attribute("name", ANNOUNCE.to_owned())
            .operand(name)
            .insert();
    }
}

unsafe extern "C" fn announce(
    _: MlirPatternRewriter,
    _: MlirPDLResultList,
    _: usize,
    values: *mut MlirPDLValue,
    _: *mut c_void,
) -> MlirLogicalResult {
    // SAFETY: `announce_names` has made the call, with one attribute.
    let name = unsafe { Attribute::from_raw(mlirPDLValueAsAttribute(*values)) };
    trace::pattern(&String::from_attribute(name).unwrap_or_default(), true);
    MlirLogicalResult { value: 1 }
}

/// A `PDLPatternModule`, with its Rust functions.
pub(super) struct Loaded<'p> {
    raw: MlirPDLPatternModule,
    _bindings: Vec<Binding<'p>>,
}

impl Loaded<'_> {
    pub fn address(&self) -> *const c_void {
        self.raw.ptr
    }
}

impl Drop for Loaded<'_> {
    fn drop(&mut self) {
        // SAFETY: this owns the object, even if C++ has moved its patterns out.
        unsafe { mlirPDLPatternModuleDestroy(self.raw) }
    }
}

struct Binding<'p> {
    name: &'static str,
    native: &'p Native,
    arguments: Vec<Kind>,
    results: Vec<Kind>,
    context: &'p Context,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Attr,
    Op,
    Type,
    Value,
}

impl Kind {
    fn of(handle: Value) -> Result<Self> {
        let r#type = handle.r#type().to_raw();
        // SAFETY: the type is alive.
        Ok(unsafe {
            match () {
                _ if mlirTypeIsAPDLAttributeType(r#type) => Self::Attr,
                _ if mlirTypeIsAPDLOperationType(r#type) => Self::Op,
                _ if mlirTypeIsAPDLTypeType(r#type) => Self::Type,
                _ if mlirTypeIsAPDLValueType(r#type) => Self::Value,
                _ => bail!("a Rust function cannot take or give a range; pass the `Op` instead"),
            }
        })
    }
}

impl Matched<'_> {
    fn kind(&self) -> Kind {
        match self {
            Self::Attribute(_) => Kind::Attr,
            Self::Op(_) => Kind::Op,
            Self::Type(_) => Kind::Type,
            Self::Value(_) => Kind::Value,
        }
    }

    /// # Safety
    ///
    /// The value must be alive, and of that kind.
    unsafe fn read(value: MlirPDLValue, kind: Kind) -> Option<Self> {
        // SAFETY: the caller vouches for it.
        unsafe {
            match kind {
                Kind::Attr => {
                    Attribute::from_option_raw(mlirPDLValueAsAttribute(value)).map(Self::Attribute)
                }
                Kind::Type => Type::from_option_raw(mlirPDLValueAsType(value)).map(Self::Type),
                Kind::Op => Some(mlirPDLValueAsOperation(value))
                    .filter(|it| !it.ptr.is_null())
                    .map(|it| Self::Op(Op::from_raw(it))),
                Kind::Value => Some(mlirPDLValueAsValue(value))
                    .filter(|it| !it.ptr.is_null())
                    .map(|it| Self::Value(Value::from_raw(it))),
            }
        }
    }
}

unsafe extern "C" fn apply(
    _: MlirPatternRewriter,
    list: MlirPDLResultList,
    count: usize,
    values: *mut MlirPDLValue,
    binding: *mut c_void,
) -> MlirLogicalResult {
    // SAFETY: `load` has paired this function with a binding, which has the kind of each value.
    let (binding, arguments) = unsafe {
        let binding = &*binding.cast::<Binding>();
        let values = if count == 0 { &[] } else { slice::from_raw_parts(values, count) };
        let read = |(&value, &kind)| Matched::read(value, kind);
        (binding, values.iter().zip(&binding.arguments).map(read).collect::<Option<Vec<_>>>())
    };
    let Binding { name, native, results: declared, context, .. } = binding;
    let results = shield(context, || {
        let Some(results) = arguments.and_then(|it| native(&it)) else { return Ok(None) };
        let given: Vec<_> = results.iter().map(Matched::kind).collect();
        ensure!(
            given == *declared,
            "`{name}` gives {given:?}, but is declared to give {declared:?}"
        );
        Ok(Some(results))
    });
    let Some(results) = results.flatten() else { return MlirLogicalResult { value: 0 } };
    for result in results {
        // SAFETY: the list is alive, and takes these kinds.
        unsafe {
            match result {
                Matched::Attribute(it) => mlirPDLResultListPushBackAttribute(list, it.to_raw()),
                Matched::Op(it) => mlirPDLResultListPushBackOperation(list, it.to_raw()),
                Matched::Type(it) => mlirPDLResultListPushBackType(list, it.to_raw()),
                Matched::Value(it) => mlirPDLResultListPushBackValue(list, it.to_raw()),
            }
        }
    }
    MlirLogicalResult { value: 1 }
}
