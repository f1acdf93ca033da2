//! One number and one allocation for each distinct name or string of a chunk.

use hashbrown::HashMap;

use super::ast::Text;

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
pub struct Interner {
    symbols: HashMap<Text, Symbol>,
    texts: Vec<Text>,
}

impl Interner {
    /// An interner that knows only the constants of [`Symbol`].
    pub fn new() -> Self {
        let mut interner = Self { symbols: HashMap::new(), texts: Vec::new() };
        assert_eq!(interner.intern(b"_ENV"), Symbol::ENVIRONMENT);
        assert_eq!(interner.intern(b"self"), Symbol::RECEIVER);
        interner
    }

    /// The symbol for these bytes.
    pub fn intern(&mut self, bytes: &[u8]) -> Symbol {
        if let Some(&symbol) = self.symbols.get(bytes) {
            return symbol;
        }
        let symbol = Symbol(self.texts.len() as u32);
        let text = Text::from(bytes);
        self.symbols.insert(text.clone(), symbol);
        self.texts.push(text);
        symbol
    }

    /// The bytes of a symbol.
    pub fn text(&self, symbol: Symbol) -> &Text {
        &self.texts[symbol.index()]
    }
}
