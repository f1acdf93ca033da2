//! What a poll stops for: collections, the finalizers that they bring due, signals and limits.

use super::{At, Event, Frame, Moment, Outcome, Site, Unwind, Vm, results::Buffer};
use crate::heap::{Collection, Header};
use trufa_pe::{Flat, graph, transfer_to_interpreter};

/// The bits of the safepoint's requests.
#[derive(Clone, Copy)]
pub enum Request {
    Collect = 1,
    /// Raises `interrupted!`.
    Signal = 2,
    /// Looks at the deadline.
    Review = 4,
    /// Starts a halt.
    Interrupt = 8,
    /// Shows the stack to the profiler.
    Sample = 16,
}

/// What a poll has done.
#[derive(Clone, Copy, PartialEq, Flat)]
enum Served {
    /// Nothing that Lua code could notice.
    Quietly,
    Visibly,
    WithError,
}

#[graph]
impl Site {
    /// The poll at a back edge.
    ///
    /// Compiled code keeps what it knows of memory across this, and so must leave if anything there has changed.
    #[inline(always)]
    pub fn poll(&self, frame: Frame) -> Outcome<()> {
        if frame.context().runtime.safepoint.is_requested() {
            let served = self.at(frame).serve_at_back_edge();
            if served != Served::Quietly {
                transfer_to_interpreter();
                if served == Served::WithError {
                    return Err(Unwind);
                }
            }
        }
        Ok(())
    }
}

#[graph]
impl At {
    /// A full collection moves the buffer of results.
    #[boundary(writes(Header, Buffer), invalidates, cold)]
    #[cold]
    #[inline(never)]
    fn serve_at_back_edge(self) -> Served {
        match self.serve_requests() {
            Ok(false) => Served::Quietly,
            Ok(true) => Served::Visibly,
            Err(Unwind) => Served::WithError,
        }
    }
}

impl At {
    /// Says whether Lua code could notice.
    pub(super) fn serve_requests(self) -> Outcome<bool> {
        self.vm.check_limits()?;
        let (heap, requests) = (self.vm.heap, self.vm.runtime.safepoint.take_requests());
        self.sample(Moment::Within);
        if requests & (Request::Review as usize | Request::Interrupt as usize) != 0 {
            self.vm.review_limits(requests)?;
        }
        let due = heap.pacing.due(!heap.is_unobserved.holds()).filter(|_| requests & Request::Collect as usize != 0);
        let is_full = self.vm.runtime.wants_reclaiming();
        let is_visible = if heap.is_due_for_review() {
            self.enforce_memory_limit()?
        } else {
            due.is_some_and(|due| self.collect(if is_full { Collection::Full } else { due }))
        };
        self.vm.check_limits()?;
        if requests & Request::Signal as usize != 0 {
            return Err(self.throw(self.vm.string("interrupted!").into()));
        }
        Ok(is_visible)
    }

    /// Collects, and runs the finalizers that are due. Says whether Lua code could notice.
    pub fn collect(self, collection: Collection) -> bool {
        self.timing_collection(collection, || self.vm.heap.collect(self, collection)) | self.run_finalizers()
    }

    /// Runs every finalizer, as the state closes. Objects that they mark for finalization are not finalized.
    pub fn finalize_all(self) {
        if !self.vm.shutdown.has_doomed_objects.replace(true) {
            self.vm.heap.doom_finalizable();
        }
        self.vm.heap.pacing.is_stopped.set(true);
        self.vm.is_finalizing.set(false);
        self.run_finalizers();
    }

    /// Says whether there were any. A halt leaves the rest due.
    fn run_finalizers(self) -> bool {
        let (vm, mut has_run) = (self.vm, false);
        if vm.is_finalizing.replace(true) {
            return false;
        }
        while vm.halt().is_none()
            && let Some(object) = vm.heap.next_to_finalize()
        {
            has_run = true;
            let finalizer = vm.metamethod(object, Event::Collect);
            let finalize = |at: At| at.without_hooks(|| at.call_fenced(finalizer, &mut [object]));
            if !finalizer.is_nil()
                && let Err(unwind) = self.nested(&vm.hidden_sites.finalizer, &[], finalize)
                && let Ok(error) = vm.catch(unwind)
            {
                let message = error.as_string().map_or(&b"error object is not a string"[..], |message| message.bytes());
                [&b"error in __gc ("[..], message].into_iter().for_each(|piece| vm.warn(piece, true));
                vm.warn(b")", false);
            }
        }
        vm.is_finalizing.set(false);
        has_run
    }
}

impl Vm {
    /// Whether a finalizer is running.
    pub fn is_finalizing(&self) -> bool {
        self.is_finalizing.get()
    }

    /// One piece of a warning, for standard error. A whole warning that starts with `@` is a command.
    pub fn warn(&self, piece: &[u8], is_continued: bool) {
        let (mut is_on, continues) = self.warnings.get();
        if !continues && !is_continued && piece.starts_with(b"@") {
            is_on = piece == b"@on" || (is_on && piece != b"@off");
        } else if is_on {
            let (before, after) = (if continues { "" } else { "Lua warning: " }, if is_continued { "" } else { "\n" });
            let mut stream = self.streams.error.borrow_mut();
            _ = stream.write(&[before.as_bytes(), piece, after.as_bytes()].concat()).and_then(|()| stream.flush());
        }
        self.warnings.set((is_on, is_continued));
    }
}
