//! The embedding API, under the names that `mlua` uses.
//!
//! A *raw* value is the runtime's own, and nothing keeps it alive. Code of the host, and any public method, may collect.
//! So a raw value is put into a [`roots::Handle`] or a [`roots::List`] before either runs.

mod app_data;
#[cfg(feature = "async")]
mod asynchronous;
mod callback;
pub mod chunk;
mod control;
mod conversion;
mod creation;
pub mod debug;
pub mod error;
pub mod function;
mod lua;
mod multi;
mod object;
mod raising;
mod registry;
mod roots;
mod running;
mod scope;
#[cfg(feature = "serde")]
pub mod serde;
mod sharing;
mod state;
pub mod string;
pub mod table;
pub mod thread;
mod trace;
pub mod userdata;
mod value;

pub use app_data::{AppDataRef, AppDataRefMut};
#[cfg(feature = "async")]
pub use asynchronous::{AsyncCallFuture, AsyncThread};
pub use callback::Body;
pub use control::{GcGenParams, GcIncParams, GcMode, InterruptHandle};
pub use conversion::{FromLua, IntoLua};
pub use lua::{Lua, LuaOptions, WeakLua};
pub use multi::{FromLuaMulti, IntoLuaMulti, MultiValue, Variadic};
pub use object::ObjectLike;
pub use registry::RegistryKey;
pub use scope::Scope;
pub use sharing::{MaybeSend, MaybeSync, Shared};
pub use state::Hosted;
pub use trace::{Trace, Tracer};
pub use value::{Integer, LightUserData, Number, Value};

/// What nearly every file here needs.
mod prelude {
    pub use super::{
        FromLua, FromLuaMulti, IntoLua, IntoLuaMulti, Lua, MaybeSend, MaybeSync, MultiValue, Value,
        error::{Error, Result},
        function::Function,
        roots::{Handle, List},
        state::Session,
        string::LuaString,
        table::Table,
        thread::Thread,
        userdata::AnyUserData,
    };
    pub use crate::{
        heap::Gc,
        runtime::{At, Outcome, Results, Vm},
        tables::Table as RawTable,
        values::Value as Raw,
    };
}
