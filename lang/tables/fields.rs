//! The values of the keys that a shape lists.
//!
//! Those that a constructor names lie inline, at a fixed offset. Later ones are behind the overflow pointer, which
//! starts out pointing at the slack after the inline fields. How much slack a site leaves is thus no part of the shape.

use super::{Shape, Table};
use crate::{
    heap::{Gc, Header, Marker},
    runtime::Vm,
    values::Value,
};
use std::cell::Cell;
use trufa_pe::{Trailing, graph, is_constant};

const SMALLEST_OVERFLOW: usize = 4;

#[repr(C)]
pub struct Fields {
    shape: Cell<Gc<Shape>>,
    pub(super) metatable: Cell<Option<Gc<Table>>>,
    /// While it points at the slack, only its slots exist.
    overflow: Cell<Gc<Overflow>>,
    inline: Trailing<Value>,
}

#[repr(C)]
pub struct Overflow {
    header: Header,
    capacity: Cell<u32>,
    slots: Trailing<Value>,
}

#[graph]
impl Fields {
    #[inline(always)]
    pub(super) fn fill(&self, shape: Gc<Shape>, inline: usize) {
        self.shape.set(shape);
        self.metatable.set(None);
        self.overflow.set(self.slack(inline));
    }

    #[inline(always)]
    fn slack(&self, inline: usize) -> Gc<Overflow> {
        // SAFETY: only the slots are reached through this, and they start where the inline fields end.
        unsafe { Gc::<Overflow>::at(self.inline.address(inline) - const { size_of::<Overflow>() }) }
    }
}

impl Fields {
    /// The cell for a position in the shape.
    #[inline(always)]
    pub(super) fn cell(&self, position: usize) -> &Cell<Value> {
        let (inline, overflow) = self.slices();
        inline.get(position).unwrap_or_else(|| &overflow[position - inline.len()])
    }

    #[inline(always)]
    pub(super) fn trace(&self, marker: &mut Marker) {
        let (inline, overflow) = self.slices();
        for cells in [inline, overflow] {
            for cell in cells {
                marker.value(cell.get());
            }
        }
    }

    #[inline(always)]
    fn slices(&self) -> (&[Cell<Value>], &[Cell<Value>]) {
        let shape = self.shape.get();
        // SAFETY: a table has a value for each key of its shape.
        unsafe {
            (
                self.inline.slice(shape.inline()),
                self.overflow.get().get().slots.slice(shape.field_count() - shape.inline()),
            )
        }
    }

    #[inline(always)]
    pub(super) fn external_overflow(&self) -> Option<Gc<Overflow>> {
        Some(self.overflow.get()).filter(|overflow| *overflow != self.slack(self.shape.get().inline()))
    }
}

/// The accessors take an index from an [`Access`](super::Access) for the table's shape.
#[graph]
impl Table {
    #[inline(always)]
    pub fn shape(&self) -> Gc<Shape> {
        if is_constant(self)
            && let Some(shape) = self.singleton_shape()
        {
            return shape;
        }
        self.fields.shape.get()
    }

    /// It passes the barrier, for all that the table holds.
    #[inline(always)]
    pub(super) fn set_shape(&self, vm: &Vm, shape: Gc<Shape>) {
        self.fields.shape.set(shape);
        vm.heap.barrier(&self.header);
    }

    #[boundary(stable)]
    fn singleton_shape(&self) -> Option<Gc<Shape>> {
        Some(self.fields.shape.get()).filter(|shape| shape.is_singleton())
    }

    #[inline(always)]
    pub(super) fn inline_field(&self, index: usize) -> Value {
        // SAFETY: the shape has this inline field.
        unsafe { self.fields.inline.get(index) }
    }

    /// Without a barrier, so it is also what initializes the fields of a new table.
    #[inline(always)]
    pub fn set_inline_field(&self, index: usize, value: Value) {
        debug_assert!(index < self.shape().inline());
        // SAFETY: the shape has this inline field.
        unsafe { self.fields.inline.set(index, value) }
    }

    #[inline(always)]
    pub(super) fn overflow_field(&self, index: usize) -> Value {
        // SAFETY: the shape has this overflow field.
        unsafe { self.fields.overflow.get().slots.get(index) }
    }

    #[inline(always)]
    pub(super) fn set_overflow_field(&self, index: usize, value: Value) {
        // SAFETY: the shape has this overflow field, or there is room for it.
        unsafe { self.fields.overflow.get().slots.set(index, value) }
    }

    /// `shape` has one more key than the table has values for, and `index` is its place in the overflow.
    #[inline(always)]
    pub(super) fn append_field(&self, vm: &Vm, index: usize, shape: Gc<Shape>, value: Value) {
        if index >= self.header.spare.get() as usize {
            self.grow_overflow(vm, index);
        }
        self.set_overflow_field(index, value);
        self.set_shape(vm, shape);
    }

    #[boundary(writes(Fields, Header), cold)]
    #[inline(never)]
    fn grow_overflow(&self, vm: &Vm, used: usize) {
        if self.fields.external_overflow().is_some_and(|overflow| used < overflow.capacity.get() as usize) {
            return;
        }
        let (old, capacity) = (self.fields.overflow.get(), SMALLEST_OVERFLOW.max(2 * used));
        // SAFETY: the new part gets its capacity and the values that the old one has.
        let new = unsafe {
            let new = vm.heap.allocate::<Overflow>(size_of::<Overflow>() + capacity * size_of::<Value>());
            (new.slots.address(0) as *mut Value).copy_from_nonoverlapping(old.slots.address(0) as *const Value, used);
            new
        };
        new.capacity.set(capacity as u32);
        self.header.spare.set(capacity.try_into().unwrap_or(u8::MAX));
        self.fields.overflow.set(new);
        vm.heap.barrier(&self.header);
    }
}
