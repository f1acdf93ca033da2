//! Setting a metatable, and keeping shapes true when a metatable changes.

use super::{Shape, Table, fields::Fields, shape::Inheritance};
use crate::{
    heap::{Gc, Header},
    runtime::{Event, Vm},
    values::{LONGEST_SHORT, Str, Value},
};
use trufa_pe::graph;

/// So many entries of an `__index` table are searched for a function, to tell a class from a scope or a record of
/// defaults. Those come in numbers, and must not get a shape each.
const ENTRIES_SAMPLED: usize = 24;

#[graph]
impl Table {
    #[inline(always)]
    pub fn metatable(&self) -> Option<Gc<Table>> {
        self.fields.metatable.get()
    }

    /// `shape` is what `set_metatable` has given a table of this one's shape, for a plain metatable of the same class.
    #[inline(always)]
    pub fn set_known_metatable(&self, vm: &Vm, metatable: Gc<Table>, shape: Gc<Shape>) {
        self.fields.metatable.set(Some(metatable));
        self.set_shape(vm, shape);
    }

    /// Sets it whether or not the old one is protected.
    #[boundary(writes(Fields, Header), invalidates)]
    pub fn set_metatable(&self, vm: &Vm, metatable: Option<Gc<Table>>) {
        let inheritance = metatable.map_or(Inheritance::NoMetatable, |metatable| metatable.bequest(vm));
        self.fields.metatable.set(metatable);
        self.set_shape(vm, self.shape().inheriting(vm, inheritance));
        vm.register_finalizer(Gc::of(self).into(), metatable);
    }

    /// Gives the table a shape of its own, so that its fields can be constants.
    #[boundary(writes(Fields, Header))]
    pub fn make_singleton(&self, vm: &Vm) {
        if !self.shape().is_singleton() {
            vm.heap.promote(&self.header);
            self.set_shape(vm, self.shape().singleton(vm.heap, Gc::of(self)));
        }
    }
}

impl Shape {
    /// What a table of this shape becomes under a plain metatable whose `__index` has the shape `class`.
    pub fn under(&self, vm: &Vm, class: Option<Gc<Shape>>) -> Gc<Shape> {
        self.inheriting(vm, class.map_or(Inheritance::Custom, Inheritance::Class))
    }
}

impl Table {
    /// What the objects inherit that have this table as their metatable.
    fn bequest(&self, vm: &Vm) -> Inheritance {
        let class = self.get_field(vm.event(Event::Index)).as_table();
        let Some(class) = class.filter(|_| self.get_field(vm.event(Event::NewIndex)).is_nil()) else {
            return Inheritance::Custom;
        };
        let has_method = || class.entries().take(ENTRIES_SAMPLED).any(|(_, value)| value.as_function().is_some());
        if class.shape().is_singleton() || class == Gc::of(self) || has_method() {
            class.make_singleton(vm);
        }
        if class.shape().is_class.holds() { Inheritance::Class(class.shape()) } else { Inheritance::Custom }
    }

    /// A key that starts with two underscores is about to be written.
    pub(super) fn announce_metafield(&self, vm: &Vm, key: Gc<Str>, value: Value) {
        vm.announce_key(key);
        let concerns_heirs = key == vm.event(Event::Index) || key == vm.event(Event::NewIndex);
        if concerns_heirs
            && !self.get_field(key).is_identical(value)
            && let Some(class) = self.get_field(vm.event(Event::Index)).as_table()
        {
            class.shape().is_class.invalidate();
        }
    }

    /// As a metatable, whether it makes keys weak and whether values, if either.
    #[inline(always)]
    pub(super) fn weakness(&self, vm: &Vm) -> Option<(bool, bool)> {
        if self.shape().is_plain.holds() {
            return None;
        }
        let mode = self.get_field(vm.event(Event::Mode)).as_string().filter(|mode| mode.length() <= LONGEST_SHORT)?;
        let mode = mode.bytes().split(|byte| *byte == 0).next()?;
        Some((mode.contains(&b'k'), mode.contains(&b'v'))).filter(|(keys, values)| *keys || *values)
    }
}
