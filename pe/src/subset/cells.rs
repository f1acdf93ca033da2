//! Rust's types say what folds.
//!
//! | Field | Of a constant object | Of any other |
//! |---|---|---|
//! | plain, or [`Frozen`] | folds | is loaded once |
//! | [`Final`] | folds | is loaded like a `Cell` |
//! | `Cell`, [`Trailing`], [`Scratch`] | is loaded again after whatever may write its (struct, field) | the same |
//! | [`Volatile`] | is loaded every time | the same |

use super::flat::Flat;
use crate::{
    build::intrinsics,
    graph,
    graph::Mutability::{self, Immutable, Mutable},
};
use std::{
    cell::Cell,
    sync::atomic::{AtomicUsize, Ordering},
};

macro_rules! cell {
    ($(#[$documentation:meta])* $name:ident, $mutability:expr) => {
        $(#[$documentation])*
        #[derive(Default)]
        #[repr(transparent)]
        pub struct $name<T>(Cell<T>);

        impl<T> $name<T> {
            /// A cell that holds the value.
            pub const fn new(value: T) -> Self {
                Self(Cell::new(value))
            }
        }

        impl<T: Copy + std::fmt::Debug> std::fmt::Debug for $name<T> {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.get().fmt(formatter)
            }
        }

        #[graph]
        impl<T: Flat> $name<T> {
            /// The value.
            #[intrinsic(|call| intrinsics::get(call, $mutability))]
            #[inline(always)]
            pub fn get(&self) -> T {
                self.0.get()
            }

            /// Replaces the value.
            #[intrinsic(|call| intrinsics::set(call, $mutability))]
            #[inline(always)]
            pub fn set(&self, value: T) {
                self.0.set(value);
            }
        }
    };
}

cell! {
    /// Mutable for the interpreter, and a constant for the compiler. Whoever changes it deoptimizes first, or leaves
    /// code that kept the old value correct.
    Final, Mutability::Final
}
cell! {
    /// Set once, before anything reads it. It is a plain field that graph code can initialize.
    Frozen, Immutable
}
cell! {
    /// Set before each use. In a virtual frame it is forgotten where paths disagree on it, so it costs no register,
    /// unless the frame is held there as an activation.
    Scratch, Mutability::Scratch
}

/// A word that another thread or a signal handler may write.
#[derive(Default)]
#[repr(transparent)]
pub struct Volatile(AtomicUsize);

#[graph]
impl Volatile {
    /// The value.
    #[intrinsic(|call| intrinsics::get(call, Mutability::Volatile))]
    #[inline(always)]
    pub fn get(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

impl std::ops::Deref for Volatile {
    type Target = AtomicUsize;

    fn deref(&self) -> &AtomicUsize {
        &self.0
    }
}

/// Cells that follow a struct in its allocation. It must be the last field of a `#[repr(C)]` struct, and be reached
/// through that struct alone. Elements at different constant indices then never alias.
#[repr(transparent)]
pub struct Trailing<T>([Cell<T>; 0]);

impl<T> Default for Trailing<T> {
    fn default() -> Self {
        Trailing([])
    }
}

impl<T> Trailing<T> {
    /// The first `length` cells.
    ///
    /// # Safety
    /// The allocation holds that many, initialized before any is read.
    #[inline(always)]
    pub unsafe fn slice(&self, length: usize) -> &[Cell<T>] {
        // SAFETY: as the caller promises.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr(), length) }
    }
}

#[graph]
impl<T: Flat> Trailing<T> {
    /// An element.
    ///
    /// # Safety
    /// It is inside the allocation and initialized.
    #[intrinsic(|call| intrinsics::get_element(call, size_of::<T>(), Mutable))]
    #[inline(always)]
    pub unsafe fn get(&self, index: usize) -> T {
        // SAFETY: as the caller promises.
        unsafe { self.0.as_ptr().add(index).cast::<T>().read() }
    }

    /// Replaces or initializes an element.
    ///
    /// # Safety
    /// It is inside the allocation.
    #[intrinsic(|call| intrinsics::set_element(call, size_of::<T>(), Mutable))]
    #[inline(always)]
    pub unsafe fn set(&self, index: usize, value: T) {
        // SAFETY: as the caller promises.
        unsafe { self.0.as_ptr().add(index).cast::<T>().cast_mut().write(value) }
    }
}

#[graph]
impl<T> Trailing<T> {
    /// The address of an element, or of the end.
    #[intrinsic(|call| intrinsics::element_address(call, size_of::<T>()))]
    #[inline(always)]
    pub fn address(&self, index: usize) -> usize {
        self.0.as_ptr().wrapping_add(index) as usize
    }
}
