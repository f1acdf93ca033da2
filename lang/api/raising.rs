//! Rust's errors in Lua. One is a userdata, so that it is the same error when it comes back. It joins with `..`, and
//! has the methods of strings.

use super::{Hosted, prelude::*};
use crate::{
    nodes::{Call, calls::NativeFunction, native},
    runtime::{Arguments, Event},
    values::Userdata,
};
use std::{cell::Cell, sync::Arc};

const METATABLE: &str = "_RUST_ERROR";

pub fn carried_by(value: Raw) -> Option<Error> {
    value.as_userdata()?.data::<(Hosted<Error>, String)>().map(|(error, _)| Error::clone(error))
}

impl Session<'_> {
    /// What Lua is to see of an error that a Rust function returns.
    #[cold]
    pub(super) fn prepare_to_raise(self, mut error: Error) -> Raw {
        if let Error::BadArgument { to: to @ None, .. } = &mut error {
            let at = At { vm: self.vm, activation: self.lua.state.activation.get() };
            *to = at
                .levels()
                .next()
                .and_then(|level| level.name())
                .map(|name| String::from_utf8_lossy(&name.text).into());
        }
        match &error {
            Error::Thrown { value, .. } if self.lua.owns_registry_value(value) => self.lua.state.roots.get(value.slot),
            Error::MemoryError(_) => self.vm.out_of_memory_message(),
            _ => self.carry(error),
        }
    }

    /// Its text is made at once, since that runs the host's code.
    pub(super) fn carry(self, error: Error) -> Raw {
        let text = match &error {
            Error::CallbackError { cause, .. } => Arc::clone(cause).to_string(),
            error => error.to_string(),
        };
        let (vm, bytes, metatable) = (self.vm, text.len(), self.vm.registered_table(METATABLE));
        if metatable.named(vm, "__name").is_nil() {
            let methods: [(_, NativeFunction); _] = [("__tostring", to_string), ("__concat", join), ("__index", index)];
            methods.into_iter().for_each(|(name, method)| metatable.set_named(vm, name, native(vm, method, &[])));
            metatable.set_named(vm, "__name", vm.string("error"));
            metatable.set_named(vm, "__metatable", false);
        }
        Userdata::new(vm.heap, (Hosted::new(self.lua, error), text), Some(metatable), bytes).into()
    }
}

/// The arguments, with the text of each error in its place.
fn texts(call: Call) -> Outcome<Vec<Cell<Raw>>> {
    let text = |value: Raw| match value.as_userdata().and_then(|holder| holder.get().data::<(Hosted<Error>, String)>())
    {
        Some((_, text)) => call.vm.try_string(text.as_bytes()),
        None => Ok(value),
    };
    call.arguments.cells().iter().map(|cell| text(cell.get()).map(Cell::new)).collect()
}

fn to_string(call: Call) -> Outcome<Results> {
    Ok(Results::of(call.vm, texts(call)?.into_iter().map(Cell::into_inner)))
}

fn join(call: Call) -> Outcome<Results> {
    call.any(2)?;
    Arguments::lend(&texts(call)?, |operands| call.at().concatenate(operands)).map(Results::one)
}

fn index(call: Call) -> Outcome<Results> {
    let strings = call.vm.metamethod(call.vm.string("").into(), Event::Index).as_table();
    let method = strings.map(|strings| strings.raw_get(call.vm, call.get(2))).filter(|method| !method.is_nil());
    let forward = |call: Call| call.at().call_cells(call.upvalue(0), &texts(call)?);
    Ok(Results::one(method.map_or(Raw::NIL, |method| native(call.vm, forward, &[method]).into())))
}
