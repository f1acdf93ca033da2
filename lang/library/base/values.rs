//! `type`, `select`, `tonumber` and `tostring`.

use crate::{
    library::{arguments::numeral, prelude::*, table::Absence},
    nodes::calls::Selection,
    runtime::At,
    text::numeral as numerals,
    values::Tag,
};
use trufa_truffle::BranchProfile;

pub fn open(globals: Module) {
    intrinsics!(globals, "type": type_name, "select": select, "tonumber": to_number);
    globals.vm.select.set(globals.table.named(globals.vm, "select").as_function());
    globals.intrinsic::<ToString>("tostring");
}

#[graph]
fn type_name(call: Call) -> Outcome<Results> {
    Ok(Results::one(Value::string(call.vm.type_name(call.any(1)?))))
}

#[graph]
fn select(call: Call) -> Outcome<Results> {
    let values = call.arguments.skip(1);
    let selection = match Selection::of(call.get(1), values.count()) {
        None => Selection::of(Value::integer(call.integer(1)?), values.count()),
        plain => plain,
    };
    match selection {
        Some(selection) => Ok(selection.all(call.vm, values)),
        None => Err(call.refuse(1, "index out of range")),
    }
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
    numerals::parse_in_base(text.bytes(), base).map_or(Value::NIL, Value::integer)
}

#[derive(Debug, Default)]
struct ToString {
    shown: Shown,
    general: BranchProfile,
}

#[graph]
impl Builtin for ToString {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let value = call.any(1)?;
        if let Some(text) = self.shown.plainly(call, value) {
            return Ok(Results::one(Value::string(text)));
        }
        self.general.enter();
        Ok(Results::one(Value::string(call.at().to_string(value)?)))
    }
}

/// The caches of one place that does as `tostring` does.
#[derive(Debug, Default)]
pub struct Shown {
    of_strings: Absence,
    of_numbers: Absence,
}

#[graph]
impl Shown {
    /// The text of a string or a number, unless its type has a `__tostring`.
    #[inline(always)]
    pub fn plainly(&self, call: Call, value: Value) -> Option<Gc<Str>> {
        if let Some(string) = value.as_string() {
            return if self.of_strings.holds_for(call, value, Event::ToString) { Some(string) } else { None };
        }
        let number = value.as_number()?;
        if self.of_numbers.holds_for(call, value, Event::ToString) { Some(numeral(call.vm, number)) } else { None }
    }
}

#[graph]
impl At {
    /// `tostring`, for a built-in function.
    #[boundary(runs_guest)]
    pub fn to_string(self, value: Value) -> Outcome<Gc<Str>> {
        let (vm, handler) = (self.vm, self.vm.metamethod(value, Event::ToString));
        let shown = if handler.is_nil() { value } else { self.call_fenced(handler, &mut [value])?.first };
        match (shown.as_string(), shown.as_number(), shown.address()) {
            (Some(string), ..) => Ok(string),
            (_, Some(number), _) => Ok(vm.strings.numeral(number)),
            _ if !handler.is_nil() => Err(self.blame_caller("'__tostring' must return a string")),
            (.., Some(address)) => {
                let name =
                    vm.metamethod(value, Event::Name).as_string().map_or(value.type_name().as_bytes(), Gc::bytes);
                vm.strings.try_join(&[name, format!(": {address:#x}").as_bytes()]).ok_or_else(|| vm.out_of_memory())
            }
            _ if value.is_nil() => Ok(vm.type_name(value)),
            _ => Ok(vm.string(if value.tag() == Tag::True { "true" } else { "false" })),
        }
    }
}
