//! `type`, `select`, `tonumber` and `tostring`.

use crate::{library::prelude::*, runtime::At, text::numeral, values::Tag};
use trufa_pe::{in_interpreter, is_constant};

pub fn open(globals: Module) {
    intrinsics!(globals, "type": type_name, "select": select, "tonumber": to_number, "tostring": to_string);
}

#[graph]
fn type_name(call: Call) -> Outcome<Results> {
    Ok(Results::one(Value::string(call.vm.type_name(call.any(1)?))))
}

#[graph]
fn select(call: Call) -> Outcome<Results> {
    let count = call.count() as i64 - 1;
    if let Some(selector) = call.get(1).as_string()
        && let Some(b'#') = selector.byte(0)
    {
        return Ok(Results::one(Value::integer(count)));
    }
    let position = call.integer(1)?;
    let first = if position < 0 { count + 1 + position } else { position.min(count + 1) };
    if first < 1 {
        return Err(call.refuse(1, "index out of range"));
    }
    if in_interpreter() || is_constant(first) {
        return Ok(Results::of_arguments(call.vm, call.arguments.skip(first as usize)));
    }
    Ok(Results::of_arguments_from(call.vm, call.arguments, first as usize))
}

#[graph]
fn to_number(call: Call) -> Outcome<Results> {
    if call.get(2).is_nil() {
        return Ok(Results::one(match call.any(1)?.to_number() {
            Some(number) => number.to_value(),
            None => Value::NIL,
        }));
    }
    let (base, text) = (call.integer(2)?, call.expect(1, "string", call.get(1).as_string())?);
    if !matches!(base, 2..=36) {
        return Err(call.refuse(2, "base out of range"));
    }
    Ok(Results::one(parse_in_base(text, base as u32)))
}

#[boundary(pure)]
fn parse_in_base(text: Gc<Str>, base: u32) -> Value {
    numeral::parse_in_base(text.bytes(), base).map_or(Value::NIL, Value::integer)
}

#[graph]
fn to_string(call: Call) -> Outcome<Results> {
    Ok(Results::one(Value::string(call.at().to_string(call.any(1)?)?)))
}

#[graph]
impl At {
    /// `tostring`, for a built-in function.
    #[boundary(runs_guest)]
    pub fn to_string(self, value: Value) -> Outcome<Gc<Str>> {
        let (vm, handler) = (self.vm, self.vm.metamethod(value, Event::ToString));
        let shown = if handler.is_nil() { value } else { self.call_fenced(handler, &mut [value])?.first };
        let mut text = Vec::new();
        match (shown.as_string(), shown.as_number(), shown.address()) {
            (Some(string), ..) => return Ok(string),
            (_, Some(number), _) => number.write(&mut text),
            _ if !handler.is_nil() => return Err(self.blame_caller("'__tostring' must return a string")),
            (.., Some(address)) => {
                text.extend(
                    vm.metamethod(value, Event::Name).as_string().map_or(value.type_name().as_bytes(), Gc::bytes),
                );
                text.extend(format!(": {address:#x}").as_bytes());
            }
            _ => text.extend(
                if value.is_nil() {
                    "nil"
                } else if value.tag() == Tag::True {
                    "true"
                } else {
                    "false"
                }
                .as_bytes(),
            ),
        }
        Ok(vm.string(text))
    }
}
