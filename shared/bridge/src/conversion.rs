//! Dialect conversion.

use std::any::type_name_of_val;
use std::ffi::c_void;
use std::ptr;

use melior::ir::{TypeLike, ValueLike};
use mlir_sys::{MlirOperation, MlirType, mlirTypeGetContext};

use crate::callback::{shield, shield_op};
use crate::error::Diagnose;
use crate::rewrite::Pattern;
use crate::{Builder, Dialect, Error, Function, Op, Result, Type, Value, View, ffi, ir, trace};

/// A dialect conversion: which ops must go, what types become, and the patterns that do the work.
/// [`Editor::convert`](crate::Editor::convert) applies it.
///
/// An op is illegal if it belongs to an [`illegal`](Self::illegal) dialect, or has an operand, a
/// result or a signature that the type converter would change. [`legality`](Self::legality)
/// overrides both. The conversion fails if an illegal op is left.
///
/// ```
/// use mountain_goat_bridge::*;
///
/// op_view!(Negate = "arith.negf");
///
/// /// `tensor<1xf32>` becomes `f32`.
/// fn to_scalar(old: Type) -> Type {
///     let tensor = ShapedType::of(old).filter(|it| it.element_count() == Some(1));
///     tensor.map_or(old, ShapedType::element)
/// }
///
/// let conversion = Conversion::new(to_scalar)
///     .pattern::<Negate>(|b, _, operands| Ok(vec![b.unary("arith.negf", operands[0])]))
///     .function_signatures()
///     .returns();
///
/// let context = Registry::new().context();
/// let text = "func.func @f(%x: tensor<1xf32>) -> tensor<1xf32> {
///     %y = arith.negf %x : tensor<1xf32>
///     return %y : tensor<1xf32>
/// }";
/// let mut module = parse(&context, "f.mlir", text)?;
/// Editor::new(&mut module).convert(&conversion)?;
/// assert!(print(&module).contains("arith.negf %arg0 : f32"));
/// # Ok::<(), Error>(())
/// ```
pub struct Conversion {
    convert_type: for<'c> fn(Type<'c>) -> Type<'c>,
    illegal: Vec<Dialect>,
    legality: fn(Op) -> Legality,
    patterns: Vec<Pattern>,
    upstream: ffi::UpstreamPatterns,
    leave_casts: bool,
}

/// Whether an op may remain after a [`Conversion`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum Legality {
    /// It must be rewritten.
    Illegal,
    /// It is left alone.
    Legal,
    /// The usual rules decide.
    Unknown,
}

impl Conversion {
    /// A conversion with a type converter, which returns the types that it keeps unchanged.
    pub fn new(convert_type: for<'c> fn(Type<'c>) -> Type<'c>) -> Self {
        Self {
            convert_type,
            illegal: Vec::new(),
            legality: |_| Legality::Unknown,
            patterns: Vec::new(),
            upstream: ffi::UpstreamPatterns::default(),
            leave_casts: false,
        }
    }

    /// Makes every op of a dialect illegal.
    pub fn illegal(mut self, dialect: Dialect) -> Self {
        self.illegal.push(dialect);
        self
    }

    /// Decides about single ops.
    pub fn legality(self, legality: fn(Op) -> Legality) -> Self {
        Self { legality, ..self }
    }

    /// Adds a pattern for the ops that `V` views. It gets the op, whose operands still have their
    /// old types, and the converted operands. It returns a value for each result.
    pub fn pattern<V: View<'static>>(
        mut self,
        lower: impl for<'c> Fn(&Builder<'c>, V::For<'c>, &[Value<'c>]) -> Result<Vec<Value<'c>>>
        + 'static,
    ) -> Self {
        let name = type_name_of_val(&lower);
        self.patterns.push(Pattern::new::<V>(name, 1, move |b, op, operands| {
            lower(b, op, operands).map(Some)
        }));
        self
    }

    /// Adds upstream's pattern that converts a function's signature and its entry block.
    pub fn function_signatures(mut self) -> Self {
        self.upstream.functions = true;
        self
    }

    /// Adds upstream's pattern for `func.call`.
    pub fn calls(mut self) -> Self {
        self.upstream.calls = true;
        self
    }

    /// Adds upstream's pattern for `func.return`.
    pub fn returns(mut self) -> Self {
        self.upstream.returns = true;
        self
    }

    /// Adds the patterns for what branches pass, and for the arguments of the blocks that take it.
    pub fn branches(mut self) -> Self {
        self.upstream.branches = true;
        self
    }

    /// Adds upstream's patterns that give `scf.for`, `scf.if` and `scf.while` the converted types.
    pub fn structured_control_flow(mut self) -> Self {
        self.upstream.structural = true;
        self
    }

    /// Where a legal op uses a value whose type has changed, puts a
    /// `builtin.unrealized_conversion_cast` between them for a later pass, instead of failing.
    pub fn leave_casts(self) -> Self {
        Self { leave_casts: true, ..self }
    }

    /// # Safety
    ///
    /// No handle to anything inside `root` may be used afterwards.
    pub(crate) unsafe fn apply(&self, root: Op) -> Result {
        let patterns: Vec<_> = self.patterns.iter().flat_map(Pattern::to_raw).collect();
        let conversion = ffi::Conversion {
            data: ptr::from_ref(self).cast(),
            legality: decide_legality,
            convert_type,
            patterns: patterns.as_ptr(),
            pattern_count: patterns.len(),
            upstream: self.upstream,
            leave_casts: self.leave_casts,
        };
        // SAFETY: everything that the struct points to outlives the call, which stays on this thread.
        let converted = unsafe { ffi::bridgeConvert(root.to_raw(), &conversion) };
        if !converted {
            trace::conversion_failed();
        }
        converted.then_some(()).ok_or_else(|| Error::already_reported("the conversion failed"))
    }

    fn decide(&self, op: Op) -> Legality {
        let decided = (self.legality)(op);
        if decided == Legality::Illegal {
            trace::illegal(op, "the conversion's `legality` says so");
        }
        if decided != Legality::Unknown {
            return decided;
        }
        // The conversion itself inserts these casts between old and new types.
        if op.name() == "builtin.unrealized_conversion_cast" {
            return Legality::Legal;
        }
        let mut types: Vec<_> = match op.view::<Function>() {
            Some(function) => [function.argument_types(), function.result_types()].concat(),
            None => op.operands().chain(op.results()).map(|value| value.r#type()).collect(),
        };
        if self.upstream.branches && op.view::<Function>().is_some() {
            types.extend(op.block_arguments().iter().map(|argument| argument.r#type()));
        }
        if self.illegal.iter().any(|dialect| dialect.name() == op.dialect()) {
            trace::illegal(op, "all of its dialect is");
        } else if let Some(old) = types.into_iter().find(|&old| (self.convert_type)(old) != old) {
            trace::illegal(op, format_args!("the type {old} must be converted"));
        } else {
            return Legality::Legal;
        }
        Legality::Illegal
    }
}

unsafe extern "C" fn decide_legality(conversion: *const c_void, op: MlirOperation) -> Legality {
    // SAFETY: `apply` paired this function with a `Conversion`, and C++ lends the op.
    let (conversion, op) = unsafe { (&*conversion.cast::<Conversion>(), Op::from_raw(op)) };
    shield_op(op, || Ok(conversion.decide(op))).unwrap_or(Legality::Illegal)
}

unsafe extern "C" fn convert_type(conversion: *const c_void, old: MlirType) -> MlirType {
    // SAFETY: `apply` paired this function with a `Conversion`, and a type outlives the call.
    let (conversion, context, old) = unsafe {
        (
            &*conversion.cast::<Conversion>(),
            ir::context(mlirTypeGetContext(old)),
            Type::from_raw(old),
        )
    };
    let new = shield(context, || Ok((conversion.convert_type)(old)));
    new.map_or(MlirType { ptr: ptr::null() }, |new| new.to_raw())
}
