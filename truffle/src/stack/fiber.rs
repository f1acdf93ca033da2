//! A native stack that can be suspended, for a guest's coroutines.

use super::segments::{Segment, USABLE_BYTES};
use crate::Runtime;
use corosensei::{Coroutine, CoroutineResult, Yielder, stack::Stack};
use std::cell::{Cell, RefCell};
use trufa_pe::stack_pointer;

/// Compiled frames cannot be unwound, so a fiber that has started must be resumed until it returns. If it is dropped
/// before that, what its frames own is leaked.
#[derive(Default)]
pub struct Fiber {
    coroutine: RefCell<Option<Coroutine<(), (), (), Segment>>>,
    yielder: Cell<Option<*const Yielder<(), ()>>>,
    /// The poll's limit, the count of segments, and whether the spare ones are in use: its own while it is suspended,
    /// and its resumer's while it runs.
    other_stack: Cell<(usize, usize, bool)>,
    /// Where its first segment starts.
    base: Cell<usize>,
}

impl Fiber {
    /// Gives an idle fiber its work, which begins with the next `resume`. Says whether there was a stack for it.
    pub fn start(&'static self, runtime: &Runtime, work: impl FnOnce() + 'static) -> bool {
        let Some(segment) = runtime.stacks.take(0) else { return false };
        self.other_stack.set((segment.poll_limit(), 1, false));
        self.base.set(segment.base().get());
        let coroutine = Coroutine::with_stack(segment, move |yielder, ()| {
            self.yielder.set(Some(yielder));
            work();
        });
        assert!(self.coroutine.replace(Some(coroutine)).is_none(), "the fiber is idle");
        true
    }

    /// Runs it until it suspends or returns. Says whether it has suspended.
    #[inline(always)]
    pub fn resume(&self, runtime: &Runtime) -> bool {
        let mut coroutine = self.coroutine.borrow_mut();
        self.swap_stack(runtime);
        let outcome = coroutine.as_mut().expect("the fiber has work").resume(());
        self.swap_stack(runtime);
        if let Some(finished) = coroutine.take_if(|_| outcome == CoroutineResult::Return(())) {
            self.yielder.set(None);
            runtime.stacks.give_back(finished.into_stack());
        }
        coroutine.is_some()
    }

    /// About how much stack the caller, who is running on this fiber, has under it.
    #[inline(always)]
    pub fn stack_bytes(&self, runtime: &Runtime) -> usize {
        match runtime.stacks.depth.get() {
            1 => self.base.get().wrapping_sub(stack_pointer()).min(USABLE_BYTES),
            segments => segments * USABLE_BYTES,
        }
    }

    /// Goes back to the resumer.
    ///
    /// # Safety
    /// The caller is running on this fiber, and not on one that this fiber has resumed.
    #[inline]
    pub unsafe fn suspend(&self) {
        // SAFETY: the yielder lives on the fiber's stack, which the caller is running on.
        unsafe { &*self.yielder.get().expect("the fiber is running") }.suspend(());
    }

    #[inline(always)]
    fn swap_stack(&self, runtime: &Runtime) {
        let ((limit, depth, is_overdrawn), stacks) = (self.other_stack.get(), &runtime.stacks);
        let limit = runtime.safepoint.replace_stack_limit(limit);
        self.other_stack.set((limit, stacks.depth.replace(depth), stacks.is_overdrawn.replace(is_overdrawn)));
    }
}

impl Drop for Fiber {
    fn drop(&mut self) {
        std::mem::forget(self.coroutine.take());
    }
}
