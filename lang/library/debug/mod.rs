//! `debug`.
//!
//! Nothing here can break what a node or a built-in function relies on. The hidden state of a loop, and the arguments
//! and upvalues of a built-in function, can be read but not written. A table among those upvalues can be changed, so
//! its function must trust nothing in it.

mod hooks;
mod information;
mod locals;
mod objects;
mod prompt;
mod traceback;
mod upvalues;

pub use traceback::traceback;

use super::prelude::*;
use crate::{
    runtime::{Level, Levels},
    values::Coroutine,
};

pub(super) fn open(debug: Module) {
    hooks::open(debug);
    information::open(debug);
    locals::open(debug);
    objects::open(debug);
    prompt::open(debug);
    traceback::open(debug);
    upvalues::open(debug);
}

/// The coroutine that an optional first argument names, and the position of the argument after it.
fn subject(call: Call) -> (Gc<Coroutine>, usize) {
    call.get(1).as_thread().map_or((call.vm.current_thread.get(), 1), |thread| (thread, 2))
}

/// One level of a coroutine's stack, and the walker that keeps its frame valid.
fn find_level(call: Call, thread: Gc<Coroutine>, level: i64) -> Option<(Level, Levels)> {
    let mut levels = Levels::of(thread.top(call.at()));
    Some((levels.nth(level.try_into().ok()?)?, levels))
}
