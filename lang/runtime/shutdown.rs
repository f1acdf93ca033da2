//! Closing the state and ending the process. Closing methods and finalizers may ask for either again.

use super::{At, Event, Vm};
use crate::values::Value;
use std::cell::{Cell, OnceCell, RefCell};

#[derive(Default)]
pub struct Shutdown {
    /// The to-be-closed values that are left, innermost last. Their frames are never left, and keep them alive.
    variables: OnceCell<RefCell<Vec<Value>>>,
    pub(super) has_doomed_objects: Cell<bool>,
    /// What the host does last.
    pub farewell: Cell<Option<fn(&Vm)>>,
}

impl At {
    /// Closes the main thread's pending variables, runs every finalizer, and closes the files. The frames that wait
    /// must never run again.
    pub fn close_state(self) {
        let vm = self.vm;
        let variables = vm.shutdown.variables.get_or_init(|| RefCell::new(self.pending_variables()));
        let error = [Cell::new(Value::NIL)];
        self.keeping(&error, |at| {
            for value in std::iter::from_fn(|| variables.borrow_mut().pop()) {
                let close = |at: At| at.call_fenced(vm.metamethod(value, Event::Close), &mut [value, error[0].get()]);
                if vm.halt().is_none() && at.guarded(None, close).is_err() {
                    error[0].set(vm.pending.get().1);
                }
            }
        });
        self.finalize_all();
        vm.streams.close_others();
    }

    fn pending_variables(self) -> Vec<Value> {
        let (mut walker, mut values) = (self.vm.main_thread.top(self).walk(), Vec::new());
        while let Some(frame) = walker.advance() {
            if !frame.site().closing.is_empty() {
                walker.pin_objects();
                values.extend(frame.site().closing.iter().rev().map(|slot| frame.get(*slot)));
            }
        }
        values.into_iter().rev().filter(|value| value.is_truthy()).collect()
    }
}

impl Vm {
    /// Ends the process, without freeing the heap.
    pub fn exit(&self, status: i32) -> ! {
        self.streams.flush_all();
        self.shutdown.farewell.get().inspect(|farewell| farewell(self));
        std::process::exit(status)
    }
}
