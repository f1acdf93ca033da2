//! `lfs`, with the interface of LuaFileSystem 1.8. It is built only when a program requires it.

mod attributes;
mod directories;
mod locks;

use super::prelude::*;
use crate::{
    nodes::calls::NativeFunction,
    system::{describe, path},
};
use rustix::fs::{AtFlags, CWD, Mode, Timespec, Timestamps, UTIME_NOW};
use std::{fs, io, os::unix::ffi::OsStrExt};

/// Others may not write in a new folder, whatever the mask.
const FOLDER_PERMISSIONS: u32 = 0o775;

/// The loader. It sets the global too, as LuaFileSystem does.
pub fn load(call: Call) -> Outcome<Results> {
    let (vm, lfs) = (call.vm, Module::new(call.vm));
    lfs.natives(&[
        ("chdir", change_directory),
        ("currentdir", current_directory),
        ("link", link),
        ("mkdir", make_directory),
        ("rmdir", |call| call.report(&[], fs::remove_dir(path(call.text(1)?)).map(|()| true))),
        ("setmode", set_mode),
        ("touch", touch),
    ]);
    attributes::open(lfs);
    directories::open(lfs);
    locks::open(lfs);
    lfs.set("_VERSION", vm.string("LuaFileSystem 1.8.0"));
    lfs.set("_DESCRIPTION", vm.string("Trufa's built-in module with the interface of LuaFileSystem"));
    lfs.set("_COPYRIGHT", vm.string("Part of Trufa, under the MIT licence"));
    vm.globals().set_named(vm, "lfs", lfs.table);
    Ok(Results::one(lfs.table.into()))
}

/// The metatable of a userdata with these methods, of which `release` frees what it holds.
fn class(vm: &'static Vm, name: &str, methods: &[(&str, NativeFunction)], release: NativeFunction) -> Value {
    let (metatable, index) = (Module::new(vm), Module::new(vm));
    index.natives(methods);
    metatable.set("__name", vm.string(name));
    metatable.set("__index", index.table);
    metatable.natives(&[("__close", release)]);
    metatable.table.into()
}

/// Nil and a message, without the error's number.
fn brief_failure(vm: &Vm, error: &io::Error) -> Results {
    Results::two(vm, Value::NIL, vm.string(describe(error)).into())
}

fn change_directory(call: Call) -> Outcome<Results> {
    let name = call.text(1)?;
    let Err(error) = std::env::set_current_dir(path(name)) else { return Ok(Results::one(Value::TRUE)) };
    let message =
        [b"Unable to change working directory to '", name, b"'\n", describe(&error).as_bytes(), b"\n"].concat();
    Ok(Results::two(call.vm, Value::NIL, call.vm.try_string(&message)?))
}

fn current_directory(call: Call) -> Outcome<Results> {
    let name = std::env::current_dir().map(|name| call.vm.string(name.as_os_str().as_bytes()));
    call.report(&[b"get_dir getcwd() failed: "], name)
}

fn make_directory(call: Call) -> Outcome<Results> {
    let made = rustix::fs::mkdir(path(call.text(1)?), Mode::from_raw_mode(FOLDER_PERMISSIONS));
    call.report(&[], made.map(|()| true).map_err(io::Error::from))
}

fn link(call: Call) -> Outcome<Results> {
    let (old, new) = (path(call.text(1)?), path(call.text(2)?));
    let linked = if call.get(3).is_truthy() { std::os::unix::fs::symlink(old, new) } else { fs::hard_link(old, new) };
    call.report(&[], linked.map(|()| true))
}

/// Files have only one mode here.
fn set_mode(call: Call) -> Outcome<Results> {
    locks::open_file(call, "setmode")?;
    call.choice(2, None, &[("binary", ()), ("text", ())])?;
    Ok(Results::two(call.vm, Value::TRUE, call.vm.string("binary").into()))
}

fn touch(call: Call) -> Outcome<Results> {
    let name = path(call.text(1)?);
    let [last_access, last_modification] = if call.count() == 1 {
        [Timespec { tv_sec: 0, tv_nsec: UTIME_NOW }; 2]
    } else {
        let access = if call.get(2).is_nil() { 0 } else { call.float(2)? as i64 };
        [access, call.integer_or(3, access)?].map(|seconds| Timespec { tv_sec: seconds, tv_nsec: 0 })
    };
    let touched = rustix::fs::utimensat(CWD, name, &Timestamps { last_access, last_modification }, AtFlags::empty());
    call.report(&[], touched.map(|()| true).map_err(io::Error::from))
}
