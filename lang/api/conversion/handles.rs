//! Values that are Lua's already.

use super::mismatch;
use crate::api::{LightUserData, RegistryKey, prelude::*};

macro_rules! handles {
    ($($type:ident $(: $take:ident $name:literal)?),*) => {$(
        into_lua! {
            [] $type => |this, session| this.0.raw(session);
            [] &$type => |this, session| this.0.raw(session);
        }

        $(from_lua! {
            [] $type => |value, session| {
                Ok($type(session.hold(value.$take().ok_or_else(|| mismatch(value, $name, concat!("expected a ", $name)))?)))
            };
        })?
    )*};
}

handles!(LuaString, Table: as_table "table", Function: as_function "function", Thread: as_thread "thread",
    AnyUserData: as_userdata "userdata");

into_lua! {
    [] &Value => |this, session| this.raw(session);
    [] RegistryKey => |this, session| this.raw(session);
    [] &RegistryKey => |this, session| this.raw(session);
    [] LightUserData => |this, session| Value::LightUserData(this).raw(session);
    [] Error => |this, session| Ok(session.carry(this));
}

from_lua! {
    [] RegistryKey => |value, session| Ok(session.register(value));
    [] LightUserData => |value, session| {
        Value::of(value, session).as_light_userdata().ok_or_else(|| mismatch(value, "lightuserdata", "expected an address"))
    };
}

impl IntoLua for Value {
    #[inline]
    fn into_lua(self, _: &Lua) -> Result<Value> {
        Ok(self)
    }
}

impl FromLua for Value {
    #[inline]
    fn from_lua(value: Value, _: &Lua) -> Result<Value> {
        Ok(value)
    }
}

/// An error of Rust's is itself, and any other value is what raising it would give.
impl FromLua for Error {
    fn from_lua(value: Value, lua: &Lua) -> Result<Error> {
        Ok(match value {
            Value::Error(error) => *error,
            Value::String(message) => Error::RuntimeError(message.to_string_lossy()),
            other => Error::Thrown { message: other.to_string()?, value: lua.create_registry_value(other)?.into() },
        })
    }
}
