//! What tools learn of a running state. The interpreter's check for hooks is also its check for a sample.
#![cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command line has tools"))]

use super::{At, Frame, Request, Site, Vm};
use crate::{
    heap::{Collection, Gc},
    syntax::SyntaxError,
    values::{Origin, Str},
};
use std::{
    cell::{OnceCell, RefCell},
    rc::Rc,
    sync::atomic::Ordering::Relaxed,
    time::{Duration, Instant},
};
use trufa_pe::{Volatile, boundary, graph, in_interpreter};
use trufa_truffle::Place;

/// The bits of [`Watch::attention`].
const HOOKS: usize = 1;
const SAMPLE: usize = 2;

#[derive(Default)]
pub struct Watch {
    /// While it is not zero, the interpreter takes the way of hooks.
    attention: Volatile,
    pub sampler: OnceCell<Rc<dyn Sampler>>,
    /// The last chunk that did not parse.
    pub rejected: RefCell<Option<(Rc<Origin>, SyntaxError)>>,
}

/// A profiler. It may walk stacks, but neither collects nor runs guest code.
pub trait Sampler {
    /// The first chance to see the stack since [`Vm::request_sample`].
    fn sample(&self, at: At, moment: Moment);
    /// As [`Language::place`](trufa_truffle::Language::place).
    fn place(&self, site: &Site, caller: Place) -> Place;
    /// Without a collection, it was an increment of marking.
    fn note_collection(&self, at: At, collection: Option<Collection>, time: Duration);
    fn note_megamorphic(&self, site: &Site, cache: Cache);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// The function that was running is still on the stack.
    Within,
    /// It was compiled, and has returned.
    Return,
}

/// An inline cache that has run out of rows.
pub enum Cache {
    Field(Gc<Str>),
    Call,
}

impl Watch {
    pub(super) fn set_has_hooks(&self, has_hooks: bool) {
        _ = if has_hooks { self.attention.fetch_or(HOOKS, Relaxed) } else { self.attention.fetch_and(!HOOKS, Relaxed) };
    }

    pub fn note_megamorphic(&self, site: &Site, cache: Cache) {
        self.sampler.get().inspect(|sampler| sampler.note_megamorphic(site, cache));
    }
}

impl Vm {
    /// It touches only atomics, so a signal handler may call it.
    pub fn request_sample(&self) {
        self.watch.attention.fetch_or(SAMPLE, Relaxed);
        self.runtime.safepoint.request(Request::Sample as usize);
    }
}

#[graph]
impl Vm {
    /// Whether there is neither a hook nor, in the interpreter, a sample to take. Compiled code is sampled at its polls.
    #[inline(always)]
    pub fn is_unwatched(&self) -> bool {
        if in_interpreter() { self.watch.attention.get() == 0 } else { self.has_no_hooks.holds() }
    }
}

#[graph]
impl Site {
    /// Marks the frame with this site, and says whether there are no hooks. A sample that is due is taken first, so
    /// that it shows the code that has just run.
    #[inline(always)]
    pub(super) fn reach(&self, frame: Frame) -> bool {
        if !in_interpreter() {
            frame.mark(self);
        }
        let is_unhooked = is_unhooked(frame);
        if in_interpreter() {
            frame.mark(self);
        }
        is_unhooked
    }
}

/// Takes a sample that is due, and says whether there are no hooks.
#[graph]
#[inline(always)]
pub(super) fn is_unhooked(frame: Frame) -> bool {
    frame.context().is_unwatched() || (in_interpreter() && attend(frame))
}

#[boundary(allocates)]
#[cold]
#[inline(never)]
fn attend(frame: Frame) -> bool {
    frame.last_site().inspect(|site| site.at(frame).sample(Moment::Within));
    frame.context().has_no_hooks.holds()
}

impl At {
    /// Takes a sample, if one is due.
    #[inline]
    pub(super) fn sample(self, moment: Moment) {
        let watch = &self.vm.watch;
        if watch.attention.get() & SAMPLE != 0 {
            self.vm.runtime.safepoint.withdraw(Request::Sample as usize);
            watch.attention.fetch_and(!SAMPLE, Relaxed);
            watch.sampler.get().inspect(|sampler| sampler.sample(self, moment));
        }
    }

    /// Tells the sampler of the time that `collect` takes.
    pub(super) fn timing_collection<R>(self, collection: Option<Collection>, collect: impl FnOnce() -> R) -> R {
        let Some(sampler) = self.vm.watch.sampler.get() else { return collect() };
        self.sample(Moment::Within);
        let (start, result) = (Instant::now(), collect());
        sampler.note_collection(self, collection, start.elapsed());
        result
    }
}
