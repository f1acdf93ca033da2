//! Large guarded stacks, for code that recurses without polling. Each thread keeps a few that are idle.

use crate::Runtime;
use corosensei::stack::{DefaultStack, Stack};
use std::cell::Cell;
use trufa_pe::stack_pointer;

/// Holds the decoder's deepest inlining. Only the pages that are touched cost anything.
const LARGE_STACK_BYTES: usize = 64 << 20;
/// Guest code may use this much of its top, and then goes on to a segment. Native code that it calls there stays.
const GUEST_BYTES: usize = 256 << 10;

thread_local! {
    /// One for a call from the host, and one for what a coroutine under it needs.
    static IDLE: [Cell<Option<Box<DefaultStack>>>; 2] = const { [const { Cell::new(None) }; 2] };
}

impl Runtime {
    /// Runs where nearly all of a large stack is left. `run` may call guest code, but that must not suspend a fiber
    /// which was running before.
    #[inline(always)]
    pub fn on_large_stack<R>(&self, run: impl FnOnce() -> R) -> R {
        if self.is_on_large_stack() { run() } else { self.on_new_large_stack(run) }
    }

    /// Whether [`Runtime::on_large_stack`] would stay where it is.
    #[inline(always)]
    pub fn is_on_large_stack(&self) -> bool {
        stack_pointer().wrapping_sub(self.stacks.large_limit.get()) < GUEST_BYTES
    }

    #[inline(always)]
    fn on_new_large_stack<R>(&self, run: impl FnOnce() -> R) -> R {
        let mut stack = take();
        let limit = stack.base().get() - GUEST_BYTES;
        let before = (self.stacks.large_limit.replace(limit), self.safepoint.replace_stack_limit(limit));
        let result = corosensei::on_stack(&mut *stack, run);
        self.stacks.large_limit.set(before.0);
        self.safepoint.replace_stack_limit(before.1);
        give_back(stack);
        result
    }
}

/// These two are not inlined, since a fiber may move between threads and its frames must not remember a thread's address.
#[inline(never)]
pub fn take() -> Box<DefaultStack> {
    let idle = IDLE.try_with(|idle| idle.iter().find_map(Cell::take)).ok().flatten();
    idle.unwrap_or_else(|| Box::new(DefaultStack::new(LARGE_STACK_BYTES).expect("out of address space")))
}

#[inline(never)]
pub fn give_back(stack: Box<DefaultStack>) {
    _ = IDLE.try_with(|[first, second]| first.replace(Some(stack)).map(|other| second.set(Some(other))));
}
