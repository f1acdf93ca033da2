//! Counters that the interpreter and first-tier code both keep, and full code does not.

use crate::{CallTarget, Frame, Language};
use std::cell::Cell;
use trufa_pe::{Final, boundary, graph, reinterpret};

/// The invocation plugin makes this false in full code.
#[graph]
#[claim("counting")]
#[inline(always)]
pub fn is_counting() -> bool {
    true
}

/// The frame's target. In compiled code the invocation plugin gives the one that is being compiled.
#[boundary(reads)]
#[claim("target")]
#[inline(always)]
pub fn running_target<L: Language>(frame: Frame<L>) -> &'static CallTarget<L> {
    L::target(frame.callee())
}

#[derive(Default)]
#[repr(transparent)]
pub struct Counter(Cell<u64>);

impl Counter {
    pub fn reset(&self) {
        self.0.set(0);
    }
}

#[graph]
impl Counter {
    #[inline(always)]
    pub fn add(&self, amount: u64) {
        if is_counting() {
            self.0.set(self.0.get() + amount);
        }
    }

    #[inline(always)]
    pub fn get(&self) -> u64 {
        self.0.get()
    }

    /// A constant in compiled code.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn snapshot(&self) -> u64 {
        // SAFETY: both types are a transparent `Cell<u64>`.
        unsafe { reinterpret::<&Counter, &Final<u64>>(self) }.get()
    }
}
