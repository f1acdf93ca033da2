//! Matches a pattern by backtracking. This is graph code: for a constant pattern, the loop over its items explodes into
//! the pattern's own control flow, and each set becomes a comparison or two.
//!
//! `depth` counts the calls that the reference's matcher would have nested: one for each capture boundary and for each
//! repetition whose set matched. Only a pattern with enough of those to reach the limit counts.

use super::item::{Action, Item, NO_CHOICE};
use super::scan::Subject;
use super::{MAXIMUM_DEPTH, Pattern, Verdict};
use crate::text::Watch;
use trufa_pe::{graph, opaque};

#[graph]
impl Pattern {
    /// Whether a search from there is worth starting. Most of a lexer's attempts fail here.
    #[inline(always)]
    pub fn may_match(&self, text: &[u8], start: usize) -> bool {
        if start >= text.len() {
            return start == text.len() && self.may_match_at_end;
        }
        !self.is_anchored || !self.unpromising.contains(text[start])
    }

    /// Looks for the first match from `start` on that does not end at `refused_end`. `may_match` has allowed the start.
    #[inline(always)]
    pub fn search<W: Watch>(&self, subject: Subject<W>, start: usize, refused_end: usize) -> Verdict {
        let verdict = self.first_match(subject, start, refused_end);
        if subject.watch.is_over() { Verdict::Abandoned } else { verdict }
    }

    #[inline(always)]
    fn first_match<W: Watch>(&self, subject: Subject<W>, mut start: usize, refused_end: usize) -> Verdict {
        loop {
            if !self.is_anchored {
                start = self.candidate(subject, start);
                if start == subject.text.len() && !self.may_match_at_end {
                    return Verdict::Absent;
                }
            }
            let verdict = self.attempt(subject, start);
            if verdict == Verdict::Absent {
                start = self.last_futile_start(subject, start);
            } else if verdict != Verdict::Found || self.whole.end.get() != refused_end {
                self.whole.start.set(start);
                return verdict;
            }
            if self.is_anchored || start >= subject.text.len() || subject.watch.is_over() {
                return Verdict::Absent;
            }
            start += 1;
        }
    }

    #[inline(always)]
    fn candidate<W: Watch>(&self, subject: Subject<W>, from: usize) -> usize {
        if self.has_prefix { self.find_prefix(subject, from) } else { subject.skip(&self.unpromising, from) }
    }

    /// If a leading run has failed from its start, it would fail from any place inside it.
    #[inline(always)]
    fn last_futile_start<W: Watch>(&self, subject: Subject<W>, start: usize) -> usize {
        if self.leading_run == NO_CHOICE { start } else { subject.skip(&self.items[self.leading_run].set, start) }
    }

    /// Matches at one place.
    #[explode(merge)]
    #[inline(always)]
    fn attempt<W: Watch>(&self, subject: Subject<W>, start: usize) -> Verdict {
        let (mut index, mut is_retry, mut at, mut depth) = (0, false, start, 1);
        loop {
            let item = &self.items[index];
            if item.action == Action::Accept {
                self.whole.end.set(at);
                return Verdict::Found;
            }
            if item.action == Action::Malformed {
                return Verdict::Malformed;
            }
            let end = if is_retry { item.retry(subject) } else { self.enter(item, subject, at) };
            if let Some(end) = end {
                if self.counts_depth {
                    depth = item.depth_after(subject, at, depth, is_retry);
                    if depth > MAXIMUM_DEPTH {
                        return Verdict::TooComplex;
                    }
                }
                if item.is_choice {
                    item.choice.end.set(end);
                }
                at = opaque(end as u64) as usize;
                index += 1;
                is_retry = false;
            } else if item.previous_choice == NO_CHOICE || subject.watch.is_over() {
                return Verdict::Absent;
            } else {
                at = 0;
                index = item.previous_choice;
                is_retry = true;
            }
        }
    }

    /// Where the item's first way to match ends.
    #[inline(always)]
    fn enter<W: Watch>(&self, item: &Item, subject: Subject<W>, at: usize) -> Option<usize> {
        match item.action {
            Action::One => {
                if subject.has(&item.set, at) {
                    Some(at + 1)
                } else {
                    None
                }
            }
            Action::Optional => {
                item.note_least(at);
                Some(if subject.has(&item.set, at) { at + 1 } else { at })
            }
            Action::Any => {
                item.note_least(at);
                Some(subject.skip(&item.set, at))
            }
            Action::Many if subject.has(&item.set, at) => {
                item.note_least(at + 1);
                Some(subject.skip(&item.set, at + 1))
            }
            Action::Fewest => Some(subject.skip(&item.passed, at)),
            Action::Open => {
                self.captures[item.operand as usize].span.start.set(at);
                Some(at)
            }
            Action::Close => {
                self.captures[item.operand as usize].span.end.set(at);
                Some(at)
            }
            Action::BackReference => {
                let span = &self.captures[item.operand as usize].span;
                subject.repetition(span.start.get(), span.end.get(), at)
            }
            Action::Balanced if subject.has(&item.set, at) => subject.closing(subject.text[at], item.operand, at + 1),
            Action::Frontier if subject.is_frontier(&item.set, at) => Some(at),
            Action::End if at == subject.text.len() => Some(at),
            _ => None,
        }
    }
}

#[graph]
impl Item {
    #[inline(always)]
    fn note_least(&self, end: usize) {
        if self.is_choice {
            self.choice.least.set(end);
        }
    }

    /// Where its next way to match ends.
    #[inline(always)]
    fn retry<W: Watch>(&self, subject: Subject<W>) -> Option<usize> {
        let end = self.choice.end.get();
        if self.action != Action::Fewest {
            return if end > self.choice.least.get() { Some(end - 1) } else { None };
        }
        if subject.has(&self.set, end) { Some(subject.skip(&self.passed, end + 1)) } else { None }
    }

    /// The reference nests no call for a `?` that gives its byte back.
    fn depth_after<W: Watch>(&self, subject: Subject<W>, at: usize, depth: usize, is_retry: bool) -> usize {
        if is_retry {
            return self.choice.depth.get() + (self.action != Action::Optional) as usize;
        }
        self.choice.depth.set(depth);
        let is_boundary = self.action == Action::Open || self.action == Action::Close;
        if is_boundary || (self.is_choice && subject.has(&self.set, at)) { depth + 1 } else { depth }
    }
}
