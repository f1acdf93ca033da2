//! `utf8`.

use super::{
    attempt::{Attempt, Attempted, routine, routines},
    builder::Builder,
    prelude::*,
};
use crate::{
    nodes::intrinsic,
    runtime::MOST_VALUES,
    text::utf8::{self, Mode},
};
use smallvec::SmallVec;

pub fn open(utf8: Module) {
    let vm = utf8.vm;
    utf8.set("charpattern", vm.string(utf8::CHARACTER_PATTERN));
    routines!(utf8, "char": characters, "codepoint": code_points, "len": length, "offset": offset);
    let iterators =
        [intrinsic::<Attempted<NextStrict>>(vm, &[]).into(), intrinsic::<Attempted<NextLax>>(vm, &[]).into()];
    utf8.set("codes", intrinsic::<Codes>(vm, &iterators));
}

fn characters(call: Attempt) -> Outcome<Results> {
    let mut text = Builder::new(call.vm);
    for position in 1..=call.count() {
        utf8::encode(text.room(0)?, call.integer(position)?).map_err(|error| call.bad_argument(position, error))?;
    }
    text.finish()
}

fn code_points(call: Attempt) -> Outcome<Results> {
    let text = call.string(1)?.bytes();
    let first = absolute(call.integer_or(2, 1)?, text);
    let (last, mode) = (absolute(call.integer_or(3, first)?, text), mode(call.get(4)));
    if first < 1 || last > text.len() as i64 {
        return Err(call.bad_argument(if first < 1 { 2 } else { 3 }, "out of bounds"));
    }
    if last - first + 1 >= MOST_VALUES as i64 {
        return Err(call.error("stack overflow (string slice too long)"));
    }
    let (mut at, mut codes) = (first as usize - 1, SmallVec::<[u32; 8]>::new());
    while at < last as usize {
        let (code, length) = utf8::decode(&text[at..], mode).map_err(|error| call.error(error))?;
        codes.push(code);
        at += length;
    }
    Ok(Results::of(call.vm, codes.iter().map(|code| i64::from(*code).into())))
}

fn length(call: Attempt) -> Outcome<Results> {
    let text = call.string(1)?.bytes();
    let (first, last) = (absolute(call.integer_or(2, 1)?, text), absolute(call.integer_or(3, -1)?, text));
    if !(1..=text.len() as i64 + 1).contains(&first) {
        return Err(call.bad_argument(2, "initial position out of bounds"));
    }
    if last > text.len() as i64 {
        return Err(call.bad_argument(3, "final position out of bounds"));
    }
    let count = utf8::count(text, first as usize - 1..last as usize, mode(call.get(4)), call.vm);
    call.vm.check_limits()?;
    Ok(match count {
        Ok(count) => Results::one(Value::integer(count as i64)),
        Err(invalid) => Results::two(call.vm, Value::NIL, position(invalid)),
    })
}

fn offset(call: Attempt) -> Outcome<Results> {
    let (text, nth) = (call.string(1)?.bytes(), call.integer(2)?);
    let end = text.len() as i64 + 1;
    let from = absolute(call.integer_or(3, if nth < 0 { end } else { 1 })?, text);
    if !(1..=end).contains(&from) {
        return Err(call.bad_argument(3, "position out of bounds"));
    }
    let found = utf8::offset(text, nth, from as usize - 1, call.vm).map_err(|error| call.error(error))?;
    call.vm.check_limits()?;
    Ok(Results::one(found.map_or(Value::NIL, position)))
}

/// Its upvalues are the strict iterator and the lax one.
#[derive(Debug, Default)]
struct Codes;

#[graph]
impl Builtin for Codes {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let string = call.string(1)?;
        if starts_inside_character(string) {
            return Err(call.refuse(1, "invalid UTF-8 code"));
        }
        let iterator = if call.get(2).is_truthy() { call.upvalue(1) } else { call.upvalue(0) };
        Ok(Results::two(call.vm, iterator, Value::string(string)).and(call.vm, Value::integer(0)))
    }
}

#[boundary(pure)]
fn starts_inside_character(string: Gc<Str>) -> bool {
    utf8::continues_at(string.bytes(), 0)
}

routine!(NextStrict = |call| next_code(call, Mode::Strict));
routine!(NextLax = |call| next_code(call, Mode::Lax));

fn next_code(call: Attempt, mode: Mode) -> Outcome<Results> {
    let from = call.get(2).to_number().and_then(Number::to_integer).unwrap_or(0);
    let next = utf8::next_code(call.string(1)?.bytes(), from as usize, mode, call.vm);
    call.vm.check_limits()?;
    match next.map_err(|error| call.error(error))? {
        Some((start, code)) => Ok(Results::two(call.vm, position(start), i64::from(code).into())),
        None => Ok(Results::NONE),
    }
}

/// A negative position counts from the end, and stops at zero.
fn absolute(position: i64, text: &[u8]) -> i64 {
    if position < 0 { (text.len() as i64 + position + 1).max(0) } else { position }
}

fn position(offset: usize) -> Value {
    Value::integer(offset as i64 + 1)
}

fn mode(is_lax: Value) -> Mode {
    if is_lax.is_truthy() { Mode::Lax } else { Mode::Strict }
}
