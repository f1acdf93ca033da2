//! Lua patterns, parsed once and matched over bytes.
//!
//! Parsing never fails. The reference notices a malformed pattern only when matching reaches the fault, so the fault
//! becomes the pattern's last item and raises its error then. All positions are offsets from zero.
//!
//! Matching calls nobody, so a pattern keeps the state of its match in its own cells. They hold the last match until
//! the next search.

mod item;
mod matcher;
mod replacement;
mod scan;
mod set;
#[cfg(test)]
mod tests;

pub use replacement::Replacement;
pub use scan::Subject;

use super::{STRIDE, Watch};
use item::{Action, Item, NO_CHOICE, Parser};
use memchr::memmem::Finder;
use set::ByteSet;
use std::cell::Cell;
use trufa_pe::{Flat, graph};

/// The reference's limit on nested calls.
const MAXIMUM_DEPTH: usize = 200;
/// A longer prefix would skip no more.
const LONGEST_PREFIX: usize = 32;

/// A parsed pattern.
#[derive(Debug)]
pub struct Pattern {
    items: Vec<Item>,
    captures: Vec<Capture>,
    whole: Span,
    is_anchored: bool,
    /// The bytes at which no match can start, nor reach a fault.
    unpromising: ByteSet,
    may_match_at_end: bool,
    /// What every match starts with, if that is more than one byte.
    prefix: Option<Box<Finder<'static>>>,
    has_prefix: bool,
    /// The `*` or `+` that it starts with, or `NO_CHOICE`.
    leading_run: usize,
    counts_depth: bool,
    has_unfinished_capture: bool,
    fault: Option<PatternError>,
}

/// How a search has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Flat)]
pub enum Verdict {
    Found,
    Absent,
    Malformed,
    TooComplex,
    /// The watch has ended it.
    Abandoned,
}

#[derive(Debug)]
struct Capture {
    kind: CaptureKind,
    span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Flat)]
enum CaptureKind {
    Text,
    Position,
    Unfinished,
}

/// A part of the subject.
#[derive(Debug, Default)]
pub struct Span {
    start: Cell<usize>,
    end: Cell<usize>,
}

/// What a capture holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Flat)]
pub enum Captured {
    /// A part of the subject, by its start and its end.
    Text(usize, usize),
    /// The offset at which `()` matched. Lua sees one more.
    Position(usize),
}

impl Pattern {
    /// The most memory that parsing a source of this length takes.
    pub fn most_bytes(length: usize) -> usize {
        (length + 1).saturating_mul(size_of::<Item>())
    }

    /// A leading `^` anchors it. It gives nothing if the memory or the time runs out.
    pub fn new(source: &[u8], watch: impl Watch) -> Option<Pattern> {
        let (is_anchored, mut items) = (source.starts_with(b"^"), Vec::<Item>::new());
        let mut parser = Parser::new(&source[usize::from(is_anchored)..], watch);
        items.try_reserve_exact(source.len() + 1).ok()?;
        while items.last().is_none_or(|last| !matches!(last.action, Action::Accept | Action::Malformed)) {
            items.push(parser.next_item());
            if watch.is_over() {
                super::abandon(items);
                return None;
            }
        }

        // An attempt that is skipped might have been too deep, so such a pattern takes no short cuts.
        let counts_depth =
            items.iter().filter(|item| item.is_choice || item.is_capture_boundary()).count() >= MAXIMUM_DEPTH;
        let (first, may_match_at_end) = if counts_depth { (ByteSet::ALL, true) } else { item::first_bytes(&items) };
        let may_skip = !counts_depth && !is_anchored;
        let leading_run = leading_run(&items).filter(|_| may_skip).unwrap_or(NO_CHOICE);
        let prefix = may_skip.then(|| prefix(&items)).flatten();
        if !counts_depth {
            item::rule_out_choices(&mut items, watch)?;
        }
        item::link_choices(&mut items);
        Some(Pattern {
            has_unfinished_capture: parser.captures.iter().any(|capture| capture.kind == CaptureKind::Unfinished),
            has_prefix: prefix.is_some(),
            unpromising: ByteSet::ALL.without(&first),
            captures: parser.captures,
            fault: parser.fault,
            whole: Span::default(),
            items,
            is_anchored,
            may_match_at_end,
            prefix,
            leading_run,
            counts_depth,
        })
    }

    /// How many items it has.
    pub fn size(&self) -> usize {
        self.items.len()
    }

    /// The error that a verdict stands for. For a match, it is that of asking for all its values.
    pub fn error(&self, verdict: Verdict) -> Option<PatternError> {
        match verdict {
            Verdict::Found => self.has_unfinished_capture.then_some(PatternError::UnfinishedCapture),
            Verdict::Absent | Verdict::Abandoned => None,
            Verdict::Malformed => self.fault,
            Verdict::TooComplex => Some(PatternError::TooComplex),
        }
    }

    /// As `value`, for any index.
    #[inline]
    pub fn checked_value(&self, index: usize) -> Result<Captured, PatternError> {
        match self.captures.get(index).map(|capture| capture.kind) {
            Some(CaptureKind::Unfinished) => Err(PatternError::UnfinishedCapture),
            None if index > 0 => Err(PatternError::CaptureIndex(index + 1)),
            _ => Ok(self.value(index)),
        }
    }
}

#[graph]
impl Pattern {
    #[inline(always)]
    pub fn is_anchored(&self) -> bool {
        self.is_anchored
    }

    #[inline(always)]
    pub fn capture_count(&self) -> usize {
        self.captures.len()
    }

    #[inline(always)]
    pub fn has_unfinished_capture(&self) -> bool {
        self.has_unfinished_capture
    }

    /// Where the last match starts.
    #[inline(always)]
    pub fn start(&self) -> usize {
        self.whole.start.get()
    }

    /// Where the last match ends.
    #[inline(always)]
    pub fn end(&self) -> usize {
        self.whole.end.get()
    }

    #[inline(always)]
    fn matched(&self) -> Captured {
        Captured::Text(self.start(), self.end())
    }

    /// A finished capture of the last match, counted from zero. The whole match stands in if there is none.
    #[inline(always)]
    pub fn value(&self, index: usize) -> Captured {
        if index >= self.captures.len() {
            return self.matched();
        }
        let capture = &self.captures[index];
        let start = capture.span.start.get();
        if capture.kind == CaptureKind::Position {
            Captured::Position(start)
        } else {
            Captured::Text(start, capture.span.end.get())
        }
    }
}

/// What follows such a run must not depend on where it started, as it does through a back reference.
fn leading_run(items: &[Item]) -> Option<usize> {
    let first = items.iter().position(|item| !item.is_capture_boundary())?;
    let is_run = matches!(items[first].action, Action::Any | Action::Many | Action::Fewest);
    (is_run && items.iter().all(|item| item.action != Action::BackReference)).then_some(first)
}

fn prefix(items: &[Item]) -> Option<Box<Finder<'static>>> {
    let literal = |item: &Item| item.set.only_member().filter(|_| item.action == Action::One);
    let bytes = items.iter().filter(|item| !item.is_capture_boundary()).map_while(literal).take(LONGEST_PREFIX);
    bytes.clone().nth(1).map(|_| Box::new(Finder::new(&bytes.collect::<Vec<_>>()).into_owned()))
}

/// Whether `string.find` searches for this pattern as plain text, even unasked. A lone `)` is then no error.
///
/// The compiler may keep the answer for good. So the watch can only make a long text count as a pattern.
#[inline]
pub fn is_plain(source: &[u8], watch: impl Watch) -> bool {
    let is_special = |byte: &u8| matches!(byte, b'^' | b'$' | b'*' | b'+' | b'?' | b'.' | b'(' | b'[' | b'%' | b'-');
    source.chunks(STRIDE).all(|part| !part.iter().any(is_special) && (part.len() < STRIDE || !watch.is_over()))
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
