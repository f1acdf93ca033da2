//! The types that graphs hold.

use super::layout::{Case, Field, Kind, Layout, Storage};
use std::{marker::PhantomData, mem::offset_of, ptr::NonNull};

/// A type that graphs hold as a few 64-bit words. Derive it.
///
/// It is `Copy` because an evaluated graph runs no destructor.
///
/// # Safety
/// `LAYOUT` must describe the type, and `take` must undo `put`.
#[diagnostic::on_unimplemented(message = "graph code cannot hold a `{Self}`", note = "borrow it, or derive `Flat`")]
pub unsafe trait Flat: Copy {
    /// The words.
    const LAYOUT: &'static Layout;
    /// How many there are.
    const WORDS: usize = Self::LAYOUT.words();

    /// Writes the words.
    ///
    /// # Safety
    /// `to` has room for them.
    unsafe fn put(self, to: *mut u64);

    /// Reads them back.
    ///
    /// # Safety
    /// `from` holds the words of a valid value.
    unsafe fn take(from: *const u64) -> Self;
}

/// A type of one word whose `==` compares that word, or an `f64`.
#[diagnostic::on_unimplemented(message = "graph code cannot compare or cast a `{Self}`")]
pub trait Scalar: Flat {}

macro_rules! scalars {
    ($([$($generics:tt)*] $type:ty: $kind:ident, $signed:expr, $put:expr, $take:expr;)*) => {$(
        // SAFETY: the two conversions undo each other, and extend as the layout says.
        unsafe impl<$($generics)*> Flat for $type {
            const LAYOUT: &'static Layout =
                &Layout::Scalar { width: size_of::<Self>() as u8, signed: $signed, kind: Kind::$kind };

            #[inline(always)]
            unsafe fn put(self, to: *mut u64) {
                // SAFETY: the caller gives room for one word.
                unsafe { to.write($put(self)) }
            }

            #[inline(always)]
            unsafe fn take(from: *const u64) -> Self {
                // SAFETY: the caller gives a word that `put` wrote.
                unsafe { $take(from.read()) }
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        scalars!([] $type: Integer, <$type>::MIN != 0, |value: $type| value as u64, |word: u64| word as $type;);
        impl Scalar for $type {}
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
scalars! {
    [] bool: Discriminant, false, u64::from, |word: u64| word != 0;
    [] f64: Float, false, f64::to_bits, f64::from_bits;
    [T] &T: Identity, false, |value: &T| std::ptr::from_ref(value) as u64, |word: u64| &*(word as *const T);
    [T] NonNull<T>: Pointer, false, |value: Self| value.as_ptr() as u64, |word: u64| {
        std::hint::assert_unchecked(word != 0);
        NonNull::new_unchecked(word as *mut T)
    };
}
impl Scalar for bool {}
impl Scalar for f64 {}
impl<T> Scalar for NonNull<T> {}

const fn field<T: Flat>(name: &'static str, offset: usize) -> Field {
    Field { name, offset, kind: None, layout: T::LAYOUT }
}

macro_rules! tuples {
    ($(($($name:ident $index:tt)*))*) => {$(
        // SAFETY: the elements follow each other, as the fields of a struct do.
        #[allow(unused, clippy::unused_unit, reason = "the empty tuple")]
        unsafe impl<$($name: Flat),*> Flat for ($($name,)*) {
            const LAYOUT: &'static Layout =
                &Layout::Struct(&[$(field::<$name>(stringify!($index), offset_of!(Self, $index))),*]);

            #[inline(always)]
            unsafe fn put(self, mut to: *mut u64) {
                // SAFETY: the caller gives room for every element.
                unsafe { $(self.$index.put(to); to = to.add($name::WORDS);)* }
            }

            #[inline(always)]
            unsafe fn take(mut from: *const u64) -> Self {
                // SAFETY: the caller gives the words of every element.
                unsafe { ($({ let element = $name::take(from); from = from.add($name::WORDS); element },)*) }
            }
        }
    )*};
}

tuples! {
    () (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6) (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}

/// Implements `Flat` through a type with the same words.
macro_rules! through {
    ($([$($generics:tt)*] $type:ty: $layout:expr, $other:ty, $put:expr, $take:expr;)*) => {$(
        // SAFETY: the layout has the other type's words, and the two conversions undo each other.
        unsafe impl<$($generics)*> Flat for $type {
            const LAYOUT: &'static Layout = &$layout;

            #[inline(always)]
            unsafe fn put(self, to: *mut u64) {
                // SAFETY: as the caller promises.
                unsafe { <$other>::put($put(self), to) }
            }

            #[inline(always)]
            unsafe fn take(from: *const u64) -> Self {
                // SAFETY: as the caller promises.
                unsafe { $take(<$other>::take(from)) }
            }
        }
    )*};
}

const WIDE_POINTER: Layout = {
    // SAFETY: reads the length of an empty slice, to learn which half of a wide pointer holds it.
    let halves: (usize, usize) =
        unsafe { std::mem::transmute(std::ptr::slice_from_raw_parts(std::ptr::null::<u8>(), 1)) };
    assert!(halves.1 == 1);
    Layout::Struct(&[field::<&u8>("start", 0), field::<usize>("length", 8)])
};

through! {
    [T] PhantomData<T>: Layout::Struct(&[]), (), |_| (), |()| PhantomData;
    [T] &[T]: WIDE_POINTER, (usize, usize),
        |slice: &[T]| (slice.as_ptr() as usize, slice.len()),
        |(start, length)| std::slice::from_raw_parts(start as *const T, length);
    [] &str: WIDE_POINTER, &[u8], str::as_bytes, std::str::from_utf8_unchecked;
}

// SAFETY: the first word is the case, and the payload of `None` is zero.
unsafe impl<T: Flat> Flat for Option<T> {
    const LAYOUT: &'static Layout = &{
        let cases =
            const { &[Case { name: "None", fields: &[] }, Case { name: "Some", fields: &[field::<T>("0", 0)] }] };
        if T::LAYOUT.is_pointer() && size_of::<Self>() == size_of::<usize>() {
            Layout::Variants { cases, storage: Storage::Nullable }
        } else {
            Layout::variants::<Self>(cases)
        }
    };

    #[inline(always)]
    unsafe fn put(self, to: *mut u64) {
        // SAFETY: the caller gives room for the case and the payload.
        unsafe {
            to.write_bytes(0, Self::WORDS);
            if let Some(value) = self {
                (true, value).put(to);
            }
        }
    }

    #[inline(always)]
    unsafe fn take(from: *const u64) -> Self {
        // SAFETY: the payload is read only if the case says that it is there.
        unsafe { (from.read() != 0).then(|| T::take(from.add(1))) }
    }
}

// SAFETY: the first word is the case, and the payload of the other case is zero.
unsafe impl<T: Flat, E: Flat> Flat for Result<T, E> {
    const LAYOUT: &'static Layout = &Layout::variants::<Self>(&[
        Case { name: "Ok", fields: &[field::<T>("0", 0)] },
        Case { name: "Err", fields: &[field::<E>("0", 0)] },
    ]);

    #[inline(always)]
    unsafe fn put(self, to: *mut u64) {
        // SAFETY: the caller gives room for the case and both payloads.
        unsafe {
            to.write_bytes(0, Self::WORDS);
            match self {
                Ok(value) => value.put(to.add(1)),
                Err(error) => {
                    to.write(1);
                    error.put(to.add(1 + T::WORDS));
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn take(from: *const u64) -> Self {
        // SAFETY: only the payload of the case that is there is read.
        unsafe { if from.read() == 0 { Ok(T::take(from.add(1))) } else { Err(E::take(from.add(1 + T::WORDS))) } }
    }
}
