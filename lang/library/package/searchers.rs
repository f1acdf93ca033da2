//! `package.searchers` and `package.loadlib`. The upvalue of each searcher is `package`.

use super::{
    PRELOAD,
    paths::{Search, search},
};
use crate::{
    library::{
        base::loading::{self, ANY_MODE},
        prelude::*,
    },
    nodes::{calls::NativeFunction, native},
    text::before_zero,
};

pub fn open(package: Module) {
    let (vm, searchers): (_, [NativeFunction; _]) = (package.vm, [preloaded, lua_file, c_library, c_root_library]);
    let searchers = searchers.map(|searcher| native(vm, searcher, &[package.table.into()]).into());
    package.set("searchers", Table::of(vm, searchers.into_iter()));
    package.natives(&[("loadlib", load_library)]);
}

fn preloaded(call: Call) -> Outcome<Results> {
    let (vm, name) = (call.vm, call.text(1)?.to_vec());
    let loader = call.at().index(vm.registry().named(vm, PRELOAD), vm.try_string(&name)?, false)?;
    Ok(if loader.is_nil() {
        Results::one(vm.try_string(&[b"no field package.preload['", &name[..], b"']"].concat())?)
    } else {
        Results::two(vm, loader, vm.string(":preload:").into())
    })
}

fn lua_file(call: Call) -> Outcome<Results> {
    let (vm, name) = (call.vm, call.text(1)?.to_vec());
    match search_along(call, "path", &name)? {
        Search::Tried(files) => Ok(Results::one(files)),
        Search::Found(file) => match loading::file(vm, Some(&file), ANY_MODE, vm.globals().into()) {
            Ok(loader) => Ok(Results::two(vm, loader, vm.string(file).into())),
            Err(reason) => Err(cannot_load(call, &file, &reason)),
        },
    }
}

fn c_library(call: Call) -> Outcome<Results> {
    refuse_c_library(call, call.text(1)?.to_vec())
}

/// The library that would hold a submodule.
fn c_root_library(call: Call) -> Outcome<Results> {
    let name = call.text(1)?;
    memchr::memchr(b'.', name).map_or(Ok(Results::NONE), |dot| refuse_c_library(call, name[..dot].to_vec()))
}

fn refuse_c_library(call: Call, name: Vec<u8>) -> Outcome<Results> {
    match search_along(call, "cpath", &name)? {
        Search::Tried(files) => Ok(Results::one(files)),
        Search::Found(file) => Err(cannot_load(call, &file, b"it is a C module, and Trufa loads only Lua modules")),
    }
}

fn search_along(call: Call, field: &str, name: &[u8]) -> Outcome<Search> {
    match call.at().index(call.upvalue(0), call.vm.string(field).into(), false)?.as_string() {
        Some(templates) => search(call.vm, name, before_zero(templates.bytes()), (b".", b"/")),
        None => Err(call.error(format_args!("'package.{field}' must be a string"))),
    }
}

fn cannot_load(call: Call, file: &[u8], reason: &[u8]) -> Unwind {
    let name = call.text(1).unwrap_or_default();
    call.error_of(&[b"error loading module '", name, b"' from file '", file, b"':\n\t", reason])
}

fn load_library(call: Call) -> Outcome<Results> {
    let (vm, _, _) = (call.vm, call.string(1)?, call.string(2)?);
    let message = vm.string("dynamic libraries not enabled; check your Lua installation");
    Ok(Results::of(vm, [Value::NIL, message.into(), vm.string("absent").into()]))
}
