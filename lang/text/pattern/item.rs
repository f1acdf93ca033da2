//! Parses a pattern into a flat list of items.
//!
//! Patterns have no alternation and no repeated groups, so every match passes each item once, in order. Which captures
//! are open at an item is therefore known here, and so is the item to go back to when it fails. The matcher needs no
//! stack for either.

use super::set::ByteSet;
use super::{Capture, CaptureKind, PatternError, Span};
use crate::text::Watch;
use std::cell::Cell;
use trufa_pe::Flat;

/// The reference's limit, which programs can observe.
const MAXIMUM_CAPTURES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Flat)]
pub(super) enum Action {
    /// One byte of the set.
    One,
    /// `?`
    Optional,
    /// `*`
    Any,
    /// `+`
    Many,
    /// `-`
    Fewest,
    /// `(` or `()`
    Open,
    /// `)`
    Close,
    /// `%1` to `%9`
    BackReference,
    /// `%b`, whose set is the opening byte.
    Balanced,
    /// `%f`
    Frontier,
    /// A final `$`.
    End,
    /// Raises the pattern's fault when matching reaches it.
    Malformed,
    /// Follows the last item.
    Accept,
}

#[derive(Debug)]
pub(super) struct Item {
    pub action: Action,
    pub set: ByteSet,
    /// The index of a capture, or the closing byte of `%b`.
    pub operand: u8,
    /// Whether it has other ways to match that may help the items after it.
    pub is_choice: bool,
    /// The nearest such item before it, or `NO_CHOICE`.
    pub previous_choice: usize,
    /// For `-`, the bytes of its set that what follows cannot start with.
    pub passed: ByteSet,
    pub choice: Choice,
}

pub(super) const NO_CHOICE: usize = usize::MAX;

/// How an item has matched in the attempt that is under way.
#[derive(Debug, Default)]
pub(super) struct Choice {
    pub end: Cell<usize>,
    /// The earliest end that it may go back to.
    pub least: Cell<usize>,
    /// The depth before it, if the pattern counts that.
    pub depth: Cell<usize>,
}

impl Item {
    fn new(action: Action, set: ByteSet, operand: u8) -> Item {
        let is_choice = matches!(action, Action::Optional | Action::Any | Action::Many | Action::Fewest);
        let (previous_choice, passed, choice) = (NO_CHOICE, ByteSet::EMPTY, Choice::default());
        Item { action, set, operand, is_choice, previous_choice, passed, choice }
    }

    pub fn is_capture_boundary(&self) -> bool {
        matches!(self.action, Action::Open | Action::Close)
    }
}

/// The bytes that may come first where these items match, and whether they may also match at the end of the subject.
/// It gives every byte where reaching a later item might raise an error.
pub(super) fn first_bytes(items: &[Item]) -> (ByteSet, bool) {
    /// Looking further would seldom exclude more, and would make parsing quadratic.
    const MOST_ITEMS: usize = 8;
    let mut first = ByteSet::EMPTY;
    for item in items.iter().take(MOST_ITEMS) {
        match item.action {
            Action::Open | Action::Close => {}
            Action::Optional | Action::Any | Action::Fewest => first = first.union(&item.set),
            Action::One | Action::Many | Action::Balanced => return (first.union(&item.set), false),
            Action::Frontier => return (first.union(&item.set), item.set.contains(0)),
            Action::End => return (first, true),
            Action::BackReference | Action::Malformed | Action::Accept => break,
        }
    }
    (ByteSet::ALL, true)
}

/// Giving back part of a run puts one of the run's bytes next, which is futile if what follows cannot start with one.
/// It is needless if what follows cannot fail.
pub(super) fn rule_out_choices(items: &mut [Item], watch: impl Watch) -> Option<()> {
    let mut rest_never_fails = true;
    for index in (0..items.len()).rev() {
        let (item, rest) = items[index..].split_first_mut().expect("the index is in range");
        if item.is_choice {
            item.passed = item.set.without(&first_bytes(rest).0);
            item.is_choice = !rest_never_fails && item.passed != item.set;
        }
        use Action::*;
        rest_never_fails &= matches!(item.action, Optional | Any | Fewest | Open | Close | Accept);
        if watch.is_over() {
            return None;
        }
    }
    Some(())
}

pub(super) fn link_choices(items: &mut [Item]) {
    let mut previous = NO_CHOICE;
    for (index, item) in items.iter_mut().enumerate() {
        item.previous_choice = previous;
        previous = if item.is_choice { index } else { previous };
    }
}

/// A pattern without its anchor.
pub(super) struct Parser<'a, W> {
    rest: &'a [u8],
    watch: W,
    pub captures: Vec<Capture>,
    pub fault: Option<PatternError>,
}

impl<W: Watch> Parser<'_, W> {
    pub fn new(source: &[u8], watch: W) -> Parser<'_, W> {
        Parser { rest: source, watch, captures: Vec::new(), fault: None }
    }

    /// The last is `Accept` or `Malformed`.
    pub fn next_item(&mut self) -> Item {
        self.item().unwrap_or_else(|fault| {
            self.fault = Some(fault);
            Item::new(Action::Malformed, ByteSet::EMPTY, 0)
        })
    }

    fn item(&mut self) -> Result<Item, PatternError> {
        Ok(match self.next() {
            None => Item::new(Action::Accept, ByteSet::EMPTY, 0),
            Some(b'(') => self.open()?,
            Some(b')') => self.close()?,
            Some(b'$') if self.rest.is_empty() => Item::new(Action::End, ByteSet::EMPTY, 0),
            Some(b'%') => self.escape()?,
            Some(b'.') => self.repeated(ByteSet::ALL),
            Some(b'[') => {
                let set = self.bracketed()?;
                self.repeated(set)
            }
            Some(byte) => self.repeated(ByteSet::single(byte)),
        })
    }

    fn open(&mut self) -> Result<Item, PatternError> {
        let index = self.captures.len();
        if index == MAXIMUM_CAPTURES {
            return Err(PatternError::TooManyCaptures);
        }
        let kind = if self.accept(b')') { CaptureKind::Position } else { CaptureKind::Unfinished };
        self.captures.push(Capture { kind, span: Span::default() });
        Ok(Item::new(Action::Open, ByteSet::EMPTY, index as u8))
    }

    fn close(&mut self) -> Result<Item, PatternError> {
        let innermost = self.captures.iter().rposition(|capture| capture.kind == CaptureKind::Unfinished);
        let index = innermost.ok_or(PatternError::UnopenedCapture)?;
        self.captures[index].kind = CaptureKind::Text;
        Ok(Item::new(Action::Close, ByteSet::EMPTY, index as u8))
    }

    fn escape(&mut self) -> Result<Item, PatternError> {
        Ok(match self.next().ok_or(PatternError::TrailingEscape)? {
            b'b' => {
                let (open, close) = self.next().zip(self.next()).ok_or(PatternError::MissingDelimiters)?;
                Item::new(Action::Balanced, ByteSet::single(open), close)
            }
            b'f' if self.accept(b'[') => Item::new(Action::Frontier, self.bracketed()?, 0),
            b'f' => return Err(PatternError::MissingFrontierSet),
            digit @ b'0'..=b'9' => self.back_reference(digit - b'0')?,
            letter => self.repeated(ByteSet::class(letter).unwrap_or_else(|| ByteSet::single(letter))),
        })
    }

    fn back_reference(&self, number: u8) -> Result<Item, PatternError> {
        let capture = number.checked_sub(1).and_then(|index| self.captures.get(usize::from(index)));
        match capture.map(|capture| capture.kind) {
            Some(CaptureKind::Text) => Ok(Item::new(Action::BackReference, ByteSet::EMPTY, number - 1)),
            // The reference accepts this and never matches it.
            Some(CaptureKind::Position) => Ok(Item::new(Action::One, ByteSet::EMPTY, 0)),
            Some(CaptureKind::Unfinished) | None => Err(PatternError::CaptureIndex(number.into())),
        }
    }

    fn bracketed(&mut self) -> Result<ByteSet, PatternError> {
        let (set, rest) = ByteSet::bracketed(self.rest, self.watch)?;
        self.rest = rest;
        Ok(set)
    }

    fn repeated(&mut self, set: ByteSet) -> Item {
        let action = match self.rest.first() {
            Some(b'?') => Action::Optional,
            Some(b'*') => Action::Any,
            Some(b'+') => Action::Many,
            Some(b'-') => Action::Fewest,
            _ => return Item::new(Action::One, set, 0),
        };
        self.next();
        Item::new(action, set, 0)
    }

    fn accept(&mut self, byte: u8) -> bool {
        self.rest.first() == Some(&byte) && self.next().is_some()
    }

    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }
}
