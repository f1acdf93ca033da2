//! The receivers that a site has met, each with what was looked up for it.
#![allow(unsafe_code, reason = "the rows are an owned list that graph code can follow")]

use std::fmt::{Debug, Formatter};
use trufa_pe::{Final, Scalar, deoptimize, graph};

/// Compiled code tests the rows in turn, and goes on separately for each, with its entry a constant.
pub struct InlineCache<Key: Scalar + 'static, Entry: 'static> {
    first: Final<Option<&'static Row<Key, Entry>>>,
    is_megamorphic: Final<bool>,
}

struct Row<Key: Scalar + 'static, Entry: 'static> {
    key: Key,
    entry: Entry,
    next: Final<Option<&'static Row<Key, Entry>>>,
}

#[graph]
impl<Key: Scalar + PartialEq + 'static, Entry: 'static> InlineCache<Key, Entry> {
    /// The entry for this key.
    #[explode]
    #[inline(always)]
    pub fn find(&self, key: Key) -> Option<&Entry> {
        let mut next = self.first.get();
        while let Some(row) = next {
            if row.key == key {
                return Some(&row.entry);
            }
            next = row.next.get();
        }
        None
    }

    /// Call it after a miss. If there may be room for another row, it deoptimizes and says so.
    #[inline(always)]
    pub fn may_grow(&self) -> bool {
        if self.is_megamorphic.get() {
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
        let row = Box::leak(Box::new(Row { key, entry: entry(), next: Final::new(None) }));
        self.rows().last().map_or(&self.first, |last| &last.next).set(Some(row));
        Some(&row.entry)
    }

    fn rows(&self) -> impl Iterator<Item = &'static Row<Key, Entry>> + use<Key, Entry> {
        std::iter::successors(self.first.get(), |row| row.next.get())
    }
}

impl<Key: Scalar, Entry> Default for InlineCache<Key, Entry> {
    fn default() -> Self {
        InlineCache { first: Final::new(None), is_megamorphic: Final::new(false) }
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
        write!(
            formatter,
            "{} rows{}",
            self.rows().count(),
            if self.is_megamorphic.get() { ", megamorphic" } else { "" }
        )
    }
}
