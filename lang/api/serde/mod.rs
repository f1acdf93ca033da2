//! Conversions for any type that serde knows.

mod de;
mod ser;
mod view;

pub use de::Deserializer;
pub use ser::Serializer;
pub use view::SerializableValue;

use super::{
    conversion::Deferred,
    prelude::*,
    userdata::{HostCell, UserData},
};
use ::serde::{Serialize, de::DeserializeOwned};
use std::fmt::Display;

const ARRAY_METATABLE: &str = "_ARRAY";
/// As `serde_json` has it.
const DEEPEST: usize = 128;

macro_rules! options {
    ($(#[$about:meta] $type:ident { $(#[$documentation:meta] $name:ident: $kind:ty = $default:expr,)* })*) => {$(
        #[$about]
        #[derive(Clone, Copy, Debug)]
        #[non_exhaustive]
        pub struct $type {
            $(#[$documentation] pub $name: $kind,)*
        }

        impl $type {
            /// The defaults.
            pub const fn new() -> Self {
                $type { $($name: $default,)* }
            }

            $(#[$documentation]
            pub const fn $name(self, $name: $kind) -> Self {
                $type { $name, ..self }
            })*
        }

        impl Default for $type {
            fn default() -> Self {
                $type::new()
            }
        }
    )*};
}

options! {
    /// How Rust values become Lua values.
    SerializeOptions {
        /// The deepest nesting, 128 by default.
        recursion_limit: usize = DEEPEST,
        /// Whether a sequence gets [`LuaSerdeExt::array_metatable`], so that an empty one stays a sequence. On by default.
        set_array_metatable: bool = true,
        /// Whether `None` is [`Value::NULL`] rather than nil. On by default.
        serialize_none_to_null: bool = true,
        /// Whether `()` is [`Value::NULL`] rather than nil. On by default.
        serialize_unit_to_null: bool = true,
    }
    /// How Lua values are read.
    DeserializeOptions {
        /// The deepest nesting, 128 by default.
        recursion_limit: usize = DEEPEST,
        /// Whether a function, a thread or a userdata is an error, rather than left out. On by default.
        deny_unsupported_types: bool = true,
        /// Whether a table inside itself is an error, rather than left out. On by default.
        deny_recursive_tables: bool = true,
        /// Whether keys come in order.
        sort_keys: bool = false,
        /// Whether an empty table is a sequence, where the type does not say.
        encode_empty_tables_as_array: bool = false,
        /// Whether a sequence with other keys is a map, where the type does not say. On by default, so that none is lost.
        detect_mixed_tables: bool = true,
    }
}

/// Converts between Lua values and the types that serde knows. An error names the path of keys to its cause.
///
/// ```
/// use trufa::{Lua, LuaSerdeExt};
///
/// let lua = Lua::new();
/// let pairs: Vec<(String, u8)> = lua.from_value(lua.load("{ { 'a', 1 } }").eval()?)?;
/// assert_eq!(lua.load("return (...)[1][2]").call::<u8>(lua.to_value(&pairs)?)?, 1);
/// # Ok::<(), trufa::Error>(())
/// ```
pub trait LuaSerdeExt {
    /// [`Value::NULL`].
    fn null(&self) -> Value {
        Value::NULL
    }

    /// The metatable that marks a table as a sequence.
    fn array_metatable(&self) -> Table;

    /// Makes a Lua value.
    fn to_value<T: Serialize + ?Sized>(&self, value: &T) -> Result<Value> {
        self.to_value_with(value, SerializeOptions::new())
    }

    /// As [`LuaSerdeExt::to_value`], with options.
    fn to_value_with<T: Serialize + ?Sized>(&self, value: &T, options: SerializeOptions) -> Result<Value>;

    /// Reads a Lua value.
    #[expect(clippy::wrong_self_convention, reason = "`mlua` names it so")]
    fn from_value<T: DeserializeOwned>(&self, value: Value) -> Result<T> {
        self.from_value_with(value, DeserializeOptions::new())
    }

    /// As [`LuaSerdeExt::from_value`], with options.
    #[expect(clippy::wrong_self_convention, reason = "`mlua` names it so")]
    fn from_value_with<T: DeserializeOwned>(&self, value: Value, options: DeserializeOptions) -> Result<T> {
        T::deserialize(Deserializer::new_with_options(value, options))
    }
}

impl LuaSerdeExt for Lua {
    fn array_metatable(&self) -> Table {
        self.table_of(array_metatable)
    }

    fn to_value_with<T: Serialize + ?Sized>(&self, value: &T, options: SerializeOptions) -> Result<Value> {
        self.with(|_| value.serialize(Serializer::new_with_options(self, options)))
    }
}

fn array_metatable(vm: &Vm) -> Gc<RawTable> {
    vm.registered_table(ARRAY_METATABLE)
}

impl Lua {
    /// As [`Lua::create_userdata`], and serde reads it as its value.
    pub fn create_ser_userdata<T: UserData + Serialize + MaybeSend + MaybeSync + 'static>(
        &self,
        value: T,
    ) -> Result<AnyUserData> {
        self.adopt(value, T::register, make_serializable::<T>)
    }

    /// As [`Lua::create_any_userdata`], and serde reads it as its value.
    pub fn create_ser_any_userdata<T: Serialize + MaybeSend + MaybeSync + 'static>(
        &self,
        value: T,
    ) -> Result<AnyUserData> {
        self.adopt(value, |_| (), make_serializable::<T>)
    }
}

impl AnyUserData {
    /// As [`AnyUserData::wrap`], and serde reads it as its value.
    pub fn wrap_ser<T: Serialize + MaybeSend + MaybeSync + 'static>(value: T) -> impl IntoLua {
        Deferred(move |lua: &Lua| lua.create_ser_any_userdata(value).map(Value::UserData))
    }
}

fn make_serializable<T: Serialize + 'static>(cell: &mut HostCell) {
    cell.serialize = Some(|cell, lua| cell.read(cell.key()?, |value: &T| lua.to_value(value)));
}

impl ::serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        Error::SerializeError(message.to_string())
    }
}

impl ::serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        Error::DeserializeError(message.to_string())
    }
}
