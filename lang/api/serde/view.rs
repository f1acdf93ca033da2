//! A Lua value as serde's data model sees it. Both reading a Rust type and writing another format go through this.

use super::{DeserializeOptions, array_metatable};
use crate::api::prelude::*;
use serde::{
    Serialize,
    ser::{Error as _, SerializeMap, SerializeSeq},
};
use std::ffi::c_void;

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
        if self.is_inside(table) {
            return Err(Error::DeserializeError("a table is inside itself".into()));
        }
        let left = self
            .options
            .recursion_limit
            .checked_sub(1)
            .ok_or_else(|| Error::DeserializeError("nested too deeply".into()))?;
        Ok(Place { options: self.options.recursion_limit(left), table: table.to_pointer(), outer: Some(self) })
    }

    /// Whether the options say to leave the value out.
    #[inline]
    pub fn omits(&self, value: &Value) -> bool {
        match value {
            Value::Table(table) => !self.options.deny_recursive_tables && self.is_inside(table),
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
    pub fn elements(&self, table: &Table) -> impl Iterator<Item = Result<(Value, Value)>> {
        let element = |index| Ok((Value::Integer(index), table.raw_get(index)?));
        (1..=table.raw_len() as i64).map(element).filter(|pair| !matches!(pair, Ok((_, value)) if self.omits(value)))
    }

    pub fn entries(&self, table: &Table) -> impl Iterator<Item = Result<(Value, Value)>> {
        let mut pairs =
            table.pairs().filter(|pair| !matches!(pair, Ok((key, value)) if self.omits(key) || self.omits(value)));
        let mut sorted: Vec<Result<(Value, Value)>> =
            if self.options.sort_keys { pairs.by_ref().collect() } else { Vec::new() };
        sorted.sort_by(|a, b| a.iter().zip(b).next().map_or(std::cmp::Ordering::Equal, |(a, b)| a.0.key_order(&b.0)));
        sorted.into_iter().chain(pairs)
    }

    fn is_inside(&self, table: &Table) -> bool {
        let address = table.to_pointer();
        std::iter::successors(Some(self), |place| place.outer).any(|place| place.table == address)
    }
}

/// What a userdata is to serde, or else the error for a value that it has no form for.
pub fn substitute(value: &Value) -> Result<Value> {
    let unsupported = || Error::DeserializeError(format!("a {} has no form in serde's data model", value.type_name()));
    let userdata = value.as_userdata().ok_or_else(unsupported)?;
    userdata.with_cell(|cell| cell.serialize.ok_or_else(unsupported)?(cell, &userdata.0.lua))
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
                    let elements = place.elements(table).collect::<Result<Vec<_>>>().map_err(failed)?;
                    let mut out = out.serialize_seq(Some(elements.len()))?;
                    elements
                        .iter()
                        .try_for_each(|(_, value)| out.serialize_element(&SerializableValue { value, place }))?;
                    return out.end();
                }
                let entries = place.entries(table).collect::<Result<Vec<_>>>().map_err(failed)?;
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
