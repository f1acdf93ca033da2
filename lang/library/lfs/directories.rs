//! `lfs.dir`. Its listing has `.` and `..`, in the order in which the system gives them.

use crate::{
    library::prelude::*,
    nodes::native,
    system::{BUFFER_BYTES, describe, path},
    values::Userdata,
};
use rustix::fs::{Dir, Mode, OFlags};
use std::cell::RefCell;

const TYPE_NAME: &str = "directory metatable";

/// The upvalues of `lfs.dir`.
const ITERATOR: usize = 0;
const METATABLE: usize = 1;

/// Nothing once it is closed.
struct Listing(RefCell<Option<Dir>>);

pub fn open(lfs: Module) {
    let metatable = super::class(lfs.vm, TYPE_NAME, &[("next", next), ("close", close)], close);
    lfs.set("dir", native(lfs.vm, list, &[native(lfs.vm, next, &[]).into(), metatable]));
}

fn list(call: Call) -> Outcome<Results> {
    let (vm, name) = (call.vm, call.text(1)?);
    let entries =
        rustix::fs::open(path(name), OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())
            .and_then(Dir::new)
            .map_err(|error| call.error_of(&[b"cannot open ", name, b": ", describe(&error.into()).as_bytes()]))?;
    let listing = Listing(RefCell::new(Some(entries)));
    let listing = Userdata::new(vm.heap, listing, call.upvalue(METATABLE).as_table(), BUFFER_BYTES).into();
    Ok(Results::of(vm, [call.upvalue(ITERATOR), listing, Value::NIL, listing]))
}

fn next(call: Call) -> Outcome<Results> {
    match call.with_userdata(1, TYPE_NAME, |Listing(entries)| entries.borrow_mut().as_mut().map(Dir::read))? {
        Some(Some(Ok(entry))) => Ok(Results::one(call.vm.string(entry.file_name().to_bytes()).into())),
        Some(_) => close(call),
        None => Err(call.refuse(1, "closed directory")),
    }
}

fn close(call: Call) -> Outcome<Results> {
    call.with_userdata(1, TYPE_NAME, |Listing(entries)| entries.take()).map(|_| Results::NONE)
}
