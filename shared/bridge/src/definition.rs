//! The Rust side of a dialect's own types, attributes and enums, as the generated code defines it.

use crate::diagnostics::capture_here;
use crate::wire::{self, Function, Put, Take};
use crate::{Attribute, AttributeValue, Context, Result};

/// Makes a type or an attribute, if its parameters verify.
///
/// # Safety
///
/// The function must be the glue's, for parameters of these types.
pub unsafe fn make<'c, T: Take<'c>>(
    function: Function,
    context: &'c Context,
    parameters: impl Put,
) -> Result<T> {
    // SAFETY: the caller vouches for the function.
    capture_here(context, || unsafe { wire::call(function, (context, parameters)) })
}

/// The integer attribute that stands for a case of an enum.
pub fn enum_attribute(context: &Context, width: u32, bits: u64) -> Attribute<'_> {
    let r#type = melior::ir::r#type::IntegerType::new(context, width).into();
    melior::ir::attribute::IntegerAttribute::new(r#type, bits as i64).into()
}

/// The other way.
pub fn enum_bits(attribute: Attribute, width: u32) -> Option<u64> {
    Some(i64::from_attribute(attribute)? as u64 & (u64::MAX >> (64 - width)))
}

/// Defines the view of a type or an attribute. Each parameter has the type that it is read as, and
/// the type that it is given as.
#[doc(hidden)]
#[macro_export]
macro_rules! __definition {
    (
        $(#[$attribute:meta])* $view:ident($base:ident), $make:ident, $read:ident,
        $($name:ident: $owned:ty, $borrowed:ty;)*
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $view<'c>($crate::$base<'c>);

        const _: () = {
            use $crate::__private::{Call, Put, Take};

            unsafe extern "C" {
                fn $make(call: &mut Call) -> bool;
                fn $read(call: &mut Call) -> bool;
            }

            impl<'c> $view<'c> {
                /// Makes one, if its parameters verify.
                #[allow(clippy::too_many_arguments)]
                pub fn try_new(context: &'c $crate::Context, $($name: $borrowed),*) -> $crate::Result<Self> {
                    unsafe { $crate::__private::make($make, context, $crate::__pairs!($($name)*)) }
                }

                /// Views any other as this one, if it is.
                pub fn of(any: $crate::$base<'c>) -> Option<Self> {
                    unsafe { $crate::__private::call::<()>($read, any) }.map(|()| Self(any))
                }

                /// The context that owns it.
                pub fn context(self) -> &'c $crate::Context {
                    $crate::__private::HasContext::context_of(self.0)
                }

                #[allow(clippy::unused_unit)]
                fn all_parameters(self) -> $crate::__pairs!($($owned)*) {
                    unsafe { $crate::__private::call($read, self.0) }.expect("it is of this kind")
                }
            }

            impl<'c> ::std::ops::Deref for $view<'c> {
                type Target = $crate::$base<'c>;

                fn deref(&self) -> &Self::Target {
                    &self.0
                }
            }

            impl Put for $view<'_> {
                const IS_HANDLE: bool = true;

                fn put(&self, words: &mut Vec<u64>) {
                    self.0.put(words);
                }
            }

            impl<'c> Take<'c> for $view<'c> {
                unsafe fn take(call: &mut Call) -> Self {
                    Self(unsafe { call.take() })
                }
            }
        };
    };
}

/// Exports the verifier of a type's or an attribute's parameters.
#[doc(hidden)]
#[macro_export]
macro_rules! __verify_parameters {
    ($symbol:ident, ($($name:ident: $type:ty),*), $verify:expr) => {
        #[unsafe(no_mangle)]
        #[allow(clippy::extra_unused_lifetimes)]
        unsafe extern "C" fn $symbol<'c>(call: &mut $crate::__private::Call) -> bool {
            let verify = |$crate::__pairs!($($name)*): $crate::__pairs!($($type)*)| $verify;
            unsafe { call.or_complain(verify) }
        }
    };
}

/// Lets an enum that has `bits` and `from_bits` be a parameter and an integer attribute.
#[doc(hidden)]
#[macro_export]
macro_rules! __enum {
    ($name:ident, $width:literal) => {
        const _: () = {
            use $crate::__private::{Call, Put, Take, enum_attribute, enum_bits};

            impl Put for $name {
                fn put(&self, words: &mut Vec<u64>) {
                    words.push(self.bits());
                }
            }

            impl Take<'_> for $name {
                unsafe fn take(call: &mut Call) -> Self {
                    Self::from_bits(unsafe { call.take() }).expect("C++ has the same cases")
                }
            }

            impl<'c> $crate::AttributeValue<'c> for $name {
                fn from_attribute(attribute: $crate::Attribute<'c>) -> Option<Self> {
                    Self::from_bits(enum_bits(attribute, $width)?)
                }

                fn into_attribute(self, context: &'c $crate::Context) -> $crate::Attribute<'c> {
                    enum_attribute(context, $width, self.bits())
                }
            }
        };
    };
}

/// A type or an attribute.
pub trait HasContext<'c> {
    /// The context that owns it.
    fn context_of(self) -> &'c Context;
}

impl<'c> HasContext<'c> for crate::Type<'c> {
    fn context_of(self) -> &'c Context {
        crate::ir::context_of(self)
    }
}

impl<'c> HasContext<'c> for Attribute<'c> {
    fn context_of(self) -> &'c Context {
        let raw = melior::ir::AttributeLike::to_raw(&self);
        // SAFETY: a context outlives its attributes.
        unsafe { crate::ir::context(mlir_sys::mlirAttributeGetContext(raw)) }
    }
}
