//! The `os` library.

mod time;

use super::prelude::*;

pub fn open(os: Module) {
    time::open(os);
    os.natives(&[("exit", exit)]);
}

fn exit(call: Call) -> Outcome<Results> {
    _ = std::io::Write::flush(&mut std::io::stdout());
    std::process::exit(call.get(1).as_integer().unwrap_or(call.get(1).is_identical(Value::FALSE).into()) as i32)
}
