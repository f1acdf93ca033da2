//! Sets of bytes, and the classes and brackets that denote them.

use super::super::is_space;
use super::PatternError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ByteSet([u64; 4]);

/// The ASCII bytes that pass a test, gathered at compile time.
macro_rules! bytes_where {
    ($byte:ident => $test:expr) => {
        const {
            let mut set = ByteSet::EMPTY;
            let mut $byte = 0_u8;
            while $byte.is_ascii() {
                if $test {
                    set.insert($byte);
                }
                $byte += 1;
            }
            set
        }
    };
}

impl ByteSet {
    pub const EMPTY: Self = Self([0; 4]);
    pub const ALL: Self = Self([u64::MAX; 4]);

    pub fn single(byte: u8) -> Self {
        let mut set = Self::EMPTY;
        set.insert(byte);
        set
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
        Some(if letter.is_ascii_uppercase() { set.complement() } else { set })
    }

    /// Reads a set from just after its `[`, and returns it with what follows its `]`.
    pub fn bracketed(source: &[u8]) -> Result<(Self, &[u8]), PatternError> {
        let (negated, source) = source.strip_prefix(b"^").map_or((false, source), |rest| (true, rest));
        let close = closing_bracket(source).ok_or(PatternError::UnclosedSet)?;
        let mut set = Self::EMPTY;
        let mut members = &source[..close];
        loop {
            let (member, rest) = match *members {
                [] => break,
                [b'%', letter, ref rest @ ..] => (Self::class(letter).unwrap_or_else(|| Self::single(letter)), rest),
                // In `[a-%%]` the range takes the first `%`, and the reference lets the second escape the bracket.
                [b'%'] => (Self::single(b']'), &[][..]),
                [first, b'-', last, ref rest @ ..] => (Self::range(first, last), rest),
                [byte, ref rest @ ..] => (Self::single(byte), rest),
            };
            set = Self(std::array::from_fn(|word| set.0[word] | member.0[word]));
            members = rest;
        }
        Ok((if negated { set.complement() } else { set }, &source[close + 1..]))
    }

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 != 0
    }

    pub fn is_disjoint(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).all(|(left, right)| left & right == 0)
    }

    fn range(first: u8, last: u8) -> Self {
        let mut set = Self::EMPTY;
        (first..=last).for_each(|byte| set.insert(byte));
        set
    }

    const fn insert(&mut self, byte: u8) {
        self.0[byte as usize / 64] |= 1 << (byte % 64);
    }

    fn complement(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

/// A set has at least one member, so a `]` that comes first does not close it.
fn closing_bracket(source: &[u8]) -> Option<usize> {
    let mut index = 0;
    loop {
        match source.get(index)? {
            b']' if index > 0 => return Some(index),
            b'%' => index += 2,
            _ => index += 1,
        }
    }
}
