//! `string.find`, `match` and `gmatch`.

use super::{
    slices::{slice, start_offset},
    sole::Sole,
};
use crate::{
    library::prelude::*,
    nodes::intrinsic,
    runtime::{At, ResultBuffer, ResultSlots, Site},
    text::pattern::{self, Captured, Pattern, Subject, Verdict},
    values::{CachedPattern, Function, Upvalue},
};
use trufa_pe::{in_interpreter, is_constant};
use trufa_truffle::{BranchProfile, ConditionProfile, ValueProfile};

/// No match ends there.
pub const NOWHERE: usize = usize::MAX;
const NOT_FOUND: Results = Results { first: Value::NIL, count: 1 };

pub fn open(string: Module) {
    string.intrinsic::<Find>("find");
    string.intrinsic::<Match>("match");
    let vm = string.vm;
    vm.library.next_match.set(Some(vm.builtins.keep(intrinsic::<NextMatch>(vm, &[]).own_prototype(vm))));
    intrinsics!(string, "gmatch": matches);
}

/// The caches of one site that searches with patterns.
#[derive(Debug, Default)]
struct Searcher {
    sole: Sole<Gc<CachedPattern>>,
    finds: ConditionProfile,
    has_values: ConditionProfile,
    count: ValueProfile,
    fails: BranchProfile,
}

#[graph]
impl Searcher {
    /// The pattern, which holds the match, if there is one.
    #[inline(always)]
    fn search(
        &self,
        call: Call,
        subject: Gc<Str>,
        source: Gc<Str>,
        start: usize,
        refused_end: usize,
    ) -> Outcome<Option<Gc<CachedPattern>>> {
        let pattern = match self.sole.get(call, source) {
            Some(pattern) => *pattern,
            None => self.granted(call, call.vm.library.patterns.get(call.vm, source))?,
        };
        let verdict = pattern.search(subject, start, refused_end);
        if self.finds.profile(verdict != Verdict::Absent) {
            if verdict != Verdict::Found || pattern.parsed().has_unfinished_capture() {
                self.fails.enter();
                return Err(report(call.at(), pattern, verdict));
            }
            return Ok(Some(pattern));
        }
        Ok(None)
    }

    /// The results, and then so many of the match's values.
    #[inline(always)]
    fn values(
        &self,
        call: Call,
        subject: Gc<Str>,
        pattern: Gc<CachedPattern>,
        results: Results,
        count: usize,
    ) -> Outcome<Results> {
        if in_interpreter() || (is_constant(pattern) && count <= Site::SPARE_SLOTS) {
            self.has_values.profile(count > 0);
            self.count.profile(results.count + count);
            return self.granted(call, with_values(call.vm, subject, pattern.parsed(), results, count));
        }
        if !self.has_values.profile(count > 0) {
            self.count.profile(results.count);
            return Ok(results);
        }
        let first = with_values_natively(call.vm, subject, pattern, results.count, count);
        self.granted(call, if first.is_nil() { None } else { Some(()) })?;
        let first = if results.count == 0 { first } else { results.first };
        Ok(Results { first, count: self.count.profile(results.count + count) })
    }

    #[inline(always)]
    fn granted<T: trufa_pe::Flat>(&self, call: Call, made: Option<T>) -> Outcome<T> {
        let Some(made) = made else {
            self.fails.enter();
            return Err(call.exhausted());
        };
        Ok(made)
    }
}

/// A capture as Lua sees it, unless there is no memory for it.
#[graph]
#[inline(always)]
pub fn value(vm: &Vm, subject: Gc<Str>, captured: Captured) -> Option<Value> {
    Some(match captured {
        Captured::Text(start, end) => Value::string(slice(vm, subject, start, end - start)?),
        Captured::Position(offset) => Value::integer(offset as i64 + 1),
    })
}

#[graph]
#[explode]
#[inline(always)]
fn with_values(vm: &Vm, subject: Gc<Str>, pattern: &Pattern, mut results: Results, count: usize) -> Option<Results> {
    for index in 0..count {
        results = results.and(vm, value(vm, subject, pattern.value(index))?);
    }
    Some(results)
}

/// Puts the values after so many results. It gives what is true unless it has failed: the first value, if that is the
/// first result.
#[boundary(writes(ResultBuffer, ResultSlots))]
fn with_values_natively(vm: &Vm, subject: Gc<Str>, pattern: Gc<CachedPattern>, before: usize, count: usize) -> Value {
    let results = Results { first: Value::TRUE, count: before };
    with_values(vm, subject, pattern.parsed(), results, count).map_or(Value::NIL, |results| results.first)
}

#[boundary(runs_guest, cold)]
#[cold]
pub fn report(at: At, pattern: Gc<CachedPattern>, verdict: Verdict) -> Unwind {
    pattern.parsed().error(verdict).map_or_else(|| at.vm.out_of_memory(), |error| at.blame_caller(error))
}

#[derive(Debug, Default)]
struct Find {
    is_plain: ConditionProfile,
    searcher: Searcher,
}

#[graph]
impl Builtin for Find {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let (vm, subject, source) = (call.vm, call.string(1)?, call.string(2)?);
        let start = start_offset(call.integer_or(3, 1)?, subject.length());
        let is_plain = call.get(4).is_truthy() || (!matches!(source.byte(0), Some(b'^')) && is_plain(vm, source));
        if self.is_plain.profile(is_plain) {
            let start = self.searcher.granted(call, find_plain(vm, subject, source, start))?;
            let is_found = self.searcher.finds.profile(start != NOWHERE);
            return Ok(if is_found { ends(vm, start, start + source.length()) } else { NOT_FOUND });
        }
        let Some(pattern) = self.searcher.search(call, subject, source, start, NOWHERE)? else { return Ok(NOT_FOUND) };
        let found = pattern.parsed();
        self.searcher.values(call, subject, pattern, ends(vm, found.start(), found.end()), found.capture_count())
    }
}

#[graph]
#[inline(always)]
fn ends(vm: &Vm, start: usize, end: usize) -> Results {
    Results::two(vm, Value::integer(start as i64 + 1), Value::integer(end as i64))
}

#[boundary(pure)]
#[inline]
fn is_plain(vm: &'static Vm, source: Gc<Str>) -> bool {
    pattern::is_plain(source.bytes(), vm)
}

/// Where the text is, or `NOWHERE`. It gives nothing if time is up.
#[boundary(reads)]
#[inline]
fn find_plain(vm: &'static Vm, subject: Gc<Str>, text: Gc<Str>, start: usize) -> Option<usize> {
    let found = Subject { text: subject.bytes(), watch: vm }.find_plain(text.bytes(), start);
    vm.check_limits().ok().map(|()| found.unwrap_or(NOWHERE))
}

#[derive(Debug, Default)]
struct Match(Searcher);

#[graph]
impl Builtin for Match {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let (subject, source) = (call.string(1)?, call.string(2)?);
        let start = start_offset(call.integer_or(3, 1)?, subject.length());
        let Some(pattern) = self.0.search(call, subject, source, start, NOWHERE)? else { return Ok(NOT_FOUND) };
        self.0.values(call, subject, pattern, Results::NONE, pattern.parsed().capture_count().max(1))
    }
}

/// The upvalues of an iterator: the subject, the pattern, the offset to go on from, and where the last match ended.
const UPVALUES: usize = 4;

#[graph]
fn matches(call: Call) -> Outcome<Results> {
    let (heap, subject, mut source) = (call.vm.heap, call.string(1)?, call.string(2)?);
    let start = start_offset(call.integer_or(3, 1)?, subject.length());
    if let Some(b'^') = source.byte(0) {
        let Some(escaped) = escaped(call.vm, source) else { return Err(call.exhausted()) };
        source = escaped;
    }
    let Some(prototype) = call.vm.library.next_match.get() else { unreachable!("the library has been opened") };
    let (subject, source) = (Upvalue::new(heap, Value::string(subject)), Upvalue::new(heap, Value::string(source)));
    let (start, end) = (Upvalue::new(heap, Value::integer(start as i64)), Upvalue::new(heap, Value::integer(-1)));
    let iterator = Function::new(heap, prototype, UPVALUES);
    iterator.capture(0, subject);
    iterator.capture(1, source);
    iterator.capture(2, start);
    iterator.capture(3, end);
    Ok(Results::one(Value::function(iterator)))
}

/// For `gmatch`, a leading `^` stands for itself.
#[boundary(allocates, cold)]
fn escaped(vm: &Vm, source: Gc<Str>) -> Option<Gc<Str>> {
    vm.strings.try_join(&[b"%", source.bytes()])
}

#[derive(Debug, Default)]
struct NextMatch(Searcher);

#[graph]
impl Builtin for NextMatch {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let (Some(subject), Some(source), Some(start), Some(last_end)) = (
            call.upvalue(0).as_string(),
            call.upvalue(1).as_string(),
            call.upvalue(2).as_integer(),
            call.upvalue(3).as_integer(),
        ) else {
            self.0.fails.enter();
            return Ok(Results::NONE);
        };
        let Some(pattern) = self.0.search(call, subject, source, start as usize, last_end as usize)? else {
            return Ok(Results::NONE);
        };
        let end = Value::integer(pattern.parsed().end() as i64);
        call.set_upvalue(2, end);
        call.set_upvalue(3, end);
        self.0.values(call, subject, pattern, Results::NONE, pattern.parsed().capture_count().max(1))
    }
}
