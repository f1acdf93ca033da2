//! Marking a large heap in increments, so that no pause grows with the number of its objects.
//!
//! Minor collections go on meanwhile, and need the marks. So an old object has a second bit, *seen*. Each increment
//! takes objects from the *gray* list, sees them, and adds what they refer to.
//!
//! The generational barrier keeps this sound. Whatever gains a reference is scanned by the next minor collection, as are
//! the roots. That collection adds the unseen old objects that it meets to the list, and what it promotes counts as seen.
//! Once the list is empty, a full collection takes the seen bits for its marks, and has little left to do.

use super::{Collection, Gc, Header, Heap, Kind, Marker, marker::Mode, pacing::MOST_MARKED_AT_ONCE};
use crate::{runtime::Vm, tables::Table};
use hashbrown::HashSet;
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};

/// An increment follows this much allocation, and takes a millisecond or two.
const BYTES_PER_INCREMENT: usize = 512 << 10;
/// A step that the program asks for is worth at least this much, since it pays for a minor collection too.
const LEAST_STEP_BYTES: usize = 256 << 10;
/// An object is visited for so many bytes allocated. Objects are larger, so marking is faster than allocating.
const BYTES_PER_VISIT: usize = 12;
const MOST_VISITS: usize = 2 * BYTES_PER_INCREMENT / BYTES_PER_VISIT;
/// What walking a coroutine's stack is taken to cost.
const VISITS_PER_COROUTINE: usize = 64;
/// The headers of so many objects are read together, so that their cache misses overlap.
const BATCH: usize = 32;

#[derive(Default)]
pub struct Increments {
    marking: RefCell<Option<Marking>>,
    /// While marking, the bytes allocated since the last increment.
    owed: Cell<Option<usize>>,
}

#[derive(Default)]
pub(super) struct Marking {
    /// Old objects, which stay where they are until the full collection.
    pub gray: Vec<Gc<Header>>,
    /// Their weak references have been left to that.
    pub weak_tables: HashSet<Gc<Table>>,
    pub has_roots: bool,
    /// The bytes that have been promoted meanwhile, and so will survive whether or not they are alive.
    pub promoted: usize,
    /// A coroutine has been left to the next minor collection.
    pub has_deferred: bool,
    /// The full collection that comes next is to finish this. Any other must be exact, and starts afresh.
    pub is_due: bool,
}

impl Increments {
    /// Counts bytes that have been allocated. Says whether an increment is due.
    pub(super) fn owe(&self, bytes: usize) -> bool {
        self.owed.update(|owed| owed.map(|owed| owed.saturating_add(bytes)));
        self.owed.get() >= Some(BYTES_PER_INCREMENT)
    }

    pub(super) fn take(&self) -> Option<Marking> {
        self.owed.set(None);
        self.marking.take()
    }

    /// Goes on with what a marker has found.
    pub(super) fn resume(&self, mut marking: Marking, marker: &mut Marker) {
        marking.gray = std::mem::take(&mut marker.gray);
        marking.weak_tables.extend(marker.weak.tables());
        if marker.mode == Mode::Shading {
            (marking.has_roots, marking.has_deferred) = (true, false);
        }
        marking.is_due = false;
        self.marking.replace(Some(marking));
        self.owed.set(Some(0));
    }
}

impl Heap {
    /// The collection to make in place of the one that is due. If the heap is large, a full one is put off until the
    /// increments have done its work.
    pub fn plan(&self, vm: &'static Vm, due: Collection) -> Collection {
        self.mark_increment(vm);
        match &mut *self.increments.marking.borrow_mut() {
            Some(marking) => {
                marking.is_due =
                    (marking.gray.is_empty() && marking.has_roots && !marking.has_deferred) || self.pacing.is_overdue();
                if marking.is_due { Collection::Full } else { Collection::Minor }
            }
            idle if due == Collection::Full && self.pacing.wants_increments() => {
                *idle = Some(Marking::default());
                Collection::Minor
            }
            None => due,
        }
    }

    /// The collection for `collectgarbage("step")`, which is to do as much as if so many bytes had been allocated.
    pub fn plan_step(&self, vm: &'static Vm, bytes: usize) -> Collection {
        let due = self.pacing.step(bytes);
        if self.pacing.old_bytes() <= bytes.max(MOST_MARKED_AT_ONCE) {
            return due;
        }
        self.increments.owe(bytes.max(LEAST_STEP_BYTES));
        self.plan(vm, due)
    }

    /// Does the marking that is owed. It moves, frees and allocates nothing.
    pub fn mark_increment(&self, vm: &'static Vm) {
        let visits = (self.increments.owed.get().unwrap_or(0) / BYTES_PER_VISIT).clamp(1, MOST_VISITS);
        if let Some(marking) = self.increments.take() {
            self.pacing.pausing(|| self.visit(vm, marking, visits));
        }
    }

    fn visit(&self, vm: &'static Vm, mut marking: Marking, mut visits: usize) {
        let mut marker = Marker::new(vm, Collection::Full);
        (marker.mode, marker.gray) = (Mode::Increment, std::mem::take(&mut marking.gray));
        while visits > 0 && !marker.gray.is_empty() {
            let mut batch = SmallVec::<[Gc<Header>; BATCH]>::new();
            let first = marker.gray.len().saturating_sub(BATCH);
            visits = visits.saturating_sub(marker.gray.len() - first);
            // A loop with no branch fetches them.
            std::hint::black_box(marker.gray[first..].iter().fold(false, |any, object| any | object.is_watched()));
            for object in marker.gray.drain(first..) {
                // One that is not watched has no references, or is remembered and so will be scanned anyway.
                if object.is_marked() && !object.see() && object.is_watched() {
                    batch.push(object);
                }
            }
            for object in batch {
                if object.kind() == Kind::Coroutine {
                    self.remember(&object);
                    (marking.has_deferred, visits) = (true, visits.saturating_sub(VISITS_PER_COROUTINE));
                } else {
                    marker.scan(object);
                }
            }
        }
        self.increments.resume(marking, &mut marker);
    }

    /// The seen objects have just become the marked ones. Scans those that may refer to others.
    pub(super) fn finish_marking(&self, marking: Marking, remembered: Vec<Gc<Header>>, marker: &mut Marker) {
        let mut suspects = remembered;
        suspects.extend(marking.weak_tables.into_iter().map(Gc::erased));
        // Trees and shapes take in objects that were born old without a barrier.
        self.owners.each_suspect(Collection::Full, |(object, _)| {
            suspects
                .extend((!matches!(object.kind(), Kind::Coroutine | Kind::Userdata | Kind::Buffer)).then_some(*object));
        });
        suspects.retain(|object| object.is_marked());
        suspects.into_iter().for_each(|object| marker.scan(object));
        marking.gray.into_iter().for_each(|object| marker.object(object));
    }
}
