//! Tables. A key is in exactly one of three parts:
//!
//! - the *array part* has the integers from zero up to its capacity;
//! - the *fields* have the strings that the table's [`Shape`] lists, which are those first written as `t.name`, and
//!   in a small table any that the source reads so;
//! - the *hash part* has all the rest, in the order of insertion.
//!
//! A key keeps its place when its value becomes nil, so clearing fields disturbs neither a shape nor a traversal.
#![allow(unsafe_code, reason = "a table's parts are untyped memory, sized by its shape and its capacities")]

mod access;
mod array;
mod fields;
mod hash;
mod metatables;
mod resize;
mod shape;
mod traversal;

pub use access::{Access, Lookup};
pub use array::{Border, Elements, Tags};
pub use fields::{Fields, Overflow};
pub use shape::{MOST_FIELDS, Shape, Shapes};

use crate::{
    heap::{Gc, Header, Kind, Marker, Object, Trace},
    runtime::Vm,
    values::{Str, Tag, Value, float_to_integer},
};

use hash::Entries;
use std::cell::Cell;
use trufa_pe::{Flat, graph};

#[repr(C)]
pub struct Table {
    /// Its spare byte says how many fields the overflow has room for, up to 255.
    header: Header,
    capacity: Cell<u32>,
    elements: Cell<Gc<Elements>>,
    hash: Cell<Option<Gc<Entries>>>,
    fields: Fields,
}

macro_rules! parts {
    ($($type:ty),*) => {$(
        // SAFETY: it is `#[repr(C)]` and starts with its header, and the marker looks no further into a part.
        unsafe impl Object for $type {
            const KIND: Kind = Kind::Part;
        }
    )*};
}
parts!(Elements, Entries, Overflow);

/// What cannot be a key.
#[derive(Clone, Copy, Debug, Flat, thiserror::Error)]
pub enum BadKey {
    #[error("table index is nil")]
    Nil,
    #[error("table index is NaN")]
    NaN,
}

#[graph]
impl Table {
    /// A table whose shape has `inline` fields, all inline, with room for `slack` more. The caller initializes each of
    /// those fields before anything else is done.
    #[inline(always)]
    pub fn with_shape(vm: &Vm, shape: Gc<Shape>, inline: usize, slack: usize) -> Gc<Table> {
        let bytes = const { size_of::<Table>() } + const { size_of::<Value>() } * (inline + slack);
        // SAFETY: all but the fields is written here, and the caller writes those.
        let table = unsafe { vm.heap.allocate_small::<Table>(bytes) };
        table.header.spare.set(slack as u8);
        table.capacity.set(0);
        table.elements.set(vm.shapes.no_elements);
        table.hash.set(None);
        table.fields.fill(shape, inline);
        table
    }

    /// The barrier, for a value that is being stored.
    #[inline(always)]
    fn note_store(&self, vm: &Vm, value: Value) {
        if value.is_object() && self.header.is_watched() {
            self.remember_store(vm, value.bits());
        }
    }

    #[boundary(writes(Header), cold)]
    #[cold]
    fn remember_store(&self, vm: &Vm, address: u64) {
        let words = self.capacity() + 2 * self.hash.get().map_or(0, |hash| hash.used().len());
        // SAFETY: these are the bits of a value that is an object.
        vm.heap.remember_store(&self.header, words, unsafe { Gc::at(address as usize) });
    }

    /// `rawget`.
    #[boundary(reads)]
    #[inline]
    pub fn raw_get(&self, vm: &Vm, key: Value) -> Value {
        match key.tag() {
            Tag::String => key
                .as_string()
                .and_then(|key| vm.strings.existing_key(key))
                .map_or(Value::NIL, |key| self.get_field(key)),
            Tag::Nil => Value::NIL,
            _ => integer_key(key).map_or_else(|| self.get_hashed(key), |index| self.get_integer(index)),
        }
    }

    /// `rawset`.
    #[boundary(writes(Table, Elements, Tags, Border, Fields, Overflow, Header), invalidates)]
    #[inline]
    pub fn raw_set(&self, vm: &Vm, key: Value, value: Value) -> Result<(), BadKey> {
        if let Some(string) = key.as_string() {
            self.set_string(vm, vm.strings.key(string), value, false);
        } else if let Some(index) = integer_key(key) {
            self.set_integer(vm, index, value);
        } else if key.is_nil() || key.as_float().is_some_and(f64::is_nan) {
            return Err(if key.is_nil() { BadKey::Nil } else { BadKey::NaN });
        } else {
            self.set_hashed(vm, key, value);
        }
        Ok(())
    }

    /// `rawget` with an interned string.
    #[boundary(reads)]
    #[inline(always)]
    pub fn get_field(&self, key: Gc<Str>) -> Value {
        let shape = self.shape();
        match shape.position(key) {
            Some(position) => self.fields.cell(position).get(),
            None if shape.is_dictionary() => self.get_hashed(key.into()),
            None => Value::NIL,
        }
    }

    /// `rawset` with an interned string that the program names, which therefore belongs in the shape.
    #[boundary(writes(Table, Fields, Overflow, Header), invalidates)]
    pub fn set_field(&self, vm: &Vm, key: Gc<Str>, value: Value) {
        self.set_string(vm, key, value, true);
    }
}

impl Table {
    /// An empty table.
    pub fn new(vm: &Vm) -> Gc<Table> {
        Table::with_shape(vm, vm.shapes.empty, 0, 0)
    }

    /// A sequence.
    pub fn of(vm: &Vm, values: impl ExactSizeIterator<Item = Value>) -> Gc<Table> {
        let table = Table::new(vm);
        table.set_list(vm, 1, values);
        table
    }

    /// `rawget` by name.
    pub fn named(&self, vm: &Vm, name: &str) -> Value {
        self.raw_get(vm, vm.string(name).into())
    }

    /// `rawset` by name.
    pub fn set_named(&self, vm: &Vm, name: &str, value: impl Into<Value>) {
        self.set_field(vm, vm.strings.key(vm.string(name)), value.into());
    }

    /// As `set_named`, for a key that a singleton does not have, while no code has looked at that.
    pub fn define(&self, vm: &Vm, name: &str, value: Value) {
        let (key, shape) = (vm.strings.key(vm.string(name)), self.shape());
        debug_assert!(shape.is_singleton() && self.get_field(key).is_nil());
        self.append_field(vm, shape.field_count() - shape.inline(), shape.with_key(vm, key), value);
    }

    /// For the collector: removes an entry that is there, without allocating.
    pub fn clear(&self, vm: &Vm, key: Value) {
        self.raw_set(vm, key, Value::NIL).expect("the key was in the table");
    }

    #[inline]
    fn set_string(&self, vm: &Vm, key: Gc<Str>, value: Value, is_named: bool) {
        let shape = self.shape();
        if key.bytes().starts_with(b"__") {
            self.announce_metafield(vm, key, value);
        }
        if !shape.is_singleton() {
            return self.store_string(vm, key, value, is_named);
        }
        let before = self.get_field(key);
        self.store_string(vm, key, value, is_named);
        if !before.is_identical(value) {
            shape.announce_change(key, before);
        }
    }

    #[inline(always)]
    fn store_string(&self, vm: &Vm, key: Gc<Str>, value: Value, is_named: bool) {
        let shape = self.shape();
        if let Some(position) = shape.position(key) {
            self.fields.cell(position).set(value);
            self.note_store(vm, value);
        } else if is_named && shape.has_room() && !self.has_hashed(key.into()) {
            let index = shape.field_count() - shape.inline();
            self.append_field(vm, index, shape.with_key(vm, key), value);
        } else if !value.is_nil()
            && let Some(extended) = shape.with_computed_key(vm, key)
        {
            self.append_field(vm, shape.field_count() - shape.inline(), extended, value);
        } else if shape.is_dictionary() || !value.is_nil() {
            if !shape.is_dictionary() {
                self.set_shape(vm, shape.as_dictionary(vm));
            }
            self.set_hashed(vm, key.into(), value);
        }
    }
}

/// A float with an integer's value is that integer.
#[inline(always)]
fn integer_key(key: Value) -> Option<i64> {
    key.as_integer().or_else(|| float_to_integer(key.as_float()?))
}

impl Trace for Table {
    #[inline(always)]
    fn trace(&self, marker: &mut Marker) {
        marker.tenured(self.shape());
        marker.optional((self.capacity() > 0).then(|| self.elements.get()));
        marker.optional(self.hash.get());
        marker.optional(self.fields.external_overflow());
        if let Some(metatable) = self.metatable() {
            marker.object(metatable);
            if let Some((weak_keys, weak_values)) = metatable.weakness(marker.vm) {
                return marker.weak_table(self, weak_keys, weak_values);
            }
        }
        self.fields.trace(marker);
        self.trace_array(marker);
        if let Some(hash) = self.hash.get() {
            hash.trace(marker);
        }
    }
}

impl std::fmt::Debug for Gc<Table> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "table {:#x}", self.address())
    }
}
