//! The memory limit. It counts objects, what they own outside the heap (trees and source text among it), and native
//! stacks with the long lists of arguments that their frames hold.
//!
//! A large object is refused before it is allocated. Small ones are granted in runs that shrink as the limit nears, and
//! the next poll fails if a full collection leaves too much. Such a collection comes whenever half of the room is used
//! up, so garbage does not keep out an object that is smaller than the other half.

use super::{Heap, supply::Supply};
use crate::runtime::Request;
use std::cell::Cell;

/// A run takes at most this share of the room, since every size class has one.
const RUNS_PER_ROOM: usize = 32;
/// A program that has been told of the limit may allocate this much more, to deal with the error.
const GRACE_BYTES: usize = 64 << 10;

#[derive(Default)]
pub struct Limit {
    /// The lesser of the host's and the system's.
    bytes: Cell<Option<usize>>,
    of_host: Cell<Option<usize>>,
    supply: Supply,
    /// A full collection is due above this.
    review_at: Cell<usize>,
    /// What was held when the limit was first found passed.
    passed_at: Cell<Option<usize>>,
    has_refused: Cell<bool>,
    /// The sum of the charges.
    charged: Cell<usize>,
}

/// Counts what a native frame holds outside the heap, until it is dropped.
pub struct Charge<'a>(&'a Limit, usize);

/// How the memory stands after a full collection.
pub enum Verdict {
    Within,
    Over,
    StillGrowing,
}

impl Heap {
    /// Gives the limit before.
    pub fn set_limit(&self, bytes: Option<usize>) -> Option<usize> {
        let before = self.limit.of_host.replace(bytes);
        self.limit.passed_at.set(None);
        self.share_out_room();
        before
    }

    #[inline]
    pub(super) fn is_due_to_ask_system(&self) -> bool {
        self.pacing.total_bytes() > self.limit.supply.due.get()
    }

    /// For a safepoint, since a limit may come of it.
    pub fn ask_system_if_due(&self) {
        if self.is_due_to_ask_system() {
            self.limit.supply.ask(self.held_bytes().max(self.pacing.total_bytes()));
            if self.limit.supply.ceiling.get().is_some() {
                self.share_out_room();
            }
        }
    }

    /// What the limit counts, the garbage among it included.
    pub fn held_bytes(&self) -> usize {
        self.used_bytes() + self.cache_bytes.get() + self.runtime.stacks.bytes() + self.limit.charged.get()
    }

    /// Counts so many bytes, unless they would pass the limit.
    pub fn charge(&self, bytes: usize) -> Option<Charge<'_>> {
        self.has_room(bytes).then(|| {
            self.limit.charged.update(|charged| charged + bytes);
            self.account(0);
            Charge(&self.limit, bytes)
        })
    }

    /// Whether so many more bytes are within the limit. If not, the next poll collects.
    #[inline]
    pub fn has_room(&self, bytes: usize) -> bool {
        self.limit.bytes.get().is_none() || bytes <= self.room() || self.refuse()
    }

    /// Says whether the limit has refused anything since the last full collection.
    pub fn take_refusal(&self) -> bool {
        self.limit.has_refused.take()
    }

    /// Whether the limit calls for a full collection.
    #[inline]
    pub fn is_due_for_review(&self) -> bool {
        self.limit.bytes.get().is_some() && self.held_bytes() > self.limit.review_at.get()
    }

    /// For just after a full collection.
    pub fn judge(&self) -> Verdict {
        let held = self.held_bytes();
        let is_over = self.limit.bytes.get().is_some_and(|limit| held > limit);
        self.limit.passed_at.update(|passed| is_over.then(|| passed.unwrap_or(held)));
        match self.limit.passed_at.get() {
            None => Verdict::Within,
            Some(passed) if held <= passed + GRACE_BYTES => Verdict::Over,
            Some(_) => Verdict::StillGrowing,
        }
    }

    pub(super) fn longest_run(&self) -> usize {
        let longest = self.pacing.longest_run();
        if self.limit.bytes.get().is_none() { longest } else { longest.min(self.room() / RUNS_PER_ROOM + 1) }
    }

    /// Half of the room may be used until the next review.
    pub(super) fn share_out_room(&self) {
        let (stacks, supply) = (&self.runtime.stacks, &self.limit.supply);
        supply.ceiling.get().inspect(|_| supply.ask(self.held_bytes()));
        let limit = self.limit.of_host.get().into_iter().chain(supply.ceiling.get()).min();
        if self.limit.bytes.replace(limit).is_some() != limit.is_some() {
            if limit.is_some() { self.is_unlimited.invalidate() } else { self.is_unlimited.renew() }
        }
        self.limit.has_refused.set(false);
        limit.inspect(|_| self.limit.review_at.set(self.held_bytes() + self.room() / 2));
        stacks.set_allowance(limit.map(|_| stacks.bytes() + self.room()));
    }

    fn room(&self) -> usize {
        self.limit.bytes.get().map_or(usize::MAX, |limit| limit.saturating_sub(self.held_bytes()))
    }

    #[cold]
    fn refuse(&self) -> bool {
        self.limit.has_refused.set(true);
        self.limit.review_at.set(0);
        self.runtime.safepoint.request(Request::Collect as usize);
        false
    }
}

impl Drop for Charge<'_> {
    fn drop(&mut self) {
        self.0.charged.update(|charged| charged - self.1);
    }
}
