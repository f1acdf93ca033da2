//! `string.find`, `match` and `gmatch`.

use super::slices::{slice, start_offset};
use crate::{
    library::{
        attempt::{Attempt, routines},
        prelude::*,
    },
    nodes::intrinsic,
    runtime::{At, ResultBuffer, ResultSlots},
    text::pattern::{self, Capture, Cursor, Match, PatternError},
    values::{Function, Upvalue},
};
use smallvec::SmallVec;
use trufa_pe::Flat;
use trufa_truffle::{BranchProfile, ValueProfile};

pub fn open(string: Module) {
    routines!(string, "find": find, "match": capture);
    let vm = string.vm;
    vm.library.next_match.set(Some(vm.builtins.keep(intrinsic::<NextMatch>(vm, &[]).prototype())));
    intrinsics!(string, "gmatch": matches);
}

pub type Values = SmallVec<[Value; 8]>;

/// Why the captures of a match cannot be had.
pub enum Failure {
    Pattern(PatternError),
    Memory,
}

impl From<PatternError> for Failure {
    fn from(error: PatternError) -> Failure {
        Failure::Pattern(error)
    }
}

impl Failure {
    #[cold]
    pub fn report(self, call: Attempt) -> Unwind {
        match self {
            Failure::Pattern(error) => call.error(error),
            Failure::Memory => call.vm.out_of_memory(),
        }
    }
}

/// One of the match's values, counted from zero.
#[inline]
pub fn value(vm: &Vm, subject: Gc<Str>, found: &Match, index: usize) -> Result<Value, Failure> {
    Ok(match found.value(index)? {
        Capture::Text(range) => slice(vm, subject, range.start, range.len()).ok_or(Failure::Memory)?.into(),
        Capture::Position(offset) => Value::integer(offset as i64 + 1),
    })
}

/// Appends so many of the match's values.
#[inline]
pub fn collect(vm: &Vm, subject: Gc<Str>, found: &Match, count: usize, values: &mut Values) -> Result<(), Failure> {
    (0..count).try_for_each(|index| value(vm, subject, found, index).map(|value| values.push(value)))
}

/// The captures, or the whole match if there are none.
#[inline]
fn results(vm: &Vm, subject: Gc<Str>, found: &Match) -> Result<Results, Failure> {
    if found.capture_count() <= 1 {
        return value(vm, subject, found, 0).map(Results::one);
    }
    let mut values = Values::new();
    collect(vm, subject, found, found.capture_count(), &mut values)?;
    Ok(Results::of(vm, values.iter().copied()))
}

fn find(call: Attempt) -> Outcome<Results> {
    let (vm, subject, source) = (call.vm, call.string(1)?, call.string(2)?);
    let start = start_offset(call.integer_or(3, 1)?, subject.length());
    let ends = |range: &std::ops::Range<usize>| [range.start as i64 + 1, range.end as i64].map(Value::integer);
    let pair = |range| {
        let [first, last] = ends(range);
        Results::two(vm, first, last)
    };
    if call.get(4).is_truthy() || pattern::is_plain(source.bytes()) {
        return Ok(pattern::find_plain(subject.bytes(), source.bytes(), start).as_ref().map_or(NOT_FOUND, pair));
    }
    match &vm.library.patterns.get(source).find(subject.bytes(), start) {
        Ok(None) => Ok(NOT_FOUND),
        Ok(Some(found)) if found.capture_count() == 0 => Ok(pair(&found.range)),
        Ok(Some(found)) => {
            let mut values = Values::from_slice(&ends(&found.range));
            collect(vm, subject, found, found.capture_count(), &mut values).map_err(|failure| failure.report(call))?;
            Ok(Results::of(vm, values.iter().copied()))
        }
        Err(error) => Err(call.error(error)),
    }
}

const NOT_FOUND: Results = Results { first: Value::NIL, count: 1 };

fn capture(call: Attempt) -> Outcome<Results> {
    let (vm, subject, source) = (call.vm, call.string(1)?, call.string(2)?);
    let start = start_offset(call.integer_or(3, 1)?, subject.length());
    match &vm.library.patterns.get(source).find(subject.bytes(), start) {
        Ok(None) => Ok(NOT_FOUND),
        Ok(Some(found)) => results(vm, subject, found).map_err(|failure| failure.report(call)),
        Err(error) => Err(call.error(error)),
    }
}

/// The upvalues of an iterator: the subject, the pattern, and the cursor of a [`Step`].
const UPVALUES: usize = 3;

#[graph]
fn matches(call: Call) -> Outcome<Results> {
    let (heap, subject, source) = (call.vm.heap, call.string(1)?, call.string(2)?);
    let start = start_offset(call.integer_or(3, 1)?, subject.length());
    let Some(prototype) = call.vm.library.next_match.get() else { unreachable!("the library has been opened") };
    let (subject, source) = (Upvalue::new(heap, Value::string(subject)), Upvalue::new(heap, Value::string(source)));
    let cursor = Upvalue::new(heap, Value::integer(start as i64));
    let iterator = Function::new(heap, prototype, UPVALUES);
    iterator.capture(0, subject);
    iterator.capture(1, source);
    iterator.capture(2, cursor);
    Ok(Results::one(Value::function(iterator)))
}

#[derive(Debug, Default)]
struct NextMatch {
    count: ValueProfile,
    fails: BranchProfile,
}

#[graph]
impl Builtin for NextMatch {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let (Some(subject), Some(source), Some(cursor)) =
            (call.upvalue(0).as_string(), call.upvalue(1).as_string(), call.upvalue(2).as_integer())
        else {
            self.fails.enter();
            return Ok(Results::NONE);
        };
        let step = Step { subject, source, cursor };
        let Some((results, cursor)) = step.attempt(call.vm) else {
            self.fails.enter();
            return Err(step.report(call.at()));
        };
        if results.count == 0 {
            return Ok(Results::NONE);
        }
        call.set_upvalue(2, Value::integer(cursor));
        Ok(Results { first: results.first, count: self.count.profile(results.count) })
    }
}

#[derive(Clone, Copy, Flat)]
struct Step {
    subject: Gc<Str>,
    source: Gc<Str>,
    /// The offset to start at, or the complement of the one at which the last match ended.
    cursor: i64,
}

impl Step {
    #[inline]
    fn take(self, vm: &Vm) -> Result<(Results, i64), Failure> {
        let mut cursor = Cursor { position: self.cursor.max(!self.cursor) as usize, follows_match: self.cursor < 0 };
        match &vm.library.patterns.unanchored(self.source).next_match(self.subject.bytes(), &mut cursor)? {
            Some(found) => Ok((results(vm, self.subject, found)?, !(cursor.position as i64))),
            None => Ok((Results::NONE, self.cursor)),
        }
    }
}

#[graph]
impl Step {
    #[boundary(writes(ResultBuffer, ResultSlots))]
    fn attempt(self, vm: &Vm) -> Option<(Results, i64)> {
        self.take(vm).ok()
    }

    #[boundary(runs_guest, cold)]
    #[cold]
    fn report(self, at: At) -> Unwind {
        match self.take(at.vm) {
            Err(Failure::Pattern(error)) => at.blame_caller(error),
            _ => at.vm.out_of_memory(),
        }
    }
}
