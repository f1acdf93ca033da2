//! The loops over a subject's bytes. Each ends early once the watch says so, and what it then gives means nothing.

use super::{Pattern, set::ByteSet};
use crate::text::{STRIDE, Watch};
use memchr::memmem::Finder;
use trufa_pe::{Flat, graph};

/// The text that is searched.
#[derive(Clone, Copy, Flat)]
pub struct Subject<W: Watch> {
    pub text: &'static [u8],
    pub watch: W,
}

#[graph]
impl<W: Watch> Subject<W> {
    #[inline(always)]
    pub(super) fn has(self, set: &ByteSet, at: usize) -> bool {
        at < self.text.len() && set.contains(self.text[at])
    }

    /// The end of the run of these bytes.
    #[inline(always)]
    pub(super) fn skip(self, set: &ByteSet, mut at: usize) -> usize {
        match set.size {
            0 => at,
            255 => self.find_byte(set.only_outsider(), at),
            256 => self.text.len(),
            _ => {
                while self.has(set, at) && !self.watch.is_over() {
                    at += 1;
                }
                at
            }
        }
    }

    /// The subject counts as having a zero byte at each end.
    #[inline(always)]
    pub(super) fn is_frontier(self, set: &ByteSet, at: usize) -> bool {
        let after = if at < self.text.len() { self.text[at] } else { 0 };
        set.contains(after) && !set.contains(if at > 0 { self.text[at - 1] } else { 0 })
    }

    /// The end of a balanced text whose first byte is just before `at`.
    #[boundary(reads)]
    pub(super) fn closing(self, open: u8, close: u8, at: usize) -> Option<usize> {
        let mut unclosed = 1_usize;
        let mut closes = |byte: &u8| {
            unclosed = if *byte == close { unclosed - 1 } else { unclosed + usize::from(*byte == open) };
            unclosed == 0
        };
        self.find_in_strides(at, 0, |part| part.iter().position(&mut closes)).map(|last| last + 1)
    }

    /// The end of a copy of an earlier part that starts at `at`.
    #[boundary(reads)]
    pub(super) fn repetition(self, start: usize, end: usize, at: usize) -> Option<usize> {
        let copy = self.text.get(at..at + end - start)?;
        let mut parts = copy.chunks(STRIDE).zip(self.text[start..end].chunks(STRIDE));
        parts.all(|(copy, original)| copy == original && !self.watch.is_over()).then_some(at + copy.len())
    }

    /// Where the byte comes next, or else the end.
    #[boundary(reads)]
    #[inline]
    fn find_byte(self, byte: u8, at: usize) -> usize {
        self.find_in_strides(at, 0, |part| memchr::memchr(byte, part)).unwrap_or(self.text.len())
    }

    /// Where the plain text next starts.
    #[boundary(reads)]
    #[inline]
    pub fn find_plain(self, needle: &[u8], at: usize) -> Option<usize> {
        match needle {
            [] => (at <= self.text.len()).then_some(at),
            [byte] => self.find_in_strides(at, 0, |part| memchr::memchr(*byte, part)),
            _ => self.find_in_strides(at, needle.len() - 1, |part| find_needle(part, needle)),
        }
    }
}

/// Preparing a finder takes as long as this many false starts.
const MOST_FALSE_STARTS: usize = 8;

fn find_needle(text: &[u8], needle: &[u8]) -> Option<usize> {
    let mut at = 0;
    for _ in 0..MOST_FALSE_STARTS {
        at += memchr::memchr(needle[0], &text[at..])?;
        if text[at..].starts_with(needle) {
            return Some(at);
        }
        at += 1;
    }
    Some(at + Finder::new(needle).find(&text[at..])?)
}

impl<W: Watch> Subject<W> {
    /// Searches one part after the other. Each has so many bytes of the next.
    #[inline(always)]
    fn find_in_strides(
        self,
        mut at: usize,
        overlap: usize,
        mut find: impl FnMut(&[u8]) -> Option<usize>,
    ) -> Option<usize> {
        loop {
            let (rest, stride) = (self.text.get(at..)?, STRIDE.max(overlap));
            if let Some(offset) = find(&rest[..rest.len().min(stride + overlap)]) {
                return Some(at + offset);
            }
            if rest.len() <= stride + overlap || self.watch.is_over() {
                return None;
            }
            at += stride;
        }
    }
}

#[graph]
impl Pattern {
    /// Where the bytes that every match starts with come next, or else the end.
    #[boundary(reads)]
    pub(super) fn find_prefix<W: Watch>(&self, subject: Subject<W>, from: usize) -> usize {
        let find = |prefix: &Finder| subject.find_in_strides(from, prefix.needle().len() - 1, |part| prefix.find(part));
        self.prefix.as_deref().and_then(find).unwrap_or(subject.text.len())
    }
}
