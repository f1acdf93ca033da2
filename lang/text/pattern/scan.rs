//! Skips the places where a match cannot start.
//!
//! A skipped place is one where the pattern would have failed before reaching any fault, so no error is lost.

use memchr::memmem::Finder;

use super::item::Item;
use super::set::ByteSet;

#[derive(Clone, Debug)]
pub(super) enum Scan {
    /// With the bytes that a match can start with, if it needs one. Most of a lexer's attempts fail there.
    Anchored(Option<ByteSet>),
    Everywhere,
    Byte(u8),
    Set(ByteSet),
    Prefix(Box<Finder<'static>>),
}

impl Scan {
    pub fn anchored(items: &[Item]) -> Self {
        Self::Anchored(items.iter().find(|item| !item.is_capture_boundary()).and_then(Item::first_bytes))
    }

    pub fn of(items: &[Item]) -> Self {
        let mut items = items.iter().filter(|item| !item.is_capture_boundary());
        let literal = |item: &Item| if let Item::Byte(byte) = item { Some(*byte) } else { None };
        let prefix = items.clone().map_while(literal);
        if prefix.clone().nth(1).is_some() {
            return Self::Prefix(Box::new(Finder::new(&prefix.collect::<Vec<_>>()).into_owned()));
        }
        match items.next() {
            Some(Item::Byte(byte) | Item::Balanced { open: byte, .. }) => Self::Byte(*byte),
            first => first.and_then(Item::first_bytes).map_or(Self::Everywhere, Self::Set),
        }
    }

    /// The first place at or after `from` that is worth trying.
    #[inline]
    pub fn candidate(&self, subject: &[u8], from: usize) -> Option<usize> {
        let rest = subject.get(from..)?;
        let offset = match self {
            Self::Anchored(Some(set)) => set.contains(*rest.first()?).then_some(0)?,
            Self::Anchored(None) | Self::Everywhere => 0,
            Self::Byte(byte) => memchr::memchr(*byte, rest)?,
            Self::Set(set) => rest.iter().position(|&byte| set.contains(byte))?,
            Self::Prefix(finder) => finder.find(rest)?,
        };
        Some(from + offset)
    }
}
