//! Divides the integer keys between the array part and the hash part.

use super::{Table, array, hash::Entries};
use crate::{heap::Header, runtime::Vm, values::Value};
use trufa_pe::graph;

/// An array part holds the keys up to a power of two, at least this one.
const SMALLEST_ARRAY: usize = 4;
/// Its capacity must fit in 32 bits.
const LARGEST_ARRAY_BITS: usize = 31;

#[graph]
impl Table {
    /// Whether the memory limit has room for what this store may make the table grow by.
    #[inline(always)]
    pub fn may_store(&self, vm: &Vm, key: Value, value: Value) -> bool {
        vm.heap.is_unlimited.holds() || value.is_nil() || self.may_add(vm, key)
    }

    #[boundary(reads)]
    #[inline(never)]
    fn may_add(&self, vm: &Vm, key: Value) -> bool {
        let (index, hash) = (super::integer_key(key), self.hash.get());
        let is_full = hash.is_none_or(|hash| hash.is_full());
        if !(is_full || self.would_extend_array(key))
            || index.is_some_and(|index| self.has_element(index))
            || !self.raw_get(vm, key).is_nil()
        {
            return true;
        }
        let elements = index.map(|index| self.best_capacity(index)).filter(|capacity| *capacity != self.capacity());
        let entries = hash.filter(|_| is_full || elements.is_some()).map_or(0, |hash| hash.pairs().count() + 1);
        let bytes = elements.map_or(0, array::Elements::bytes) + Entries::bytes(entries + entries / 4);
        bytes <= crate::heap::LARGEST_CELL || vm.heap.has_room(bytes)
    }

    /// The key is outside the array part.
    #[boundary(writes(Table, array::Elements, array::Tags, array::Border, Header))]
    #[inline(never)]
    pub fn set_beyond(&self, vm: &Vm, index: i64, value: Value) {
        let has_no_integers = self.hash.get().is_none_or(|hash| !hash.has_integers());
        if has_no_integers
            && !value.is_nil()
            && let Some(capacity) = self.capacity_to_append(index)
        {
            self.replace_elements(vm, capacity);
            return self.set_integer(vm, index, value);
        }
        self.set_hashed(vm, Value::integer(index), value);
    }
}

impl Table {
    /// The next size of the array part, if the key starts it or follows it, and it has no holes.
    #[inline(always)]
    fn capacity_to_append(&self, index: i64) -> Option<usize> {
        let capacity = self.capacity();
        let appends = match capacity {
            0 => (0..=2).contains(&index),
            _ => index as usize == capacity && capacity <= 1 << (LARGEST_ARRAY_BITS - 1) && self.is_dense(),
        };
        appends.then(|| SMALLEST_ARRAY.max(capacity.next_power_of_two()) + 1)
    }

    /// An append is worth a look at the sizes even if the hash part has room.
    pub(super) fn would_extend_array(&self, key: Value) -> bool {
        key.as_integer() == Some(self.capacity().max(1) as i64)
    }

    /// The key is new.
    #[inline(never)]
    pub(super) fn insert_after_resizing(&self, vm: &Vm, key: Value, value: Value) {
        let (index, hash) = (key.as_integer(), self.hash.get());
        let capacity = index.map_or(self.capacity(), |index| self.best_capacity(index));
        let fits = index.is_some_and(|index| (index as usize) < capacity);
        if fits && capacity >= self.capacity() && hash.is_none_or(|hash| !hash.has_integers()) {
            self.replace_elements(vm, capacity);
        } else if capacity != self.capacity() {
            self.resize(vm, capacity, usize::from(!fits));
        } else if hash.is_none_or(|hash| hash.is_full()) {
            self.hash.set(Some(hash.map_or_else(|| Entries::for_growth(vm.heap, 1), |hash| hash.with_room(vm.heap))));
            vm.heap.barrier(&self.header);
        }
        if !index.is_some_and(|index| self.set_element(vm, index, value)) {
            self.hash.get().expect("there is room for the key").push(key, value);
        }
    }

    /// The largest array part that would be more than half full, as in the reference.
    fn best_capacity(&self, new: i64) -> usize {
        let mut counts = [0_usize; LARGEST_ARRAY_BITS + 1];
        let tags = self.tags();
        for (bits, count) in counts.iter_mut().enumerate().take_while(|(bits, _)| (1 << bits) / 2 < tags.len()) {
            *count =
                tags[(1 << bits) / 2 + 1..tags.len().min((1 << bits) + 1)].iter().filter(|tag| tag.get() != 0).count();
        }
        let hash = self.hash.get().filter(|hash| hash.has_integers());
        let hashed = hash.iter().flat_map(|hash| hash.pairs()).filter_map(|(key, _)| key.as_integer());
        for index in hashed.chain([new]).filter(|index| (1..=1 << LARGEST_ARRAY_BITS).contains(index)) {
            counts[(index as usize).next_power_of_two().ilog2() as usize] += 1;
        }
        let (mut total, mut best) = (0, 0);
        for (bits, count) in counts.into_iter().enumerate() {
            total += count;
            if total > (1 << bits) / 2 {
                best = SMALLEST_ARRAY.max(1 << bits) + 1;
            }
        }
        best
    }

    /// Rebuilds both parts. The hash part gets room for `extra` more keys.
    pub(super) fn resize(&self, vm: &Vm, capacity: usize, extra: usize) {
        let old = self.hash.take();
        let hashed = || old.iter().flat_map(|hash| hash.pairs());
        let evicted = || {
            let indices = capacity as i64..self.capacity() as i64;
            indices.map(|index| (Value::integer(index), self.get_integer(index))).filter(|(_, value)| !value.is_nil())
        };
        let fits = |key: Value| key.as_integer().filter(|index| (*index as usize) < capacity);
        let wanted = hashed().filter(|(key, _)| fits(*key).is_none()).count() + evicted().count() + extra;
        let new = (wanted > 0)
            .then(|| if extra > 0 { Entries::for_growth(vm.heap, wanted) } else { Entries::new(vm.heap, wanted) });
        if let Some(new) = new {
            hashed()
                .filter(|(key, _)| fits(*key).is_none())
                .chain(evicted())
                .for_each(|(key, value)| new.push(key, value));
        }
        if capacity != self.capacity() {
            self.replace_elements(vm, capacity);
            hashed()
                .filter_map(|(key, value)| Some((fits(key)?, value)))
                .for_each(|(index, value)| self.set_integer(vm, index, value));
        }
        self.hash.set(new);
        vm.heap.barrier(&self.header);
    }
}
