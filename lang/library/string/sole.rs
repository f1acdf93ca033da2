//! What a call site knows of a pattern or a format that has always been the same.

use crate::library::prelude::*;
use std::{cell::OnceCell, fmt};
use trufa_pe::{Final, deoptimize};

/// A site keeps its text for as long as its tree, so it keeps no longer one.
pub const LONGEST_KEPT: usize = 256;

/// Something that a string spells.
pub trait Parse: Sized + 'static {
    /// The source lives as long as the result. Nothing sends the site the general way from now on.
    fn parse(call: Call, source: Gc<Str>) -> Option<Self>;
}

/// The parsed form of the only text that a site has been given. It is a constant in compiled code.
pub struct Sole<T> {
    source: Final<Option<Gc<Str>>>,
    varies: Final<bool>,
    parsed: OnceCell<T>,
}

#[graph]
impl<T: Parse> Sole<T> {
    #[inline(always)]
    pub fn get(&self, call: Call, source: Gc<Str>) -> Option<&T> {
        if self.varies.get() {
            return None;
        }
        if !matches!(self.source.get(), Some(only) if only == source) {
            deoptimize();
            self.learn(call, source);
        }
        self.parsed()
    }

    #[boundary(stable)]
    #[inline(always)]
    fn parsed(&self) -> Option<&T> {
        self.parsed.get().filter(|_| !self.varies.get())
    }

    #[boundary(runs_guest)]
    #[cold]
    #[inline(never)]
    fn learn(&self, call: Call, source: Gc<Str>) {
        let is_first = self.source.get().is_none() && source.length() <= LONGEST_KEPT;
        let Some(parsed) = is_first.then(|| T::parse(call, source)).flatten() else { return self.varies.set(true) };
        call.vm.heap.promote(source.header());
        self.source.set(Some(call.site.definition.keep(source)));
        self.parsed.get_or_init(|| parsed);
    }
}

impl<T> Default for Sole<T> {
    fn default() -> Sole<T> {
        Sole { source: Final::new(None), varies: Final::new(false), parsed: OnceCell::new() }
    }
}

impl<T> fmt::Debug for Sole<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.source.get() {
            _ if self.varies.get() => out.write_str("varies"),
            Some(source) => write!(out, "always {source:?}"),
            None => out.write_str("never"),
        }
    }
}
