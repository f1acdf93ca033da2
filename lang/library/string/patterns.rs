//! The cache of parsed patterns. It is keyed by contents, so it holds no object.

use crate::{library::prelude::*, text::pattern::Pattern};
use hashbrown::HashMap;
use std::{cell::RefCell, rc::Rc};

/// A program's own patterns fit. One that makes them as it goes empties the cache now and then.
const MOST_PATTERNS: usize = 512;
/// A longer pattern is parsed for each use. This bounds the memory, since an item may take a few hundred bytes.
const LONGEST_CACHED: usize = 256;

#[derive(Default)]
pub struct Patterns(RefCell<HashMap<Box<[u8]>, Rc<Pattern>>>);

impl Patterns {
    /// As `find`, `match` and `gsub` read it.
    #[inline]
    pub(super) fn get(&self, source: Gc<Str>) -> Rc<Pattern> {
        self.of_bytes(source.bytes())
    }

    /// As `gmatch` reads it, for which a leading `^` stands for itself.
    #[inline]
    pub(super) fn unanchored(&self, source: Gc<Str>) -> Rc<Pattern> {
        match source.bytes() {
            source @ [b'^', ..] => self.of_bytes(&[b"%", source].concat()),
            source => self.of_bytes(source),
        }
    }

    #[inline]
    fn of_bytes(&self, source: &[u8]) -> Rc<Pattern> {
        let known = self.0.borrow().get(source).cloned();
        known.unwrap_or_else(|| self.parse(source))
    }

    #[cold]
    fn parse(&self, source: &[u8]) -> Rc<Pattern> {
        let (pattern, mut patterns) = (Rc::new(Pattern::new(source)), self.0.borrow_mut());
        if source.len() <= LONGEST_CACHED {
            if patterns.len() == MOST_PATTERNS {
                patterns.clear();
            }
            patterns.insert(source.into(), Rc::clone(&pattern));
        }
        pattern
    }
}
