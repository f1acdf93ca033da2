//! `debug.traceback`.

use super::subject;
use crate::{
    library::{arguments::global_name, prelude::*},
    runtime::{Activation, Level, Levels, Role},
};

/// A long traceback shows so many of the innermost levels and of the outermost, as the reference's does.
const INNERMOST_LEVELS: usize = 10;
const OUTERMOST_LEVELS: usize = 11;

pub fn open(debug: Module) {
    debug.natives(&[("traceback", traceback_of_thread)]);
}

fn traceback_of_thread(call: Call) -> Outcome<Results> {
    let (thread, first) = subject(call);
    let message = match call.get(first) {
        message if message.is_nil() => None,
        message if message.is_number() || message.as_string().is_some() => Some(call.string(first)?.bytes()),
        other => return Ok(Results::one(other)),
    };
    let level = call.integer_or(first + 1, (thread == call.vm.current_thread.get()).into())?;
    let text =
        traceback(call.vm, thread.top(call.at()), message.and(Some(b"")), level.try_into().unwrap_or(usize::MAX));
    let text = call.vm.strings.try_join(&[message.unwrap_or_default(), &text]);
    Ok(Results::one(text.ok_or_else(|| call.vm.out_of_memory())?.into()))
}

/// The message, and then a line for each level of a stack from this one on. It walks the stack twice.
pub fn traceback(vm: &'static Vm, top: Activation, message: Option<&[u8]>, level: usize) -> Vec<u8> {
    let mut text = message.map(|message| [message, b"\n"].concat()).unwrap_or_default();
    text.extend(b"stack traceback:");
    let omitted = Levels::of(top).skip(level).count().saturating_sub(INNERMOST_LEVELS + OUTERMOST_LEVELS);
    let mut levels = Levels::of(top).skip(level);
    levels.by_ref().take(INNERMOST_LEVELS).for_each(|level| describe(vm, level, &mut text));
    if omitted > 1 {
        // The reference's count leaves out the level whose place this line takes.
        text.extend(format!("\n\t...\t(skipping {} levels)", omitted - 1).as_bytes());
        levels.nth(omitted - 1);
    }
    levels.for_each(|level| describe(vm, level, &mut text));
    text
}

fn describe(vm: &Vm, level: Level, text: &mut Vec<u8>) {
    let (definition, is_lua) = (&level.site.definition, level.site.role == Role::Lua);
    let source = if is_lua { &definition.origin.short_name } else { "[C]" };
    let line = level.line().map(|line| format!("{line}:")).unwrap_or_default();
    let function = match (global_name(vm, level.function), level.name()) {
        (Some(name), _) => format!("function '{name}'"),
        (_, Some(name)) => name.to_string(),
        _ if !is_lua => "?".into(),
        _ if definition.first_line == 0 => "main chunk".into(),
        _ => format!("function <{source}:{}>", definition.first_line),
    };
    text.extend(format!("\n\t{source}:{line} in {function}").as_bytes());
    if level.is_tail_call {
        text.extend(b"\n\t(...tail calls...)");
    }
}
