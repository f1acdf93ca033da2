//! Sets of bytes, and the classes and brackets that denote them.

use super::super::{Watch, is_space};
use super::PatternError;
use trufa_pe::{graph, in_interpreter, is_constant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ByteSet {
    words: [u64; 4],
    pub size: u16,
    /// The members are consecutive, if 255 is taken to be followed by 0.
    is_range: bool,
    /// The first of such a range.
    first: u8,
}

/// The ASCII bytes that pass a test, gathered at compile time.
macro_rules! bytes_where {
    ($byte:ident => $test:expr) => {
        const {
            let (mut words, mut $byte) = ([0; 4], 0_u8);
            while $byte.is_ascii() {
                words[$byte as usize / 64] |= ($test as u64) << ($byte % 64);
                $byte += 1;
            }
            ByteSet::of(words)
        }
    };
}

#[graph]
impl ByteSet {
    #[inline(always)]
    pub fn contains(&self, byte: u8) -> bool {
        if !in_interpreter() && is_constant(self) && self.is_range {
            return (byte.wrapping_sub(self.first) as u16) < self.size;
        }
        self.words[byte as usize >> 6] >> (byte & 63) & 1 != 0
    }

    /// The byte that a set of all the others lacks.
    #[inline(always)]
    pub fn only_outsider(&self) -> u8 {
        self.first.wrapping_sub(1)
    }
}

impl ByteSet {
    pub const EMPTY: Self = Self::of([0; 4]);
    pub const ALL: Self = Self::of([u64::MAX; 4]);

    const fn of(words: [u64; 4]) -> Self {
        let (mut size, mut ranges, mut first, mut index) = (0, 0, 0, 0);
        while index < words.len() {
            let starts = words[index] & !(words[index] << 1 | words[(index + 3) % 4] >> 63);
            if starts != 0 {
                first = 64 * index as u8 + starts.trailing_zeros() as u8;
            }
            (size, ranges, index) = (size + words[index].count_ones(), ranges + starts.count_ones(), index + 1);
        }
        Self { words, size: size as u16, is_range: ranges <= 1, first }
    }

    pub fn single(byte: u8) -> Self {
        let words = std::array::from_fn(|index| u64::from(index == usize::from(byte / 64)) << (byte % 64));
        Self { words, size: 1, is_range: true, first: byte }
    }

    /// The class that `%` and this letter denote, if any.
    pub fn class(letter: u8) -> Option<Self> {
        let set = match letter.to_ascii_lowercase() {
            b'a' => bytes_where!(byte => byte.is_ascii_alphabetic()),
            b'c' => bytes_where!(byte => byte.is_ascii_control()),
            b'd' => bytes_where!(byte => byte.is_ascii_digit()),
            b'g' => bytes_where!(byte => byte.is_ascii_graphic()),
            b'l' => bytes_where!(byte => byte.is_ascii_lowercase()),
            b'p' => bytes_where!(byte => byte.is_ascii_punctuation()),
            b's' => bytes_where!(byte => is_space(byte)),
            b'u' => bytes_where!(byte => byte.is_ascii_uppercase()),
            b'w' => bytes_where!(byte => byte.is_ascii_alphanumeric()),
            b'x' => bytes_where!(byte => byte.is_ascii_hexdigit()),
            // Gone from the manual, but the reference still accepts it.
            b'z' => Self::single(0),
            _ => return None,
        };
        Some(if letter.is_ascii_uppercase() { Self::ALL.without(&set) } else { set })
    }

    /// Reads a set from just after its `[`, and returns it with what follows its `]`.
    pub fn bracketed(source: &[u8], watch: impl Watch) -> Result<(Self, &[u8]), PatternError> {
        let (negated, source) = source.strip_prefix(b"^").map_or((false, source), |rest| (true, rest));
        let close = closing_bracket(source, watch).ok_or(PatternError::UnclosedSet)?;
        let mut set = Self::EMPTY;
        let mut members = &source[..close];
        loop {
            let (member, rest) = match *members {
                [] => break,
                _ if watch.is_over() => break,
                [b'%', letter, ref rest @ ..] => (Self::class(letter).unwrap_or_else(|| Self::single(letter)), rest),
                // In `[a-%%]` the range takes the first `%`, and the reference lets the second escape the bracket.
                [b'%'] => (Self::single(b']'), &[][..]),
                [first, b'-', last, ref rest @ ..] => (Self::range(first, last), rest),
                [byte, ref rest @ ..] => (Self::single(byte), rest),
            };
            set = set.union(&member);
            members = rest;
        }
        Ok((if negated { Self::ALL.without(&set) } else { set }, &source[close + 1..]))
    }

    pub fn only_member(&self) -> Option<u8> {
        (self.size == 1).then_some(self.first)
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::of(std::array::from_fn(|index| self.words[index] | other.words[index]))
    }

    pub fn without(&self, other: &Self) -> Self {
        Self::of(std::array::from_fn(|index| self.words[index] & !other.words[index]))
    }

    fn range(first: u8, last: u8) -> Self {
        let mut words = [0; 4];
        (first..=last).for_each(|byte| words[usize::from(byte / 64)] |= 1 << (byte % 64));
        Self::of(words)
    }
}

/// A set has at least one member, so a `]` that comes first does not close it.
fn closing_bracket(source: &[u8], watch: impl Watch) -> Option<usize> {
    let mut index = 0;
    loop {
        match source.get(index).filter(|_| !watch.is_over())? {
            b']' if index > 0 => return Some(index),
            b'%' => index += 2,
            _ => index += 1,
        }
    }
}
