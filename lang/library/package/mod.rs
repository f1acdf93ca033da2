//! `package` and `require`. C modules cannot be loaded.

mod paths;
mod searchers;

use super::{lfs, prelude::*};
use crate::{nodes::native, runtime::At, system::try_extend};
use std::cell::Cell;

pub use paths::IGNORES_ENVIRONMENT;

/// The registry's keys for `package.loaded` and `package.preload`.
pub const LOADED: &str = "_LOADED";
pub const PRELOAD: &str = "_PRELOAD";

pub fn open(package: Module) {
    let vm = package.vm;
    let preload = super::preloaded(vm);
    preload.set_named(vm, "lfs", native(vm, lfs::load, &[]));
    package.set("loaded", vm.registry().named(vm, LOADED));
    package.set("preload", preload);
    paths::open(package);
    searchers::open(package);
    vm.globals().set_named(vm, "require", native(vm, require, &[package.table.into()]));
}

/// Its upvalue is `package`.
fn require(call: Call) -> Outcome<Results> {
    let (vm, name) = (call.vm, call.string(1)?.into());
    let loaded = vm.registry().named(vm, LOADED);
    let roots = [name, loaded, Value::NIL].map(Cell::new);
    call.at().keeping(&roots, |at| {
        at.fenced(|| {
            let module = at.index(loaded, name, false)?;
            if module.is_truthy() {
                return Ok(Results::one(module));
            }
            let (loader, data) = find_loader(at, call.upvalue(0), name)?;
            roots[2].set(data);
            let module = at.call(loader, &mut [name, data])?.first;
            if !module.is_nil() {
                at.set_index(loaded, name, module)?;
            }
            let mut module = at.index(loaded, name, false)?;
            if module.is_nil() {
                module = Value::TRUE;
                at.set_index(loaded, name, module)?;
            }
            Ok(Results::two(vm, module, data))
        })
    })
}

/// The loader, and what its searcher has for it. The caller keeps the name alive.
fn find_loader(at: At, package: Value, name: Value) -> Outcome<(Value, Value)> {
    let vm = at.vm;
    let Some(searchers) = at.index(package, vm.string("searchers").into(), false)?.as_table() else {
        return Err(at.blame_caller("'package.searchers' must be a table"));
    };
    let shown = name.as_string().map(Gc::bytes).unwrap_or_default();
    let mut message = [b"module '", shown, b"' not found:"].concat();
    at.keeping(&[Cell::new(searchers.into())], |at| {
        for searcher in (1..).map(|index| searchers.get_integer(index)).take_while(|searcher| !searcher.is_nil()) {
            let found = at.call(searcher, &mut [name])?;
            if found.first.as_function().is_some() {
                return Ok((found.first, found.get(vm, 1)));
            }
            if let Some(reason) = found.first.as_string() {
                message.extend(b"\n\t");
                vm.reserve(message.len() + reason.length())?;
                try_extend(&mut message, reason.bytes()).map_err(|_| vm.out_of_memory())?;
            } else if let Some(number) = found.first.as_number() {
                message.extend(b"\n\t");
                number.write(&mut message);
            }
        }
        Err(at.throw(vm.try_string(&[at.position(1).as_bytes(), &message].concat())?))
    })
}
