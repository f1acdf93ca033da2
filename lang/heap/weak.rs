//! Weak tables and ephemerons.

use super::{Gc, Header, Kind, Marker, marker::Mode};
use crate::{runtime::Lua, tables::Table, values::Value};
use hashbrown::HashMap;
use trufa_truffle::Walker;

#[derive(Default)]
pub struct WeakTables {
    /// Each with whether its keys, and its values, are weak.
    found: Vec<(Gc<Table>, bool, bool)>,
    /// The values that are alive if this key turns out to be.
    waiting: HashMap<Gc<Header>, Vec<Value>>,
}

impl WeakTables {
    pub fn tables(&self) -> impl Iterator<Item = Gc<Table>> {
        self.found.iter().map(|(table, ..)| *table)
    }
}

/// Strings are values, not objects, as far as weak tables go.
fn collectable(value: Value) -> Option<Gc<Header>> {
    value.as_object().filter(|_| value.as_string().is_none())
}

fn is_dead(value: Value) -> bool {
    collectable(value).is_some_and(|object| !object.is_marked())
}

impl Marker {
    pub fn weak_table(&mut self, table: &Table, weak_keys: bool, weak_values: bool) {
        self.weak.found.push((Gc::of(table), weak_keys, weak_values));
        for (key, value) in table.entries() {
            let weak_key = collectable(key).filter(|_| weak_keys);
            let may_be_removed = weak_values && key.as_string().is_some() && collectable(value).is_some();
            if weak_key.is_none() && !(may_be_removed && self.is_demanded) {
                self.value(key);
            }
            match weak_key.filter(|key| !key.is_marked()) {
                _ if weak_values && collectable(value).is_some() => {}
                Some(key) if collectable(value).is_some() => self.weak.waiting.entry(key).or_default().push(value),
                _ if weak_key.is_some() => self.value_for_now(value),
                _ => self.value(value),
            }
        }
    }

    /// The value is alive if the key is.
    pub fn ephemeron(&mut self, key: Gc<Header>, value: Value) {
        if key.is_marked() { self.value_for_now(value) } else { self.weak.waiting.entry(key).or_default().push(value) }
    }

    /// Marks a value whose holder may yet turn out dead in the full collection that the increments lead to. That will look
    /// again, so they are not told of it.
    pub fn value_for_now(&mut self, value: Value) {
        if self.mode == Mode::Plain || value.as_object().is_some_and(|object| !object.is_marked()) {
            self.value(value);
        }
    }

    /// Clearing the copy of a virtual table would leave the original with what has been freed, so it is never weak.
    pub fn copies(&mut self, walker: &mut Walker<Lua>) {
        for address in walker.take_copies() {
            // SAFETY: the walker has just allocated and filled the object, and its kind names its type.
            let table = unsafe { (Gc::<Header>::at(address).kind() == Kind::Table).then(|| Gc::<Table>::at(address)) };
            for (key, value) in table.iter().flat_map(|table| table.entries()) {
                self.value(key);
                self.value(value);
            }
        }
    }

    #[inline(always)]
    pub(super) fn release_ephemerons(&mut self, key: Gc<Header>) {
        if !self.weak.waiting.is_empty() {
            self.weak.waiting.remove(&key).into_iter().flatten().for_each(|value| self.value(value));
        }
    }

    /// In a demanded collection, a string that is the key of a weak value lives only if its entry outlasts the
    /// clearing. Other collections leave it to the next.
    pub(super) fn mark_remaining_keys(&mut self) {
        if !self.is_demanded {
            return;
        }
        for (table, ..) in std::mem::take(&mut self.weak.found).into_iter().filter(|(.., weak_values)| *weak_values) {
            table.entries().filter(|(key, _)| key.as_string().is_some()).for_each(|(key, _)| self.value(key));
        }
        self.drain();
    }

    /// Removes the entries whose weak value is dead, and if asked also those whose weak key is. Says whether there are
    /// weak tables at all, and whether any has changed.
    pub(super) fn clear_weak_tables(&self, also_keys: bool) -> (bool, bool) {
        let mut has_changed = false;
        for &(table, weak_keys, weak_values) in &self.weak.found {
            for (key, value) in table.entries() {
                if (weak_values && is_dead(value)) || (also_keys && weak_keys && is_dead(key)) {
                    table.clear(self.vm, key);
                    has_changed = true;
                }
            }
        }
        (!self.weak.found.is_empty(), has_changed)
    }
}
