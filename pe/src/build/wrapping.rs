//! The native side of `+`, `-`, `*`, `<<` and `>>` in graph code: overflow wraps, and a shift masks its count.

use std::num::Wrapping;
use std::ops::{Add, Mul, Neg, Shl, Shr, Sub};

pub trait Number: Sized {
    /// The type whose operators never panic.
    type Total: Add<Output = Self::Total>
        + Sub<Output = Self::Total>
        + Mul<Output = Self::Total>
        + Neg<Output = Self::Total>;
    fn total(self) -> Self::Total;
    fn back(total: Self::Total) -> Self;
}

pub trait Count {
    fn count(self) -> usize;
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl Number for $type {
            type Total = Wrapping<Self>;
            #[inline(always)]
            fn total(self) -> Wrapping<Self> {
                Wrapping(self)
            }
            #[inline(always)]
            fn back(total: Wrapping<Self>) -> Self {
                total.0
            }
        }

        impl Count for $type {
            #[inline(always)]
            fn count(self) -> usize {
                self as usize
            }
        }
    )*};
}
integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

impl Number for f64 {
    type Total = f64;
    #[inline(always)]
    fn total(self) -> f64 {
        self
    }
    #[inline(always)]
    fn back(total: f64) -> f64 {
        total
    }
}

#[inline(always)]
pub fn add<T: Number>(a: T, b: T) -> T {
    T::back(a.total() + b.total())
}

#[inline(always)]
pub fn subtract<T: Number>(a: T, b: T) -> T {
    T::back(a.total() - b.total())
}

#[inline(always)]
pub fn multiply<T: Number>(a: T, b: T) -> T {
    T::back(a.total() * b.total())
}

#[inline(always)]
pub fn negate<T: Number>(value: T) -> T {
    T::back(-value.total())
}

#[inline(always)]
pub fn shift_left<T: Number<Total: Shl<usize, Output = T::Total>>>(value: T, count: impl Count) -> T {
    T::back(value.total() << count.count())
}

#[inline(always)]
pub fn shift_right<T: Number<Total: Shr<usize, Output = T::Total>>>(value: T, count: impl Count) -> T {
    T::back(value.total() >> count.count())
}
