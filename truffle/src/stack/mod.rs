//! Native stacks. Guest code never runs on the host's own: it starts on one of ours, and goes on to a new segment
//! whenever the poll finds the end near. Code that does not poll, like a parser or the decoder, gets a large guarded stack.
#![allow(unsafe_code, reason = "maps memory and switches stacks")]

mod fiber;
pub(crate) mod large;
mod segments;

pub use fiber::Fiber;
pub use segments::Stacks;

use crate::Runtime;

/// The segments of one fiber, or of the main stack: 256 MB that can be used.
const MOST_SEGMENTS: usize = 1024;
/// What the handler of a stack overflow may use on top of that.
const SPARE_SEGMENTS: usize = 16;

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
}
