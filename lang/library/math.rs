//! `math`.

use super::prelude::*;

pub fn open(math: Module) {
    intrinsics!(math, "abs": absolute, "floor": floor, "sqrt": square_root);
}

#[graph]
fn absolute(call: Call) -> Outcome<Results> {
    Ok(Results::one(match call.get(1).as_integer() {
        Some(integer) => Value::integer(if integer < 0 { -integer } else { integer }),
        None => Value::float(call.float(1)?.abs()),
    }))
}

#[graph]
fn floor(call: Call) -> Outcome<Results> {
    if call.get(1).as_integer().is_some() {
        return Ok(Results::one(call.get(1)));
    }
    let rounded = call.float(1)?.floor();
    Ok(Results::one(match Number::Float(rounded).to_integer() {
        Some(integer) => Value::integer(integer),
        None => Value::float(rounded),
    }))
}

#[graph]
fn square_root(call: Call) -> Outcome<Results> {
    Ok(Results::one(Value::float(call.float(1)?.sqrt())))
}
