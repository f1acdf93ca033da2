//! The methods of the standard library that graph code may call. Every graph's builder imports these traits.

pub use super::Var as __Var;

use super::{Builder, Callee, Describe, Operator, Signature, Var, intrinsics, operators::Integer};
use crate::{
    Flat, boundary, function, graph,
    graph::{Mutability::Mutable, Op, Operand},
};
use std::cell::Cell;

/// A place that is no pointer is already open.
pub trait Direct: Sized {
    #[inline(always)]
    fn __open(self, _builder: &Builder) -> Self {
        self
    }
}

impl<T: ?Sized> Direct for Var<T> {}

/// Declares siblings. Each is `fn name(receiver; argument types) -> result = callee;`.
macro_rules! adopt {
    ($(
        trait $trait:ident[$($parameter:ident $(: $bound:path)?),*] for $type:ty {
            $(fn $name:ident($($this:ident: $receiver:ty)?; $($argument:ty),*) -> $result:ty = $callee:expr;)*
        }
    )*) => {$(
        #[allow(clippy::extra_unused_lifetimes, reason = "only the methods that borrow name it")]
        pub trait $trait<$($parameter $(: $bound)?),*> {$(
            fn $name<'graph>($($this: $receiver)?)
                -> Signature<adopt!(@receiver $($receiver)?), ($($argument,)*), $result, impl Describe>
            where
                adopt!(@receiver $($receiver)?): Sized,
            {
                Signature::new(|| $callee)
            }
        )*}

        impl<$($parameter $(: $bound)?),*> $trait<$($parameter),*> for $type {}
    )*};
    (@receiver $receiver:ty) => { $receiver };
    (@receiver) => { () };
}

use Callee::{Function, Intrinsic};

adopt! {
    trait IntegerCalls[T: Integer] for T {
        fn __graph_wrapping_add(self: Self; T) -> T = Intrinsic(|call| intrinsics::arithmetic(call, Operator::Add));
        fn __graph_wrapping_sub(self: Self; T) -> T = Intrinsic(|call| intrinsics::arithmetic(call, Operator::Subtract));
        fn __graph_wrapping_mul(self: Self; T) -> T = Intrinsic(|call| intrinsics::arithmetic(call, Operator::Multiply));
        fn __graph_wrapping_neg(self: Self;) -> T = Intrinsic(|call| call.builder.negate_words(call.arguments[0]));
        fn __graph_min(self: Self; T) -> T = Function(function!(lesser::<T>));
        fn __graph_max(self: Self; T) -> T = Function(function!(greater::<T>));
    }

    trait WordCalls[] for u64 {
        fn __graph_rotate_left(self: Self; u32) -> u64 = Intrinsic(|call| intrinsics::operate(call, Op::RotateLeft));
    }

    trait FloatCalls[] for f64 {
        fn __graph_to_bits(self: Self;) -> u64 = Intrinsic(intrinsics::reinterpret);
        fn __graph_from_bits(; u64) -> f64 = Intrinsic(intrinsics::reinterpret);
        fn __graph_abs(self: Self;) -> f64 = Intrinsic(|call| intrinsics::operate(call, Op::FloatAbs));
        fn __graph_sqrt(self: Self;) -> f64 = Intrinsic(|call| intrinsics::operate(call, Op::FloatSqrt));
        fn __graph_floor(self: Self;) -> f64 = Intrinsic(|call| intrinsics::operate(call, Op::FloatFloor));
        fn __graph_ceil(self: Self;) -> f64 = Intrinsic(|call| intrinsics::operate(call, Op::FloatCeil));
        fn __graph_trunc(self: Self;) -> f64 = Intrinsic(|call| intrinsics::operate(call, Op::FloatTrunc));
        fn __graph_is_nan(self: Self;) -> bool = Function(function!(is_nan));
    }

    trait CellCalls[T: Flat] for Cell<T> {
        fn __graph_get(self: &'graph Self;) -> T = Intrinsic(|call| intrinsics::get(call, Mutable));
        fn __graph_set(self: &'graph Self; T) -> () = Intrinsic(|call| intrinsics::set(call, Mutable));
    }

    trait SliceCalls[T] for [T] {
        fn __graph_len(self: &'graph Self;) -> usize = Intrinsic(|call| call.give(length(call)));
        fn __graph_is_empty(self: &'graph Self;) -> bool =
            Intrinsic(|call| call.give(call.builder.operate(Op::Equal, length(call), Operand::Constant(0))));
    }

    trait OptionCalls[T: Flat] for Option<T> {
        fn __graph_is_some(self: Self;) -> bool = Intrinsic(intrinsics::reinterpret);
        fn __graph_is_none(self: Self;) -> bool = Intrinsic(|call| intrinsics::operate(call, Op::Not));
        fn __graph_unwrap_or(self: Self; T) -> T = Function(function!(unwrap_or::<T>));
    }

    trait OptionalPlaceCalls[T] for Option<T> {
        fn __graph_as_ref(self: &'graph Self;) -> Option<&'graph T> = Function(function!(as_ref::<T>));
    }

    trait ResultCalls[T: Flat, E: Flat] for Result<T, E> {
        fn __graph_is_err(self: Self;) -> bool = Intrinsic(intrinsics::reinterpret);
        fn __graph_is_ok(self: Self;) -> bool = Intrinsic(|call| intrinsics::operate(call, Op::Not));
    }
}

fn length(call: &intrinsics::Call) -> Operand {
    Operand::Register(call.builder.registers(call.arguments[0]).0 + 1)
}

#[graph]
fn lesser<T: Integer>(a: T, b: T) -> T {
    if b < a { b } else { a }
}

#[graph]
fn greater<T: Integer>(a: T, b: T) -> T {
    if b < a { a } else { b }
}

#[graph]
#[expect(clippy::eq_op, reason = "only NaN differs from itself")]
fn is_nan(number: f64) -> bool {
    number != number
}

#[graph]
fn unwrap_or<T: Flat>(optional: Option<T>, default: T) -> T {
    if let Some(value) = optional { value } else { default }
}

#[boundary(pure)]
fn as_ref<T>(optional: &Option<T>) -> Option<&T> {
    optional.as_ref()
}
