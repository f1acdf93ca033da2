//! `string`, and the metatable of strings.

mod arithmetic;
mod dump;
mod format;
mod pack;
mod patterns;
mod search;
mod slices;
mod sole;
mod substitute;
mod whole;

pub use patterns::Patterns;

use super::{attempt::routines, prelude::*};

pub fn open(string: Module) {
    slices::open(string);
    whole::open(string);
    search::open(string);
    pack::open(string);
    string.natives(&[("dump", dump::dump)]);
    string.intrinsic::<format::Format>("format");
    routines!(string, "gsub": substitute::substitute);

    let metatable = Module::new(string.vm);
    arithmetic::open(metatable);
    metatable.set("__index", string.table);
    string.vm.set_metatable(string.vm.string("").into(), Some(metatable.table));
}
