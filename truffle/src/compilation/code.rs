//! The validity of one piece of code, from the start of its decoding until it is freed.
#![allow(unsafe_code, reason = "points back at the unit, which clears the pointer when it goes")]

use super::{Journal, Unit};
use std::{
    cell::Cell,
    ptr::NonNull,
    rc::Rc,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};
use trufa_pe::{Departure, Observer, Reason};

/// Under stress, one exit in so many also invalidates the code.
const STRESS_EXITS_PER_INVALIDATION: u64 = 8;

pub struct Compilation {
    /// The code reads this after each call that may invalidate.
    pub(super) invalidated: AtomicBool,
    pub(super) name: String,
    unit: Cell<Option<NonNull<Unit>>>,
    journal: Rc<Journal>,
    describe: fn(u64) -> String,
}

impl Compilation {
    pub(super) fn new(
        unit: &Unit,
        journal: &Rc<Journal>,
        name: String,
        describe: fn(u64) -> String,
    ) -> Rc<Compilation> {
        let (invalidated, unit) = (AtomicBool::new(false), Cell::new(Some(unit.into())));
        Rc::new(Compilation { invalidated, name, unit, journal: Rc::clone(journal), describe })
    }

    pub fn is_valid(&self) -> bool {
        !self.invalidated.load(Relaxed)
    }

    pub fn invalidate(&self, why: &str) {
        self.withdraw(why, true);
    }

    fn withdraw(&self, why: &str, is_failure: bool) {
        let Some(unit) = self.detach() else { return };
        self.journal.count(|statistics| statistics.invalidations += 1);
        self.journal.print(self.journal.options.trace.deoptimization, || format!("invalidated {}: {why}", self.name));
        // SAFETY: a unit detaches its compilation before it is dropped.
        unsafe { unit.as_ref() }.lose_code(&self.journal, &self.name, is_failure);
    }

    /// Invalidates the code without telling its unit.
    pub(super) fn detach(&self) -> Option<NonNull<Unit>> {
        self.invalidated.store(true, Relaxed);
        self.unit.take()
    }
}

impl Observer for Compilation {
    fn depart(&self, departure: &Departure) {
        let Departure { reason, function, annotation } = *departure;
        self.journal.count(|statistics| statistics.deoptimizations += 1);
        self.journal.print(self.journal.options.trace.deoptimization, || {
            format!("left {} at {}: {reason:?} in {function}", self.name, (self.describe)(annotation))
        });
        match reason {
            Reason::Guard => self.withdraw("a guard failed", true),
            Reason::Stress => {
                let interval = self.journal.stress.next_interval();
                self.journal.branches_until_stress.set(interval);
                if interval.is_multiple_of(STRESS_EXITS_PER_INVALIDATION) {
                    self.withdraw("stress", false);
                }
            }
            Reason::Transfer | Reason::Invalidated => {}
        }
    }

    fn invalidate(&self) {
        self.withdraw("a frame was inspected", true);
    }
}
