//! Matches items against a subject at one place, by backtracking.
//!
//! `depth` counts the calls that the reference's matcher would have nested: one for each capture boundary and for each
//! repetition whose set matched. It grows there even where this matcher only loops, so both give up on the same input.

use super::item::Item;
use super::set::ByteSet;
use super::{PatternError, Span};

/// The reference's limit on nested calls. It also bounds the recursion here.
const MAXIMUM_DEPTH: usize = 200;

/// Where the match ends, if there is one.
type Outcome = Result<Option<usize>, PatternError>;

/// Matches `items` at `start`. After a match, `spans` holds the captures.
pub(super) fn run(items: &[Item], subject: &[u8], start: usize, spans: &mut [Span]) -> Outcome {
    Matcher { subject, spans }.sequence(items, start, 1)
}

struct Matcher<'a> {
    subject: &'a [u8],
    /// Backtracking need not restore these, since a retry passes every later boundary again.
    spans: &'a mut [Span],
}

impl Matcher<'_> {
    fn sequence(&mut self, mut items: &[Item], mut at: usize, mut depth: usize) -> Outcome {
        while let Some(item) = items.split_off_first() {
            match item {
                Item::Byte(byte) if self.subject.get(at) == Some(byte) => at += 1,
                Item::One(set) if self.is_in(set, at) => at += 1,
                Item::Optional(set) if self.is_in(set, at) => {
                    if let Some(end) = self.sequence(items, at + 1, deeper(depth)?)? {
                        return Ok(Some(end));
                    }
                }
                Item::Longest { set, required, backtracks } if self.is_in(set, at) => {
                    depth = deeper(depth)?;
                    let shortest = at + usize::from(*required);
                    at += self.subject[at..].iter().take_while(|&&byte| set.contains(byte)).count();
                    while *backtracks && at > shortest {
                        if let Some(end) = self.attempt(items, at, depth)? {
                            return Ok(Some(end));
                        }
                        at -= 1;
                    }
                }
                Item::Shortest(set) if self.is_in(set, at) => {
                    depth = deeper(depth)?;
                    while self.is_in(set, at) {
                        if let Some(end) = self.attempt(items, at, depth)? {
                            return Ok(Some(end));
                        }
                        at += 1;
                    }
                }
                Item::Optional(_) | Item::Longest { required: false, .. } | Item::Shortest(_) => {}
                Item::Open(index) => {
                    depth = deeper(depth)?;
                    self.spans[*index].start = at;
                }
                Item::Close(index) => {
                    depth = deeper(depth)?;
                    self.spans[*index].end = at;
                }
                Item::BackReference(index) => {
                    let Span { start, end } = self.spans[*index];
                    if !self.subject[at..].starts_with(&self.subject[start..end]) {
                        return Ok(None);
                    }
                    at += end - start;
                }
                Item::Balanced { open, close } => {
                    let Some(length) = balanced_length(&self.subject[at..], *open, *close) else { return Ok(None) };
                    at += length;
                }
                Item::Frontier(set) if self.is_frontier(set, at) => {}
                Item::End if at == self.subject.len() => {}
                Item::Malformed(error) => return Err(*error),
                Item::Byte(_) | Item::One(_) | Item::Longest { .. } | Item::Frontier(_) | Item::End => return Ok(None),
            }
        }
        Ok(Some(at))
    }

    /// Like [`Self::sequence`], but spares the call when a literal byte fails, as it mostly does after a repetition.
    #[inline]
    fn attempt(&mut self, items: &[Item], at: usize, depth: usize) -> Outcome {
        let next = match items {
            [Item::Close(_), rest @ ..] if depth < MAXIMUM_DEPTH => rest.first(),
            _ => items.first(),
        };
        match next {
            Some(Item::Byte(byte)) if self.subject.get(at) != Some(byte) => Ok(None),
            _ => self.sequence(items, at, depth),
        }
    }

    #[inline]
    fn is_in(&self, set: &ByteSet, at: usize) -> bool {
        self.subject.get(at).is_some_and(|&byte| set.contains(byte))
    }

    /// The subject counts as having a zero byte at each end.
    fn is_frontier(&self, set: &ByteSet, at: usize) -> bool {
        let before = self.subject[..at].last().copied().unwrap_or(0);
        let after = self.subject.get(at).copied().unwrap_or(0);
        !set.contains(before) && set.contains(after)
    }
}

fn deeper(depth: usize) -> Result<usize, PatternError> {
    if depth < MAXIMUM_DEPTH { Ok(depth + 1) } else { Err(PatternError::TooComplex) }
}

fn balanced_length(text: &[u8], open: u8, close: u8) -> Option<usize> {
    let inside = text.strip_prefix(&[open])?;
    let mut unclosed = 1_usize;
    let last = inside.iter().position(|&byte| {
        if byte == close {
            unclosed -= 1;
        } else if byte == open {
            unclosed += 1;
        }
        unclosed == 0
    })?;
    Some(last + 2)
}
