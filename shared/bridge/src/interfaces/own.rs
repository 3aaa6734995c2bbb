//! Op interfaces that a dialect declares. Only Rust asks about them, so only Rust knows them.

use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

/// The view of any op that has some interface, such as `AnyShapeInference`. It can be attached to the
/// ops that `V` views, if `V` implements the interface's trait.
#[diagnostic::on_unimplemented(note = "`{V}` must implement the interface's trait")]
pub trait Interface<V> {
    /// What [`Registry::interface`](crate::Registry::interface) does.
    #[doc(hidden)]
    fn attach();
}

/// An interface's external models, by the names of their ops.
#[doc(hidden)]
pub struct Models<M>(RwLock<BTreeMap<&'static str, M>>);

#[allow(missing_docs, clippy::new_without_default)]
impl<M: Copy> Models<M> {
    pub const fn new() -> Self {
        Self(RwLock::new(BTreeMap::new()))
    }

    pub fn add(&self, names: &[&'static str], model: M) {
        assert!(!names.is_empty(), "an interface is attached to ops by their names");
        let mut models = self.0.write().unwrap_or_else(PoisonError::into_inner);
        names.iter().for_each(|name| _ = models.entry(name).or_insert(model));
    }

    pub fn get(&self, name: &str) -> Option<M> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(name).copied()
    }
}

/// Defines the view of any op that has an interface. The dialect's own ops are listed.
#[doc(hidden)]
#[macro_export]
macro_rules! __interface {
    ($(#[$attribute:meta])* $any:ident, $trait:ident, [$($view:ident)*]) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug)]
        pub struct $any<'c>($crate::Op<'c>, for<'any> fn($crate::Op<'any>) -> Box<dyn $trait<'any> + 'any>);

        const _: () = {
            use $crate::{Op, View};

            type Model = for<'c> fn(Op<'c>) -> Box<dyn $trait<'c> + 'c>;
            static MODELS: $crate::__private::Models<Model> = $crate::__private::Models::new();

            fn model<'c, V: View<'static> + 'static>(op: Op<'c>) -> Box<dyn $trait<'c> + 'c>
            where
                for<'any> V::For<'any>: $trait<'any> + 'any,
            {
                Box::new(op.view::<V::For<'c>>().expect("the model was found by this name"))
            }

            impl<'c> View<'c> for $any<'c> {
                type For<'any> = $any<'any>;
                const NAMES: &'static [&'static str] = &[];

                fn of(op: Op<'c>) -> Option<Self> {
                    $(if op.view::<$view>().is_some() {
                        return Some(Self(op, |op| Box::new(op.view::<$view>().expect("it has that name"))));
                    })*
                    Some(Self(op, MODELS.get(op.name())?))
                }

                fn op(self) -> Op<'c> {
                    self.0
                }
            }

            impl<V: View<'static> + 'static> $crate::Interface<V> for $any<'_>
            where
                for<'any> V::For<'any>: $trait<'any> + 'any,
            {
                fn attach() {
                    MODELS.add(V::NAMES, |op| model::<V>(op));
                }
            }

            impl<'c> ::std::ops::Deref for $any<'c> {
                type Target = Op<'c>;

                fn deref(&self) -> &Op<'c> {
                    &self.0
                }
            }
        };
    };
}
