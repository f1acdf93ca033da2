//! When to collect, and how much.

use super::Collection;
use std::{
    cell::Cell,
    time::{Duration, Instant},
};
use trufa_pe::graph;
use trufa_truffle::Thinning;

/// The least allocation between two collections. It stays in the last-level cache, and gives most objects time to die.
const SMALLEST_NURSERY: usize = 2 << 20;
const LARGEST_NURSERY: usize = 8 << 20;
/// The nursery is this many times what the last minor collection kept, so that survivors get time to die.
const NURSERY_PER_SURVIVOR: usize = 8;
/// It is also this many bytes for each word that had to be scanned, so that deep stacks and large old tables cost a
/// bounded share of the time.
const NURSERY_PER_WORD: usize = 16;
/// Old objects are left alone until there are this many bytes of them.
const SMALLEST_OLD_LIMIT: usize = 2 << 20;
/// With more old bytes than this, they are marked in increments. All at once, they would take a few milliseconds.
pub(super) const MOST_MARKED_AT_ONCE: usize = 24 << 20;
/// A program that may wait for a finalizer gets a full collection after allocating this many times the heap's size.
const ALLOCATION_PER_FULL_COLLECTION: usize = 8;
/// Under stress, an interval counts in units of this many bytes, and one collection in so many is full.
const STRESS_BYTES: usize = 16;
const STRESS_FULL_EVERY: u64 = 4;
/// Stress skips so many collections after the first finalizer is set. A script too short to reach a collection may
/// count on its finalizers waiting for the exit.
const STRESS_GRACE: u32 = 64;

pub struct Pacing {
    old_bytes: Cell<usize>,
    young_bytes: Cell<usize>,
    /// What compiled code would have allocated since the last collection.
    pretended_bytes: Cell<usize>,
    nursery: Cell<usize>,
    old_limit: Cell<usize>,
    bytes_since_full: Cell<usize>,
    collections: Cell<u64>,
    longest_pause: Cell<Duration>,
    stress: Option<Thinning>,
    /// What is left of the grace, once it has begun.
    grace: Cell<Option<u32>>,
    /// A full collection starts when the old objects have grown to this percentage of what the last one kept.
    pub pause: Cell<usize>,
    /// `collectgarbage("stop")` is in force.
    pub is_stopped: Cell<bool>,
}

#[graph]
impl Pacing {
    /// Counts an allocation that may be optimized away. Says whether a collection is due.
    #[inline(always)]
    pub(super) fn pretend(&self, bytes: usize) -> bool {
        self.pretended_bytes.set(self.pretended_bytes.get() + bytes);
        self.pretended_bytes.get() > LARGEST_NURSERY
    }
}

impl Pacing {
    pub(super) fn new(is_stressed: bool) -> Pacing {
        Pacing {
            old_bytes: Cell::new(0),
            young_bytes: Cell::new(0),
            pretended_bytes: Cell::new(0),
            nursery: Cell::new(if is_stressed { STRESS_BYTES } else { SMALLEST_NURSERY }),
            old_limit: Cell::new(SMALLEST_OLD_LIMIT),
            bytes_since_full: Cell::new(0),
            collections: Cell::new(0),
            longest_pause: Cell::default(),
            stress: is_stressed.then(Thinning::default),
            grace: Cell::new(None),
            pause: Cell::new(200),
            is_stopped: Cell::new(false),
        }
    }

    pub fn collections(&self) -> u64 {
        self.collections.get()
    }

    pub fn longest_pause(&self) -> Duration {
        self.longest_pause.get()
    }

    /// Runs a collection or an increment.
    pub(super) fn pausing<R>(&self, work: impl FnOnce() -> R) -> R {
        let (started, result) = (Instant::now(), work());
        self.longest_pause.update(|longest| longest.max(started.elapsed()));
        result
    }

    pub(super) fn is_stressed(&self) -> bool {
        self.stress.is_some()
    }

    pub(super) fn note_finalizer(&self) {
        self.grace.set(self.grace.get().or(self.is_stressed().then_some(STRESS_GRACE)));
    }

    pub(super) fn old_bytes(&self) -> usize {
        self.old_bytes.get()
    }

    pub(super) fn total_bytes(&self) -> usize {
        self.old_bytes.get() + self.young_bytes.get()
    }

    /// Runs are counted as they are handed out, so none may be longer than the nursery.
    pub(super) fn longest_run(&self) -> usize {
        self.nursery.get()
    }

    /// Says whether a collection is due.
    pub(super) fn allocate(&self, bytes: usize) -> bool {
        self.young_bytes.set(self.young_bytes.get() + bytes);
        self.young_bytes.get() > self.nursery.get() && !self.is_stopped.get()
    }

    /// Says whether a collection is due.
    pub(super) fn grow_old(&self, bytes: usize) -> bool {
        self.old_bytes.update(|old| old + bytes);
        self.old_bytes.get() > self.old_limit.get()
    }

    /// The collection that is due, unless the collector is stopped.
    pub fn due(&self, is_observed: bool) -> Option<Collection> {
        if let Some(left @ 1..) = self.grace.get().filter(|_| self.young_bytes.get() < SMALLEST_NURSERY) {
            self.grace.set(Some(left - 1));
            return None;
        }
        self.bytes_since_full.update(|bytes| bytes + self.pretended_bytes.take());
        let has_waited =
            is_observed && self.bytes_since_full.get() > ALLOCATION_PER_FULL_COLLECTION * self.old_bytes.get();
        let is_stressed = self.is_stressed() && self.collections.get().is_multiple_of(STRESS_FULL_EVERY);
        let is_full = self.old_bytes.get() > self.old_limit.get() || has_waited || is_stressed;
        (!self.is_stopped.get()).then_some(if is_full { Collection::Full } else { Collection::Minor })
    }

    /// Whether a full collection that is due should be prepared in increments. Under stress, every other one is.
    pub(super) fn wants_increments(&self) -> bool {
        self.old_bytes.get() > MOST_MARKED_AT_ONCE
            || (self.is_stressed() && self.collections.get().is_multiple_of(2 * STRESS_FULL_EVERY))
    }

    /// Between increments, a collection has marking of theirs to do too. Unless roots are many, it gets little of its own.
    pub(super) fn shrink_nursery(&self, scanned: usize) {
        self.nursery.update(|bytes| bytes.min(SMALLEST_NURSERY.max(NURSERY_PER_WORD * scanned)));
    }

    /// Whether the heap has grown so far during the increments that they are to be finished at once.
    pub(super) fn is_overdue(&self) -> bool {
        self.old_bytes.get() / 2 > self.old_limit.get().max(MOST_MARKED_AT_ONCE)
    }

    /// The collection that `collectgarbage("step")` makes, given the work that it was asked for.
    pub(super) fn step(&self, bytes: usize) -> Collection {
        self.bytes_since_full
            .update(|before| before.saturating_add(bytes.saturating_mul(ALLOCATION_PER_FULL_COLLECTION)));
        let is_full = self.bytes_since_full.get() >= ALLOCATION_PER_FULL_COLLECTION * self.old_bytes.get();
        if is_full || self.old_bytes.get() > self.old_limit.get() { Collection::Full } else { Collection::Minor }
    }

    /// `survivors` are the bytes that became or stayed old, and `scanned` the words of roots and remembered objects.
    /// Of those that a full collection keeps, `unexamined` were promoted during its increments.
    /// Gives the bytes that the heap may grow by before the next full collection.
    pub(super) fn finish(&self, collection: Collection, survivors: usize, unexamined: usize, scanned: usize) -> usize {
        self.collections.update(|count| count + 1);
        self.bytes_since_full.update(|bytes| bytes.saturating_add(self.young_bytes.take()));
        if collection == Collection::Full {
            self.old_bytes.set(survivors);
            let growth = survivors.saturating_sub(unexamined) / 100 * self.pause.get().saturating_sub(100);
            self.old_limit.set((survivors + growth - unexamined.min(growth / 2)).max(SMALLEST_OLD_LIMIT));
            self.bytes_since_full.set(0);
        } else {
            self.old_bytes.update(|bytes| bytes + survivors);
            let wanted = (NURSERY_PER_SURVIVOR * survivors)
                .max(self.nursery.get() * 3 / 4)
                .clamp(SMALLEST_NURSERY, LARGEST_NURSERY);
            self.nursery.set(wanted.max(NURSERY_PER_WORD * scanned));
        }
        if let Some(stress) = &self.stress {
            self.nursery.set(
                STRESS_BYTES.saturating_mul(stress.next_interval() as usize).min(LARGEST_NURSERY)
                    + self.old_bytes.get() / 8 * usize::from(self.old_bytes.get() > SMALLEST_OLD_LIMIT),
            );
        }
        self.old_limit.get().saturating_sub(self.old_bytes.get()) + self.nursery.get()
    }
}
