//! The array part. Payloads and one-byte tags lie in two arrays, so elements are unboxed whatever their types, and
//! holes cost nothing.

use super::Table;
use crate::{
    heap::{Gc, Header, Heap, Marker},
    runtime::Vm,
    values::Value,
};
use std::cell::Cell;
use trufa_pe::{Trailing, graph, reinterpret};

/// The tags go on for two nils past the capacity, so that the search for a border needs no bounds checks.
const SENTINELS: usize = 2;

#[repr(C)]
pub struct Elements {
    header: Header,
    border: Border,
    payloads: Trailing<u64>,
}

/// Where `#` last found a border. It is below the capacity, or zero. Stores do not maintain it.
#[repr(C)]
pub struct Border(Cell<u32>);

/// They follow the payloads.
#[repr(C)]
pub struct Tags(Trailing<u8>);

#[graph]
impl Elements {
    #[inline(always)]
    pub(super) fn bytes(capacity: usize) -> usize {
        9 * capacity + SENTINELS + const { size_of::<Elements>() }
    }

    #[inline(always)]
    fn tags(&self, capacity: usize) -> &Tags {
        // SAFETY: the callers give the capacity that the part was made with.
        unsafe { reinterpret(self.payloads.address(capacity)) }
    }
}

impl Elements {
    /// All nil.
    pub fn new(heap: &Heap, capacity: usize) -> Gc<Elements> {
        // SAFETY: the border and the tags are written here, and the payload of a nil means nothing.
        unsafe {
            let elements = heap.allocate::<Elements>(Elements::bytes(capacity));
            elements.border.0.set(0);
            (elements.payloads.address(capacity) as *mut u8).write_bytes(0, capacity + SENTINELS);
            elements
        }
    }
}

#[graph]
impl Table {
    #[inline(always)]
    pub(super) fn capacity(&self) -> usize {
        self.capacity.get() as usize
    }

    /// Whether the key belongs to the array part.
    #[inline(always)]
    pub fn has_element(&self, index: i64) -> bool {
        (index as usize) < self.capacity()
    }

    /// The value, if the key belongs to the array part.
    #[inline(always)]
    pub fn element(&self, index: i64) -> Option<Value> {
        if !self.has_element(index) {
            return None;
        }
        let (elements, index) = (self.elements.get(), index as usize);
        // SAFETY: the index is below the capacity, and the two halves were written together.
        Some(unsafe { Value::join(elements.tags(self.capacity()).0.get(index), elements.payloads.get(index)) })
    }

    /// Stores the value, if the key belongs to the array part.
    #[inline(always)]
    pub fn set_element(&self, vm: &Vm, index: i64, value: Value) -> bool {
        if !self.has_element(index) {
            return false;
        }
        let (elements, (tag, bits)) = (self.elements.get(), value.split());
        // SAFETY: the index is below the capacity.
        unsafe {
            elements.payloads.set(index as usize, bits);
            elements.tags(self.capacity()).0.set(index as usize, tag);
        }
        self.note_store(vm, value);
        true
    }

    /// `rawget` with an integer.
    #[inline(always)]
    pub fn get_integer(&self, index: i64) -> Value {
        match self.element(index) {
            Some(value) => value,
            None if self.hash.get().is_none() => Value::NIL,
            None => self.get_hashed(Value::integer(index)),
        }
    }

    /// `rawset` with an integer.
    #[inline(always)]
    pub fn set_integer(&self, vm: &Vm, index: i64, value: Value) {
        if !self.set_element(vm, index, value) {
            self.set_beyond(vm, index, value);
        }
    }

    /// Copies so many elements to another place, which may overlap, if both are in the array part.
    #[boundary(writes(Elements, Tags))]
    pub fn move_elements(&self, from: i64, to: i64, count: i64) -> bool {
        let (elements, capacity) = (self.elements.get(), self.capacity());
        let (from, to, count) = (from as usize, to as usize, count as usize);
        if count > capacity || from.max(to) > capacity - count {
            return false;
        }
        let (payloads, tags) =
            (elements.payloads.address(0) as *mut u64, elements.payloads.address(capacity) as *mut u8);
        // SAFETY: both ranges are below the capacity. The table held these values before, so it needs no barrier.
        unsafe {
            payloads.add(to).copy_from(payloads.add(from), count);
            tags.add(to).copy_from(tags.add(from), count);
        }
        true
    }

    /// Gives a new table an array part for so many items, at most a few hundred. The caller sets each before anything
    /// else is done. If the count is a constant, the part is virtual.
    #[inline(always)]
    pub fn make_list(&self, vm: &Vm, items: usize) {
        // SAFETY: the tags that the caller does not write are written here, inside the part.
        unsafe {
            let elements = vm.heap.allocate_small::<Elements>(Elements::bytes(items + 1));
            let tags = elements.tags(items + 1);
            tags.0.set(0, 0);
            tags.0.set(items + 1, 0);
            tags.0.set(items + 2, 0);
            elements.border.0.set(items as u32);
            self.elements.set(elements);
        }
        self.capacity.set(items as u32 + 1);
    }

    /// The index may be that of a sentinel.
    #[inline(always)]
    fn is_filled(&self, index: usize) -> bool {
        // SAFETY: the callers stay within two of the border, which is below the capacity or zero.
        unsafe { self.elements.get().tags(self.capacity()).0.get(index) != 0 }
    }

    /// `rawlen`. It is found at once if at most one element has come or gone at the end since the last time.
    #[inline(always)]
    pub fn length(&self) -> i64 {
        let border = &self.elements.get().border;
        let last = border.0.get() as usize;
        let (guess, is_wrong) = if self.is_filled(last + 1) {
            (last + 1, self.is_filled(last + 2))
        } else if self.is_filled(last) | (last == 0) {
            (last, false)
        } else {
            (last - 1, !self.is_filled(last - 1) & (last > 1))
        };
        if is_wrong | ((guess + 1 >= self.capacity()) & self.hash.get().is_some()) {
            return self.search_border();
        }
        border.0.set(guess as u32);
        guess as i64
    }

    #[boundary(writes(Border), cold)]
    #[inline(never)]
    fn search_border(&self) -> i64 {
        let last = self.capacity().saturating_sub(1);
        let is_filled = |index: i64| !self.get_integer(index).is_nil();
        let (mut filled, mut empty) = (0, last as i64);
        if last == 0 || is_filled(empty) {
            (filled, empty) = (empty, empty + 1);
            while is_filled(empty) {
                if empty == i64::MAX {
                    return empty;
                }
                (filled, empty) = (empty, empty.saturating_mul(2));
            }
        }
        while empty - filled > 1 {
            let middle = filled + (empty - filled) / 2;
            *(if is_filled(middle) { &mut filled } else { &mut empty }) = middle;
        }
        self.elements.get().border.0.set(last.min(filled as usize) as u32);
        filled
    }
}

impl Table {
    pub(super) fn tags(&self) -> &[Cell<u8>] {
        // SAFETY: there is a tag for each index below the capacity.
        unsafe { self.elements.get().get().tags(self.capacity()).0.slice(self.capacity()) }
    }

    /// Whether the array part has every key from 1 up.
    pub(super) fn is_dense(&self) -> bool {
        // SAFETY: a tag is a byte, and nothing writes one meanwhile.
        let tags = unsafe { std::slice::from_raw_parts(self.tags().as_ptr().cast::<u8>(), self.capacity()) };
        tags.get(1..).is_some_and(|tags| !tags.contains(&0))
    }

    /// Keeps the elements that fit. The caller has seen to the others.
    pub(super) fn replace_elements(&self, vm: &Vm, capacity: usize) {
        let (old, new) =
            (self.elements.get(), if capacity == 0 { vm.shapes.no_elements } else { Elements::new(vm.heap, capacity) });
        let kept = capacity.min(self.capacity());
        // SAFETY: both parts have at least so many payloads and tags.
        unsafe {
            (new.payloads.address(0) as *mut u64).copy_from(old.payloads.address(0) as *const u64, kept);
            (new.payloads.address(capacity) as *mut u8).copy_from(self.tags().as_ptr().cast(), kept);
        }
        new.border.0.set(old.border.0.get().min(kept.saturating_sub(1) as u32));
        self.elements.set(new);
        self.capacity.set(capacity as u32);
        vm.heap.barrier(&self.header);
    }

    /// Stores values from `first` on, as a constructor does: in the array part, nils included.
    pub fn set_list(&self, vm: &Vm, first: usize, values: impl ExactSizeIterator<Item = Value>) {
        let end = first + values.len();
        if values.len() > 0 {
            self.reserve(vm, end - 1);
            self.elements.get().border.0.set(end as u32 - 1);
        }
        (first as i64..).zip(values).for_each(|(index, value)| self.set_integer(vm, index, value));
    }

    /// Makes the array part hold the keys up to this one.
    pub fn reserve(&self, vm: &Vm, last: usize) {
        if last >= self.capacity() {
            self.resize(vm, last + 1, 0);
        }
    }

    #[inline(always)]
    pub(super) fn trace_array(&self, marker: &mut Marker) {
        marker.scanned += self.capacity() / 2;
        for index in 0..self.capacity() as i64 {
            marker.value(self.element(index).unwrap_or_default());
        }
    }
}
