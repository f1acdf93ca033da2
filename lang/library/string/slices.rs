//! `string.len`, `sub`, `byte` and `char`, whose short cases are graph code.

use crate::{
    library::{
        attempt::{Attempt, Attempted, routine},
        builder::Builder,
        prelude::*,
    },
    runtime::{MOST_VALUES, Site},
};
use trufa_pe::{in_interpreter, is_constant};
use trufa_truffle::{BranchProfile, ConditionProfile, ValueProfile};

pub fn open(string: Module) {
    intrinsics!(string, "len": length);
    string.intrinsic::<Substring>("sub");
    string.intrinsic::<Bytes>("byte");
    string.intrinsic::<Characters>("char");
}

/// The offset at which a slice from this position starts. It may be past the end.
#[graph]
#[inline(always)]
pub fn start_offset(position: i64, length: usize) -> usize {
    (if position > 0 {
        position - 1
    } else if position == 0 {
        0
    } else {
        (length as i64 + position).max(0)
    }) as usize
}

/// The offset and the length of the slice between two positions. An empty one may start anywhere.
#[graph]
#[inline(always)]
fn span(first: i64, last: i64, length: usize) -> (usize, usize) {
    let start = start_offset(first, length);
    let end = if last < 0 { (length as i64 + last + 1).max(0) } else { last.min(length as i64) };
    (start, (end - start as i64).max(0) as usize)
}

/// The byte of a slice that is plainly one byte long, as most are in a loop over a string.
#[graph]
#[inline(always)]
fn only_byte(string: Gc<Str>, first: i64, last: i64) -> Option<u8> {
    if first == last { string.byte((first - 1) as usize) } else { None }
}

/// A part of a string, unless there is no memory for it.
#[boundary(allocates)]
#[inline]
pub fn slice(vm: &Vm, string: Gc<Str>, start: usize, length: usize) -> Option<Gc<Str>> {
    match length {
        0 => Some(vm.library.word(Word::Empty)),
        1 => Some(vm.character(string.bytes()[start])),
        _ if length == string.length() => Some(string),
        _ => vm.strings.try_slice(string, start..start + length),
    }
}

#[graph]
fn length(call: Call) -> Outcome<Results> {
    Ok(Results::one(Value::integer(call.string(1)?.length() as i64)))
}

#[derive(Debug, Default)]
struct Substring {
    single: BranchProfile,
    general: BranchProfile,
    fails: BranchProfile,
}

#[graph]
impl Builtin for Substring {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let (string, first, last) = (call.string(1)?, call.integer(2)?, call.integer_or(3, -1)?);
        if let Some(byte) = only_byte(string, first, last) {
            self.single.enter();
            return Ok(Results::one(Value::string(call.vm.character(byte))));
        }
        self.general.enter();
        let (start, length) = span(first, last, string.length());
        let Some(part) = slice(call.vm, string, start, length) else {
            self.fails.enter();
            return Err(call.exhausted());
        };
        Ok(Results::one(Value::string(part)))
    }
}

#[derive(Debug, Default)]
struct Bytes {
    single: BranchProfile,
    is_empty: ConditionProfile,
    count: ValueProfile,
    general: Attempted<AnyBytes>,
}

#[graph]
impl Builtin for Bytes {
    #[explode]
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let (string, first) = (call.string(1)?, call.integer_or(2, 1)?);
        let last = call.integer_or(3, first)?;
        if let Some(byte) = only_byte(string, first, last) {
            self.single.enter();
            return Ok(Results::one(Value::integer(byte as i64)));
        }
        let (start, count) = span(first, last, string.length());
        if self.is_empty.profile(count == 0) {
            return Ok(Results::NONE);
        }
        let count = self.count.profile(count);
        if !(in_interpreter() || is_constant(count)) || count > Site::SPARE_SLOTS {
            return self.general.call(call);
        }
        let mut results = Results::NONE;
        for index in 0..count {
            results = results.and(call.vm, Value::integer(string.byte(start + index).unwrap_or(0) as i64));
        }
        Ok(results)
    }
}

routine!(AnyBytes = bytes);

fn bytes(call: Attempt) -> Outcome<Results> {
    let (string, first) = (call.string(1)?, call.integer_or(2, 1)?);
    let (start, count) = span(first, call.integer_or(3, first)?, string.length());
    if count >= MOST_VALUES {
        return Err(call.error("stack overflow (string slice too long)"));
    }
    Ok(Results::of(
        call.vm,
        string.bytes()[start.min(string.length())..][..count].iter().map(|byte| i64::from(*byte).into()),
    ))
}

#[derive(Debug, Default)]
struct Characters {
    general: Attempted<AnyCharacters>,
}

#[graph]
impl Builtin for Characters {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        match call.get(1).as_integer() {
            Some(code) if call.count() == 1 && (code as u64) < 256 => {
                Ok(Results::one(Value::string(call.vm.character(code as u8))))
            }
            _ => self.general.call(call),
        }
    }
}

routine!(AnyCharacters = characters);

fn characters(call: Attempt) -> Outcome<Results> {
    let mut text = Builder::new(call.vm);
    let bytes = text.room(call.count())?;
    for position in 1..=call.count() {
        let code = call.integer(position)?;
        bytes.push(code.try_into().map_err(|_| call.bad_argument(position, "value out of range"))?);
    }
    text.finish()
}
