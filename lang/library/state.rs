//! What the library keeps between calls.

use super::{math::Generator, prelude::*, string::Patterns};
use crate::{tables::Shape, values::Prototype};
use std::cell::Cell;
use trufa_pe::{Final, Flat};

#[derive(Default)]
pub struct State {
    pub(super) generator: Generator,
    pub(super) patterns: Patterns,
    /// What the iterators of `string.gmatch` share.
    pub(super) next_match: Final<Option<Gc<Prototype>>>,
    /// The shape of what `table.pack` makes.
    pub(super) packed: Final<Option<Gc<Shape>>>,
    /// The memory of the last [`Builder`](super::builder::Builder).
    pub(super) spare_text: Cell<Vec<u8>>,
    /// The bytes of those that are at work.
    pub(super) held_text: Cell<usize>,
    /// The mode that `collectgarbage` reports.
    pub is_incremental: Cell<bool>,
    pub(super) opened: Cell<super::StdLib>,
    words: [Final<Option<Gc<Str>>>; WORDS.len()],
}

/// A string that is a constant in compiled code.
#[derive(Clone, Copy, Flat)]
pub enum Word {
    Empty,
    Integer,
    Float,
    Count,
}

const WORDS: [&str; 4] = ["", "integer", "float", "n"];

impl State {
    pub fn trace(&self, marker: &mut crate::heap::Marker) {
        self.patterns.trace(marker);
    }

    pub(super) fn open(&self, vm: &Vm) {
        for (word, text) in self.words.iter().zip(WORDS) {
            let string = vm.string(text);
            vm.heap.promote(string.header());
            word.set(Some(vm.builtins.keep(string)));
        }
    }
}

#[graph]
impl State {
    #[inline(always)]
    pub(super) fn word(&self, word: Word) -> Gc<Str> {
        let Some(string) = self.words[word as usize].get() else { unreachable!("the library has been opened") };
        string
    }
}
