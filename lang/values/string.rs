//! Strings. A short one is always interned, and a long one when it becomes a key, so keys compare by address.
#![allow(unsafe_code, reason = "the bytes follow the header")]

use crate::heap::{Collection, Gc, Header, Heap, Marker, Trace};
use hashbrown::HashTable;
use std::{
    cell::{Cell, RefCell},
    hash::BuildHasher,
};
use trufa_pe::{Frozen, Trailing, graph};

/// Hashing a longer string costs more than comparing it is likely to save.
const LONGEST_SHORT: usize = 40;

#[repr(C)]
pub struct Str {
    /// Its spare byte is the position at which a shape last had this key.
    header: Header,
    /// Zero unless it is interned.
    hash: Cell<u32>,
    length: Frozen<usize>,
    bytes: Trailing<u8>,
}

impl Str {
    /// A guess, which spares most lookups of a computed key their hashing.
    #[inline(always)]
    pub fn last_position(&self) -> usize {
        self.header.spare.get().into()
    }

    #[inline(always)]
    pub fn note_position(&self, position: usize) {
        self.header.spare.set(position as u8);
    }
}

#[graph]
impl Str {
    #[inline(always)]
    pub fn length(&self) -> usize {
        self.length.get()
    }

    #[inline(always)]
    pub fn byte(&self, index: usize) -> Option<u8> {
        // SAFETY: the index is checked.
        if index < self.length() { Some(unsafe { self.bytes.get(index) }) } else { None }
    }

    #[inline(always)]
    pub fn equals(&self, other: Gc<Str>) -> bool {
        Gc::of(self) == other
            || (other.length() > LONGEST_SHORT && self.length() > LONGEST_SHORT && self.order(other) == 0)
    }

    /// Negative, zero or positive, by bytes.
    #[boundary(pure)]
    pub fn order(&self, other: Gc<Str>) -> i64 {
        Gc::of(self).bytes().cmp(other.bytes()) as i64
    }
}

impl Gc<Str> {
    /// The contents, for as long as the string is not collected.
    #[inline(always)]
    pub fn bytes(self) -> &'static [u8] {
        // SAFETY: so many bytes follow the header, and never change.
        unsafe { std::slice::from_raw_parts(self.bytes.address(0) as *const u8, self.length()) }
    }

    /// The contents for a message.
    pub fn lossy(self) -> std::borrow::Cow<'static, str> {
        String::from_utf8_lossy(self.bytes())
    }
}

impl Trace for Str {
    fn trace(&self, _: &mut Marker) {}
}

impl std::fmt::Debug for Gc<Str> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "\"{}\"", self.bytes().escape_ascii())
    }
}

/// Makes strings, and holds the interned ones weakly.
pub struct Strings {
    heap: &'static Heap,
    interned: RefCell<HashTable<Gc<Str>>>,
    young: RefCell<Vec<Gc<Str>>>,
    hasher: hashbrown::DefaultHashBuilder,
}

impl Strings {
    pub fn new(heap: &'static Heap) -> Strings {
        Strings { heap, interned: RefCell::default(), young: RefCell::default(), hasher: Default::default() }
    }

    /// The string with these contents, unless there is no memory for it.
    #[inline]
    pub fn try_make(&self, bytes: &[u8]) -> Option<Gc<Str>> {
        if bytes.len() > LONGEST_SHORT {
            return self.allocate(&[bytes], bytes.len());
        }
        let hash = self.hash(bytes);
        self.find(hash, bytes).or_else(|| Some(self.insert(hash, self.allocate(&[bytes], bytes.len())?)))
    }

    /// The pieces in a row. A long result is copied only once.
    pub fn try_join(&self, pieces: &[&[u8]]) -> Option<Gc<Str>> {
        let length = pieces.iter().try_fold(0_usize, |sum, piece| sum.checked_add(piece.len()))?;
        if length > LONGEST_SHORT {
            return self.allocate(pieces, length);
        }
        let (mut short, mut end) = ([0; LONGEST_SHORT], 0);
        for piece in pieces {
            short[end..end + piece.len()].copy_from_slice(piece);
            end += piece.len();
        }
        self.try_make(&short[..end])
    }

    /// The interned string with these contents, if there is one. If not, no table has them as a key.
    #[inline]
    pub fn existing_key(&self, string: Gc<Str>) -> Option<Gc<Str>> {
        if string.hash.get() != 0 { Some(string) } else { self.find(self.hash(string.bytes()), string.bytes()) }
    }

    /// The interned string with these contents.
    #[inline]
    pub fn key(&self, string: Gc<Str>) -> Gc<Str> {
        self.existing_key(string).unwrap_or_else(|| self.insert(self.hash(string.bytes()), string))
    }

    pub fn forget_dead(&self, collection: Collection) {
        let (mut interned, mut young) = (self.interned.borrow_mut(), self.young.borrow_mut());
        if collection == Collection::Full {
            young.clear();
            interned.retain(|string| string.is_marked());
            let wanted = 4 * interned.len();
            return interned.shrink_to(wanted, |string| spread(string.hash.get()));
        }
        for dead in young.drain(..).filter(|string| !string.is_marked()) {
            if let Ok(entry) = interned.find_entry(spread(dead.hash.get()), |string| *string == dead) {
                entry.remove();
            }
        }
    }

    fn hash(&self, bytes: &[u8]) -> u32 {
        (self.hasher.hash_one(bytes) as u32).max(1)
    }

    #[inline]
    fn find(&self, hash: u32, bytes: &[u8]) -> Option<Gc<Str>> {
        self.interned.borrow().find(spread(hash), |string| string.bytes() == bytes).copied()
    }

    fn insert(&self, hash: u32, string: Gc<Str>) -> Gc<Str> {
        string.hash.set(hash);
        self.interned.borrow_mut().insert_unique(spread(hash), string, |string| spread(string.hash.get()));
        self.young.borrow_mut().push(string);
        string
    }

    #[inline]
    fn allocate(&self, pieces: &[&[u8]], length: usize) -> Option<Gc<Str>> {
        // SAFETY: the fields and all `length` bytes are written here.
        unsafe {
            let string = self.heap.try_allocate::<Str>(size_of::<Str>().checked_add(length)?)?;
            string.hash.set(0);
            string.length.set(length);
            let mut end = string.bytes.address(0) as *mut u8;
            for piece in pieces {
                end.copy_from_nonoverlapping(piece.as_ptr(), piece.len());
                end = end.add(piece.len());
            }
            Some(string)
        }
    }
}

/// The table takes its buckets from the low bits and its tags from the high ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash) * 0x1_0000_0001
}
