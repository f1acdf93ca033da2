//! Limits on time and memory, and interrupts from other threads.
//!
//! Each is a request at the safepoint, so an armed limit costs running code nothing. A *halt* unwinds past every
//! `pcall`, message handler and closing method. It renews its request until the host ends it, so whatever swallows it
//! is halted again at its next poll.
//!
//! Native code that can run long calls [`Vm::check_limits`], and [`Vm::reserve`] before it allocates outside the heap.
//! If guest code runs while it holds that memory, it calls [`Vm::charge`] instead.

use super::{At, Cause, Outcome, Request, Unwind, Vm};
use crate::{
    heap::{Charge, Collection, Verdict},
    text::Watch,
};
use std::{
    cell::Cell,
    time::{Duration, Instant},
};
use trufa_pe::{boundary, graph};

/// Why Lua code is stopped for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    TimeLimit,
    Interrupt,
    /// The program has caught the error of the memory limit, and has gone on allocating.
    MemoryLimit,
    /// A host's function has panicked.
    Panic,
}

#[derive(Default)]
pub struct Limits {
    /// What each [`Vm::start_clock`] allows.
    pub time: Cell<Option<Duration>>,
    pub refuses_dumps: Cell<bool>,
    deadline: Cell<Option<Instant>>,
    last_deadline: Cell<Option<Instant>>,
    /// When the earliest alarm rings. It only makes the state look at the clock, so it may well be an earlier call's.
    alarm: Cell<Option<Instant>>,
    halt: Cell<Option<Halt>>,
}

/// The requests that [`Vm::check_limits`] serves.
const REQUESTS: usize = Request::Review as usize | Request::Interrupt as usize;
/// A native frame is about as large, and is counted with its stack.
const LARGEST_UNCHARGED: usize = 512;

impl Halt {
    pub fn message(self) -> &'static str {
        match self {
            Halt::TimeLimit => "time limit exceeded",
            Halt::Interrupt => "interrupted!",
            Halt::MemoryLimit => "not enough memory",
            Halt::Panic => "a Rust function has panicked",
        }
    }
}

impl Vm {
    /// Fails if time is up or the host has interrupted. It neither collects nor runs guest code, and costs one load.
    #[inline]
    pub fn check_limits(&self) -> Outcome<()> {
        match self.runtime.safepoint.withdraw(REQUESTS) {
            0 => Ok(()),
            requests => self.review_limits(requests),
        }
    }

    /// Fails with "not enough memory" if so many more bytes would pass the memory limit. It counts nothing.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Outcome<()> {
        if self.heap.has_room(bytes) { Ok(()) } else { Err(self.out_of_memory()) }
    }

    /// As [`Vm::reserve`], and the bytes count until the result is dropped.
    #[inline]
    pub fn charge(&self, bytes: usize) -> Outcome<Option<Charge<'static>>> {
        (bytes > LARGEST_UNCHARGED).then(|| self.heap.charge(bytes).ok_or_else(|| self.out_of_memory())).transpose()
    }

    /// Whether a buffer outside the heap may grow to so many bytes. If not, [`Vm::out_of_memory`] gives the error.
    #[inline]
    pub fn permits(&self, bytes: usize) -> bool {
        self.check_limits().is_ok() && self.heap.has_room(bytes)
    }

    /// The time limit counts from now, less what has been spent of it.
    #[inline]
    pub fn start_clock(&self, spent: Duration) {
        if self.limits.time.get().is_some() || self.limits.deadline.get().is_some() {
            self.set_deadline(spent);
        }
    }

    /// What the host does between two calls has no deadline.
    #[inline]
    pub fn stop_clock(&self) {
        self.limits.last_deadline.set(self.limits.deadline.take());
    }

    /// Goes back to the deadline of the call that has just ended.
    pub fn resume_clock(&self) {
        self.limits.deadline.set(self.limits.last_deadline.get());
        self.runtime.safepoint.request(Request::Review as usize);
    }

    /// The halt that is under way.
    #[inline]
    pub fn halt(&self) -> Option<Halt> {
        self.limits.halt.get()
    }

    /// Starts a halt, or goes on with the one under way.
    #[cold]
    pub fn start_halt(&self, halt: Halt) -> Unwind {
        let halt = self.halt().unwrap_or(halt);
        self.limits.halt.set(Some(halt));
        self.runtime.safepoint.request(Request::Review as usize);
        self.unwind(Cause::Halt, self.string(halt.message()).into())
    }

    /// Lets Lua code run again, once the halt has unwound all that it is meant for.
    pub fn end_halt(&self) -> Option<Halt> {
        self.limits.halt.take()
    }

    #[cold]
    pub(super) fn review_limits(&self, requests: usize) -> Outcome<()> {
        let (limits, now) = (&self.limits, Instant::now());
        limits.alarm.update(|alarm| alarm.filter(|alarm| *alarm > now));
        let is_interrupted = requests & Request::Interrupt as usize != 0;
        let is_late = limits.deadline.get().is_some_and(|deadline| deadline <= now) || !self.set_alarm();
        match self.halt().or(is_interrupted.then_some(Halt::Interrupt)).or(is_late.then_some(Halt::TimeLimit)) {
            Some(halt) => Err(self.start_halt(halt)),
            None => Ok(()),
        }
    }

    fn set_deadline(&self, spent: Duration) {
        self.limits
            .deadline
            .set(self.limits.time.get().and_then(|time| Instant::now().checked_add(time.saturating_sub(spent))));
        if !self.set_alarm() {
            self.runtime.safepoint.request(Request::Review as usize);
        }
    }

    /// Says whether one will ring by the deadline. A limit that nothing can watch counts as passed.
    fn set_alarm(&self) -> bool {
        let limits = &self.limits;
        let is_needed = |deadline: &Instant| limits.alarm.get().is_none_or(|alarm| alarm > *deadline);
        let Some(deadline) = limits.deadline.get().filter(is_needed) else { return true };
        let is_set = self.runtime.remote().request_at(deadline, Request::Review as usize).is_ok();
        limits.alarm.set(is_set.then_some(deadline));
        is_set
    }
}

#[graph]
impl Watch for &'static Vm {
    #[inline(always)]
    fn is_over(self) -> bool {
        self.runtime.safepoint.is_any_requested(REQUESTS) && is_halted(self)
    }
}

#[boundary(reads, cold)]
#[cold]
#[inline(never)]
fn is_halted(vm: &Vm) -> bool {
    vm.check_limits().is_err()
}

impl At {
    /// Makes a full collection, and fails if what is left passes the memory limit. Says whether Lua code could notice.
    pub(super) fn enforce_memory_limit(self) -> Outcome<bool> {
        let is_visible = self.collect(Collection::Full);
        match self.vm.heap.judge() {
            Verdict::Within => Ok(is_visible),
            Verdict::Over => Err(self.vm.out_of_memory()),
            Verdict::StillGrowing => Err(self.vm.start_halt(Halt::MemoryLimit)),
        }
    }

    /// Collects if the memory limit has just refused something.
    pub fn make_room(self) -> Outcome<()> {
        if self.vm.heap.take_refusal() { self.enforce_memory_limit().map(drop) } else { Ok(()) }
    }

    /// If the memory limit refuses `run`, makes a full collection and runs it again. What `run` uses must be in frames,
    /// and it must change nothing when it fails.
    pub fn retrying<T>(self, mut run: impl FnMut() -> Outcome<T>) -> Outcome<T> {
        match run() {
            Err(Unwind) if self.vm.heap.take_refusal() => self.enforce_memory_limit().and_then(|_| run()),
            outcome => outcome,
        }
    }
}
