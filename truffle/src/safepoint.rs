//! The poll. One comparison at a function's entry covers stack depth and every request, and one at a back edge covers
//! the requests.

use std::{cell::Cell, sync::atomic::Ordering::Relaxed};
use trufa_pe::{Final, Volatile, graph, stack_pointer};

/// Requests are bits whose meaning the guest chooses.
#[derive(Default)]
pub struct Safepoint {
    /// The stack limit, or the largest address while there is a request.
    trigger: Volatile,
    requests: Volatile,
    stack_limit: Cell<usize>,
    pub(crate) polls_returns: Final<bool>,
}

#[graph]
impl Safepoint {
    /// The poll at a back edge.
    #[inline(always)]
    pub fn is_requested(&self) -> bool {
        self.requests.get() != 0
    }

    /// The poll of code that can serve only these requests.
    #[inline(always)]
    pub fn is_any_requested(&self, bits: usize) -> bool {
        self.requests.get() & bits != 0
    }

    #[inline(always)]
    pub(crate) fn stops_entry(&self) -> bool {
        stack_pointer() < self.trigger.get()
    }
}

impl Safepoint {
    /// Makes the next poll stop. It touches only atomics, so a signal handler may call it.
    pub fn request(&self, bits: usize) {
        self.requests.fetch_or(bits, Relaxed);
        self.trigger.store(usize::MAX, Relaxed);
    }

    /// Gives the requests, and clears them.
    pub fn take_requests(&self) -> usize {
        let requests = self.requests.swap(0, Relaxed);
        self.replace_stack_limit(self.stack_limit.get());
        requests
    }

    /// Gives those of these requests that have been made, and clears them. It is cheap when there are none.
    #[inline]
    pub fn withdraw(&self, bits: usize) -> usize {
        if self.requests.get() & bits == 0 { 0 } else { self.requests.fetch_and(!bits, Relaxed) & bits }
    }

    pub(crate) fn is_stack_low(&self) -> bool {
        stack_pointer() < self.stack_limit.get()
    }

    /// A request that races with this is still seen at back edges, and at entries after the next change of stack or
    /// the next request.
    #[inline]
    pub(crate) fn replace_stack_limit(&self, limit: usize) -> usize {
        self.trigger.store(limit, Relaxed);
        if self.is_requested() {
            self.trigger.store(usize::MAX, Relaxed);
        }
        self.stack_limit.replace(limit)
    }
}
