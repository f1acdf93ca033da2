//! Parses a pattern into a flat list of items.
//!
//! Patterns have no alternation and no repeated groups, so every match passes each item once, in order. Which captures
//! are open at an item is therefore known here, and the matcher keeps no capture stack.

use smallvec::SmallVec;

use super::set::ByteSet;
use super::{INLINE_CAPTURES, PatternError};

/// The reference's limit, which programs can observe.
const MAXIMUM_CAPTURES: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(super) enum Item {
    Byte(u8),
    One(ByteSet),
    /// `?`
    Optional(ByteSet),
    /// `*`, or `+` when `required`. Unless it `backtracks`, a shorter run is known not to help what follows.
    Longest {
        set: ByteSet,
        required: bool,
        backtracks: bool,
    },
    /// `-`
    Shortest(ByteSet),
    /// `(` or `()`
    Open(usize),
    /// `)`
    Close(usize),
    /// `%1` to `%9`
    BackReference(usize),
    /// `%b`
    Balanced {
        open: u8,
        close: u8,
    },
    /// `%f`
    Frontier(ByteSet),
    /// A final `$`.
    End,
    /// Raises an error when matching reaches it.
    Malformed(PatternError),
}

impl Item {
    pub fn is_capture_boundary(&self) -> bool {
        matches!(self, Self::Open(_) | Self::Close(_))
    }

    /// The bytes outside which this item fails at once, if it has to consume one.
    pub fn first_bytes(&self) -> Option<ByteSet> {
        match *self {
            Self::Byte(byte) | Self::Balanced { open: byte, .. } => Some(ByteSet::single(byte)),
            Self::One(set) | Self::Longest { set, required: true, .. } => Some(set),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CaptureKind {
    Text,
    Position,
    Unfinished,
}

/// Parses a pattern without its anchor, into its items and the kind of each capture.
pub(super) fn parse(source: &[u8]) -> (Vec<Item>, SmallVec<[CaptureKind; INLINE_CAPTURES]>) {
    let mut parser = Parser { rest: source, captures: SmallVec::new() };
    let mut items = Vec::with_capacity(source.len());
    while let Some(item) = parser.item().unwrap_or_else(|error| Some(Item::Malformed(error))) {
        items.push(item);
        if matches!(item, Item::Malformed(_)) {
            break;
        }
    }
    rule_out_backtracking(&mut items);
    (items, parser.captures)
}

/// Giving back part of a run puts one of the run's bytes next, which is futile if what follows cannot start with one.
fn rule_out_backtracking(items: &mut [Item]) {
    let mut follower = Some(ByteSet::EMPTY);
    for item in items.iter_mut().rev().filter(|item| !item.is_capture_boundary()) {
        if let Item::Longest { set, backtracks, .. } = item {
            *backtracks = !follower.is_some_and(|follower| follower.is_disjoint(set));
        }
        follower = if matches!(item, Item::End) { Some(ByteSet::EMPTY) } else { item.first_bytes() };
    }
}

struct Parser<'a> {
    rest: &'a [u8],
    captures: SmallVec<[CaptureKind; INLINE_CAPTURES]>,
}

impl Parser<'_> {
    fn item(&mut self) -> Result<Option<Item>, PatternError> {
        let Some(byte) = self.next() else { return Ok(None) };
        Ok(Some(match byte {
            b'(' => self.open()?,
            b')' => self.close()?,
            b'$' if self.rest.is_empty() => Item::End,
            b'%' => self.escape()?,
            b'.' => self.repeated(ByteSet::ALL),
            b'[' => {
                let set = self.bracketed()?;
                self.repeated(set)
            }
            _ => self.literal(byte),
        }))
    }

    fn open(&mut self) -> Result<Item, PatternError> {
        let index = self.captures.len();
        if index == MAXIMUM_CAPTURES {
            return Err(PatternError::TooManyCaptures);
        }
        let kind = if self.accept(b')') { CaptureKind::Position } else { CaptureKind::Unfinished };
        self.captures.push(kind);
        Ok(Item::Open(index))
    }

    fn close(&mut self) -> Result<Item, PatternError> {
        let innermost = self.captures.iter().rposition(|&kind| kind == CaptureKind::Unfinished);
        let index = innermost.ok_or(PatternError::UnopenedCapture)?;
        self.captures[index] = CaptureKind::Text;
        Ok(Item::Close(index))
    }

    fn escape(&mut self) -> Result<Item, PatternError> {
        Ok(match self.next().ok_or(PatternError::TrailingEscape)? {
            b'b' => {
                let (open, close) = self.next().zip(self.next()).ok_or(PatternError::MissingDelimiters)?;
                Item::Balanced { open, close }
            }
            b'f' if self.accept(b'[') => Item::Frontier(self.bracketed()?),
            b'f' => return Err(PatternError::MissingFrontierSet),
            digit @ b'0'..=b'9' => self.back_reference(usize::from(digit - b'0'))?,
            letter => match ByteSet::class(letter) {
                Some(set) => self.repeated(set),
                None => self.literal(letter),
            },
        })
    }

    fn back_reference(&self, number: usize) -> Result<Item, PatternError> {
        match number.checked_sub(1).and_then(|index| self.captures.get(index)) {
            Some(CaptureKind::Text) => Ok(Item::BackReference(number - 1)),
            // The reference accepts this and never matches it.
            Some(CaptureKind::Position) => Ok(Item::One(ByteSet::EMPTY)),
            Some(CaptureKind::Unfinished) | None => Err(PatternError::CaptureIndex(number)),
        }
    }

    fn bracketed(&mut self) -> Result<ByteSet, PatternError> {
        let (set, rest) = ByteSet::bracketed(self.rest)?;
        self.rest = rest;
        Ok(set)
    }

    fn literal(&mut self, byte: u8) -> Item {
        match self.repeated(ByteSet::single(byte)) {
            Item::One(_) => Item::Byte(byte),
            repetition => repetition,
        }
    }

    fn repeated(&mut self, set: ByteSet) -> Item {
        let item = match self.rest.first() {
            Some(b'?') => Item::Optional(set),
            Some(b'*') => Item::Longest { set, required: false, backtracks: true },
            Some(b'+') => Item::Longest { set, required: true, backtracks: true },
            Some(b'-') => Item::Shortest(set),
            _ => return Item::One(set),
        };
        self.next();
        item
    }

    fn accept(&mut self, byte: u8) -> bool {
        self.rest.first() == Some(&byte) && self.next().is_some()
    }

    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }
}
