//! A parsed pattern as an object, which trees and the cache share. One that gets hot is compiled by itself.
#![allow(unsafe_code, reason = "takes on the contract of `Kernel::new`")]

use super::Str;
use crate::{
    heap::{Gc, Header, Marker, Trace},
    runtime::{Lua, Name, NameKind, Site, Vm},
    text::pattern::{Pattern, Span, Subject, Verdict},
};
use trufa_pe::graph;
use trufa_truffle::{Compute, Kernel, Measure};

/// A pattern with more items is never compiled, since decoding it would be a long pause.
const MOST_COMPILED_ITEMS: usize = 64;
/// What compiling saves on one search, in iterations of a Lua loop. It saves one on so many bytes.
const WORK_PER_SEARCH: u64 = 12;
const BYTES_PER_WORK: usize = 2;
/// Parsing a longer pattern may take enough memory to matter.
const LONGEST_UNCHECKED: usize = 64;

#[repr(C)]
pub struct CachedPattern {
    header: Header,
    kernel: Kernel<Lua, Search>,
}

struct Search {
    vm: &'static Vm,
    source: Gc<Str>,
    pattern: Pattern,
}

/// The subject, the offset to start at, and one that no match may end at.
type Input = (Gc<Str>, usize, usize);

impl CachedPattern {
    /// It gives nothing if the memory or the time runs out.
    pub fn new(vm: &'static Vm, source: Gc<Str>) -> Option<Gc<CachedPattern>> {
        let bytes = Pattern::most_bytes(source.length());
        if source.length() > LONGEST_UNCHECKED && !vm.heap.has_room(bytes) {
            return None;
        }
        let pattern = Pattern::new(source.bytes(), vm)?;
        let nodes = if pattern.size() <= MOST_COMPILED_ITEMS { pattern.size() } else { usize::MAX };
        // SAFETY: the heap does not move the kernel, and the state outlives the heap's objects.
        let kernel = unsafe { Kernel::new(vm, vm.runtime, Search { vm, source, pattern }, nodes, vm.builtin_site()) };
        Some(vm.heap.cache(CachedPattern { header: Header::default(), kernel }, bytes))
    }
}

#[graph]
impl CachedPattern {
    #[inline(always)]
    pub fn source(&self) -> Gc<Str> {
        self.kernel.body.source
    }

    /// It holds the last match.
    #[inline(always)]
    pub fn parsed(&self) -> &Pattern {
        &self.kernel.body.pattern
    }

    /// Looks for the first match from `start` on that does not end at `refused_end`.
    #[inline(always)]
    pub fn search(&self, subject: Gc<Str>, start: usize, refused_end: usize) -> Verdict {
        if self.parsed().may_match(subject.text(), start) {
            self.kernel.call((subject, start, refused_end))
        } else {
            Verdict::Absent
        }
    }
}

#[graph]
impl Compute<Lua> for Search {
    type Input = Input;
    type Output = Verdict;
    type Written = Span;

    #[inline(always)]
    fn compute(&self, input: Input) -> Verdict {
        let (subject, start, refused_end) = input;
        self.pattern.search(Subject { text: subject.text(), watch: self.vm }, start, refused_end)
    }
}

impl Measure<Lua> for Search {
    #[inline(always)]
    fn work(&self, (subject, start, _): Input, verdict: Verdict) -> u64 {
        let end = match verdict {
            Verdict::Found => self.pattern.end(),
            _ if self.pattern.is_anchored() => start,
            _ => subject.length(),
        };
        WORK_PER_SEARCH + ((end - start) / BYTES_PER_WORK) as u64
    }

    fn site(&self) -> Site {
        let name = Name::new(NameKind::Constant, &self.source.bytes().escape_ascii().to_string());
        Site { names: [Some(name)].into(), ..Site::builtin(&self.vm.builtins) }
    }
}

impl Trace for CachedPattern {
    fn trace(&self, marker: &mut Marker) {
        marker.object(self.source());
    }
}
