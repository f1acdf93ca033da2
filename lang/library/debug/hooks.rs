//! `debug.sethook` and `debug.gethook`.

use super::subject;
use crate::{library::prelude::*, runtime::HookSettings};

/// Where the registry lists the hook of each coroutine.
const HOOK_TABLE: &str = "_HOOKKEY";

pub fn open(debug: Module) {
    debug.natives(&[("sethook", set_hook), ("gethook", get_hook)]);
}

fn set_hook(call: Call) -> Outcome<Results> {
    let (vm, (thread, first)) = (call.vm, subject(call));
    let mut settings = HookSettings::default();
    if !call.get(first).is_nil() {
        let (mask, function) = (call.string(first + 1)?.bytes(), call.function(first)?.into());
        let ([calls, returns, lines], count) =
            (b"crl".map(|letter| mask.contains(&letter)), call.integer_or(first + 2, 0)?);
        if calls || returns || lines || count > 0 {
            settings = HookSettings { function, calls, returns, lines, count };
        }
    }
    call.at().raw_set(hook_table(vm), thread.into(), settings.function)?;
    vm.set_hook(thread, settings);
    Ok(Results::NONE)
}

/// It is made on first use, since compiled code may assume that no table is weak.
fn hook_table(vm: &Vm) -> Gc<Table> {
    vm.registry().named(vm, HOOK_TABLE).as_table().unwrap_or_else(|| {
        let table = Table::new(vm);
        table.set_named(vm, "__mode", vm.string("k"));
        vm.set_metatable(table.into(), Some(table));
        vm.registry().set_named(vm, HOOK_TABLE, table);
        table
    })
}

fn get_hook(call: Call) -> Outcome<Results> {
    let HookSettings { function, calls, returns, lines, count } = subject(call).0.hook.settings();
    if function.is_nil() {
        return Ok(Results::one(Value::NIL));
    }
    let letters = [(calls, 'c'), (returns, 'r'), (lines, 'l')];
    let mask: String = letters.into_iter().filter_map(|(is_set, letter)| is_set.then_some(letter)).collect();
    Ok(Results::of(call.vm, [function, call.vm.string(mask).into(), count.into()]))
}
