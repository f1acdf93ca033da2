//! Converting single values.
//!
//! A host's own types convert through [`Value`]. Ours also convert straight from and to raw values, with no handle between.

/// Implements a conversion by its raw form. Dropping the type must run no code of the host's.
macro_rules! into_lua {
    ($([$($generics:tt)*] $type:ty => |$this:ident, $session:pat_param| $raw:expr;)*) => {$(
        impl<$($generics)*> IntoLua for $type {
            fn into_lua(self, lua: &Lua) -> Result<Value> {
                lua.convert(self)
            }

            #[inline(always)]
            fn into_raw(self, $session: Session) -> Result<Raw> {
                let $this = self;
                $raw
            }
        }
    )*};
}

/// As `into_lua`. The expression must not use the raw value once any code of the host's has run.
macro_rules! from_lua {
    ($([$($generics:tt)*] $type:ty => |$value:ident, $session:pat_param| $converted:expr;)*) => {$(
        impl<$($generics)*> FromLua for $type {
            fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
                lua.convert(value)
            }

            #[inline(always)]
            fn from_raw($value: Raw, $session: Session) -> Result<Self> {
                $converted
            }
        }
    )*};
}

mod collections;
mod handles;
mod numbers;
mod text;

use super::prelude::*;
use crate::values::Tag;

/// What converts to one Lua value.
pub trait IntoLua: Sized {
    /// Converts it.
    fn into_lua(self, lua: &Lua) -> Result<Value>;

    #[doc(hidden)]
    #[inline]
    fn into_raw(self, session: Session) -> Result<Raw> {
        self.into_lua(session.lua)?.raw(session)
    }

    /// The same, if it needs no state.
    #[doc(hidden)]
    #[inline(always)]
    fn as_plain(&self) -> Option<Raw> {
        None
    }
}

/// What converts from one Lua value.
pub trait FromLua: Sized {
    /// Converts it.
    fn from_lua(value: Value, lua: &Lua) -> Result<Self>;

    #[doc(hidden)]
    #[inline]
    fn from_raw(value: Raw, session: Session) -> Result<Self> {
        Self::from_lua(Value::of(value, session), session.lua)
    }

    /// The same, if it needs no state and succeeds.
    #[doc(hidden)]
    #[inline(always)]
    fn from_plain(_: Raw) -> Option<Self> {
        None
    }
}

/// Becomes a value once there is a state.
pub struct Deferred<F>(pub F);

impl<F: FnOnce(&Lua) -> Result<Value>> IntoLua for Deferred<F> {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        self.0(lua)
    }
}

#[cold]
pub fn mismatch(value: Raw, to: &str, message: &str) -> Error {
    let from = match value.tag() {
        Tag::Integer => "integer",
        Tag::LightUserdata => "lightuserdata",
        _ => value.type_name(),
    };
    Error::conversion(from, to, message)
}

impl<T: IntoLua> IntoLua for Option<T> {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        self.map_or(Ok(Value::Nil), |value| value.into_lua(lua))
    }

    #[inline(always)]
    fn into_raw(self, session: Session) -> Result<Raw> {
        self.map_or(Ok(Raw::NIL), |value| value.into_raw(session))
    }
}

from_lua! {
    [T: FromLua] Option<T> => |value, session| (!value.is_nil()).then(|| T::from_raw(value, session)).transpose();
}

into_lua! {
    [L: IntoLua, R: IntoLua] either::Either<L, R> => |this, session| either::for_both!(this, it => it.into_raw(session));
}

/// The left type is tried first.
impl<L: FromLua, R: FromLua> FromLua for either::Either<L, R> {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let (from, to) =
            (value.type_name(), || format!("{} or {}", std::any::type_name::<L>(), std::any::type_name::<R>()));
        let converted =
            L::from_lua(value.clone(), lua).map(Self::Left).or_else(|_| R::from_lua(value, lua).map(Self::Right));
        converted.map_err(|_| Error::FromLuaConversionError { from, to: to(), message: None })
    }
}
