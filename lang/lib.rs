//! Lua 5.4, compiled by partial evaluation of its own interpreter. The API has the names of `mlua`.
//!
//! ```
//! use trufa::prelude::*;
//!
//! let lua = Lua::new();
//! lua.globals().set("greet", lua.create_function(|_, name: String| Ok(format!("Hello, {name}!")))?)?;
//! assert_eq!(lua.load("greet('Lua')").eval::<String>()?, "Hello, Lua!");
//! # Ok::<(), LuaError>(())
//! ```
//!
//! | Feature | What it adds |
//! |---|---|
//! | `jit` (default) | The code generator. Without it, all code is interpreted |
//! | `cli` (default) | The `trufa` command |
//! | `serde` | Conversions for any type that serde knows |
//! | `async` | Async functions, on any executor |
//! | `send` | A state and its handles are `Send` and `Sync` |
#![warn(missing_docs)]

mod api;
#[cfg(feature = "cli")]
pub mod cli;
mod heap;
mod library;
mod nodes;
pub mod prelude;
mod runtime;
mod settings;
mod syntax;
mod system;
mod tables;
mod text;
mod translate;
mod values;

#[cfg(feature = "serde")]
pub use api::serde::{self, DeserializeOptions, LuaSerdeExt, SerializableValue, SerializeOptions};
pub use api::{
    AppDataRef, AppDataRefMut, FromLua, FromLuaMulti, GcGenParams, GcIncParams, GcMode, Integer, InterruptHandle,
    IntoLua, IntoLuaMulti, LightUserData, Lua, LuaOptions, MaybeSend, MaybeSync, MultiValue, Number, ObjectLike,
    RegistryKey, Scope, Trace, Tracer, Value,
    Value::Nil,
    Variadic, WeakLua,
    chunk::{self, AsChunk, Chunk, ChunkMode},
    debug::{self, HookTriggers, VmState},
    error::{self, Error, ErrorContext, ExternalError, ExternalResult, Result},
    function::{self, Function},
    string::{self, BorrowedBytes, BorrowedStr, LuaString},
    table::{self, Table},
    thread::{self, Thread, ThreadStatus},
    userdata::{
        self, AnyUserData, MetaMethod, UserData, UserDataFields, UserDataMethods, UserDataOwned, UserDataRef,
        UserDataRefMut, UserDataRegistry,
    },
};
#[cfg(feature = "async")]
pub use api::{AsyncCallFuture, AsyncThread};
pub use bstr::BString;
pub use either::Either;
pub use library::StdLib;
pub use trufa_macros::{FromLua, Trace};

/// The state and its settings.
pub mod state {
    pub use crate::{GcGenParams, GcIncParams, GcMode, Lua, LuaOptions, WeakLua};
}

#[cfg(all(doctest, feature = "cli"))]
#[doc = concat!(include_str!("../README.md"), include_str!("../docs/repl.md"))]
struct Manual;
