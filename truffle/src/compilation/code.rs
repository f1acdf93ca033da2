//! One piece of code, from the start of its decoding until it is freed.
//!
//! Code is *retired* when it is no longer entered; its activations run on. It is *invalid* when it is no longer right;
//! then they leave as their pending calls return.
#![allow(unsafe_code, reason = "points back at units, which outlive it or say that they are going")]

use super::{Journal, Tier, Unit};
use crate::Event;
use hashbrown::HashMap;
use std::{
    cell::{Cell, RefCell},
    ptr::NonNull,
    rc::Rc,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};
use trufa_pe::{Departure, Observer, Place, Reason};

/// Under stress, one exit in so many also invalidates the code.
const STRESS_EXITS_PER_INVALIDATION: u64 = 8;

pub struct Compilation {
    /// The code reads this after each call that may invalidate.
    pub(super) invalidated: AtomicBool,
    pub(super) name: String,
    pub(super) tier: Tier,
    pub(super) size: Cell<usize>,
    /// The code cache's time when the code was last known to be in use.
    pub(crate) used_at: Cell<u64>,
    /// The functions whose trees are in it. They are alive while it is valid.
    pub(super) inlined: RefCell<Vec<NonNull<Unit>>>,
    /// If the runtime is sampled, the place of its unit, and one for each site in it.
    pub(super) place: Cell<Place>,
    pub(super) places: RefCell<HashMap<u64, Place>>,
    unit: Cell<Option<NonNull<Unit>>>,
    pub(crate) journal: Rc<Journal>,
    describe: fn(u64) -> String,
}

impl Compilation {
    pub(super) fn new(
        unit: &Unit,
        journal: &Rc<Journal>,
        name: String,
        tier: Tier,
        describe: fn(u64) -> String,
    ) -> Rc<Compilation> {
        let ((invalidated, size, used_at, inlined), unit) = (Default::default(), Cell::new(Some(unit.into())));
        Rc::new(Compilation {
            invalidated,
            name,
            tier,
            size,
            used_at,
            inlined,
            place: Cell::new(0),
            places: RefCell::default(),
            unit,
            journal: Rc::clone(journal),
            describe,
        })
    }

    pub fn is_retired(&self) -> bool {
        self.unit.get().is_none()
    }

    /// An assumption has failed that the code relied on at this position.
    pub fn lose_assumption(&self, position: &str, place: Place) {
        if !self.invalidated.swap(true, Relaxed) && !self.is_retired() {
            self.journal.print(self.journal.options.trace.assumptions, || {
                format!("invalidated {}: what it assumed at {position} no longer holds", self.name)
            });
            self.journal.tell(Event::Invalidated { at: place });
            self.retire(Some(position));
        }
    }

    /// Takes the code from its unit. A failure comes with its position.
    pub fn retire(&self, failure: Option<&str>) {
        let Some(unit) = self.unit.take() else { return };
        self.journal.count(|statistics| statistics.invalidations += 1);
        // SAFETY: a unit detaches its compilations before it is dropped.
        if unsafe { unit.as_ref() }.lose(self, &self.journal, failure.is_some()) {
            self.journal.print(self.journal.options.trace.policy, || {
                format!("gave up on {}: it keeps failing, last at {}", self.name, failure.unwrap_or("its entry"))
            });
            self.journal.tell(Event::GaveUp { unit: self.place.get() });
        }
    }

    /// Retires the code without telling its unit.
    pub(super) fn detach(&self) {
        self.unit.set(None);
    }
}

impl Observer for Compilation {
    fn depart(&self, departure: &Departure) {
        let Departure { reason, function, annotation } = *departure;
        let position = || (self.describe)(annotation);
        self.journal.count(|statistics| statistics.deoptimizations += 1);
        self.journal.print(self.journal.options.trace.deoptimization, || {
            let why = match reason {
                Reason::Guard => "a guard failed",
                Reason::Transfer => "it asked for the interpreter",
                Reason::Invalidated => "it was invalidated during a call",
                Reason::Stress => "stress",
            };
            format!("left {} at {}: {why}, in {function}", self.name, position())
        });
        let at = self.places.borrow().get(&annotation).copied().unwrap_or(self.place.get());
        self.journal.tell(Event::Left { at, reason, function });
        match reason {
            Reason::Guard if !self.is_retired() => {
                self.retire(Some(&position()));
                // SAFETY: the code was valid until now, since invalid code is retired.
                self.inlined.take().into_iter().for_each(|unit| unsafe { unit.as_ref() }.cool());
            }
            Reason::Stress => {
                let interval = self.journal.stress.next_interval();
                self.journal.branches_until_stress.set(interval);
                if interval.is_multiple_of(STRESS_EXITS_PER_INVALIDATION) {
                    self.invalidated.store(true, Relaxed);
                    self.retire(None);
                }
            }
            _ => {}
        }
    }

    fn invalidate(&self) {
        self.invalidated.store(true, Relaxed);
        self.retire(Some("a frame that was inspected"));
    }
}
