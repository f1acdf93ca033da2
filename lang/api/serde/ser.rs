//! From serde's data model to Lua values. An enum's variant is its name, or a table with that as its only key.

use super::{SerializeOptions, array_metatable};
use crate::{api::prelude::*, tables::MOST_FIELDS};
use serde::{Serialize, ser};

/// Makes Lua values. [`LuaSerdeExt::to_value`](super::LuaSerdeExt::to_value) is the short way to use it.
#[derive(Clone, Copy)]
pub struct Serializer<'a> {
    lua: &'a Lua,
    /// Its limit counts down.
    options: SerializeOptions,
}

/// A table that is being filled.
pub struct Compound<'a> {
    inner: Serializer<'a>,
    table: Table,
    length: i64,
    key: Value,
    variant: Option<&'static str>,
}

/// What a table is to have room for.
enum Kind {
    Elements(usize),
    Fields(usize),
}

impl<'a> Serializer<'a> {
    /// One with the default options.
    pub fn new(lua: &'a Lua) -> Self {
        Serializer::new_with_options(lua, SerializeOptions::new())
    }

    /// One with these options.
    pub fn new_with_options(lua: &'a Lua, options: SerializeOptions) -> Self {
        Serializer { lua, options }
    }

    #[inline]
    fn compound(self, kind: Kind, variant: Option<&'static str>) -> Result<Compound<'a>> {
        let left = self
            .options
            .recursion_limit
            .checked_sub(1)
            .ok_or_else(|| Error::SerializeError("nested too deeply".into()))?;
        let table = self.lua.with(|session @ Session { vm, .. }| match kind {
            Kind::Fields(count) => {
                Ok(Table(session.hold(RawTable::with_shape(vm, vm.shapes.empty, 0, count.min(MOST_FIELDS)))))
            }
            Kind::Elements(count) => {
                let table = session.table(count)?;
                if self.options.set_array_metatable {
                    table.raw(session)?.set_metatable(vm, Some(array_metatable(vm)));
                }
                Ok(table)
            }
        })?;
        let inner = Serializer { options: self.options.recursion_limit(left), ..self };
        Ok(Compound { inner, table, length: 0, key: Value::Nil, variant })
    }
}

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result<Value> {
            value.into_lua(self.lua)
        }
    )*};
}

impl<'a> ser::Serializer for Serializer<'a> {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Compound<'a>;
    type SerializeTuple = Compound<'a>;
    type SerializeTupleStruct = Compound<'a>;
    type SerializeTupleVariant = Compound<'a>;
    type SerializeMap = Compound<'a>;
    type SerializeStruct = Compound<'a>;
    type SerializeStructVariant = Compound<'a>;

    scalars!(serialize_bool: bool, serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_i128: i128, serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64,
        serialize_u128: u128, serialize_f32: f32, serialize_f64: f64, serialize_char: char, serialize_str: &str);

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Value> {
        self.lua.create_string(bytes).map(Value::String)
    }

    fn serialize_none(self) -> Result<Value> {
        Ok(if self.options.serialize_none_to_null { Value::NULL } else { Value::Nil })
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Value> {
        Ok(if self.options.serialize_unit_to_null { Value::NULL } else { Value::Nil })
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Value> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<Value> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result<Value> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Value> {
        let mut table = self.compound(Kind::Fields(0), None)?;
        table.field(variant, value)?;
        table.finish()
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Compound<'a>> {
        self.compound(Kind::Elements(length.unwrap_or(0)), None)
    }

    fn serialize_tuple(self, length: usize) -> Result<Compound<'a>> {
        self.compound(Kind::Elements(length), None)
    }

    fn serialize_tuple_struct(self, _: &'static str, length: usize) -> Result<Compound<'a>> {
        self.compound(Kind::Elements(length), None)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        length: usize,
    ) -> Result<Compound<'a>> {
        self.compound(Kind::Elements(length), Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'a>> {
        self.compound(Kind::Fields(0), None)
    }

    fn serialize_struct(self, _: &'static str, fields: usize) -> Result<Compound<'a>> {
        self.compound(Kind::Fields(fields), None)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Compound<'a>> {
        self.compound(Kind::Fields(0), Some(variant))
    }
}

impl Compound<'_> {
    fn element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.length += 1;
        let value = value.serialize(self.inner).map_err(|error| error.at_key(&Value::Integer(self.length)))?;
        self.table.raw_set(self.length, &value)
    }

    fn field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<()> {
        self.set_field(name, &value.serialize(self.inner).map_err(|error| error.at_field(name))?)
    }

    /// A struct's table gets a shape, as a constructor's does.
    fn set_field(&self, name: &str, value: &Value) -> Result<()> {
        self.inner.lua.with(|session| {
            self.table.raw(session)?.set_named(session.vm, name, value.raw(session)?);
            Ok(())
        })
    }

    fn finish(self) -> Result<Value> {
        let Some(variant) = self.variant else { return Ok(Value::Table(self.table)) };
        self.inner.lua.create_table_from([(variant, self.table)]).map(Value::Table)
    }
}

macro_rules! compounds {
    ($($kind:ident: $method:ident($($name:ident)?) => $add:ident;)*) => {$(
        impl ser::$kind for Compound<'_> {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<()> {
                self.$add($($name,)? value)
            }

            fn end(self) -> Result<Value> {
                self.finish()
            }
        }
    )*};
}

compounds! {
    SerializeSeq: serialize_element() => element;
    SerializeTuple: serialize_element() => element;
    SerializeTupleStruct: serialize_field() => element;
    SerializeTupleVariant: serialize_field() => element;
    SerializeStruct: serialize_field(name) => field;
    SerializeStructVariant: serialize_field(name) => field;
}

impl ser::SerializeMap for Compound<'_> {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        key.serialize(self.inner).map(|key| self.key = key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.table.raw_set(&self.key, &value.serialize(self.inner).map_err(|error| error.at_key(&self.key))?)
    }

    fn end(self) -> Result<Value> {
        self.finish()
    }
}
