//! Large constants, as resources: `dense_resource<weights> : tensor<768x3072xf32>`.
//!
//! MLIR hashes and copies the elements of a `dense<...>`, and prints them in their op. A resource only
//! points to bytes that belong to someone else, and its op prints as a name.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use melior::ir::{AttributeLike, TypeLike};
use mlir_sys::{mlirAttributeIsADenseResourceElements, mlirUnmanagedDenseResourceElementsAttrGet};

use crate::{Attribute, Dense, ShapedType, ffi};

/// Bytes that never change. A clone shares them, and they may outlive a context.
#[derive(Clone)]
pub struct Blob {
    owner: Arc<dyn AsRef<[u8]> + Send + Sync>,
    part: Range<usize>,
    /// Whether they are [in memory of their own](Self::resident).
    is_resident: bool,
}

impl Blob {
    /// A constant that has no more bytes than this is no resource, and so can be read in its op.
    pub const MAX_INLINE: usize = 256 << 10;

    /// A cache line.
    pub const ALIGNMENT: usize = 64;

    /// Another's bytes, where they lie.
    pub fn new(owner: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self { part: 0..owner.as_ref().len(), owner: Arc::new(owner), is_resident: false }
    }

    /// A part of a file, which the system reads when a byte is first used. No one may change the file
    /// meanwhile.
    pub fn map(file: &File, offset: u64, length: usize) -> io::Result<Self> {
        // SAFETY: a compiler has to trust that its inputs stay as they are while it reads them.
        unsafe { memmap2::MmapOptions::new().offset(offset).len(length).map(file) }.map(Self::new)
    }

    /// The same bytes for compiled code to read: aligned, and tied to no file. That may take a copy.
    pub fn resident(self) -> Self {
        if self.is_resident { self } else { self.to_vec().into() }
    }

    fn key(bytes: &[u8]) -> (usize, usize) {
        (bytes.as_ptr().addr(), bytes.len())
    }
}

impl From<Vec<u8>> for Blob {
    fn from(mut bytes: Vec<u8>) -> Self {
        let length = bytes.len();
        bytes.reserve_exact(Self::ALIGNMENT);
        bytes.resize(length + Self::ALIGNMENT, 0);
        let start = bytes.as_ptr().addr().wrapping_neg() % Self::ALIGNMENT;
        bytes.copy_within(..length, start);
        Self { owner: Arc::new(bytes), part: start..start + length, is_resident: true }
    }
}

impl Deref for Blob {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &(*self.owner).as_ref()[self.part.clone()]
    }
}

impl AsRef<[u8]> for Blob {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl<'c> Dense<'c> {
    /// [`from_bytes`](Self::from_bytes), without a copy if the blob is large. The resource takes the
    /// name, with a number if that is taken.
    pub fn from_blob(r#type: ShapedType<'c>, name: &str, blob: Blob) -> Self {
        if blob.len() <= Blob::MAX_INLINE || length_of(r#type) != Some(blob.len()) {
            return Self::from_bytes(r#type, &blob);
        }
        unsafe extern "C" fn release(blob: *mut c_void, _: *const c_void, _: usize, _: usize) {
            // SAFETY: this is the reference that MLIR was given, and it calls this once.
            drop(unsafe { Arc::from_raw(blob.cast::<Blob>()) });
            lent().retain(|_, blob| blob.strong_count() > 0);
        }
        let blob = Arc::new(blob);
        let (bytes, length) = (blob.as_ptr(), blob.len());
        lent().insert(Blob::key(&blob), Arc::downgrade(&blob));
        // SAFETY: the bytes fit the type, and last until `release`. MLIR is told not to change them.
        let attribute = unsafe {
            Attribute::from_raw(mlirUnmanagedDenseResourceElementsAttrGet(
                r#type.to_raw(),
                ffi::string_ref(name),
                bytes.cast_mut().cast(),
                length,
                1,
                false,
                Some(release),
                Arc::into_raw(blob).cast_mut().cast(),
            ))
        };
        Self::of(attribute).expect("it has its bytes")
    }

    /// Whether its elements are in a resource.
    pub fn is_resource(self) -> bool {
        resource_bytes(self.into()).is_some()
    }

    /// Its bytes, if they are in a resource. One that MLIR has parsed is copied.
    pub fn blob(self) -> Option<Blob> {
        let bytes = resource_bytes(self.into())?;
        let known = lent().get(&Blob::key(bytes)).and_then(Weak::upgrade);
        Some(known.map_or_else(|| bytes.to_vec().into(), Arc::unwrap_or_clone))
    }
}

/// Gives `None` unless it is a resource that has just the bytes for its type. A text may leave them out.
pub(super) fn resource_bytes(attribute: Attribute<'_>) -> Option<&[u8]> {
    let raw = attribute.to_raw();
    // SAFETY: only a resource is asked for its bytes, which live as long as the context.
    let bytes = unsafe {
        mlirAttributeIsADenseResourceElements(raw)
            .then(|| ffi::bytes(ffi::bridgeResourceBytes(raw)))
    }?;
    (length_of(ShapedType::of(attribute.r#type())?)? == bytes.len()).then_some(bytes)
}

/// The bytes that a tensor takes, if it has some elements and those are whole bytes.
fn length_of(r#type: ShapedType) -> Option<usize> {
    let length = r#type.element_count()?.checked_mul(r#type.element_size()?)?;
    (length > 0 && r#type.is_ranked_tensor()).then_some(length)
}

/// The blobs that resources point to. MLIR gives back only their addresses.
fn lent() -> MutexGuard<'static, BTreeMap<(usize, usize), Weak<Blob>>> {
    static LENT: Mutex<BTreeMap<(usize, usize), Weak<Blob>>> = Mutex::new(BTreeMap::new());
    LENT.lock().unwrap_or_else(PoisonError::into_inner)
}
