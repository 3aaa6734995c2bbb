//! Typed views of ops.

use crate::Op;

/// An op seen as one kind of op, such as `AddOp`, or as one of a dialect's, such as `MgOp`.
///
/// The views of a bridged dialect come from its ODS file. [`op_view!`](crate::op_view) makes one
/// for any other op.
pub trait View<'c>: Copy {
    /// The same view for another lifetime. It lets a pattern be named as `pattern::<AddOp>`.
    type For<'any>: View<'any>;

    /// The names of the ops that it views.
    const NAMES: &'static [&'static str];

    /// Views an op, if it has one of those names.
    fn of(op: Op<'c>) -> Option<Self>;

    /// The op itself.
    fn op(self) -> Op<'c>;
}

/// Any op at all, for [`Editor::rewrite`](crate::Editor::rewrite). As the root of a pattern
/// it matches every op.
impl<'c> View<'c> for Op<'c> {
    type For<'any> = Op<'any>;
    const NAMES: &'static [&'static str] = &[];

    fn of(op: Op<'c>) -> Option<Self> {
        Some(op)
    }

    fn op(self) -> Op<'c> {
        self
    }
}

/// Defines a [`View`] of the op with a given name. It dereferences to [`Op`].
///
/// ```
/// use mountain_goat_bridge::{Op, Registry, op_view, parse};
///
/// op_view!(Return = "func.return");
///
/// let context = Registry::new().context();
/// let module = parse(&context, "f.mlir", "func.func @f() { return }")?;
/// assert_eq!(Op::root(&module).find_all::<Return>().len(), 1);
/// # Ok::<(), mountain_goat_bridge::Error>(())
/// ```
#[macro_export]
macro_rules! op_view {
    ($(#[$attribute:meta])* $visibility:vis $view:ident = $name:literal) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visibility struct $view<'c>($crate::Op<'c>);

        impl<'c> $crate::View<'c> for $view<'c> {
            type For<'any> = $view<'any>;
            const NAMES: &'static [&'static str] = &[$name];

            fn of(op: $crate::Op<'c>) -> Option<Self> {
                (op.name() == $name).then_some(Self(op))
            }

            fn op(self) -> $crate::Op<'c> {
                self.0
            }
        }

        impl<'c> ::std::ops::Deref for $view<'c> {
            type Target = $crate::Op<'c>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
    };
}

/// Defines the enum of a dialect's ops.
#[doc(hidden)]
#[macro_export]
macro_rules! __any_op {
    ($(#[$meta:meta])* $any:ident: $($variant:ident($view:ident) = $name:literal,)*) => {
        /// Any op of the dialect.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $(#[$meta])*
        pub enum $any<'c> {
            $(#[doc = concat!("`", $name, "`")] $variant($view<'c>),)*
        }

        impl<'c> $crate::View<'c> for $any<'c> {
            type For<'any> = $any<'any>;
            const NAMES: &'static [&'static str] = &[$($name),*];

            fn of(op: $crate::Op<'c>) -> Option<Self> {
                match op.name() {
                    $($name => Some(Self::$variant($view(op))),)*
                    _ => None,
                }
            }

            fn op(self) -> $crate::Op<'c> {
                match self {
                    $(Self::$variant(view) => view.0,)*
                }
            }
        }
    };
}
