//! Native stacks. Guest code never runs on the host's own: it starts on a segment, and goes on to another whenever the
//! poll finds the end near. Code that does not poll, like a parser or the decoder, runs on one large guarded stack.
#![allow(unsafe_code, reason = "maps memory and switches stacks")]

mod fiber;
mod segments;

pub use fiber::Fiber;
pub use segments::Stacks;

use crate::Runtime;
use corosensei::stack::DefaultStack;

/// The segments of one fiber, or of the main stack: 256 MB that can be used.
const MOST_SEGMENTS: usize = 1024;
/// What the handler of a stack overflow may use on top of that.
const SPARE_SEGMENTS: usize = 16;
/// Holds the decoder's deepest inlining. Only the pages that are touched cost anything.
const LARGE_STACK_BYTES: usize = 64 << 20;

impl Runtime {
    /// Runs on a fresh segment, unless this stack has reached its limit or there is no memory.
    pub fn on_new_segment<R>(&self, run: impl FnOnce() -> R) -> Option<R> {
        let (stacks, depth) = (&self.stacks, self.stacks.depth.get());
        let most = MOST_SEGMENTS + if stacks.is_overdrawn.get() { SPARE_SEGMENTS } else { 0 };
        let mut segment = (depth < most && !stacks.is_at_allowance()).then(|| stacks.take(depth))??;
        let limit = self.safepoint.replace_stack_limit(segment.poll_limit());
        stacks.depth.set(depth + 1);
        let result = corosensei::on_stack(&mut segment, run);
        stacks.depth.set(depth);
        self.safepoint.replace_stack_limit(limit);
        stacks.give_back(segment);
        Some(result)
    }

    /// Runs with as much stack as a call starts with, on a fresh segment if it must.
    pub fn with_headroom<R>(&self, run: impl FnOnce() -> R) -> Option<R> {
        if self.safepoint.is_stack_low() { self.on_new_segment(run) } else { Some(run()) }
    }

    /// Lets `run` use the spare segments. Gives nothing if they are already in use.
    pub fn with_spare_stack<R>(&self, run: impl FnOnce() -> R) -> Option<R> {
        if self.stacks.is_overdrawn.replace(true) {
            return None;
        }
        let result = run();
        self.stacks.is_overdrawn.set(false);
        Some(result)
    }

    /// Runs code that recurses without polling, and calls no guest code.
    pub fn on_large_stack<R>(&self, run: impl FnOnce() -> R) -> R {
        let mut stack = self.stacks.take_large();
        let result = corosensei::on_stack(&mut stack, run);
        self.stacks.give_back_large(stack);
        result
    }
}

impl Stacks {
    pub(crate) fn take_large(&self) -> DefaultStack {
        self.large.take().unwrap_or_else(|| DefaultStack::new(LARGE_STACK_BYTES).expect("out of address space"))
    }

    pub(crate) fn give_back_large(&self, stack: DefaultStack) {
        self.large.set(Some(stack));
    }
}
