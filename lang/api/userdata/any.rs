//! Handles on userdata.

use super::{HostCell, UserDataRef, UserDataRefMut, registry};
use crate::{
    api::{conversion::mismatch, prelude::*, sharing::Shared},
    runtime::Event,
    values::{Data, Userdata},
};
use std::any::TypeId;

/// A handle on a userdata of any type. It compares by identity.
#[derive(Clone, Debug, PartialEq)]
pub struct AnyUserData(pub(in crate::api) Handle);

/// The metatable of a userdata, which others of its type share. `__gc` and `__metatable` are out of reach.
#[derive(Clone, Debug)]
pub struct UserDataMetatable(Table);

/// An argument that takes the value out of its userdata.
pub struct UserDataOwned<T>(pub T);

/// It is valid for as long as the value is.
#[inline(always)]
pub fn cell_of(value: Raw) -> Option<&'static Shared<HostCell>> {
    if let Data::Host(cell) = &value.as_userdata()?.get().data { Some(cell) } else { None }
}

#[inline]
pub fn cell_for<T>(value: Raw) -> Result<&'static Shared<HostCell>> {
    cell_of(value).ok_or_else(|| not_one_of::<T>(value))
}

#[cold]
pub fn not_one_of<T>(value: Raw) -> Error {
    match value.as_userdata() {
        Some(_) => Error::UserDataTypeMismatch,
        None => mismatch(value, "userdata", &format!("expected a userdata of type '{}'", registry::short_name::<T>())),
    }
}

impl AnyUserData {
    /// Whether it was made of a `T`.
    pub fn is<T: 'static>(&self) -> bool {
        self.type_id() == Some(TypeId::of::<T>())
    }

    /// The type that it was made of, if that is `'static`.
    pub fn type_id(&self) -> Option<TypeId> {
        self.0.peek(|_, value| cell_of(value)?.type_id)
    }

    /// Its `__name`, or else `userdata`.
    pub fn type_name(&self) -> Result<LuaString> {
        self.0.lua.with(|session| {
            let name = session.vm.metamethod(self.0.raw(session)?, Event::Name).as_string();
            Ok(LuaString(session.hold(name.unwrap_or_else(|| session.vm.string("userdata")))))
        })
    }

    /// Borrows its value. One that a [`Scope`](crate::Scope) has lent needs [`AnyUserData::borrow_scoped`].
    pub fn borrow<T: 'static>(&self) -> Result<UserDataRef<T>> {
        self.0.lua.convert(self)
    }

    /// Borrows its value mutably. One that a [`Scope`](crate::Scope) has lent needs [`AnyUserData::borrow_mut_scoped`].
    pub fn borrow_mut<T: 'static>(&self) -> Result<UserDataRefMut<T>> {
        self.0.lua.convert(self)
    }

    /// Borrows its value for one call.
    pub fn borrow_scoped<T: 'static, R>(&self, work: impl FnOnce(&T) -> R) -> Result<R> {
        self.with_cell(|cell| cell.read(cell.key()?, |value| Ok(work(value))))
    }

    /// Borrows its value mutably for one call.
    pub fn borrow_mut_scoped<T: 'static, R>(&self, work: impl FnOnce(&mut T) -> R) -> Result<R> {
        self.with_cell(|cell| cell.write(cell.key()?, |value| Ok(work(value))))
    }

    /// Takes its value out. Any further use of the userdata is an error.
    pub fn take<T: 'static>(&self) -> Result<T> {
        self.with_cell(HostCell::take)
    }

    /// Drops its value now. Any further use of the userdata is an error.
    pub fn destroy(&self) -> Result<()> {
        self.with_cell(HostCell::destroy)
    }

    /// As [`AnyUserData::set_nth_user_value`], for the first.
    pub fn set_user_value(&self, value: impl IntoLua) -> Result<()> {
        self.set_nth_user_value(1, value)
    }

    /// As [`AnyUserData::nth_user_value`], for the first.
    pub fn user_value<V: FromLua>(&self) -> Result<V> {
        self.nth_user_value(1)
    }

    /// Attaches a Lua value under a number. The collector sees it, so it may lead back to the userdata.
    pub fn set_nth_user_value(&self, number: usize, value: impl IntoLua) -> Result<()> {
        self.user_values()?.raw_set(number, value)
    }

    /// The value that is attached under a number, or nil.
    pub fn nth_user_value<V: FromLua>(&self, number: usize) -> Result<V> {
        self.user_values()?.raw_get(number)
    }

    /// Attaches a Lua value under a name.
    pub fn set_named_user_value(&self, name: &str, value: impl IntoLua) -> Result<()> {
        self.user_values()?.raw_set(name, value)
    }

    /// The value that is attached under a name, or nil.
    pub fn named_user_value<V: FromLua>(&self, name: &str) -> Result<V> {
        self.user_values()?.raw_get(name)
    }

    /// Its metatable.
    pub fn metatable(&self) -> Result<UserDataMetatable> {
        self.0.lua.with(|session| {
            let metatable = self.raw(session)?.metatable().ok_or(Error::UserDataTypeMismatch)?;
            Ok(UserDataMetatable(Table(session.hold(metatable))))
        })
    }

    /// Its address.
    pub fn to_pointer(&self) -> *const std::ffi::c_void {
        self.0.address()
    }

    pub(in crate::api) fn with_cell<R>(&self, work: impl FnOnce(&HostCell) -> Result<R>) -> Result<R> {
        self.0.lua.with(|session| work(&Shared::clone(cell_for::<()>(self.0.raw(session)?)?)))
    }

    fn raw(&self, session: Session) -> Result<Gc<Userdata>> {
        Ok(self.0.raw(session)?.as_userdata().expect("a handle keeps its type"))
    }

    /// Only a host's userdata has them. The runtime's own may hide a table there that must not change.
    fn user_values(&self) -> Result<Table> {
        self.0.lua.with(|session| {
            let userdata = self.raw(session)?;
            cell_of(userdata.into()).ok_or(Error::UserDataTypeMismatch)?;
            Ok(Table(session.hold(userdata.attachments(session.vm))))
        })
    }
}

impl UserDataMetatable {
    /// One of its fields.
    pub fn get<V: FromLua>(&self, name: impl AsRef<str>) -> Result<V> {
        self.0.raw_get(registry::allowed(name.as_ref())?)
    }

    /// Sets one of its fields. `__index` and `__newindex` cannot be set either, since the type's members are there.
    pub fn set(&self, name: impl AsRef<str>, value: impl IntoLua) -> Result<()> {
        match registry::allowed(name.as_ref())? {
            name @ ("__index" | "__newindex") => Err(Error::MetaMethodRestricted(name.into())),
            name => self.0.raw_set(name, value),
        }
    }

    /// Whether it has this field.
    pub fn contains(&self, name: impl AsRef<str>) -> Result<bool> {
        Ok(!self.get::<Value>(name)?.is_nil())
    }

    /// Its fields.
    pub fn pairs<V: FromLua>(&self) -> impl Iterator<Item = Result<(String, V)>> {
        let pairs = self
            .0
            .pairs::<String, Value>()
            .filter(|pair| !matches!(pair, Ok((name, _)) if registry::allowed(name).is_err()));
        pairs.map(|pair| pair.and_then(|(name, value)| Ok((name, self.0.0.lua.convert(value)?))))
    }
}

impl<T: 'static> FromLua for UserDataOwned<T> {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        lua.with(|session| cell_for::<T>(value.raw(session)?)?.take().map(UserDataOwned))
    }
}

impl<T> std::ops::Deref for UserDataOwned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
