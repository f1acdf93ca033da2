//! The framework's state for one instance of a guest.

use crate::{
    Options, Safepoint, Stacks, Statistics,
    compilation::{Compilation, Journal},
};
use std::{cell::RefCell, rc::Rc};
use trufa_pe::Code;

/// It must stay where it is while any [`CallTarget`](crate::CallTarget) refers to it.
pub struct Runtime {
    /// The poll.
    pub safepoint: Safepoint,
    pub(crate) stacks: Stacks,
    pub(crate) journal: Rc<Journal>,
    /// All code that is valid, or may still be on a stack.
    pub(crate) code: RefCell<Vec<(Rc<Compilation>, Code)>>,
}

impl Runtime {
    /// No thread starts and no stack is mapped until one is needed.
    pub fn new(options: Options) -> Runtime {
        let (safepoint, stacks, code) = Default::default();
        Runtime { safepoint, stacks, journal: Rc::new(Journal::new(options)), code }
    }

    /// The counts so far.
    pub fn statistics(&self) -> Statistics {
        self.journal.statistics.borrow().clone()
    }

    /// Frees the invalid code that no activation is in, and the memory of idle stacks. `walk` must walk every stack of
    /// the guest to its end, as a full collection does.
    pub fn reclaim<R>(&self, walk: impl FnOnce() -> R) -> R {
        self.code.borrow().iter().for_each(|(_, code)| code.clear_sightings());
        let result = walk();
        self.code.borrow_mut().retain(|(compilation, code)| compilation.is_valid() || code.is_in_use());
        self.stacks.trim();
        result
    }
}
