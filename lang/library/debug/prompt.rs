//! `debug.debug`.

use crate::{library::prelude::*, runtime::At};
use std::io::{BufRead, Write};

pub fn open(debug: Module) {
    debug.natives(&[("debug", converse)]);
}

fn converse(call: Call) -> Outcome<Results> {
    loop {
        say(b"lua_debug> ");
        let mut line = Vec::new();
        if std::io::stdin().lock().read_until(b'\n', &mut line).unwrap_or(0) == 0 || line == b"cont\n" {
            return Ok(Results::NONE);
        }
        if let Some(complaint) = run(call, &line)? {
            say(&[&complaint[..], b"\n"].concat());
        }
    }
}

/// Gives the command's error, if it has one.
fn run(call: Call, command: &[u8]) -> Outcome<Option<Vec<u8>>> {
    let function = match call.vm.load(command, b"=(debug command)", call.vm.globals().into()) {
        Ok(function) => function,
        Err(error) => return Ok(Some(error.0)),
    };
    match call.at().guarded(None, |at: At| at.call_fenced(function.into(), &mut [])) {
        Ok(_) => Ok(None),
        Err(unwind) => Ok(Some(call.at().to_string(call.vm.catch(unwind)?)?.bytes().into())),
    }
}

fn say(text: &[u8]) {
    _ = std::io::stderr().write_all(text);
}
