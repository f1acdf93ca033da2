//! Most of the API, with `Lua` in each name, for `use trufa::prelude::*`.

#[cfg(feature = "async")]
pub use crate::AsyncThread as LuaAsyncThread;
pub use crate::{
    AnyUserData as LuaAnyUserData, AsChunk as AsLuaChunk, BorrowedBytes as LuaBorrowedBytes,
    BorrowedStr as LuaBorrowedStr, Chunk as LuaChunk, ChunkMode as LuaChunkMode, Either as LuaEither,
    Error as LuaError, ErrorContext as LuaErrorContext, ExternalError as LuaExternalError,
    ExternalResult as LuaExternalResult, FromLua, FromLuaMulti, Function as LuaFunction, GcGenParams as LuaGcGenParams,
    GcIncParams as LuaGcIncParams, GcMode as LuaGcMode, HookTriggers as LuaHookTriggers, Integer as LuaInteger,
    InterruptHandle as LuaInterruptHandle, IntoLua, IntoLuaMulti, LightUserData as LuaLightUserData, Lua, LuaOptions,
    LuaString, MetaMethod as LuaMetaMethod, MultiValue as LuaMultiValue, Nil as LuaNil, Number as LuaNumber,
    ObjectLike as LuaObjectLike, RegistryKey as LuaRegistryKey, Result as LuaResult, StdLib as LuaStdLib,
    Table as LuaTable, Thread as LuaThread, ThreadStatus as LuaThreadStatus, Trace as LuaTrace,
    UserData as LuaUserData, UserDataFields as LuaUserDataFields, UserDataMethods as LuaUserDataMethods,
    UserDataOwned as LuaUserDataOwned, UserDataRef as LuaUserDataRef, UserDataRefMut as LuaUserDataRefMut,
    UserDataRegistry as LuaUserDataRegistry, Value as LuaValue, Variadic as LuaVariadic, VmState as LuaVmState,
    WeakLua,
    function::{FunctionInfo as LuaFunctionInfo, LuaNativeFn, LuaNativeFnMut},
    table::{TablePairs as LuaTablePairs, TableSequence as LuaTableSequence},
    userdata::UserDataMetatable as LuaUserDataMetatable,
};
#[cfg(feature = "serde")]
pub use crate::{
    DeserializeOptions as LuaDeserializeOptions, LuaSerdeExt, SerializableValue as LuaSerializableValue,
    SerializeOptions as LuaSerializeOptions,
};
