//! The upvalues of closures.

use crate::{library::prelude::*, values::Function};

pub fn open(debug: Module) {
    debug.natives(&[
        ("getupvalue", get_upvalue),
        ("setupvalue", set_upvalue),
        ("upvalueid", identify),
        ("upvaluejoin", join),
    ]);
}

/// The function at this position, and the index of the upvalue that the next argument numbers, if it has so many.
fn upvalue(call: Call, position: usize) -> Outcome<Option<(Gc<Function>, usize)>> {
    let (number, function) = (call.integer(position + 1)?, call.function(position)?);
    Ok((1..=function.cells().len() as i64).contains(&number).then(|| (function, number as usize - 1)))
}

fn name(vm: &Vm, function: Gc<Function>, index: usize) -> Value {
    if function.prototype().site.is_stripped() {
        return vm.string("(no name)").into();
    }
    vm.string(function.prototype().captures.get(index).map_or(&b""[..], |capture| &capture.variable.name)).into()
}

fn get_upvalue(call: Call) -> Outcome<Results> {
    Ok(upvalue(call, 1)?.map_or(Results::NONE, |(function, index)| {
        Results::two(call.vm, name(call.vm, function, index), function.cell(index).value())
    }))
}

fn set_upvalue(call: Call) -> Outcome<Results> {
    let value = call.any(3)?;
    let Some((function, index)) = upvalue(call, 1)?.filter(|(function, _)| !function.prototype().is_builtin) else {
        return Ok(Results::NONE);
    };
    function.set_upvalue(call.vm.heap, index, value);
    Ok(Results::one(name(call.vm, function, index)))
}

fn identify(call: Call) -> Outcome<Results> {
    let address = upvalue(call, 1)?.map(|(function, index)| function.cell(index).address());
    Ok(Results::one(address.map_or(Value::NIL, Value::light_userdata)))
}

fn join(call: Call) -> Outcome<Results> {
    let existing =
        |position| upvalue(call, position)?.ok_or_else(|| call.refuse(position + 1, "invalid upvalue index"));
    let ((function, index), (other, other_index)) = (existing(1)?, existing(3)?);
    for (position, function) in [(1, function), (3, other)] {
        if function.prototype().is_builtin {
            return Err(call.refuse(position, "Lua function expected"));
        }
    }
    function.join_upvalue(call.vm.heap, index, &other, other_index);
    Ok(Results::NONE)
}
