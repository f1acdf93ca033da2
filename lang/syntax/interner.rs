//! One number for each distinct name or string of a chunk.

use std::borrow::Cow;

use hashbrown::HashTable;

use crate::text::words::{self, TextHasher};

/// Spares a short chunk the growth of the tables.
const INITIAL_SYMBOLS: usize = 28;

/// An interned text. Symbols are numbered from zero without gaps, so a table keyed by them can be a `Vec`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol(u32);

impl Symbol {
    /// `_ENV`.
    pub const ENVIRONMENT: Self = Self(0);
    /// `self`.
    pub const RECEIVER: Self = Self(1);

    /// The position in a table keyed by symbols.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The texts seen so far.
pub struct Interner<'source> {
    symbols: HashTable<Symbol>,
    texts: Vec<Cow<'source, [u8]>>,
    hasher: TextHasher,
}

impl<'source> Interner<'source> {
    /// An interner that knows only the constants of [`Symbol`].
    pub fn new() -> Self {
        let (symbols, texts) = (HashTable::with_capacity(INITIAL_SYMBOLS), Vec::with_capacity(INITIAL_SYMBOLS));
        let mut interner = Self { symbols, texts, hasher: TextHasher::default() };
        assert_eq!(interner.intern(b"_ENV"), Symbol::ENVIRONMENT);
        assert_eq!(interner.intern(b"self"), Symbol::RECEIVER);
        interner
    }

    /// The symbol for these bytes.
    #[inline]
    pub fn intern(&mut self, bytes: &'source [u8]) -> Symbol {
        self.find(bytes).unwrap_or_else(|hash| self.insert(hash, Cow::Borrowed(bytes)))
    }

    /// The symbol for the contents of a literal. They are copied only if `written` does not end with them.
    pub fn intern_decoded(&mut self, bytes: &[u8], written: &'source [u8]) -> Symbol {
        self.find(bytes).unwrap_or_else(|hash| {
            let verbatim = written.strip_suffix(bytes).map(|before| &written[before.len()..]);
            self.insert(hash, verbatim.map_or_else(|| Cow::Owned(bytes.to_vec()), Cow::Borrowed))
        })
    }

    /// The bytes of a symbol.
    pub fn text(&self, symbol: Symbol) -> &[u8] {
        &self.texts[symbol.index()]
    }

    /// The symbol, or else the hash to insert one with.
    #[inline(always)]
    fn find(&self, bytes: &[u8]) -> Result<Symbol, u64> {
        let hash = self.hasher.hash(bytes);
        self.symbols.find(hash, |&symbol| words::are_equal(bytes, self.text(symbol))).copied().ok_or(hash)
    }

    #[inline(never)]
    fn insert(&mut self, hash: u64, text: Cow<'source, [u8]>) -> Symbol {
        let symbol = Symbol(self.texts.len() as u32);
        self.texts.push(text);
        self.symbols.insert_unique(hash, symbol, |symbol| self.hasher.hash(&self.texts[symbol.index()]));
        symbol
    }
}
