//! Handles for reading IR. Where melior returns a `Result` for an index that ODS has verified,
//! these return the value.

mod affine;
mod attribute;
mod blob;
mod dtype;
mod function;
mod indexing;
mod nesting;
mod op;
mod region;
mod shaped;
mod traits;
mod value;

pub use affine::{Affine, AffineOperator};
pub use attribute::{AttributeValue, Dense, Symbol};
pub use blob::Blob;
pub use function::Function;
pub use indexing::{IndexingMap, Subscript};
pub use op::Op;
pub use region::Region;
pub use shaped::{Buffer, Shaped, ShapedType, Size, unranked_tensor};
pub use traits::Trait;
pub use value::{Value, ValueExt};

use std::ptr;
use std::sync::{Mutex, PoisonError};

use mlir_sys::MlirContext;

use crate::Context;

/// The context that owns a type.
pub fn context_of<'c>(r#type: crate::Type<'c>) -> &'c Context {
    // SAFETY: a context outlives its types.
    unsafe { context(mlir_sys::mlirTypeGetContext(melior::ir::TypeLike::to_raw(&r#type))) }
}

/// A reference to a context, from its raw handle.
///
/// melior's `Context` is a handle that destroys the context when dropped, and a reference to one
/// needs an address. So each handle gets a permanent slot, which later contexts at the same
/// address share.
///
/// # Safety
///
/// The context must live for `'c`.
pub(crate) unsafe fn context<'c>(raw: MlirContext) -> &'c Context {
    thread_local!(static LAST: std::cell::Cell<&'static usize> = const { std::cell::Cell::new(&0) });
    static SLOTS: Mutex<Vec<&'static usize>> = Mutex::new(Vec::new());

    let address = raw.ptr.expose_provenance();
    if *LAST.get() != address {
        let mut slots = SLOTS.lock().unwrap_or_else(PoisonError::into_inner);
        let index = slots.partition_point(|&&slot| slot < address);
        if slots.get(index) != Some(&&address) {
            slots.insert(index, Box::leak(Box::new(address)));
        }
        LAST.set(slots[index]);
    }
    const { assert!(size_of::<Context>() == size_of::<usize>()) };
    // SAFETY: a `Context` is its raw handle and nothing else, as melior's own `ContextRef`
    // assumes. The slot is never freed, and the caller vouches for the context.
    unsafe { &*ptr::from_ref(LAST.get()).cast::<Context>() }
}
