//! What graph code can ask of the decoder. Natively and in the graph evaluator, most of these do nothing.

use super::flat::Flat;
use crate::{
    build::intrinsics,
    graph,
    graph::{Directive, Op},
};

/// Leaves compiled code here, for a guess that has failed. Nothing after this point is compiled.
#[graph]
#[intrinsic(|call| intrinsics::directive(call, Directive::Deoptimize))]
#[inline(always)]
pub fn deoptimize() {}

/// Leaves compiled code here, and keeps it. Nothing after this point is compiled.
#[graph]
#[intrinsic(|call| intrinsics::directive(call, Directive::Transfer))]
#[inline(always)]
pub fn transfer_to_interpreter() {}

/// False in compiled code. Both branches must be right natively, since code may leave compiled code between the two.
#[graph]
#[intrinsic(|call| intrinsics::directive(call, Directive::InInterpreter))]
#[inline(always)]
pub fn in_interpreter() -> bool {
    true
}

/// Whether this is compiled code and the decoder knows the value.
#[graph]
#[intrinsic(|call| intrinsics::directive(call, Directive::IsConstant))]
#[inline(always)]
pub fn is_constant<T: Flat>(_value: T) -> bool {
    false
}

/// Says that the fields of a virtual object from this address on are dead.
#[graph]
#[intrinsic(|call| intrinsics::directive(call, Directive::Forget))]
#[inline(always)]
pub fn forget_from(_address: usize) {}

/// Says that the loop which comes next may change the fields of a virtual object in this range. It is only a hint, which
/// spares a decoder that peels nothing the pass in which it would find that out.
#[graph]
#[intrinsic(|call| intrinsics::directive(call, Directive::Vary))]
#[inline(always)]
pub fn expect_to_vary(_address: usize, _bytes: usize) {}

/// Tells the decoder what it is working on. Exits and plugins are given the last constant named here.
#[graph]
#[intrinsic(|call| intrinsics::directive(call, Directive::Annotate))]
#[inline(always)]
pub fn annotate<T>(_position: &T) {}

/// Says how often the interpreter has come here. The plugins turn that into the frequency of the block.
#[graph]
#[intrinsic(|call| intrinsics::directive(call, Directive::Weigh))]
#[inline(always)]
pub fn weigh(_count: u64) {}

/// An address near the top of the native stack.
#[graph]
#[intrinsic(|call| intrinsics::directive(call, Directive::StackPointer))]
#[inline(always)]
pub fn stack_pointer() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr() as usize
}

/// The same word. If it is a constant, the decoder no longer treats it as one.
#[graph]
#[intrinsic(|call| intrinsics::operate(call, Op::Opaque))]
#[inline(always)]
pub fn opaque(word: u64) -> u64 {
    word
}

/// The same words as another type.
///
/// # Safety
/// They are a valid `To`.
#[graph]
#[intrinsic(intrinsics::reinterpret)]
#[inline(always)]
pub unsafe fn reinterpret<From: Flat, To: Flat>(value: From) -> To {
    const { assert!(From::WORDS == 1 && To::WORDS == 1) };
    let mut word = 0;
    // SAFETY: both types are one word, and the caller vouches for its value.
    unsafe {
        value.put(&raw mut word);
        To::take(&raw const word)
    }
}
