//! Making values, and converting them.

use super::{
    Integer, Number,
    callback::{Exclusive, apply, body},
    prelude::*,
};
use crate::values::{Coroutine, Status};

/// What an element of a table takes, at most.
const ELEMENT_BYTES: usize = size_of::<Raw>();

impl Lua {
    /// A string, of any bytes.
    #[inline]
    pub fn create_string(&self, bytes: impl AsRef<[u8]>) -> Result<LuaString> {
        self.with(|session| Ok(LuaString(session.hold(session.string(bytes.as_ref())?))))
    }

    /// An empty table.
    #[inline]
    pub fn create_table(&self) -> Result<Table> {
        self.create_table_with_capacity(0, 0)
    }

    /// An empty table with room for so many elements. Other keys get their room as they come.
    #[inline]
    pub fn create_table_with_capacity(&self, elements: usize, _others: usize) -> Result<Table> {
        self.with(|session| session.table(elements))
    }

    /// A table of these keys and values.
    pub fn create_table_from<K: IntoLua, V: IntoLua>(&self, pairs: impl IntoIterator<Item = (K, V)>) -> Result<Table> {
        let table = self.create_table()?;
        pairs.into_iter().try_for_each(|(key, value)| table.raw_set(key, value))?;
        Ok(table)
    }

    /// A table with these values from index 1 on.
    pub fn create_sequence_from<T: IntoLua>(&self, values: impl IntoIterator<Item = T>) -> Result<Table> {
        let values = values.into_iter();
        let table = self.create_table_with_capacity(values.size_hint().0, 0)?;
        (1_i64..).zip(values).try_for_each(|(index, value)| table.raw_set(index, value))?;
        Ok(table)
    }

    /// A function that Lua can call. Its error can be caught by `pcall`, and its panic cannot.
    pub fn create_function<F, A, R>(&self, function: F) -> Result<Function>
    where
        F: Fn(&Lua, A) -> Result<R> + MaybeSend + 'static,
        A: FromLuaMulti,
        R: IntoLuaMulti,
    {
        let body = body(move |session, all| apply(session, (all, 1), |arguments| function(session.lua, arguments)));
        self.with(|session| Ok(session.function(body)))
    }

    /// As [`Lua::create_function`], for a closure that changes what it has captured. It cannot be called within itself.
    pub fn create_function_mut<F, A, R>(&self, function: F) -> Result<Function>
    where
        F: FnMut(&Lua, A) -> Result<R> + MaybeSend + 'static,
        A: FromLuaMulti,
        R: IntoLuaMulti,
    {
        let function = Exclusive::new(function);
        self.create_function(move |lua, arguments| function.enter()?(lua, arguments))
    }

    /// A coroutine that will run this function.
    pub fn create_thread(&self, function: Function) -> Result<Thread> {
        self.with(|session| {
            Ok(Thread(session.hold(Coroutine::new(session.vm.heap, function.0.raw(session)?, Status::Fresh))))
        })
    }

    /// A string, or a number as one.
    pub fn coerce_string(&self, value: Value) -> Result<Option<LuaString>> {
        let is_text = value.is_string() || value.is_integer() || value.is_number();
        is_text.then(|| self.unpack(value)).transpose()
    }

    /// An integer, or a float or a numeral that has an integer's value.
    pub fn coerce_integer(&self, value: Value) -> Result<Option<Integer>> {
        self.with(|session| Ok(value.raw(session)?.to_number().and_then(|number| number.to_integer())))
    }

    /// A number or a numeral, as a float.
    pub fn coerce_number(&self, value: Value) -> Result<Option<Number>> {
        self.with(|session| Ok(value.raw(session)?.to_number().map(|number| number.to_float())))
    }

    /// Converts to a Lua value.
    pub fn pack(&self, value: impl IntoLua) -> Result<Value> {
        value.into_lua(self)
    }

    /// Converts from a Lua value.
    pub fn unpack<T: FromLua>(&self, value: Value) -> Result<T> {
        T::from_lua(value, self)
    }

    /// Converts to a Lua value, and from that.
    pub fn convert<T: FromLua>(&self, value: impl IntoLua) -> Result<T> {
        self.with(|session| T::from_raw(value.into_raw(session)?, session))
    }

    /// Converts to a list of Lua values.
    pub fn pack_multi(&self, values: impl IntoLuaMulti) -> Result<MultiValue> {
        values.into_lua_multi(self)
    }

    /// Converts from a list of Lua values.
    pub fn unpack_multi<T: FromLuaMulti>(&self, values: MultiValue) -> Result<T> {
        T::from_lua_multi(values, self)
    }
}

impl Session<'_> {
    /// A capacity is a hint, so one that no table or no limit allows is left out.
    #[inline]
    pub(super) fn table(self, elements: usize) -> Result<Table> {
        let table = RawTable::new(self.vm);
        if (1..=u32::MAX as usize / ELEMENT_BYTES).contains(&elements)
            && self.vm.heap.has_room(elements * ELEMENT_BYTES)
        {
            table.reserve(self.vm, elements);
        }
        Ok(Table(self.hold(table)))
    }
}
