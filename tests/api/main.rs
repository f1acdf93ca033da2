//! The embedding API, as a host uses it.

#[cfg(feature = "async")]
mod asynchronous;
mod conversions;
mod errors;
mod functions;
mod inspection;
mod lifetimes;
mod limits;
#[cfg(feature = "serde")]
mod serialization;
mod tables;
#[cfg(feature = "send")]
mod threads;
mod userdata;

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};
use trufa::prelude::*;

const MODES: [&str; 5] =
    ["--jit=off", "--jit=on", "--jit=eager", "--jit=eager --stress=deopt", "--jit=eager --stress=gc"];

fn states() -> impl Iterator<Item = Lua> {
    MODES.into_iter().map(|mode| Lua::new_with(LuaStdLib::ALL, LuaOptions::new().apply(mode).unwrap()).unwrap())
}

/// Runs a test in a new state of each of the five modes.
#[track_caller]
fn check(test: impl Fn(&Lua) -> LuaResult<()>) {
    for (lua, mode) in states().zip(MODES) {
        test(&lua).unwrap_or_else(|error| panic!("{mode}: {error}"));
    }
}

/// The first line of the error.
#[track_caller]
fn message<T>(result: LuaResult<T>) -> String {
    result.err().expect("it fails").to_string().lines().next().unwrap().into()
}

/// Counts how often its clones have been dropped.
#[derive(Clone, Default)]
struct Drops(Arc<AtomicUsize>);

impl Drops {
    fn count(&self) -> usize {
        self.0.load(SeqCst)
    }
}

impl Drop for Drops {
    fn drop(&mut self) {
        self.0.fetch_add(1, SeqCst);
    }
}

impl LuaUserData for Drops {}
