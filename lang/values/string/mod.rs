//! Strings. A short one is always interned, and a long one when it becomes a key, so keys compare by address.
//!
//! The bytes of a string are in one piece and never change. They follow it in its cell, or lie in a [`Buffer`].
#![allow(unsafe_code, reason = "a string points at bytes that the collector keeps for it")]

mod interner;
mod making;
mod shared;

pub use making::Strings;
pub use shared::{Buffer, View};

use crate::{
    heap::{Gc, Header, Marker, Trace},
    text::words::is_ascii,
};
use std::cell::Cell;
use trufa_pe::{Frozen, graph};

/// Hashing a longer string costs more than comparing it is likely to save. The reference draws the same line, which shows.
pub const LONGEST_SHORT: usize = 40;

#[repr(C)]
pub struct Str {
    /// Its spare byte is the hint.
    header: Header,
    /// Zero unless it is interned.
    hash: Cell<u32>,
    contents: Frozen<&'static [u8]>,
}

#[graph]
impl Str {
    /// A guess that the string's last user has left for the next, who must check it. For a key it is the position that
    /// a shape had it at, and for a pattern its place in the cache. That spares most lookups their hashing.
    #[inline(always)]
    pub fn last_position(&self) -> usize {
        self.header.spare.get() as usize
    }

    #[inline(always)]
    pub fn note_position(&self, position: usize) {
        self.header.spare.set(position as u8);
    }

    /// The contents, for as long as the string is not collected.
    #[inline(always)]
    pub fn text(&self) -> &'static [u8] {
        self.contents.get()
    }

    #[inline(always)]
    pub fn length(&self) -> usize {
        self.text().len()
    }

    #[inline(always)]
    pub fn byte(&self, index: usize) -> Option<u8> {
        let text = self.text();
        if index < text.len() { Some(text[index]) } else { None }
    }

    #[inline(always)]
    pub fn equals(&self, other: Gc<Str>) -> bool {
        Gc::of(self) == other
            || (other.length() > LONGEST_SHORT && self.length() == other.length() && self.compare(other) == 0)
    }

    /// Negative, zero or positive, by bytes. The first mostly decides.
    #[inline(always)]
    pub fn order(&self, other: Gc<Str>) -> i64 {
        match (self.byte(0), other.byte(0)) {
            (Some(a), Some(b)) if a != b => a as i64 - b as i64,
            _ => self.compare(other),
        }
    }

    #[boundary(pure)]
    fn compare(&self, other: Gc<Str>) -> i64 {
        self.text().cmp(other.text()) as i64
    }
}

impl Gc<Str> {
    /// The contents, for as long as the string is not collected.
    #[inline(always)]
    pub fn bytes(self) -> &'static [u8] {
        self.text()
    }

    /// The contents, if they are UTF-8. Most are ASCII, which is told sooner.
    #[inline]
    pub fn to_str(self) -> Result<&'static str, std::str::Utf8Error> {
        if !is_ascii(self.bytes()) {
            return str::from_utf8(self.bytes());
        }
        // SAFETY: ASCII is UTF-8.
        Ok(unsafe { str::from_utf8_unchecked(self.bytes()) })
    }

    /// The contents for a message.
    pub fn lossy(self) -> std::borrow::Cow<'static, str> {
        String::from_utf8_lossy(self.bytes())
    }

    /// Where the bytes are, unless it is a [`View`].
    #[inline(always)]
    fn own_bytes(self) -> *mut u8 {
        (self.address() + size_of::<Str>()) as *mut u8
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
