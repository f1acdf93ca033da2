//! From Lua values to serde's data model.

use super::{
    DeserializeOptions,
    view::{Place, substitute},
};
use crate::api::prelude::*;
use serde::de::{self, DeserializeSeed, Error as _, Visitor};

/// Reads a Lua value. [`LuaSerdeExt::from_value`](super::LuaSerdeExt::from_value) is the short way to use it.
pub struct Deserializer<'a> {
    value: Value,
    place: Place<'a>,
    is_key: bool,
}

/// The keys and values that are left of a table.
struct Pairs<'a, I> {
    pairs: I,
    /// Its key has been read.
    current: (Value, Value),
    place: Place<'a>,
}

impl Deserializer<'_> {
    /// One with the default options.
    pub fn new(value: Value) -> Self {
        Deserializer::new_with_options(value, DeserializeOptions::new())
    }

    /// One with these options.
    pub fn new_with_options(value: Value, options: DeserializeOptions) -> Self {
        Deserializer { value, place: Place::outermost(options), is_key: false }
    }

    /// A userdata is read as what it holds.
    #[inline]
    fn resolved(self) -> Result<Self> {
        match self.value {
            Value::UserData(_) if !self.place.omits(&self.value) => {
                Ok(Deserializer { value: substitute(&self.value)?, ..self })
            }
            _ => Ok(self),
        }
    }

    fn is_nothing(&self) -> bool {
        self.value.is_nil() || self.value.is_null() || self.place.omits(&self.value)
    }
}

/// A float with an integer's value is that integer.
macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            match self.value {
                Value::Integer(integer) => visitor.visit_i64(integer),
                Value::Number(float) if float.fract() == 0.0 && float.abs() < u64::MAX as f64 => {
                    if float < 0.0 { visitor.visit_i64(float as i64) } else { visitor.visit_u64(float as u64) }
                }
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Deserializer<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match &self.value {
            Value::Boolean(truth) => visitor.visit_bool(*truth),
            Value::Integer(integer) => visitor.visit_i64(*integer),
            Value::Number(float) => visitor.visit_f64(*float),
            Value::String(string) => {
                let bytes = string.try_bytes()?;
                if let Ok(text) = str::from_utf8(&bytes) {
                    visitor.visit_str(text)
                } else {
                    visitor.visit_bytes(&bytes)
                }
            }
            _ if self.is_nothing() => visitor.visit_unit(),
            Value::Table(table) if self.place.is_sequence(table)? => self.deserialize_seq(visitor),
            Value::Table(_) => self.deserialize_map(visitor),
            other => Deserializer { value: substitute(other)?, ..self }.deserialize_any(visitor),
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
        let this = self.resolved()?;
        let Value::Table(table) = &this.value else { return this.deserialize_any(visitor) };
        if table.raw_len() == 0 && !table.is_empty() {
            return Err(Error::invalid_type(de::Unexpected::Map, &visitor));
        }
        let place = this.place.enter(table)?;
        let mut elements = Pairs { pairs: place.elements(table), current: Default::default(), place };
        let sequence = visitor.visit_seq(&mut elements)?;
        elements.pairs.next().map_or(Ok(sequence), |_| Err(Error::invalid_length(table.raw_len(), &"fewer elements")))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &'static str, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let this = self.resolved()?;
        let Value::Table(table) = &this.value else { return this.deserialize_any(visitor) };
        let place = this.place.enter(table)?;
        visitor.visit_map(Pairs { pairs: place.entries(table), current: Default::default(), place })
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
        let this = self.resolved()?;
        match &this.value {
            Value::String(name) => visitor.visit_enum(de::value::StrDeserializer::new(&name.to_str()?)),
            Value::Table(table) if table.pairs::<bool, bool>().take(2).count() == 1 => {
                let place = this.place.enter(table)?;
                let only = Pairs { pairs: place.entries(table), current: Default::default(), place };
                visitor.visit_enum(de::value::MapAccessDeserializer::new(only))
            }
            other => Err(Error::custom(format_args!(
                "expected a variant's name or a table with one key, got a {}",
                other.type_name()
            ))),
        }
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

impl<I> Pairs<'_, I> {
    fn read<'de, T: DeserializeSeed<'de>>(&self, seed: T, key: &Value, value: Value) -> Result<T::Value> {
        seed.deserialize(Deserializer { value, place: self.place, is_key: false }).map_err(|error| error.at_key(key))
    }
}

impl<'de, I: Iterator<Item = Result<(Value, Value)>>> de::SeqAccess<'de> for Pairs<'_, I> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        self.pairs.next().transpose()?.map(|(index, value)| self.read(seed, &index, value)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        self.pairs.size_hint().1
    }
}

impl<'de, I: Iterator<Item = Result<(Value, Value)>>> de::MapAccess<'de> for Pairs<'_, I> {
    type Error = Error;

    fn next_key_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some(pair) = self.pairs.next() else { return Ok(None) };
        self.current = pair?;
        seed.deserialize(Deserializer { value: self.current.0.clone(), place: self.place, is_key: true }).map(Some)
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value> {
        let value = std::mem::take(&mut self.current.1);
        self.read(seed, &self.current.0, value)
    }
}
