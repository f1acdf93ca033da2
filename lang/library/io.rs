//! The `io` library.

use super::prelude::*;

pub fn open(io: Module) {
    io.natives(&[("write", write)]);
}

fn write(call: Call) -> Outcome<Results> {
    for position in 1..=call.count() {
        _ = std::io::Write::write_all(&mut std::io::stdout(), call.string(position)?.bytes());
    }
    Ok(Results::NONE)
}
