//! Facts that compiled code relies on without checking.

use crate::compilation::Compilation;
use std::{
    cell::RefCell,
    rc::{Rc, Weak},
};
use trufa_pe::{Final, Place, graph};

/// Costs nothing where compiled code asks for it. When it is invalidated or dropped, that code is no longer entered,
/// and its activations leave it as their pending calls return.
pub struct Assumption {
    is_valid: Final<bool>,
    /// Each with the position at which it first asked.
    dependents: RefCell<Vec<(Weak<Compilation>, String, Place)>>,
}

#[graph]
impl Assumption {
    /// Whether it holds. Code that was compiled while it did not must stay right if it is renewed.
    #[claim("assumption")]
    #[inline(always)]
    pub fn holds(&self) -> bool {
        self.is_valid.get()
    }

    /// Withdraws it.
    #[boundary(writes(Assumption), invalidates, cold)]
    pub fn invalidate(&self) {
        self.is_valid.set(false);
        for (dependent, position, place) in self.dependents.take() {
            dependent.upgrade().inspect(|compilation| compilation.lose_assumption(&position, place));
        }
    }
}

impl Assumption {
    /// Makes it hold again, for code that is compiled from now on.
    pub fn renew(&self) {
        self.is_valid.set(true);
    }

    pub(crate) fn add_dependent(&self, compilation: &Rc<Compilation>, place: Place, position: impl FnOnce() -> String) {
        let mut dependents = self.dependents.borrow_mut();
        if dependents.last().is_none_or(|(last, ..)| last.as_ptr() != Rc::as_ptr(compilation)) {
            if dependents.len() == dependents.capacity() {
                dependents.retain(|(dependent, ..)| dependent.strong_count() > 0);
            }
            dependents.push((Rc::downgrade(compilation), position(), place));
        }
    }
}

impl Default for Assumption {
    /// One that holds.
    fn default() -> Assumption {
        Assumption { is_valid: Final::new(true), dependents: RefCell::default() }
    }
}

impl Drop for Assumption {
    fn drop(&mut self) {
        self.invalidate();
    }
}

impl std::fmt::Debug for Assumption {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(if self.holds() { "holds" } else { "invalid" })
    }
}
