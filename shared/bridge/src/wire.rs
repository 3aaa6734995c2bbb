//! One calling convention for both directions: arguments and answers are rows of 64-bit words.
//! `bridge/call.h` is its other half, and each call's two ends must agree on the types.

use std::ffi::c_void;
use std::ptr;

use melior::ir::{AffineMap, AttributeLike, TypeLike, ValueLike};
use mlir_sys::*;

use crate::callback::{shield, shield_op, silenced};
use crate::{Attribute, Block, Builder, Context, Location, Op, Region, Result, Type, Value, View};

/// A call in progress: what is left of its arguments, and where its answer goes.
#[repr(C)]
pub struct Call {
    next: *const u64,
    push: unsafe extern "C" fn(*mut c_void, u64),
    sink: *mut c_void,
    fits: bool,
}

/// A function on either side. It returns whether it has answered.
pub type Function = unsafe extern "C" fn(&mut Call) -> bool;

/// What can be an argument or an answer.
pub trait Put {
    /// Whether it is a pointer, so that a null one can stand for `None`.
    const IS_HANDLE: bool = false;

    /// Appends its words.
    fn put(&self, words: &mut Vec<u64>);
}

/// What can be read back.
pub trait Take<'c>: Put + Sized {
    /// Reads its words.
    ///
    /// # Safety
    ///
    /// The next words must be those of a `Self`, whose handles last for `'c`.
    unsafe fn take(call: &mut Call) -> Self;
}

/// Calls C++.
///
/// # Safety
///
/// The function must take those arguments, and give that answer.
pub unsafe fn call<'c, R: Take<'c>>(function: Function, arguments: impl Put) -> Option<R> {
    unsafe extern "C" fn push(words: *mut c_void, word: u64) {
        // SAFETY: the sink is the vector below.
        unsafe { (*words.cast::<Vec<u64>>()).push(word) }
    }
    let (question, mut answer) = (words(&arguments), Vec::<u64>::new());
    let mut call =
        Call { next: question.as_ptr(), push, sink: (&raw mut answer).cast(), fits: true };
    // SAFETY: the caller vouches for the function, and both vectors outlive the call.
    unsafe { function(&mut call).then(|| R::take(&mut Call { next: answer.as_ptr(), ..call })) }
}

fn words(value: &impl Put) -> Vec<u64> {
    let mut words = Vec::new();
    value.put(&mut words);
    words
}

/// The ways to answer C++. Each reads arguments `A` after those that it names. A panic or an error
/// is reported, and C++ then gets `otherwise`, which must be safe for it to act on.
impl Call {
    /// Reads the next arguments.
    ///
    /// # Safety
    ///
    /// As for [`Take::take`].
    pub unsafe fn take<'c, A: Take<'c>>(&mut self) -> A {
        // SAFETY: the caller vouches for it.
        unsafe { A::take(self) }
    }

    /// Gives the answer, and returns `true`.
    pub fn reply(&mut self, answer: impl Put) -> bool {
        // SAFETY: whoever made the call has paired the function with the sink.
        words(&answer).into_iter().for_each(|word| unsafe { (self.push)(self.sink, word) });
        true
    }

    /// Answers a question about an op.
    ///
    /// # Safety
    ///
    /// The arguments must be an op that `V` views, and an `A`.
    pub unsafe fn about<'c, V: View<'c>, A: Take<'c>, R: Put>(
        &mut self,
        otherwise: R,
        answer: impl FnOnce(V, A) -> Result<R>,
    ) -> bool {
        // SAFETY: the caller vouches for the arguments.
        let (op, arguments): (Op, A) = unsafe { self.take() };
        let answer = || answer(op.view().expect("the hook is this op's"), arguments);
        self.reply(shield_op(op, answer).unwrap_or(otherwise))
    }

    /// Answers with what may have been built, or with nothing.
    ///
    /// # Safety
    ///
    /// The arguments must be those of C++'s `build`, and an `A`.
    pub unsafe fn building<'c, A: Take<'c>, R: Put>(
        &mut self,
        answer: impl FnOnce(&Builder<'c>, A) -> Result<Option<R>>,
    ) -> bool {
        // SAFETY: the caller vouches for the arguments.
        let (b, arguments): (Builder, A) = unsafe { self.take() };
        let placed = |error: crate::Error| match error.place {
            Some(_) => error,
            None => error.at(b.location()),
        };
        self.reply(
            shield(b.context(), || silenced(|| answer(&b, arguments)).map_err(placed)).flatten(),
        )
    }

    /// Answers where there is no op to blame. C++ gets the message of an error, and reports it.
    ///
    /// # Safety
    ///
    /// The arguments must be an `A`.
    pub unsafe fn or_complain<'c, A: Take<'c>, R: Put>(
        &mut self,
        answer: impl FnOnce(A) -> Result<R>,
    ) -> bool {
        // SAFETY: the caller vouches for the arguments.
        let arguments = unsafe { self.take() };
        match silenced(|| answer(arguments)) {
            Ok(answer) => self.reply(answer),
            Err(error) => !self.reply(error.message),
        }
    }
}

/// A row for each type that is one word: how to make the word, and how to read it.
macro_rules! one_word {
    ($is_handle:literal; $($type:ty: |$it:ident| $put:expr, |$word:ident| $take:expr;)*) => {$(
        impl<'c> Put for $type {
            const IS_HANDLE: bool = $is_handle;

            fn put(&self, words: &mut Vec<u64>) {
                let $it = *self;
                words.push($put as u64);
            }
        }

        impl<'c> Take<'c> for $type {
            unsafe fn take(call: &mut Call) -> Self {
                // SAFETY: the caller vouches for the word.
                unsafe {
                    let $word = call.next.read();
                    call.next = call.next.add(1);
                    $take
                }
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty)*) => { one_word! { false; $($type: |it| it, |word| word as $type;)* } };
}

integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

one_word! { false;
    bool: |it| it, |word| word != 0;
    f64: |it| it.to_bits(), |word| f64::from_bits(word);
}

one_word! { true;
    *const c_void: |it| it, |word| word as _;
    AffineMap<'c>: |it| it.to_raw().ptr, |word| Self::from_raw(MlirAffineMap { ptr: word as _ });
    Attribute<'c>: |it| it.to_raw().ptr, |word| Self::from_raw(MlirAttribute { ptr: word as _ });
    Block<'c>: |it| it.to_raw().ptr, |word| Self::from_raw(MlirBlock { ptr: word as _ });
    Location<'c>: |it| it.to_raw().ptr, |word| Self::from_raw(MlirLocation { ptr: word as _ });
    Op<'c>: |it| it.to_raw().ptr, |word| Self::from_raw(MlirOperation { ptr: word as _ });
    Region<'c>: |it| it.to_raw().ptr, |word| Self::from_raw(MlirRegion { ptr: word as _ });
    Type<'c>: |it| it.to_raw().ptr, |word| Self::from_raw(MlirType { ptr: word as _ });
    Value<'c>: |it| it.to_raw().ptr, |word| Self::from_raw(MlirValue { ptr: word as _ });
}

impl Put for Context {
    fn put(&self, words: &mut Vec<u64>) {
        words.push(self.to_raw().ptr as u64);
    }
}

impl Put for Builder<'_> {
    fn put(&self, _: &mut Vec<u64>) {
        unreachable!("only C++ sends a builder");
    }
}

impl<'c> Take<'c> for Builder<'c> {
    unsafe fn take(call: &mut Call) -> Self {
        // SAFETY: the caller vouches for the words, which are a rewriter and a location.
        unsafe {
            let (rewriter, location): (*const c_void, _) = call.take();
            Self::at_insertion_point(MlirRewriterBase { ptr: rewriter.cast_mut() }, location)
        }
    }
}

impl<T: Put + ?Sized> Put for &T {
    const IS_HANDLE: bool = T::IS_HANDLE;

    fn put(&self, words: &mut Vec<u64>) {
        T::put(self, words);
    }
}

impl<T: Put> Put for Option<T> {
    fn put(&self, words: &mut Vec<u64>) {
        if self.is_none() || !T::IS_HANDLE {
            self.is_some().put(words);
        }
        self.iter().for_each(|it| it.put(words));
    }
}

impl<'c, T: Take<'c>> Take<'c> for Option<T> {
    unsafe fn take(call: &mut Call) -> Self {
        // SAFETY: the caller vouches for the words, of which there is at least one.
        unsafe {
            let is_some = call.next.read() != 0;
            call.next = call.next.add(usize::from(!is_some || !T::IS_HANDLE));
            is_some.then(|| call.take())
        }
    }
}

impl<T: Put> Put for [T] {
    fn put(&self, words: &mut Vec<u64>) {
        self.len().put(words);
        self.iter().for_each(|it| it.put(words));
    }
}

impl<T: Put> Put for Vec<T> {
    fn put(&self, words: &mut Vec<u64>) {
        self[..].put(words);
    }
}

impl<'c, T: Take<'c>> Take<'c> for Vec<T> {
    unsafe fn take(call: &mut Call) -> Self {
        // SAFETY: the caller vouches for the words: a length, and so many elements.
        unsafe { (0..call.take::<usize>()).map(|_| call.take()).collect() }
    }
}

impl Put for str {
    fn put(&self, words: &mut Vec<u64>) {
        self.as_bytes().put(words);
    }
}

impl Put for String {
    fn put(&self, words: &mut Vec<u64>) {
        self[..].put(words);
    }
}

impl Take<'_> for String {
    unsafe fn take(call: &mut Call) -> Self {
        // SAFETY: the caller vouches for the words.
        Self::from_utf8_lossy(&unsafe { call.take::<Vec<u8>>() }).into_owned()
    }
}

macro_rules! tuples {
    ($(($($element:ident)*))*) => {$(
        #[allow(non_snake_case, unused_variables)]
        impl<$($element: Put),*> Put for ($($element,)*) {
            fn put(&self, words: &mut Vec<u64>) {
                let ($($element,)*) = self;
                $($element.put(words);)*
            }
        }

        #[allow(unused_variables, clippy::unused_unit)]
        impl<'c, $($element: Take<'c>),*> Take<'c> for ($($element,)*) {
            unsafe fn take(call: &mut Call) -> Self {
                // SAFETY: the caller vouches for the words of each element.
                ($(unsafe { $element::take(call) },)*)
            }
        }
    )*};
}

tuples!(() (A B) (A B C) (A B C D) (A B C D E));

/// The word that stands for the address of something.
pub fn address<T>(thing: &T) -> *const c_void {
    ptr::from_ref(thing).cast()
}

/// Nests a list into pairs, `(a, (b, ()))`, so that it may have any length. It serves for values,
/// for their types and for patterns.
#[doc(hidden)]
#[macro_export]
macro_rules! __pairs {
    () => { () };
    ($first:tt $($rest:tt)*) => { ($first, $crate::__pairs!($($rest)*)) };
}

/// Exports a function of this crate under the symbol that the generated C++ calls. It is generic
/// over the lifetime, so that a hook cannot be written for `'static` alone and keep its op.
#[doc(hidden)]
#[macro_export]
macro_rules! __serve {
    ($symbol:ident, $function:ident, $type:ty) => {
        #[unsafe(no_mangle)]
        #[allow(clippy::extra_unused_lifetimes)]
        unsafe extern "C" fn $symbol<'c>(call: &mut $crate::__private::Call) -> bool {
            unsafe { $crate::__private::$function::<$type>(call) }
        }
    };
}
