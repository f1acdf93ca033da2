//! What tables and userdata have in common: being indexed and called.

use super::prelude::*;

mod sealed {
    pub trait Object {
        fn handle(&self) -> &super::Handle;
    }
}

/// Indexing and calling, with metamethods, for a [`Table`] or an [`AnyUserData`].
pub trait ObjectLike: sealed::Object {
    /// `object[key]`.
    #[inline]
    fn get<V: FromLua>(&self, key: impl IntoLua) -> Result<V> {
        self.handle().get(key, true)
    }

    /// `object[key] = value`.
    #[inline]
    fn set(&self, key: impl IntoLua, value: impl IntoLua) -> Result<()> {
        self.handle().set(key, value, true)
    }

    /// `object(arguments)`.
    fn call<R: FromLuaMulti>(&self, arguments: impl IntoLuaMulti) -> Result<R> {
        self.handle().lua.with(|session| session.call(self.handle(), arguments))
    }

    /// `object:name(arguments)`.
    fn call_method<R: FromLuaMulti>(&self, name: &str, arguments: impl IntoLuaMulti) -> Result<R> {
        self.call_function(name, (self.to_value(), arguments))
    }

    /// `object.name(arguments)`.
    fn call_function<R: FromLuaMulti>(&self, name: &str, arguments: impl IntoLuaMulti) -> Result<R> {
        let callee = self.handle().callee(name)?;
        callee.lua.with(|session| session.call(&callee, arguments))
    }

    /// As [`ObjectLike::call`], and async functions may wait under it.
    #[cfg(feature = "async")]
    fn call_async<R: FromLuaMulti>(&self, arguments: impl IntoLuaMulti) -> super::AsyncCallFuture<R> {
        super::AsyncCallFuture::new(Ok(self.handle().clone()), arguments)
    }

    /// As [`ObjectLike::call_method`], and async functions may wait under it.
    #[cfg(feature = "async")]
    fn call_async_method<R: FromLuaMulti>(
        &self,
        name: &str,
        arguments: impl IntoLuaMulti,
    ) -> super::AsyncCallFuture<R> {
        self.call_async_function(name, (self.to_value(), arguments))
    }

    /// As [`ObjectLike::call_function`], and async functions may wait under it.
    #[cfg(feature = "async")]
    fn call_async_function<R: FromLuaMulti>(
        &self,
        name: &str,
        arguments: impl IntoLuaMulti,
    ) -> super::AsyncCallFuture<R> {
        super::AsyncCallFuture::new(self.handle().callee(name), arguments)
    }

    /// `tostring(object)`.
    fn to_string(&self) -> Result<String> {
        self.to_value().to_string()
    }

    /// The object as a [`Value`].
    fn to_value(&self) -> Value;
}

macro_rules! objects {
    ($($type:ty: $variant:ident),*) => {$(
        impl sealed::Object for $type {
            #[inline]
            fn handle(&self) -> &Handle {
                &self.0
            }
        }

        impl ObjectLike for $type {
            fn to_value(&self) -> Value {
                Value::$variant(self.clone())
            }
        }
    )*};
}

objects!(Table: Table, AnyUserData: UserData);

impl Handle {
    /// `asks` says whether the metatable has a say.
    #[inline]
    pub(super) fn get<V: FromLua>(&self, key: impl IntoLua, asks: bool) -> Result<V> {
        self.lua.with(|session| {
            let (key, object) = (key.into_raw(session)?, self.raw(session)?);
            let own = object.as_table().and_then(|table| {
                Some(table.raw_get(session.vm, key))
                    .filter(|value| !asks || !value.is_nil() || table.metatable().is_none())
            });
            own.and_then(V::from_plain).map_or_else(|| Handle::get_slowly(session, object, key, own), Ok)
        })
    }

    fn get_slowly<V: FromLua>(session: Session, object: Raw, key: Raw, own: Option<Raw>) -> Result<V> {
        session.with_list(|list| {
            list.push(key);
            let value = own.map_or_else(|| session.run(|at| at.index(object, key, false)), Ok)?;
            V::from_raw(value, session).map_err(|error| error.at_key(&Value::of(key, session)))
        })
    }

    #[inline]
    pub(super) fn set<V: IntoLua>(&self, key: impl IntoLua, value: V, asks: bool) -> Result<()> {
        self.lua.with(|session| {
            let key = key.into_raw(session)?;
            let value = match value.as_plain() {
                Some(value) => value,
                None => session.with_list(|list| {
                    list.push(key);
                    value.into_raw(session)
                })?,
            };
            session.store(self.raw(session)?, key, value, asks)
        })
    }

    fn callee(&self, name: &str) -> Result<Handle> {
        let callee: Value = self.get(name, true)?;
        let refusal =
            || Error::runtime(format_args!("attempt to call a {} value (field '{name}')", callee.type_name()));
        callee.handle().cloned().ok_or_else(refusal)
    }
}

impl Session<'_> {
    #[inline(always)]
    pub(super) fn store(self, object: Raw, key: Raw, value: Raw, asks: bool) -> Result<()> {
        match object.as_table().filter(|table| !asks || table.metatable().is_none()) {
            Some(table) if table.may_store(self.vm, key, value) && table.raw_set(self.vm, key, value).is_ok() => Ok(()),
            table => self.store_slowly(table, object, key, value),
        }
    }

    #[inline(never)]
    fn store_slowly(self, raw: Option<Gc<RawTable>>, object: Raw, key: Raw, value: Raw) -> Result<()> {
        self.run(|at| raw.map_or_else(|| at.set_index(object, key, value), |table| at.raw_set(table, key, value)))
    }
}
