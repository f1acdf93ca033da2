//! Checking a built-in function's arguments. They are counted from 1, as messages count them.

use super::prelude::*;
use crate::{
    runtime::{At, NameKind},
    values::{Function, Tag},
};
use std::fmt::Display;

pub const NOT_INTEGRAL: &str = "number has no integer representation";

#[graph]
impl Call {
    #[inline(always)]
    pub fn count(self) -> usize {
        self.arguments.count()
    }

    /// Nil if it is missing.
    #[inline(always)]
    pub fn get(self, position: usize) -> Value {
        self.arguments.get(position - 1).unwrap_or(Value::NIL)
    }

    /// It may be anything, but must be there.
    #[inline(always)]
    pub fn any(self, position: usize) -> Outcome {
        if position > self.count() { Err(self.refuse(position, "value expected")) } else { Ok(self.get(position)) }
    }

    /// A number, or a string that spells one.
    #[inline(always)]
    pub fn number(self, position: usize) -> Outcome<Number> {
        self.expect(position, "number", self.get(position).to_number())
    }

    #[inline(always)]
    pub fn float(self, position: usize) -> Outcome<f64> {
        Ok(self.number(position)?.to_float())
    }

    #[inline(always)]
    pub fn integer(self, position: usize) -> Outcome<i64> {
        match self.number(position)?.to_integer() {
            Some(integer) => Ok(integer),
            None => Err(self.refuse(position, NOT_INTEGRAL)),
        }
    }

    /// `default` stands in for nil.
    #[inline(always)]
    pub fn integer_or(self, position: usize, default: i64) -> Outcome<i64> {
        if self.get(position).is_nil() { Ok(default) } else { self.integer(position) }
    }

    /// A string, or a number as one. That string is in no frame, so it does not survive a call of guest code unless it
    /// is kept.
    #[inline(always)]
    pub fn string(self, position: usize) -> Outcome<Gc<Str>> {
        let value = self.get(position);
        if let Some(string) = value.as_string() {
            return Ok(string);
        }
        Ok(numeral(self.vm, self.expect(position, "string", value.as_number())?))
    }

    #[inline(always)]
    pub fn table(self, position: usize) -> Outcome<Gc<Table>> {
        self.expect(position, "table", self.get(position).as_table())
    }

    #[inline(always)]
    pub fn function(self, position: usize) -> Outcome<Gc<Function>> {
        self.expect(position, "function", self.get(position).as_function())
    }

    /// What was made of an argument, or else `EXPECTED expected, got TYPE`.
    #[inline(always)]
    pub fn expect<T: trufa_pe::Flat>(
        self,
        position: usize,
        expected: &'static str,
        converted: Option<T>,
    ) -> Outcome<T> {
        match converted {
            Some(converted) => Ok(converted),
            None => Err(wrong_type(self.at(), position, expected, self.arguments.get(position - 1))),
        }
    }

    /// `bad argument #POSITION to 'NAME' (PROBLEM)`.
    #[inline(always)]
    pub fn refuse(self, position: usize, problem: &'static str) -> Unwind {
        refuse(self.at(), position, problem)
    }

    /// An error at the caller's position.
    #[inline(always)]
    pub fn complain(self, message: &'static str) -> Unwind {
        complain(self.at(), message)
    }

    /// The error for when the memory or the time has run out.
    #[inline(always)]
    pub fn exhausted(self) -> Unwind {
        exhausted(self.vm)
    }

    /// A value that the function's closure holds, counted from 0.
    #[inline(always)]
    pub fn upvalue(self, index: usize) -> Value {
        let function = self.frame.callee().function;
        if trufa_pe::is_constant(function) {
            function.constant_cell(index).value()
        } else {
            function.cell(index).value()
        }
    }

    #[inline(always)]
    pub fn set_upvalue(self, index: usize, value: Value) {
        self.frame.callee().function.cell(index).store(self.vm.heap, value);
    }
}

impl Call {
    /// As `complain`, with any message.
    pub fn error(self, message: impl Display) -> Unwind {
        self.at().blame_caller(message)
    }

    /// As `refuse`, with any message.
    pub fn bad_argument(self, position: usize, problem: impl Display) -> Unwind {
        bad_argument(self.at(), position, problem)
    }
}

#[boundary(writes(Vm), cold)]
#[cold]
fn exhausted(vm: &Vm) -> Unwind {
    vm.out_of_memory()
}

#[boundary(allocates)]
pub fn numeral(vm: &Vm, number: Number) -> Gc<Str> {
    vm.strings.numeral(number)
}

#[boundary(runs_guest, cold)]
#[cold]
pub fn wrong_type(at: At, position: usize, expected: &'static str, argument: Option<Value>) -> Unwind {
    let got = match argument {
        None => "no value".into(),
        Some(value) => match at.vm.metamethod(value, Event::Name).as_string() {
            Some(name) => name.lossy(),
            None if value.tag() == Tag::LightUserdata => "light userdata".into(),
            None => value.type_name().into(),
        },
    };
    bad_argument(at, position, format_args!("{expected} expected, got {got}"))
}

#[boundary(runs_guest, cold)]
#[cold]
fn refuse(at: At, position: usize, problem: &'static str) -> Unwind {
    bad_argument(at, position, problem)
}

#[boundary(runs_guest, cold)]
#[cold]
fn complain(at: At, message: &'static str) -> Unwind {
    at.blame_caller(message)
}

pub fn bad_argument(at: At, position: usize, problem: impl Display) -> Unwind {
    let mut levels = at.levels();
    let level = levels.next().expect("a built-in function is running");
    let (name, is_method) = match level.name() {
        Some(name) => (String::from_utf8_lossy(&name.text).into(), name.kind == NameKind::Method),
        None => (global_name(at.vm, level.function).unwrap_or_else(|| "?".into()), false),
    };
    match position - usize::from(is_method) {
        0 => at.blame_caller(format_args!("calling '{name}' on bad self ({problem})")),
        position => at.blame_caller(format_args!("bad argument #{position} to '{name}' ({problem})")),
    }
}

/// `name` or `module.name`, if a loaded module has the function.
pub fn global_name(vm: &Vm, function: Gc<Function>) -> Option<String> {
    let is_it = |value: Value| value.as_function() == Some(function);
    let lists = [super::package::LOADED, super::sandbox::VIEWED].map(|key| vm.registry().named(vm, key).as_table());
    lists.iter().flatten().flat_map(|modules| modules.entries()).find_map(|(name, module)| {
        let name = name.as_string()?.lossy();
        if is_it(module) {
            return Some(name.into());
        }
        let field =
            module.as_table()?.entries().find_map(|(key, value)| key.as_string().filter(|_| is_it(value)))?.lossy();
        Some(if name == "_G" { field.into() } else { format!("{name}.{field}") })
    })
}
