//! The handle on an object, and the header that each starts with.

use super::{LARGE_PREFIX, blocks::Block};
use std::{cell::Cell, ptr::NonNull};
use trufa_pe::{
    Flat, Frozen, Scalar,
    build::{Builder, Pointer, Var},
    graph, reinterpret,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Flat)]
#[repr(u8)]
pub enum Kind {
    /// A part of a table, which that table traces.
    #[default]
    Part,
    String,
    View,
    Buffer,
    Pattern,
    Table,
    Function,
    Upvalue,
    Userdata,
    Coroutine,
    Shape,
    Access,
    Prototype,
    Variable,
}

/// A type that lives in the heap.
///
/// # Safety
/// It is `#[repr(C)]` and starts with a [`Header`], and the marker maps its kind back to it.
pub unsafe trait Object: 'static {
    const KIND: Kind;
}

#[derive(Default)]
#[repr(C)]
pub struct Header {
    kind: Frozen<Kind>,
    /// The object is old and not remembered, so the barrier must act.
    is_watched: Cell<bool>,
    flags: Cell<u8>,
    /// A byte for the object's own use.
    pub spare: Cell<u8>,
}

const LARGE: u8 = 1;
/// It waits for its finalizer.
const FINALIZABLE: u8 = 2;
/// It is a string that the source uses as the name of a field.
const FIELD_NAME: u8 = 4;

/// An object in the heap. It compares by identity.
#[derive(Flat)]
#[repr(transparent)]
pub struct Gc<T: 'static>(NonNull<T>);

#[graph]
impl Header {
    #[inline(always)]
    pub(super) fn fill(&self, kind: Kind, is_large: bool) {
        self.kind.set(kind);
        self.is_watched.set(false);
        self.flags.set(if is_large { LARGE } else { 0 });
        self.spare.set(0);
    }

    #[inline(always)]
    pub fn is_watched(&self) -> bool {
        self.is_watched.get()
    }
}

impl Header {
    pub(super) fn kind(&self) -> Kind {
        self.kind.get()
    }

    pub(super) fn set_watched(&self, is_watched: bool) {
        self.is_watched.set(is_watched);
    }

    /// Gives what it was before.
    pub(super) fn set_finalizable(&self, is_finalizable: bool) -> bool {
        let others = self.flags.get() & !FINALIZABLE;
        self.flags.replace(if is_finalizable { others | FINALIZABLE } else { others }) != others
    }

    #[inline(always)]
    pub fn is_field_name(&self) -> bool {
        self.flags.get() & FIELD_NAME != 0
    }

    pub fn note_field_name(&self) {
        self.flags.set(self.flags.get() | FIELD_NAME);
    }

    /// The word that holds its mark, and the bit in it.
    #[inline(always)]
    pub(super) fn mark_bit(&self) -> (&Cell<u64>, u64) {
        let address = Gc::of(self).address();
        if self.flags.get() & LARGE != 0 {
            // SAFETY: a large object has a prefix.
            return (unsafe { &*((address - LARGE_PREFIX) as *const Cell<u64>) }, 1);
        }
        // SAFETY: any other is in a block.
        unsafe { Block::around(address) }.mark_bit(address)
    }

    /// The same for its seen bit.
    #[inline(always)]
    pub(super) fn seen_bit(&self) -> (&Cell<u64>, u64) {
        let address = Gc::of(self).address();
        if self.flags.get() & LARGE != 0 {
            // SAFETY: a large object has a prefix of two words.
            return (unsafe { &*((address - LARGE_PREFIX / 2) as *const Cell<u64>) }, 1);
        }
        // SAFETY: any other is in a block.
        unsafe { Block::around(address) }.seen_bit(address)
    }

    #[inline(always)]
    pub(super) fn is_seen(&self) -> bool {
        let (word, bit) = self.seen_bit();
        word.get() & bit != 0
    }

    /// Says whether it had been seen before.
    #[inline(always)]
    pub(super) fn see(&self) -> bool {
        let (word, bit) = self.seen_bit();
        word.replace(word.get() | bit) & bit != 0
    }

    /// During a collection, whether it has been found alive so far.
    #[inline]
    pub fn is_marked(&self) -> bool {
        let (word, bit) = self.mark_bit();
        word.get() & bit != 0
    }

    pub(super) fn set_mark(&self) {
        let (word, bit) = self.mark_bit();
        word.set(word.get() | bit);
    }
}

#[graph]
impl<T: 'static> Gc<T> {
    /// # Safety
    /// A `T` lives at this address of the heap.
    #[inline(always)]
    pub unsafe fn at(address: usize) -> Gc<T> {
        // SAFETY: as the caller promises.
        unsafe { reinterpret(address) }
    }

    /// The types that this is used with are never anywhere but in the heap.
    #[inline(always)]
    pub fn of(object: &T) -> Gc<T> {
        // SAFETY: a reference is not null.
        unsafe { reinterpret(object) }
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        // SAFETY: any word is a `usize`.
        unsafe { reinterpret(self) }
    }

    /// The object, for as long as it is not collected.
    #[inline(always)]
    pub fn get(self) -> &'static T {
        // SAFETY: holders keep what they use reachable, as the module says.
        unsafe { reinterpret(self) }
    }

    #[inline(always)]
    pub fn header(self) -> &'static Header {
        // SAFETY: every object starts with one.
        unsafe { reinterpret(self) }
    }
}

impl<T> Gc<T> {
    pub fn erased(self) -> Gc<Header> {
        Gc(self.0.cast())
    }

    pub fn is_marked(self) -> bool {
        self.header().is_marked()
    }
}

impl<T> Clone for Gc<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}
impl<T> Scalar for Gc<T> {}
impl<T> Eq for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> std::hash::Hash for Gc<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> std::ops::Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.get()
    }
}

impl<T> Pointer for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn target(builder: &Builder, pointer: Var<Self>) -> Var<T> {
        builder.follow(pointer)
    }
}

trufa_pe::receive_through! {
    [T] Gc<T> => T;
}
