//! Lua patterns, parsed once and matched over bytes.
//!
//! Parsing never fails. The reference notices a malformed pattern only when matching reaches the fault, so the fault
//! becomes the pattern's last item and raises its error then. All positions are offsets from zero, and nothing here
//! keeps a borrow of the subject between calls.

mod item;
mod matcher;
mod replacement;
mod scan;
mod set;
#[cfg(test)]
mod tests;

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use item::{CaptureKind, Item};
use scan::Scan;

/// Few patterns have more captures than this, so matching rarely allocates.
const INLINE_CAPTURES: usize = 4;

/// A parsed pattern.
#[derive(Clone, Debug)]
pub struct Pattern {
    items: Vec<Item>,
    captures: SmallVec<[CaptureKind; INLINE_CAPTURES]>,
    scan: Scan,
}

impl Pattern {
    /// A leading `^` anchors it.
    pub fn new(source: &[u8]) -> Self {
        let anchored = source.strip_prefix(b"^");
        let (items, captures) = item::parse(anchored.unwrap_or(source));
        Self { scan: if anchored.is_some() { Scan::anchored(&items) } else { Scan::of(&items) }, items, captures }
    }

    /// The first match at or after `start`. There is none when `start` is past the end of the subject.
    #[inline]
    pub fn find(&self, subject: &[u8], start: usize) -> Result<Option<Match<'_>>, PatternError> {
        self.next_match(subject, &mut Cursor::at(start))
    }

    /// The next match of a `gmatch` or `gsub`, which never ends where the previous one did.
    #[inline]
    pub fn next_match(&self, subject: &[u8], cursor: &mut Cursor) -> Result<Option<Match<'_>>, PatternError> {
        let anchored = matches!(self.scan, Scan::Anchored(_));
        if anchored && cursor.follows_match {
            return Ok(None);
        }
        let mut spans = match self.captures.len() {
            ..=INLINE_CAPTURES => SmallVec::from_buf([Span::default(); INLINE_CAPTURES]),
            count => smallvec![Span::default(); count],
        };
        let mut from = cursor.position;
        while let Some(start) = self.scan.candidate(subject, from) {
            match matcher::run(&self.items, subject, start, &mut spans)? {
                Some(end) if !(cursor.follows_match && end == cursor.position) => {
                    *cursor = Cursor { position: end, follows_match: true };
                    return Ok(Some(Match { range: start..end, kinds: &self.captures, spans }));
                }
                _ if anchored => break,
                _ => from = start + 1,
            }
        }
        Ok(None)
    }
}

/// Whether `string.find` searches for this pattern as plain text, even unasked. A lone `)` is then no error.
pub fn is_plain(source: &[u8]) -> bool {
    !source.iter().any(|byte| matches!(byte, b'^' | b'$' | b'*' | b'+' | b'?' | b'.' | b'(' | b'[' | b'%' | b'-'))
}

/// The first occurrence of `needle` at or after `start`.
pub fn find_plain(subject: &[u8], needle: &[u8], start: usize) -> Option<Range<usize>> {
    let rest = subject.get(start..)?;
    let offset = match needle {
        [byte] => memchr::memchr(*byte, rest),
        _ => memchr::memmem::find(rest, needle),
    }?;
    Some(start + offset..start + offset + needle.len())
}

/// How far a run of matches over one subject has got.
#[derive(Clone, Copy, Debug)]
pub struct Cursor {
    /// Where the search goes on.
    pub position: usize,
    /// Whether a match has ended there.
    pub follows_match: bool,
}

impl Cursor {
    /// A cursor whose first match is at or after `start`.
    pub fn at(start: usize) -> Self {
        Self { position: start, follows_match: false }
    }
}

/// One match of a pattern.
#[derive(Clone, Debug)]
pub struct Match<'a> {
    /// The part of the subject that matched.
    pub range: Range<usize>,
    kinds: &'a [CaptureKind],
    spans: SmallVec<[Span; INLINE_CAPTURES]>,
}

impl Match<'_> {
    /// How many captures the pattern has.
    pub fn capture_count(&self) -> usize {
        self.kinds.len()
    }

    /// A capture, counted from zero. The whole match stands in for the first if there is none.
    #[inline]
    pub fn value(&self, index: usize) -> Result<Capture, PatternError> {
        match self.kinds.get(index).zip(self.spans.get(index)) {
            Some((CaptureKind::Text, span)) => Ok(Capture::Text(span.start..span.end)),
            Some((CaptureKind::Position, span)) => Ok(Capture::Position(span.start)),
            Some((CaptureKind::Unfinished, _)) => Err(PatternError::UnfinishedCapture),
            None if index == 0 => Ok(Capture::Text(self.range.clone())),
            None => Err(PatternError::CaptureIndex(index + 1)),
        }
    }
}

/// What a capture holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Capture {
    /// A part of the subject.
    Text(Range<usize>),
    /// The offset at which `()` matched. Lua sees one more.
    Position(usize),
}

#[derive(Clone, Copy, Debug, Default)]
struct Span {
    start: usize,
    end: usize,
}

/// A fault in a pattern or a replacement string. The reference blames no argument for these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    /// A `%` with nothing after it.
    #[error("malformed pattern (ends with '%')")]
    TrailingEscape,
    /// A `[` that is never closed.
    #[error("malformed pattern (missing ']')")]
    UnclosedSet,
    /// A `%b` without two bytes after it.
    #[error("malformed pattern (missing arguments to '%b')")]
    MissingDelimiters,
    /// A `%f` without a set after it.
    #[error("missing '[' after '%f' in pattern")]
    MissingFrontierSet,
    /// A `)` with no capture to close.
    #[error("invalid pattern capture")]
    UnopenedCapture,
    /// The value of a capture that is never closed was asked for.
    #[error("unfinished capture")]
    UnfinishedCapture,
    /// A reference to a capture that does not exist or is still open.
    #[error("invalid capture index %{0}")]
    CaptureIndex(usize),
    /// More captures than the reference allows.
    #[error("too many captures")]
    TooManyCaptures,
    /// Matching nested deeper than the reference allows.
    #[error("pattern too complex")]
    TooComplex,
    /// A `%` in a replacement string, followed by neither a digit nor `%`.
    #[error("invalid use of '%' in replacement string")]
    ReplacementEscape,
}
