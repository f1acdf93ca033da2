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
    /// Marks a little more of a large heap.
    Mark = 32,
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
        let requests = self.vm.runtime.safepoint.take_requests();
        self.sample(Moment::Within);
        if requests & Request::Mark as usize != 0 {
            self.timing_collection(None, || self.vm.heap.mark_increment(self.vm));
        }
        if requests & (Request::Review as usize | Request::Interrupt as usize) != 0 {
            self.vm.review_limits(requests)?;
        }
        let is_visible = self.collect_if_due(requests & Request::Collect as usize != 0)?;
        self.vm.check_limits()?;
        if requests & Request::Signal as usize != 0 {
            return Err(self.throw(self.vm.string("interrupted!").into()));
        }
        Ok(is_visible)
    }

    /// Says whether Lua code could notice.
    pub fn collect_if_due(self, is_requested: bool) -> Outcome<bool> {
        let heap = self.vm.heap;
        heap.ask_system_if_due();
        let due = heap.pacing.due(!heap.is_unobserved.holds()).filter(|_| is_requested);
        if heap.is_due_for_review() {
            return self.enforce_memory_limit();
        }
        Ok(due.is_some_and(|due| {
            self.collect(if self.vm.runtime.wants_reclaiming() { Collection::Full } else { heap.plan(self.vm, due) })
        }))
    }

    /// Collects, and runs the finalizers that are due. Says whether Lua code could notice.
    pub fn collect(self, collection: Collection) -> bool {
        self.collect_and_finalize(collection, false)
    }

    /// The same in full, for a program or a host that has asked.
    pub fn collect_on_demand(self) {
        self.collect_and_finalize(Collection::Full, true);
    }

    fn collect_and_finalize(self, collection: Collection, is_demanded: bool) -> bool {
        let host = self.vm.host.get();
        host.filter(|_| collection == Collection::Full).inspect(|host| host.prepare_full_collection(self));
        self.timing_collection(Some(collection), || self.vm.heap.collect(self, collection, is_demanded))
            | host.is_some_and(|host| host.finish_collection(self))
            | self.run_finalizers()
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
                self.warn(&[b"error in __gc (", message, b")"].concat(), false);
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
}
