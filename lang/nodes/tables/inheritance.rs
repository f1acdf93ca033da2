//! `__index` and `__newindex`, where a table's shape does not settle them.

use super::KeyCache;
use crate::{
    nodes::{calls::Metamethod, prelude::*},
    tables::Lookup,
    values::Str,
};

/// The first step of a chain is cached, and the rest is left to the general operation.
#[derive(Debug, Default)]
pub struct Inheritance {
    metamethod: Metamethod,
    handler_type: TypeProfile,
    in_handler: KeyCache,
    goes_on: BranchProfile,
}

#[graph]
impl Inheritance {
    /// The object is no table, or has no value at the key. `name` is the key again, if it is a constant.
    #[inline(never)]
    pub fn read(&self, frame: Frame, site: &Site, object: Value, key: Value, name: Option<Gc<Str>>) -> Outcome {
        let handler = self.metamethod.find(frame, site, Event::Index, object);
        self.handler_type.profile(handler);
        if handler.as_function().is_some() {
            return self.metamethod.call(frame, site, handler, object, key);
        }
        if handler.is_nil() && object.as_table().is_some() {
            return Ok(Value::NIL);
        }
        if let Some(table) = handler.as_table() {
            let vm = frame.context();
            let found = match name {
                Some(name) => self.in_handler.read(vm, site, table, name),
                None => match table.raw_get(vm, key) {
                    value if value.is_nil() && table.metatable().is_some() => Lookup::Ask(table),
                    value => Lookup::Found(value),
                },
            };
            if let Lookup::Found(value) = found {
                return Ok(value);
            }
        }
        self.goes_on.enter();
        site.at(frame).index(object, key, true)
    }

    /// The object is no table, or has no value at the key. Says whether `__newindex` has taken the write.
    #[inline(never)]
    pub fn intercept(&self, frame: Frame, site: &Site, object: Value, key: Value, value: Value) -> Outcome<bool> {
        let handler = self.metamethod.find(frame, site, Event::NewIndex, object);
        self.handler_type.profile(handler);
        if handler.is_nil() && object.as_table().is_some() {
            return Ok(false);
        }
        if handler.as_function().is_some() {
            self.metamethod.call_with_value(frame, site, handler, object, key, value)?;
        } else {
            self.goes_on.enter();
            site.at(frame).set_index(object, key, value)?;
        }
        Ok(true)
    }
}
