//! The code of one runtime.

use super::Compilation;
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};
use trufa_pe::Code;

/// Holds all code that is entered, or may still be on a stack.
#[derive(Default)]
pub struct CodeCache {
    pieces: RefCell<Vec<(Rc<Compilation>, Code)>>,
    /// Advances with each installation.
    time: Cell<u64>,
    /// Bytes installed since the last reclaiming.
    added: Cell<usize>,
}

impl CodeCache {
    /// Takes in new code. At the limit it first retires what has gone unused longest; whatever of that is still hot is
    /// compiled again in time. Code counts as used when it is installed, and when the stack walker finds it running.
    pub fn add(&self, compilation: Rc<Compilation>, code: Code) {
        let (journal, mut pieces) = (&compilation.journal, self.pieces.borrow_mut());
        let mut entered: Vec<_> = pieces.iter().filter(|(piece, _)| !piece.is_retired()).collect();
        let mut bytes = code.size() + entered.iter().map(|(_, code)| code.size()).sum::<usize>();
        if bytes > journal.options.tuning.code_cache {
            entered
                .iter()
                .filter(|(_, code)| code.is_in_use())
                .for_each(|(piece, _)| piece.used_at.set(self.time.get()));
            entered.sort_by_key(|(piece, _)| std::cmp::Reverse(piece.used_at.get()));
            while let Some((coldest, code)) = entered.pop_if(|_| bytes > journal.options.tuning.code_cache) {
                journal.print(journal.options.trace.policy, || {
                    format!("evicted {}: the code cache is full", coldest.name)
                });
                journal.count(|statistics| statistics.evictions += 1);
                coldest.retire(None);
                bytes -= code.size();
            }
        }
        self.added.update(|added| added + code.size());
        self.time.update(|time| time + 1);
        compilation.used_at.set(self.time.get());
        pieces.push((Rc::clone(&compilation), code));
    }

    /// Whether retired code takes more room than a quarter of the limit.
    pub fn wants_reclaiming(&self, limit: usize) -> bool {
        self.added.get() > limit / 4 && self.retired_bytes() > limit / 4
    }

    fn retired_bytes(&self) -> usize {
        self.pieces.borrow().iter().filter(|(piece, _)| piece.is_retired()).map(|(_, code)| code.size()).sum()
    }

    /// Frees the retired code that `walk` finds no activation of.
    pub fn reclaim<R>(&self, walk: impl FnOnce() -> R) -> R {
        for (piece, code) in self.pieces.borrow().iter() {
            if code.is_in_use() {
                piece.used_at.set(self.time.get());
            }
            code.clear_sightings();
        }
        self.added.set(0);
        let result = walk();
        self.pieces.borrow_mut().retain(|(piece, code)| !piece.is_retired() || code.is_in_use());
        result
    }

    /// The bytes of machine code that are held.
    pub fn bytes(&self) -> usize {
        self.pieces.borrow().iter().map(|(_, code)| code.size()).sum()
    }
}
