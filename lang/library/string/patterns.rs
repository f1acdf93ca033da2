//! The cache of parsed patterns. A string's hint says where its pattern is, so finding one again takes no hashing.

use super::sole::{LONGEST_KEPT, Parse};
use crate::{
    heap::{Collection, Header, Marker},
    library::prelude::*,
    values::CachedPattern,
};
use hashbrown::HashMap;
use std::cell::{Cell, RefCell};

/// As many as a hint can tell apart. A program's own patterns fit. One that makes them as it goes replaces the oldest.
const PLACES: usize = 256;

pub struct Patterns {
    places: [Cell<Option<Gc<CachedPattern>>>; PLACES],
    /// By the interned source.
    positions: RefCell<HashMap<Gc<Str>, u8>>,
    oldest: Cell<u8>,
}

#[graph]
impl Patterns {
    /// It gives nothing if the memory or the time runs out. Guest code may drop the pattern from the cache.
    #[inline(always)]
    pub(super) fn get(&self, vm: &'static Vm, source: Gc<Str>) -> Option<Gc<CachedPattern>> {
        match self.places[source.last_position()].get() {
            Some(pattern) if pattern.source() == source => Some(pattern),
            _ => self.find(vm, source),
        }
    }

    #[boundary(writes(Patterns, Header), cold)]
    #[inline(never)]
    fn find(&self, vm: &'static Vm, source: Gc<Str>) -> Option<Gc<CachedPattern>> {
        let (key, mut positions) = (vm.strings.key(source), self.positions.borrow_mut());
        if !positions.contains_key(&key) {
            let (pattern, position) = (CachedPattern::new(vm, key)?, self.oldest.get());
            self.oldest.set(position.wrapping_add(1));
            if let Some(evicted) = self.places[usize::from(position)].replace(Some(pattern)) {
                positions.remove(&evicted.source());
            }
            positions.insert(key, position);
        }
        key.note_position(positions[&key].into());
        self.places[key.last_position()].get()
    }
}

impl Patterns {
    /// Patterns are born old. A long one lasts only until a full collection.
    pub fn trace(&self, marker: &mut Marker) {
        if marker.collection == Collection::Full {
            for (_, position) in self.positions.borrow_mut().extract_if(|source, _| source.length() > LONGEST_KEPT) {
                self.places[usize::from(position)].set(None);
            }
            self.places.iter().for_each(|place| marker.optional(place.get()));
        }
    }
}

impl Default for Patterns {
    fn default() -> Patterns {
        Patterns { places: [const { Cell::new(None) }; PLACES], positions: RefCell::default(), oldest: Cell::new(0) }
    }
}

impl Parse for Gc<CachedPattern> {
    fn parse(call: Call, source: Gc<Str>) -> Option<Gc<CachedPattern>> {
        call.vm.library.patterns.get(call.vm, source).map(|pattern| call.site.definition.keep(pattern))
    }
}
