//! `debug.debug`.

use crate::{library::prelude::*, runtime::At};

pub fn open(debug: Module) {
    debug.natives(&[("debug", converse)]);
}

fn converse(call: Call) -> Outcome<Results> {
    loop {
        say(call.vm, b"lua_debug> ");
        let line = call.vm.streams.reader(&call.vm.streams.input).read_line(<[u8]>::to_vec).unwrap_or_default();
        if line.is_empty() || line == b"cont\n" {
            return Ok(Results::NONE);
        }
        if let Some(complaint) = run(call, &line)? {
            say(call.vm, &[&complaint[..], b"\n"].concat());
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

fn say(vm: &Vm, text: &[u8]) {
    let mut stream = vm.streams.error.borrow_mut();
    _ = stream.write(text).and_then(|()| stream.flush());
}
