//! From Lua values to serde's data model.

use super::{
    DeserializeOptions,
    view::{Cursor, Place, descending, substitute},
};
use crate::api::prelude::*;
use serde::de::{self, DeserializeSeed, Error as _, Visitor};

/// Reads a Lua value. [`LuaSerdeExt::from_value`](super::LuaSerdeExt::from_value) is the short way to use it.
pub struct Deserializer {
    value: Value,
    options: DeserializeOptions,
}

/// Reads a value whose handle no userdata can trace.
#[derive(Clone, Copy)]
struct Reader<'a> {
    value: &'a Value,
    place: &'a Place<'a>,
    is_key: bool,
}

impl Deserializer {
    /// One with the default options.
    pub fn new(value: Value) -> Self {
        Deserializer::new_with_options(value, DeserializeOptions::new())
    }

    /// One with these options.
    pub fn new_with_options(value: Value, options: DeserializeOptions) -> Self {
        Deserializer { value, options }
    }
}

macro_rules! forward {
    ($($method:ident($($name:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($name: $type,)* visitor: V) -> Result<V::Value> {
            let reader = Reader { value: &self.value, place: &Place::outermost(self.options), is_key: false };
            descending(&self.value, || reader.$method($($name,)* visitor))
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Deserializer {
    type Error = Error;

    forward! {
        deserialize_any() deserialize_option() deserialize_seq() deserialize_map() deserialize_ignored_any()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_newtype_struct(name: &'static str)
        deserialize_tuple(length: usize)
        deserialize_tuple_struct(name: &'static str, length: usize)
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
    }

    serde::forward_to_deserialize_any!(bool f32 f64 char str string bytes byte_buf unit unit_struct identifier);
}

impl Reader<'_> {
    /// A userdata is read as what it holds.
    #[inline]
    fn resolving<T>(self, read: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        let held = (self.value.is_userdata() && !self.is_nothing()).then(|| substitute(self.value)).transpose()?;
        read(Reader { value: held.as_ref().unwrap_or(self.value), ..self })
    }

    #[inline]
    fn is_nothing(self) -> bool {
        self.value.is_nil() || self.value.is_null() || self.place.omits(self.value)
    }
}

/// A float with an integer's value is that integer.
macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            match *self.value {
                Value::Integer(integer) => visitor.visit_i64(integer),
                Value::Number(float) if float.fract() == 0.0 && (i64::MIN as f64..u64::MAX as f64).contains(&float) => {
                    if float < 0.0 { visitor.visit_i64(float as i64) } else { visitor.visit_u64(float as u64) }
                }
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Reader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value {
            Value::Boolean(truth) => visitor.visit_bool(*truth),
            Value::Integer(integer) => visitor.visit_i64(*integer),
            Value::Number(float) => visitor.visit_f64(*float),
            Value::String(LuaString(string)) => {
                let guard = string.lua.open()?;
                let bytes = string.raw(guard.session)?.as_string().map(Gc::bytes).unwrap_or_default();
                if let Ok(text) = str::from_utf8(bytes) { visitor.visit_str(text) } else { visitor.visit_bytes(bytes) }
            }
            _ if self.is_nothing() => visitor.visit_unit(),
            Value::Table(table) if self.place.is_sequence(table)? => self.deserialize_seq(visitor),
            Value::Table(_) => self.deserialize_map(visitor),
            other => Reader { value: &substitute(other)?, ..self }.deserialize_any(visitor),
        }
    }

    integers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.is_nothing() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.resolving(|this| {
            let Value::Table(table) = this.value else { return this.deserialize_any(visitor) };
            let place = this.place.enter(table)?;
            let mut elements = place.elements(table)?;
            if elements.bound() == Some(0) && !table.is_empty() {
                return Err(Error::invalid_type(de::Unexpected::Map, &visitor));
            }
            let sequence = visitor.visit_seq(&mut elements)?;
            if elements.advance()? {
                Err(Error::invalid_length(table.raw_len(), &"fewer elements"))
            } else {
                Ok(sequence)
            }
        })
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &'static str, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.resolving(|this| match this.value {
            Value::Table(table) => visitor.visit_map(this.place.enter(table)?.entries(table)?),
            _ => this.deserialize_any(visitor),
        })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.resolving(|this| match this.value {
            Value::String(name) => visitor.visit_enum(de::value::StrDeserializer::new(&name.to_str()?)),
            Value::Table(table) if table.pairs::<bool, bool>().take(2).count() == 1 => {
                visitor.visit_enum(de::value::MapAccessDeserializer::new(this.place.enter(table)?.entries(table)?))
            }
            other => Err(Error::custom(format_args!(
                "expected a variant's name or a table with one key, got a {}",
                other.type_name()
            ))),
        })
    }

    /// What no field asks for may be anything.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    /// A key that is a number is its numeral, for the types that have only text as keys.
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value {
            Value::Integer(_) | Value::Number(_) if self.is_key => visitor.visit_string(self.value.to_string()?),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    serde::forward_to_deserialize_any!(bool f32 f64 char bytes byte_buf unit unit_struct identifier);
}

impl<'de> de::SeqAccess<'de> for Cursor<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        self.advance()?.then(|| de::MapAccess::next_value_seed(self, seed)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        self.bound()
    }
}

impl<'de> de::MapAccess<'de> for Cursor<'_> {
    type Error = Error;

    fn next_key_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        self.advance()?
            .then(|| seed.deserialize(Reader { value: &self.pair.0, place: self.place, is_key: true }))
            .transpose()
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value> {
        let (key, value) = &self.pair;
        seed.deserialize(Reader { value, place: self.place, is_key: false }).map_err(|error| error.at_key(key))
    }
}
