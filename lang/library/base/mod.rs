//! The basic functions.

mod collector;
mod errors;
mod iteration;
pub mod loading;
mod metatables;
mod output;
mod values;

pub use values::Shown;

use super::prelude::*;

pub fn open(globals: Module) {
    globals.set("_G", globals.table);
    globals.set("_VERSION", globals.vm.string("Lua 5.4"));
    collector::open(globals);
    errors::open(globals);
    loading::open(globals);
    iteration::open(globals);
    metatables::open(globals);
    output::open(globals);
    values::open(globals);
}
