//! The receivers that a site has met, each with what was looked up for it.
#![allow(unsafe_code, reason = "the rows are an owned list that graph code can follow")]

use crate::counting::Counter;
use std::{
    cmp::Reverse,
    fmt::{Debug, Formatter},
};
use trufa_pe::{Final, Scalar, deoptimize, graph, in_interpreter};

/// Compiled code tests the rows from the likeliest on, and goes on separately for each, with its entry a constant.
///
/// A row is never cleared. The guest keeps its key alive for as long as the tree.
pub struct InlineCache<Key: Scalar + 'static, Entry: 'static> {
    first: Final<Option<&'static Row<Key, Entry>>>,
    is_megamorphic: Final<bool>,
    /// Receivers that have found no row since it has been megamorphic.
    rest: Counter,
}

struct Row<Key: Scalar + 'static, Entry: 'static> {
    key: Key,
    entry: Entry,
    hits: Counter,
    next: Final<Option<&'static Row<Key, Entry>>>,
}

/// A cache's counts at one moment.
#[derive(Debug)]
pub struct Snapshot<Key> {
    /// Each key with its probability, likeliest first. What the sum lacks of one belongs to the other receivers.
    pub rows: Vec<(Key, f64)>,
    /// How many receivers the site has met, unless they are more than it has rows for.
    pub morphism: Option<usize>,
}

#[graph]
impl<Key: Scalar + PartialEq + 'static, Entry: 'static> InlineCache<Key, Entry> {
    /// The entry for this key. Only the interpreter counts.
    #[explode]
    #[inline(always)]
    pub fn find(&self, key: Key) -> Option<&Entry> {
        let mut next = if in_interpreter() { self.first.get() } else { self.likeliest() };
        while let Some(row) = next {
            if row.key == key {
                if in_interpreter() {
                    row.hits.add(1);
                }
                return Some(&row.entry);
            }
            next = row.next.get();
        }
        None
    }

    /// Puts the rows in order. Code that tests them in another is as right.
    #[boundary(stable)]
    fn likeliest(&self) -> Option<&'static Row<Key, Entry>> {
        if !self.rows().is_sorted_by_key(|row| Reverse(row.hits.get())) {
            self.sorted_rows()
                .into_iter()
                .fold(&self.first, |link, row| {
                    link.set(Some(row));
                    &row.next
                })
                .set(None);
        }
        self.first.get()
    }

    /// Call it after a miss. If there may be room for another row, it deoptimizes and says so.
    #[inline(always)]
    pub fn may_grow(&self) -> bool {
        if self.is_megamorphic.get() {
            if in_interpreter() {
                self.rest.add(1);
            }
            return false;
        }
        deoptimize();
        true
    }
}

impl<Key: Scalar, Entry> InlineCache<Key, Entry> {
    /// Adds a row, unless there are `most` already. Then the site is megamorphic from now on.
    pub fn add(&self, key: Key, most: usize, entry: impl FnOnce() -> Entry) -> Option<&Entry> {
        if self.rows().count() >= most {
            self.is_megamorphic.set(true);
            return None;
        }
        let row = Box::leak(Box::new(Row { key, entry: entry(), hits: Counter::default(), next: Final::new(None) }));
        row.hits.add(1);
        self.rows().last().map_or(&self.first, |last| &last.next).set(Some(row));
        Some(&row.entry)
    }

    /// Whether it has a row at all.
    pub fn is_empty(&self) -> bool {
        self.first.get().is_none()
    }

    /// Its counts now.
    pub fn snapshot(&self) -> Snapshot<Key> {
        let total = (self.rest.get() + self.rows().map(|row| row.hits.get()).sum::<u64>()) as f64;
        let rows: Vec<_> = self.sorted_rows().iter().map(|row| (row.key, row.hits.get() as f64 / total)).collect();
        Snapshot { morphism: (!self.is_megamorphic.get()).then_some(rows.len()), rows }
    }

    fn sorted_rows(&self) -> Vec<&'static Row<Key, Entry>> {
        let mut rows: Vec<_> = self.rows().collect();
        rows.sort_by_key(|row| Reverse(row.hits.get()));
        rows
    }

    fn rows(&self) -> impl Iterator<Item = &'static Row<Key, Entry>> + use<Key, Entry> {
        std::iter::successors(self.first.get(), |row| row.next.get())
    }
}

impl<Key: Scalar, Entry> Default for InlineCache<Key, Entry> {
    fn default() -> Self {
        InlineCache { first: Final::new(None), is_megamorphic: Final::new(false), rest: Counter::default() }
    }
}

impl<Key: Scalar, Entry> Drop for InlineCache<Key, Entry> {
    fn drop(&mut self) {
        for row in self.rows() {
            // SAFETY: `add` leaked the row, and the iterator has already read its link.
            drop(unsafe { Box::from_raw(std::ptr::from_ref(row).cast_mut()) });
        }
    }
}

impl<Key: Scalar, Entry> Debug for InlineCache<Key, Entry> {
    fn fmt(&self, formatter: &mut Formatter) -> std::fmt::Result {
        let Snapshot { rows, morphism } = self.snapshot();
        let shares: Vec<String> = rows.iter().map(|(_, probability)| format!("{:.0}%", 100.0 * probability)).collect();
        write!(formatter, "rows [{}]{}", shares.join(", "), if morphism.is_none() { ", megamorphic" } else { "" })
    }
}
