//! The interned strings, held weakly. Most die young, so the young have a table of their own, which each collection
//! empties at once.

use super::Str;
use crate::{
    heap::{Collection, Gc},
    text::words::{LONGEST_IN_WORDS, TextHasher, are_equal, ends},
};
use hashbrown::HashTable;

/// About as many as a new state has.
const LIBRARY_NAMES: usize = 224;

pub struct Interner {
    old: HashTable<Gc<Str>>,
    young: HashTable<Gc<Str>>,
    /// The young again, in the order of their memory.
    births: Vec<Gc<Str>>,
    hasher: TextHasher,
}

impl Default for Interner {
    fn default() -> Interner {
        let (old, hasher) = Default::default();
        let (young, births) = (HashTable::with_capacity(LIBRARY_NAMES), Vec::with_capacity(LIBRARY_NAMES));
        Interner { old, young, births, hasher }
    }
}

impl Interner {
    /// The string with these contents, or else the hash to insert one with.
    #[inline(always)]
    pub fn find(&self, text: &[u8]) -> Result<Gc<Str>, u32> {
        if text.len() > LONGEST_IN_WORDS {
            return self.find_long(text);
        }
        self.probe(self.hasher.hash(text), |other| are_equal(text, other))
    }

    /// Text up to twice [`LONGEST_IN_WORDS`] is hashed and compared as four words.
    #[inline(never)]
    fn find_long(&self, text: &[u8]) -> Result<Gc<Str>, u32> {
        if text.len() > 2 * LONGEST_IN_WORDS {
            return self.probe(self.hasher.hash(text), |other| other == text);
        }
        let (Some(first), Some(last)) = (text.first_chunk::<LONGEST_IN_WORDS>(), text.last_chunk::<LONGEST_IN_WORDS>())
        else {
            unreachable!("it is longer than that")
        };
        let hash = self.hasher.mix(ends(first), text.len() as u64) ^ self.hasher.mix(ends(last), 0);
        let is_equal = |other: &[u8]| {
            other.len() == text.len() && other.first_chunk() == Some(first) && other.last_chunk() == Some(last)
        };
        self.probe(hash ^ hash >> 32, is_equal)
    }

    #[inline(always)]
    fn probe(&self, hash: u64, is_equal: impl Fn(&[u8]) -> bool) -> Result<Gc<Str>, u32> {
        let (hash, is_it) = ((hash as u32).max(1), |string: &Gc<Str>| is_equal(string.bytes()));
        match self.old.find(spread(hash), is_it) {
            Some(string) => Ok(*string),
            None => self.young.find(spread(hash), is_it).copied().ok_or(hash),
        }
    }

    #[inline]
    pub fn insert(&mut self, hash: u32, string: Gc<Str>) -> Gc<Str> {
        string.hash.set(hash);
        self.young.insert_unique(spread(hash), string, hash_of);
        self.births.push(string);
        string
    }

    pub fn forget_dead(&mut self, collection: Collection) {
        self.young.clear();
        if collection == Collection::Full {
            self.old.retain(|string| string.is_marked());
            self.old.shrink_to(4 * self.old.len(), hash_of);
            self.young.shrink_to(4 * self.births.len(), hash_of);
        }
        for survivor in self.births.drain(..).filter(|string| string.is_marked()) {
            self.old.insert_unique(hash_of(&survivor), survivor, hash_of);
        }
    }
}

fn hash_of(string: &Gc<Str>) -> u64 {
    spread(string.hash.get())
}

/// A table takes its buckets from the low bits and its tags from the high ones.
#[inline(always)]
fn spread(hash: u32) -> u64 {
    u64::from(hash) * 0x1_0000_0001
}
