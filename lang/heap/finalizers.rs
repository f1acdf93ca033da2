//! Objects with a `__gc` metamethod.

use super::{Generations, Heap, Marker};
use crate::values::Value;
use std::{cell::RefCell, collections::VecDeque};

#[derive(Default)]
pub struct Finalizers {
    /// In the order in which they were given their metatables.
    alive: Generations<Value>,
    /// Found dead and brought back, in the order in which to finalize them.
    due: RefCell<VecDeque<Value>>,
}

impl Heap {
    /// Has an object finalized once, when it dies.
    pub fn register_finalizer(&self, value: Value) {
        if value.as_object().is_some_and(|object| !object.set_finalizable(true)) {
            self.finalizers.alive.push(value);
            self.pacing.note_finalizer();
        }
    }

    pub fn next_to_finalize(&self) -> Option<Value> {
        let value = self.finalizers.due.borrow_mut().pop_front()?;
        value.as_object()?.set_finalizable(false);
        Some(value)
    }

    /// Makes every registered object due, as the state closes.
    pub fn doom_finalizable(&self) {
        let all = self.finalizers.alive.take_dead(super::Collection::Full, |_| false);
        self.finalizers.due.borrow_mut().extend(all.into_iter().rev());
    }
}

impl Finalizers {
    pub fn mark_due(&self, marker: &mut Marker) {
        self.due.borrow().iter().for_each(|value| marker.value(*value));
    }

    pub fn resurrect(&self, marker: &mut Marker) {
        let dead =
            self.alive.take_dead(marker.collection, |value| value.as_object().is_some_and(|object| object.is_marked()));
        self.due.borrow_mut().extend(dead.into_iter().rev());
        self.mark_due(marker);
    }
}
