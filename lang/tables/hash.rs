//! The hash part: chains through entries that lie in the order of insertion.
//!
//! Keys hash and compare by their bits. The key of an entry whose value is nil may be dead; it is never followed, and
//! an object that takes over its address takes over the entry too.

use super::Table;
use crate::{
    heap::{Gc, Header, Heap, Marker},
    runtime::Vm,
    values::{Str, Value},
};
use std::cell::Cell;
use trufa_pe::{Trailing, graph};

/// Ends a chain.
const NONE: u32 = u32::MAX;
/// A table that is given one key is usually given a few.
const SMALLEST_GROWING: usize = 4;

/// A bucket for each entry follows the entries.
#[repr(C)]
pub struct Entries {
    /// Its spare byte says whether an integer has been a key, so that a larger array part may take some.
    header: Header,
    /// A power of two.
    capacity: Cell<u32>,
    used: Cell<u32>,
    /// The entries before this one are cleared. So taking out the first key again and again takes linear time.
    pub first: Cell<u32>,
    entries: Trailing<Entry>,
}

#[derive(Clone, Copy)]
pub struct Entry {
    key: u64,
    value: u64,
    next: u32,
    key_tag: u8,
    value_tag: u8,
}

impl Entry {
    /// The key is valid only if the value is not nil.
    #[inline(always)]
    pub fn pair(self) -> Option<(Value, Value)> {
        // SAFETY: each pair of halves came from `split`.
        (self.value_tag != 0)
            .then(|| unsafe { (Value::join(self.key_tag, self.key), Value::join(self.value_tag, self.value)) })
    }
}

impl Entries {
    /// The size of one with room for at least so many.
    #[inline]
    pub fn bytes(least: usize) -> usize {
        size_of::<Entries>() + least.next_power_of_two() * (size_of::<Entry>() + size_of::<u32>())
    }

    #[inline]
    pub fn new(heap: &Heap, least: usize) -> Gc<Entries> {
        let capacity = least.next_power_of_two().max(2);
        // SAFETY: the counts and the buckets are written here, and an entry before it is counted.
        let entries = unsafe { heap.allocate::<Entries>(Entries::bytes(capacity)) };
        entries.capacity.set(capacity.try_into().expect("no machine has the memory for so many entries"));
        entries.used.set(0);
        entries.first.set(0);
        entries.buckets().iter().for_each(|bucket| bucket.set(NONE));
        entries
    }

    #[inline(always)]
    pub fn used(&self) -> &[Cell<Entry>] {
        // SAFETY: so many have been written.
        unsafe { self.entries.slice(self.used.get() as usize) }
    }

    pub fn pairs(&self) -> impl Iterator<Item = (Value, Value)> {
        self.used().iter().filter_map(|entry| entry.get().pair())
    }

    pub fn has_integers(&self) -> bool {
        self.header.spare.get() != 0
    }

    pub fn is_full(&self) -> bool {
        self.used.get() == self.capacity.get()
    }

    #[inline(always)]
    fn buckets(&self) -> &[Cell<u32>] {
        let capacity = self.capacity.get() as usize;
        // SAFETY: the part was allocated with room for them.
        unsafe { std::slice::from_raw_parts(self.entries.address(capacity) as *const Cell<u32>, capacity) }
    }

    /// Fibonacci hashing, after folding in the high half, where floats differ.
    #[inline(always)]
    fn bucket(&self, bits: u64) -> &Cell<u32> {
        let hash = (bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        // SAFETY: a 32-bit fraction of the capacity is below the capacity.
        unsafe { self.buckets().get_unchecked(((hash * u64::from(self.capacity.get())) >> 32) as usize) }
    }

    /// The position of the key's entry.
    #[inline(always)]
    pub fn find(&self, key: Value) -> Option<usize> {
        let (tag, bits) = key.split();
        let mut position = self.bucket(bits).get() as usize;
        loop {
            let entry = self.used().get(position)?.get();
            if entry.key == bits && entry.key_tag == tag {
                return Some(position);
            }
            position = entry.next as usize;
        }
    }

    /// The key is new, and the part is not full.
    #[inline(always)]
    pub fn push(&self, key: Value, value: Value) {
        let ((key_tag, key_bits), (value_tag, value), position) = (key.split(), value.split(), self.used.get());
        assert!(!self.is_full());
        self.used.set(position + 1);
        self.header.spare.update(|had| had | u8::from(key.as_integer().is_some()));
        let next = self.bucket(key_bits).replace(position);
        self.used()[position as usize].set(Entry { key: key_bits, value, next, key_tag, value_tag });
    }

    /// A part with the same pairs, and room for another.
    pub fn with_room(&self, heap: &Heap) -> Gc<Entries> {
        let new = Entries::for_growth(heap, self.pairs().count() + 1);
        for (key, value) in self.pairs() {
            new.push(key, value);
        }
        new
    }

    /// It has room for a quarter on top, so that a table whose keys come and go is not rebuilt for each.
    pub fn for_growth(heap: &Heap, wanted: usize) -> Gc<Entries> {
        Entries::new(heap, (wanted + wanted / 4).max(SMALLEST_GROWING))
    }

    pub fn trace(&self, marker: &mut Marker) {
        marker.scanned += 2 * self.used().len();
        for (key, value) in self.pairs() {
            marker.value(key);
            marker.value(value);
        }
    }
}

#[graph]
impl Table {
    #[boundary(reads)]
    #[inline(never)]
    pub(super) fn get_hashed(&self, key: Value) -> Value {
        let found = self.hash.get().and_then(|hash| hash.used()[hash.find(key)?].get().pair());
        found.map_or(Value::NIL, |(_, value)| value)
    }

    /// The table is a dictionary, and its shape does not have the key.
    #[boundary(writes(Table, Header))]
    #[inline(never)]
    pub(super) fn set_hashed_name(&self, vm: &Vm, key: Gc<Str>, value: Value) {
        self.set_hashed(vm, key.into(), value);
    }
}

impl Table {
    pub(super) fn has_hashed(&self, key: Value) -> bool {
        self.hash.get().is_some_and(|hash| hash.find(key).is_some())
    }

    /// The key is in neither of the other parts.
    #[inline(always)]
    pub(super) fn set_hashed(&self, vm: &Vm, key: Value, value: Value) {
        let hash = self.hash.get().map(Gc::get);
        if let Some((hash, position)) = hash.and_then(|hash| Some((hash, hash.find(key)?))) {
            let (entry, (value_tag, bits)) = (&hash.used()[position], value.split());
            if position < hash.first.get() as usize {
                hash.first.set(position as u32);
            }
            entry.set(Entry { value: bits, value_tag, ..entry.get() });
        } else if value.is_nil() {
            return;
        } else if let Some(hash) = hash.filter(|hash| !hash.is_full() && !self.would_extend_array(key)) {
            hash.push(key, value);
        } else {
            self.insert_after_resizing(vm, key, value);
        }
        if !value.is_nil() {
            self.note_store(vm, key);
            self.note_store(vm, value);
        }
    }
}
