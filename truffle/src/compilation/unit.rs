//! What a function and a loop have in common: gathering heat, waiting for code, running it, and losing it.

use super::{Compilation, Journal, queue::Ticket};
use crate::{DirectCall, Jit};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Duration,
};
use trufa_pe::Native;

/// The threshold doubles with every so many failures, so that a unit which keeps failing costs ever less.
const FAILURES_PER_DOUBLING: u32 = 3;
pub const NEVER: u64 = u64::MAX / 2;

/// How much work the compiler puts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Inlines only trivial trees, and goes on counting.
    Quick,
    Full,
}

/// Its heat is measured on its function's *work*, a count of calls and iterations that only grows.
pub struct Unit {
    /// The code, or else the interpreter.
    pub entry: Cell<Native>,
    /// The work at which to ask about compiling it next.
    pub due: Cell<u64>,
    /// The call site that a compilation's root is inlined at.
    pub entrance: DirectCall,
    interpreter: Cell<Native>,
    /// For quick code and for full code.
    thresholds: [u64; 2],
    /// The second is divided by this, which grows with the calls that full code may save.
    urgency: Cell<f32>,
    /// The work at which it had no heat, or none if that is to be the next one seen.
    cold_at: Cell<Option<u64>>,
    decayed_at: Cell<Option<Duration>>,
    failures: Cell<u32>,
    is_given_up: Cell<bool>,
    pub(super) is_delayed: Cell<bool>,
    has_deferred: Cell<bool>,
    pub(super) installed: RefCell<Option<Rc<Compilation>>>,
    pub(super) queued: RefCell<Option<(Rc<Compilation>, Ticket)>>,
}

impl Unit {
    pub fn new(journal: &Journal, interpreter: Native, eager_thresholds: [u64; 2]) -> Unit {
        let tuning = &journal.options.tuning;
        let [first, full] = if journal.options.jit == Jit::Eager {
            eager_thresholds
        } else {
            [tuning.threshold, tuning.full_threshold]
        };
        let unit = Unit {
            entry: Cell::new(interpreter),
            due: Cell::new(0),
            entrance: DirectCall::default(),
            interpreter: Cell::new(interpreter),
            thresholds: [first, if tuning.tiers { full } else { first }].map(|threshold| threshold.min(NEVER >> 16)),
            urgency: Cell::new(1.0),
            cold_at: Cell::new(Some(0)),
            decayed_at: Cell::new(None),
            failures: Cell::new(0),
            is_given_up: Cell::new(false),
            is_delayed: Cell::new(false),
            has_deferred: Cell::new(false),
            installed: RefCell::default(),
            queued: RefCell::default(),
        };
        unit.restart(journal, interpreter);
        unit
    }

    /// For a unit that has no code yet.
    pub fn restart(&self, journal: &Journal, interpreter: Native) {
        self.set_interpreter(interpreter);
        self.is_given_up.set(journal.options.jit == Jit::Off);
        self.due.set(self.threshold(Tier::Quick) / 4);
    }

    /// For a unit that has no code yet.
    pub fn set_interpreter(&self, interpreter: Native) {
        self.interpreter.set(interpreter);
        self.entry.set(interpreter);
    }

    /// The tier of its code.
    pub fn tier(&self) -> Option<Tier> {
        self.installed.borrow().as_ref().map(|compilation| compilation.tier)
    }

    /// The bytes of its full code.
    pub fn full_size(&self) -> Option<usize> {
        self.installed.borrow().as_ref().filter(|code| code.tier == Tier::Full).map(|code| code.size.get())
    }

    #[inline]
    pub fn threshold(&self, tier: Tier) -> u64 {
        let doublings = (self.failures.get() / FAILURES_PER_DOUBLING).min(16);
        let [quick, full] = self.thresholds;
        let threshold = match tier {
            Tier::Quick => quick,
            Tier::Full => ((full as f64 / f64::from(self.urgency.get())) as u64).max(quick.min(full)),
        };
        if self.is_given_up.get() { NEVER } else { threshold << doublings }
    }

    pub(super) fn set_urgency(&self, urgency: f64) {
        self.urgency.set((urgency as f32).max(1.0));
    }

    pub fn can_improve(&self) -> bool {
        !self.is_given_up.get() && self.tier() < Some(Tier::Full) && self.queued.borrow().is_none()
    }

    /// Whether it has code, or will have soon.
    #[inline]
    pub fn is_under_way(&self) -> bool {
        self.installed.borrow().is_some() || self.queued.borrow().is_some()
    }

    /// Says whether it has let a caller go first before. It does so only once.
    pub fn defer(&self) -> bool {
        self.has_deferred.replace(true)
    }

    pub fn give_up(&self) {
        self.is_given_up.set(true);
        self.due.set(NEVER);
    }

    pub fn set_delayed(&self, is_delayed: bool) {
        self.is_delayed.set(is_delayed);
    }

    /// Its heat at this much work, after the decay that has come due.
    pub(super) fn heat(&self, journal: &Journal, work: u64) -> u64 {
        let (tuning, now) = (&journal.options.tuning, (journal.options.clock)());
        let mut heat = work.saturating_sub(self.cold_at.get().unwrap_or(work));
        let elapsed = now.saturating_sub(self.decayed_at.get().unwrap_or(now)).as_secs_f64();
        if elapsed >= tuning.decay_interval || self.decayed_at.get().is_none() {
            heat = (heat as f64 * 0.5_f64.powf(elapsed / tuning.half_life)) as u64;
            self.decayed_at.set(Some(now));
        }
        self.cold_at.set(Some(work - heat));
        heat
    }

    /// Starts counting afresh, unless there is code.
    pub(super) fn cool(&self) {
        if self.tier().is_none() && !self.is_given_up.get() {
            self.cold_at.set(None);
            self.due.set(0);
        }
    }

    /// The compilation is not to be entered any more. Says whether the unit has failed too often now.
    pub(super) fn lose(&self, compilation: &Compilation, journal: &Journal, is_failure: bool) -> bool {
        let is_it = |other: &Rc<Compilation>| std::ptr::eq(&**other, compilation);
        self.queued.borrow_mut().take_if(|(queued, _)| is_it(queued));
        if self.installed.borrow_mut().take_if(|installed| is_it(installed)).is_some() {
            self.entry.set(self.interpreter.get());
            self.cool();
        }
        self.failures.update(|count| count + u32::from(is_failure));
        let is_hopeless = self.failures.get() >= journal.options.tuning.most_failures;
        if is_hopeless {
            self.give_up();
        }
        is_hopeless
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        let queued = self.queued.get_mut().take().map(|(compilation, _)| compilation);
        queued.iter().chain(&*self.installed.get_mut()).for_each(|compilation| compilation.detach());
    }
}
