//! Metatables, user values, the registry and the obsolete `setcstacklimit`.

use crate::{library::prelude::*, runtime::DEEPEST_NATIVE};

pub fn open(debug: Module) {
    debug.natives(&[
        ("getmetatable", get_metatable),
        ("setmetatable", set_metatable),
        ("getuservalue", get_user_value),
        ("setuservalue", set_user_value),
        ("getregistry", |call| Ok(Results::one(call.vm.registry().into()))),
        ("setcstacklimit", |call| call.integer(1).map(|_| Results::one(Value::integer(DEEPEST_NATIVE as i64)))),
    ]);
}

fn get_metatable(call: Call) -> Outcome<Results> {
    Ok(Results::one(call.vm.metatable(call.any(1)?).map_or(Value::NIL, Value::table)))
}

fn set_metatable(call: Call) -> Outcome<Results> {
    let metatable = call.get(2).as_table();
    let is_acceptable = metatable.is_some() || (call.count() > 1 && call.get(2).is_nil());
    call.expect(2, "nil or table", is_acceptable.then_some(()))?;
    call.vm.set_metatable(call.get(1), metatable);
    Ok(Results::one(call.get(1)))
}

/// No userdata has user values, as none of the reference's own has.
fn get_user_value(call: Call) -> Outcome<Results> {
    call.integer_or(2, 1)?;
    Ok(Results::one(Value::NIL))
}

fn set_user_value(call: Call) -> Outcome<Results> {
    call.integer_or(3, 1)?;
    call.expect(1, "userdata", call.get(1).as_userdata())?;
    call.any(2)?;
    Ok(Results::one(Value::NIL))
}
