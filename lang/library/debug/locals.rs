//! `debug.getlocal` and `debug.setlocal`.
//!
//! A level's variables are its locals in scope, or a built-in function's arguments. While a return hook runs, the
//! results follow them. The temporaries of an expression are not shown.

use super::{find_level, subject};
use crate::{
    library::prelude::*,
    runtime::{Level, Levels, Role, Site, Transfer},
    values::{Coroutine, Local, Tag},
};
use smallvec::SmallVec;
use std::cell::Cell;
use trufa_truffle::Slot;

pub fn open(debug: Module) {
    debug.natives(&[("getlocal", get_local), ("setlocal", set_local)]);
}

/// Where one of a level's variables is.
enum Place {
    Local(Local),
    Vararg(&'static Cell<Value>),
    BuiltinArgument(Value),
    Result(&'static Cell<Value>),
}

fn get_local(call: Call) -> Outcome<Results> {
    let (vm, (thread, first)) = (call.vm, subject(call));
    let number = call.integer(first + 1)?;
    if let Some(function) = call.get(first).as_function() {
        let site = &function.wake(vm).get().site;
        vm.check_limits()?;
        let parameter = nth_local(site, &in_scope(site), number)
            .filter(|_| !site.is_stripped())
            .map(|local| vm.string(&local.name));
        return Ok(Results::one(parameter.map_or(Value::NIL, Value::string)));
    }
    let (level, mut levels) = checked_level(call, thread, first)?;
    let Some(place) = Place::find(level, number) else { return Ok(Results::one(Value::NIL)) };
    levels.pin_objects();
    Ok(Results::two(vm, vm.string(place.name(level)).into(), place.read(level)))
}

fn set_local(call: Call) -> Outcome<Results> {
    let (vm, (thread, first)) = (call.vm, subject(call));
    call.integer(first)?;
    let number = call.integer(first + 1)?;
    let (level, mut levels) = checked_level(call, thread, first)?;
    let value = call.any(first + 2)?;
    let Some(place) = Place::find(level, number).filter(Place::is_writable) else {
        return Ok(Results::one(Value::NIL));
    };
    levels.pin();
    place.write(vm, level, value);
    Ok(Results::one(vm.string(place.name(level)).into()))
}

fn checked_level(call: Call, thread: Gc<Coroutine>, position: usize) -> Outcome<(Level, Levels)> {
    find_level(call, thread, call.integer(position)?).ok_or_else(|| call.refuse(position, "level out of range"))
}

/// The number of the first variable that a call or a return hook is told of, and how many there are.
pub fn transferred(level: Level) -> (usize, usize) {
    let own = match level.site.role {
        Role::Lua => in_scope(level.site).len(),
        _ => level.frame.arguments().count(),
    };
    match level.transfer {
        Transfer::Arguments if own > 0 => (1, own),
        Transfer::Results(results) if results.count() > 0 => (own + 1, results.count()),
        _ => (0, 0),
    }
}

/// The indices of the locals, in the order of their declarations.
fn in_scope(site: &Site) -> SmallVec<[u32; 32]> {
    let (all, mut indices) = (site.definition.locals.borrow(), SmallVec::new());
    std::iter::successors(site.scope, |inner| all[*inner as usize].previous).for_each(|index| indices.push(index));
    indices.reverse();
    indices
}

fn nth_local(site: &Site, in_scope: &[u32], number: i64) -> Option<Local> {
    nth(in_scope, number).map(|index| site.definition.locals.borrow()[*index as usize].clone())
}

/// Counts from 1.
fn nth<T>(items: &[T], number: i64) -> Option<&T> {
    items.get(usize::try_from(number).ok()?.checked_sub(1)?)
}

impl Place {
    fn find(level: Level, number: i64) -> Option<Place> {
        let (definition, arguments) = (&level.site.definition, level.frame.arguments());
        if number < 0 {
            let extra = definition.is_vararg.then(|| arguments.skip(definition.parameters).cells())?;
            return nth(extra, number.checked_neg()?).map(Place::Vararg);
        }
        let (own, count) = if level.site.role == Role::Lua {
            let locals = in_scope(level.site);
            (nth_local(level.site, &locals, number).map(Place::Local), locals.len())
        } else {
            (nth(arguments.cells(), number).map(|cell| Place::BuiltinArgument(cell.get())), arguments.count())
        };
        match level.transfer {
            Transfer::Results(results) if own.is_none() => {
                nth(results.cells(), number - count as i64).map(Place::Result)
            }
            _ => own,
        }
    }

    fn name(&self, level: Level) -> &[u8] {
        match self {
            Place::Local(local) if !level.site.is_stripped() => &local.name,
            Place::Vararg(_) => b"(vararg)",
            _ if level.site.role == Role::Lua => b"(temporary)",
            _ => b"(C temporary)",
        }
    }

    fn read(&self, level: Level) -> Value {
        match self {
            Place::Local(local) => match level.frame.get(local.slot) {
                cursor if cursor.tag() == Tag::Cursor => last_key(level.frame.get(Slot(local.slot.0 - 1)), cursor),
                value => value.as_upvalue().map_or(value, |cell| cell.value()),
            },
            Place::Vararg(cell) | Place::Result(cell) => cell.get(),
            Place::BuiltinArgument(value) => *value,
        }
    }

    fn is_writable(&self) -> bool {
        match self {
            Place::Local(local) => !local.is_loop_state,
            Place::Vararg(_) | Place::Result(_) => true,
            Place::BuiltinArgument(_) => false,
        }
    }

    fn write(&self, vm: &Vm, level: Level, value: Value) {
        match self {
            Place::Local(local) => match local.variable.zip(level.frame.get(local.slot).as_upvalue()) {
                Some((variable, cell)) => variable.write(vm.heap, cell, value),
                None => level.frame.set(local.slot, value),
            },
            Place::Vararg(cell) | Place::Result(cell) => cell.set(value),
            Place::BuiltinArgument(_) => {}
        }
    }
}

/// The control value that a loop's position in a table stands for, unless that entry has been cleared.
fn last_key(table: Value, cursor: Value) -> Value {
    let step = table.as_table().zip(cursor.bits().checked_sub(1)).and_then(|(table, before)| table.step(before));
    step.filter(|step| step.position == cursor.bits()).map_or(Value::NIL, |step| step.key)
}
