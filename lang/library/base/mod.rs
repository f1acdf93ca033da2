//! The basic functions.

mod errors;
mod iteration;
mod metatables;
mod values;

use super::prelude::*;

pub fn open(globals: Module) {
    globals.set("_G", globals.table);
    globals.set("_VERSION", globals.vm.string("Lua 5.4"));
    errors::open(globals);
    iteration::open(globals);
    metatables::open(globals);
    values::open(globals);
}
