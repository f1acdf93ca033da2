//! A Lua value as serde's data model sees it. Both reading a Rust type and writing another format go through this.

use super::{DEEPEST, DeserializeOptions, array_metatable};
use crate::api::prelude::*;
use serde::{
    Serialize,
    ser::{Error as _, SerializeMap, SerializeSeq},
};
use std::{
    cell::Cell,
    ffi::c_void,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
};

/// A sequence that lies in the hash part may be so many times longer than it has keys.
const MOST_PLACES_PER_KEY: usize = 16;

/// Where a value is: inside which tables, and under which options.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// Its limit counts down.
    pub options: DeserializeOptions,
    table: *const c_void,
    outer: Option<&'a Place<'a>>,
}

/// A value with the options to write it by, for any of serde's formats.
pub struct SerializableValue<'a> {
    value: &'a Value,
    place: Place<'a>,
}

impl Place<'_> {
    pub fn outermost(options: DeserializeOptions) -> Self {
        Place { options, table: std::ptr::null(), outer: None }
    }

    /// That of a table's keys and values.
    pub fn enter(&self, table: &Table) -> Result<Place<'_>> {
        let address = table.to_pointer();
        if self.is_inside(address) {
            return Err(Error::DeserializeError("a table is inside itself".into()));
        }
        let left = self.options.recursion_limit.checked_sub(1).ok_or_else(too_deep)?;
        Ok(Place { options: self.options.recursion_limit(left), table: address, outer: Some(self) })
    }

    /// Whether the options say to leave the value out.
    #[inline]
    pub fn omits(&self, value: &Value) -> bool {
        match value {
            Value::Table(table) => !self.options.deny_recursive_tables && self.is_inside(table.to_pointer()),
            Value::Function(_) | Value::Thread(_) | Value::Error(_) => !self.options.deny_unsupported_types,
            Value::LightUserData(_) => !self.options.deny_unsupported_types && !value.is_null(),
            Value::UserData(userdata) => {
                !self.options.deny_unsupported_types
                    && !userdata.with_cell(|cell| Ok(cell.serialize.is_some())).unwrap_or(false)
            }
            _ => false,
        }
    }

    /// Whether a table is a sequence, where no type says.
    pub fn is_sequence(&self, table: &Table) -> Result<bool> {
        table.0.lua.with(|session| {
            let table = table.raw(session)?;
            let is_element = |key: Raw| key.as_integer().is_some_and(|index| (1..=table.length()).contains(&index));
            Ok(match table.length() {
                _ if table.metatable().is_some_and(|metatable| metatable == array_metatable(session.vm)) => true,
                0 => self.options.encode_empty_tables_as_array && table.step(0).is_none(),
                _ => !self.options.detect_mixed_tables || table.entries().all(|(key, _)| is_element(key)),
            })
        })
    }

    /// The elements up to the border, with their indices.
    pub fn elements<'a>(&'a self, table: &'a Table) -> Result<Cursor<'a>> {
        Ok(Cursor { place: self, table, way: Way::Elements(1..length(table)? + 1), pair: Default::default() })
    }

    pub fn entries<'a>(&'a self, table: &'a Table) -> Result<Cursor<'a>> {
        let mut way = Way::Entries(0);
        if self.options.sort_keys {
            let mut pairs = table.pairs().collect::<Result<Vec<(Value, Value)>>>()?;
            pairs.sort_by(|a, b| a.0.key_order(&b.0));
            way = Way::Sorted(pairs.into_iter());
        }
        Ok(Cursor { place: self, table, way, pair: Default::default() })
    }

    fn is_inside(&self, address: *const c_void) -> bool {
        std::iter::successors(Some(self), |place| place.outer).any(|place| place.table == address)
    }
}

/// Goes through the keys and values of a table that are not left out.
pub struct Cursor<'a> {
    pub place: &'a Place<'a>,
    table: &'a Table,
    way: Way,
    pub pair: (Value, Value),
}

enum Way {
    Elements(std::ops::Range<i64>),
    /// From this position on.
    Entries(u64),
    Sorted(std::vec::IntoIter<(Value, Value)>),
}

impl Cursor<'_> {
    /// Says whether there was another pair.
    pub fn advance(&mut self) -> Result<bool> {
        let guard = self.table.0.lua.open()?;
        let (session, (key, value)) = (guard.session, &mut self.pair);
        loop {
            match &mut self.way {
                Way::Elements(indices) => {
                    let Some(index) = indices.next() else { return Ok(false) };
                    *key = Value::Integer(index);
                    *value = Value::of(self.table.raw(session)?.get_integer(index), session);
                }
                Way::Entries(position) => {
                    let Some(step) = self.table.raw(session)?.step(*position) else { return Ok(false) };
                    let held = (Value::of(step.key, session), Value::of(step.value, session));
                    (*position, (*key, *value)) = (step.position, held);
                }
                Way::Sorted(pairs) => {
                    let Some(pair) = pairs.next() else { return Ok(false) };
                    (*key, *value) = pair;
                }
            }
            if !self.place.omits(key) && !self.place.omits(value) {
                return Ok(true);
            }
        }
    }

    /// How many are left at most, if that is known.
    pub fn bound(&self) -> Option<usize> {
        if let Way::Elements(indices) = &self.way { indices.size_hint().1 } else { None }
    }

    fn collect(mut self) -> Result<Vec<(Value, Value)>> {
        std::iter::from_fn(|| self.advance().map(|has| has.then(|| std::mem::take(&mut self.pair))).transpose())
            .collect()
    }
}

/// Its border, unless that is out of all proportion: sixty keys can make a border of 2⁶².
fn length(table: &Table) -> Result<i64> {
    table.0.lua.with(|session| {
        let table = table.raw(session)?;
        let length = table.length();
        let is_modest = table.has_element(length) || length as usize / MOST_PLACES_PER_KEY <= table.entries().count();
        is_modest.then_some(length).ok_or_else(|| Error::DeserializeError("a sequence is nearly all holes".into()))
    })
}

/// Runs what recurses through a value on a large stack, since the host's may be small.
pub fn descending<R>(value: &Value, work: impl FnOnce() -> R) -> R {
    let Some(guard) = value.as_table().and_then(|table| table.0.lua.open().ok()) else { return work() };
    let outcome = guard.session.vm.runtime.on_large_stack(|| catch_unwind(AssertUnwindSafe(work)));
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

/// What a userdata is to serde, or else the error for a value that it has no form for.
///
/// Its value may hold handles, whose reading starts again at no depth. So these nest only so deep.
pub fn substitute(value: &Value) -> Result<Value> {
    /// Puts the count back, also if a panic comes through.
    struct Outer<'a>(&'a Cell<usize>, usize);
    impl Drop for Outer<'_> {
        fn drop(&mut self) {
            self.0.set(self.1);
        }
    }
    let unsupported = || Error::DeserializeError(format!("a {} has no form in serde's data model", value.type_name()));
    let userdata = value.as_userdata().ok_or_else(unsupported)?;
    userdata.with_cell(|cell| {
        let (lua, count) = (&userdata.0.lua, &userdata.0.lua.state.substitutions);
        let outer = Outer(count, count.replace(count.get() + 1));
        if outer.1 < DEEPEST { cell.serialize.ok_or_else(unsupported)?(cell, lua) } else { Err(too_deep()) }
    })
}

fn too_deep() -> Error {
    Error::DeserializeError("nested too deeply".into())
}

macro_rules! options {
    ($($name:ident: $type:ty),*) => {$(
        #[doc = concat!("Sets [`DeserializeOptions::", stringify!($name), "`](DeserializeOptions#structfield.", stringify!($name), ").")]
        pub fn $name(mut self, value: $type) -> Self {
            self.place.options.$name = value;
            self
        }
    )*};
}

impl SerializableValue<'_> {
    options!(recursion_limit: usize, deny_unsupported_types: bool, deny_recursive_tables: bool, sort_keys: bool,
        encode_empty_tables_as_array: bool, detect_mixed_tables: bool);
}

impl Value {
    /// The value, ready to take options for writing it.
    pub fn to_serializable(&self) -> SerializableValue<'_> {
        SerializableValue { value: self, place: Place::outermost(DeserializeOptions::new()) }
    }
}

impl Serialize for SerializableValue<'_> {
    fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        if self.place.outer.is_none() { descending(self.value, || self.write(out)) } else { self.write(out) }
    }
}

impl SerializableValue<'_> {
    fn write<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let failed = |error| match error {
            Error::DeserializeError(message) => S::Error::custom(message),
            error => S::Error::custom(error),
        };
        match self.value {
            value if value.is_nil() || value.is_null() || self.place.omits(value) => out.serialize_unit(),
            Value::Boolean(truth) => out.serialize_bool(*truth),
            Value::Integer(integer) => out.serialize_i64(*integer),
            Value::Number(float) => out.serialize_f64(*float),
            Value::String(string) => {
                let bytes = string.try_bytes().map_err(failed)?;
                if let Ok(text) = str::from_utf8(&bytes) {
                    out.serialize_str(text)
                } else {
                    out.serialize_bytes(&bytes)
                }
            }
            Value::Table(table) => {
                let place = self.place.enter(table).map_err(failed)?;
                if place.is_sequence(table).map_err(failed)? {
                    let elements = place.elements(table).and_then(Cursor::collect).map_err(failed)?;
                    let mut out = out.serialize_seq(Some(elements.len()))?;
                    elements
                        .iter()
                        .try_for_each(|(_, value)| out.serialize_element(&SerializableValue { value, place }))?;
                    return out.end();
                }
                let entries = place.entries(table).and_then(Cursor::collect).map_err(failed)?;
                let (mut out, inner) =
                    (out.serialize_map(Some(entries.len()))?, |value| SerializableValue { value, place });
                entries.iter().try_for_each(|(key, value)| out.serialize_entry(&inner(key), &inner(value)))?;
                out.end()
            }
            other => SerializableValue { value: &substitute(other).map_err(failed)?, place: self.place }.serialize(out),
        }
    }
}

macro_rules! serializable {
    ($($type:ty => $value:expr),*) => {$(
        impl Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
                $value(self.clone()).to_serializable().serialize(out)
            }
        }
    )*};
}

serializable!(Value => std::convert::identity, Table => Value::Table, LuaString => Value::String, AnyUserData => Value::UserData);
