//! The framework's state for one instance of a guest.

use crate::{
    Event, Options, Remote, Safepoint, Stacks, Statistics,
    compilation::{CodeCache, Journal, Slices},
};
use std::{cell::OnceCell, rc::Rc};

/// It must stay where it is while any [`CallTarget`](crate::CallTarget) refers to it.
pub struct Runtime {
    /// The poll.
    pub safepoint: Safepoint,
    /// The native stacks, and what they may take.
    pub stacks: Stacks,
    pub(crate) remote: OnceCell<Remote>,
    pub(crate) journal: Rc<Journal>,
    pub(crate) code: CodeCache,
    pub(crate) slices: Slices,
}

impl Runtime {
    /// No thread starts and no stack is mapped until one is needed.
    pub fn new(options: Options) -> Runtime {
        let (safepoint, stacks, remote, code) = Default::default();
        Runtime { safepoint, stacks, remote, journal: Rc::new(Journal::new(options)), code, slices: Slices::default() }
    }

    /// The counts so far.
    pub fn statistics(&self) -> Statistics {
        Statistics { held_code_bytes: self.code.bytes(), ..self.journal.statistics.borrow().clone() }
    }

    /// Tells the listener of every event from now on.
    pub fn listen(&self, listener: impl Fn(&Event) + 'static) {
        self.journal.listeners.borrow_mut().push(Box::new(listener));
    }

    /// Lets a profiler tell where in the guest's source it has interrupted the code that is compiled from now on. That
    /// code has [places](crate::Language::place), stores that of each call in `last_call`, and polls as it returns.
    pub fn prepare_for_sampling(&self, last_call: &'static std::sync::atomic::AtomicU32) {
        self.journal.last_call.set(Some(last_call));
        self.safepoint.polls_returns.set(true);
    }

    /// While compilation is delayed, as during the host's own start-up, units gather heat but none is compiled.
    pub fn set_delayed(&self, is_delayed: bool) {
        self.journal.is_delayed.set(is_delayed);
    }

    /// Whether a tree of this size may come to be copied for a call site.
    pub fn may_split(&self, nodes: usize) -> bool {
        self.journal.options.jit != crate::Jit::Off && nodes <= self.journal.options.tuning.largest_split_tree
    }

    /// Whether so much code has been retired that the guest should [`reclaim`](Runtime::reclaim) soon.
    pub fn wants_reclaiming(&self) -> bool {
        self.code.wants_reclaiming(self.journal.options.tuning.code_cache)
    }

    /// Frees the retired code that no activation is in, and the memory of idle stacks. `walk` must walk every stack of
    /// the guest to its end, as a full collection does.
    pub fn reclaim<R>(&self, walk: impl FnOnce() -> R) -> R {
        let result = self.code.reclaim(walk);
        self.stacks.trim();
        result
    }
}
