//! `print` and `warn`.

use crate::{library::prelude::*, text::before_zero};

pub fn open(globals: Module) {
    globals.natives(&[("print", print), ("warn", warn)]);
}

/// It flushes, as the reference does: whoever reads the other end of a pipe may be waiting for this line.
fn print(call: Call) -> Outcome<Results> {
    let output = &call.vm.streams.output;
    for position in 1..=call.count() {
        let text = call.at().to_string(call.get(position))?;
        let (mut output, separator) = (output.borrow_mut(), if position > 1 { &b"\t"[..] } else { b"" });
        _ = output.write(separator).and_then(|()| output.write(text.bytes()));
    }
    let mut output = output.borrow_mut();
    _ = output.write(b"\n").and_then(|()| output.flush());
    Ok(Results::NONE)
}

/// Every piece is checked first, so that no warning is left unfinished.
fn warn(call: Call) -> Outcome<Results> {
    let count = call.count().max(1);
    (1..count + 1).try_for_each(|position| call.string(position).map(drop))?;
    for position in 1..count + 1 {
        call.at().warn(before_zero(call.string(position)?.bytes()), position < count);
    }
    Ok(Results::NONE)
}
