//! Errors, from Lua and from Rust.

use super::{FromLua, Lua, RegistryKey, Value};
use std::{error::Error as StdError, fmt::Display, sync::Arc};

/// Showing and dropping an error recurse through its causes, and a script can have one wrapped any number of times.
const LONGEST_CHAIN: usize = 100;

/// A result whose error is an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why an operation on a state has failed. It is always `Send` and `Sync`.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A chunk does not parse.
    #[error("syntax error: {message}")]
    SyntaxError {
        /// What Lua's `load` would give.
        message: String,
        /// More text might make it parse.
        incomplete_input: bool,
    },
    /// Lua code has raised a string. The traceback follows it.
    #[error("runtime error: {0}")]
    RuntimeError(String),
    /// Lua code has raised something other than a string, which [`Error::value`] gives. If a Rust function returns this
    /// error, that value is raised again.
    #[error("runtime error: {message}")]
    Thrown {
        /// What was raised.
        value: Arc<RegistryKey>,
        /// Its text, and the traceback.
        message: String,
    },
    /// The memory limit, or the system, has refused memory.
    #[error("memory error: {0}")]
    MemoryError(String),
    /// The call has used up the time that [`Lua::set_time_limit`] allows.
    #[error("time limit exceeded")]
    TimeLimit,
    /// An [`InterruptHandle`](super::InterruptHandle) has stopped the call.
    #[error("interrupted")]
    Interrupted,
    /// A handle has outlived its state.
    #[error("the Lua state has been destroyed")]
    StateDestroyed,
    /// A handle has been given to a state other than its own.
    #[error("the value belongs to another Lua state")]
    WrongState,
    /// A handle was inside a [traced](super::Trace) userdata, and has been collected with it.
    #[error("the value has been collected with the userdata that held it")]
    ValueCollected,
    /// A function that was made of an `FnMut` has been called within itself.
    #[error("mutable callback called recursively")]
    RecursiveMutCallback,
    /// A function has been called after its [`Scope`](super::Scope) has ended.
    #[error("the function's scope has ended")]
    CallbackDestructed,
    /// A call has a million arguments or results.
    #[error("too many arguments or results")]
    StackError,
    /// An argument of a Rust function does not convert.
    #[error(
        "bad argument {}{}: {cause}",
        name.as_ref().map_or(format!("#{pos}"), |name| format!("`{name}`")),
        to.as_ref().map_or(String::new(), |to| format!(" to `{to}`"))
    )]
    BadArgument {
        /// The function's name.
        to: Option<String>,
        /// The argument's position, from 1.
        pos: usize,
        /// The argument's name.
        name: Option<String>,
        /// The conversion's error.
        cause: Arc<Error>,
    },
    /// A value does not convert to a Rust type.
    #[error("error converting Lua {from} to {to}{}", message.as_ref().map_or(String::new(), |text| format!(" ({text})")))]
    FromLuaConversionError {
        /// The value's type.
        from: &'static str,
        /// The Rust type.
        to: String,
        /// The reason, after the path of keys that leads to the value.
        message: Option<String>,
    },
    /// The thread is running, finished or failed.
    #[error("coroutine is non-resumable")]
    CoroutineUnresumable,
    /// A userdata holds another type.
    #[error("userdata is not of the expected type")]
    UserDataTypeMismatch,
    /// A userdata's value has been taken or destroyed, or its scope has ended.
    #[error("userdata has been destructed")]
    UserDataDestructed,
    /// A userdata is borrowed mutably.
    #[error("error borrowing userdata: it is borrowed mutably")]
    UserDataBorrowError,
    /// A userdata is borrowed, or is only lent for reading.
    #[error("error mutably borrowing userdata: it is borrowed")]
    UserDataBorrowMutError,
    /// A userdata may not have this metamethod.
    #[error("metamethod {0} is restricted")]
    MetaMethodRestricted(String),
    /// A [`RegistryKey`] has been given to a state other than its own.
    #[error("the registry key belongs to another Lua state")]
    MismatchedRegistryKey,
    /// An error of a Rust function has come back through Lua code.
    #[error("{cause}\n{traceback}")]
    CallbackError {
        /// The Lua stack where it was last raised.
        traceback: String,
        /// What the function returned.
        cause: Arc<Error>,
    },
    /// Serde cannot make a Lua value.
    #[error("serialize error: {0}")]
    SerializeError(String),
    /// Serde cannot read a Lua value.
    #[error("deserialize error: {0}")]
    DeserializeError(String),
    /// Any other error of Rust's.
    #[error(transparent)]
    ExternalError(Arc<dyn StdError + Send + Sync>),
    /// An error with what was being done.
    #[error("{context}\n{cause}")]
    WithContext {
        /// What was being done.
        context: String,
        /// The error.
        cause: Arc<Error>,
    },
}

impl Error {
    /// A [`Error::RuntimeError`] with this message.
    pub fn runtime<S: Display>(message: S) -> Error {
        Error::RuntimeError(message.to_string())
    }

    /// Wraps any error, unless it is one of these already.
    pub fn external<T: Into<Box<dyn StdError + Send + Sync>>>(error: T) -> Error {
        error.into().downcast().map_or_else(|error| Error::ExternalError(error.into()), |error| *error)
    }

    /// The external error of this type, under any context and callbacks.
    pub fn downcast_ref<T: StdError + 'static>(&self) -> Option<&T> {
        self.chain().find_map(|error| error.downcast_ref())
    }

    /// This error and each of its causes. An external error stands for itself.
    pub fn chain(&self) -> impl Iterator<Item = &(dyn StdError + 'static)> {
        fn unwrapped<'a>(error: &'a (dyn StdError + 'static)) -> &'a (dyn StdError + 'static) {
            if let Some(Error::ExternalError(external)) = error.downcast_ref() { &**external } else { error }
        }
        std::iter::successors(Some(unwrapped(self)), |&error| match error.downcast_ref::<Error>() {
            Some(error) => error.inner().map(|inner| unwrapped(inner)),
            None => error.source().map(unwrapped),
        })
    }

    /// What Lua code has raised, if it is no string and converts.
    pub fn value<T: FromLua>(&self, lua: &Lua) -> Option<T> {
        match self {
            Error::Thrown { value, .. } => lua.registry_value(value).ok(),
            _ => self.inner()?.value(lua),
        }
    }

    fn inner(&self) -> Option<&Error> {
        match self {
            Error::BadArgument { cause, .. }
            | Error::CallbackError { cause, .. }
            | Error::WithContext { cause, .. } => Some(cause),
            _ => None,
        }
    }

    /// What another error is to hold of this one. Of a chain that is too long, that is only the inner half.
    #[cold]
    pub(super) fn into_cause(self) -> Arc<Error> {
        let excess = self.chain().count().checked_sub(LONGEST_CHAIN);
        let half = |excess| self.chain().skip(excess + LONGEST_CHAIN / 2).find_map(|link| link.downcast_ref().cloned());
        let shortened = excess.and_then(half).map(Arc::new);
        Arc::new(shortened.map_or(self, |cause| Error::WithContext { context: "...".into(), cause }))
    }

    #[cold]
    pub(super) fn conversion(from: &'static str, to: impl Into<String>, message: impl Into<String>) -> Error {
        Error::FromLuaConversionError { from, to: to.into(), message: Some(message.into()) }
    }

    /// It concerns the argument at this position, if there is one.
    #[cold]
    pub(super) fn at_argument(self, position: Option<usize>) -> Error {
        match position {
            Some(pos) => Error::BadArgument { to: None, pos, name: None, cause: self.into_cause() },
            None => self,
        }
    }

    /// Puts a key in front of the path that the error of a conversion names.
    #[cold]
    pub(super) fn at_key(self, key: &Value) -> Error {
        match key {
            Value::String(name) => self.at_field(&name.to_string_lossy()),
            Value::Integer(index) => self.at_step(&format!("[{index}]")),
            key => self.at_step(&format!("[{key:?}]")),
        }
    }

    #[cold]
    pub(super) fn at_field(self, name: &str) -> Error {
        if super::value::is_name(name) { self.at_step(name) } else { self.at_step(&format!("[{name:?}]")) }
    }

    fn at_step(mut self, step: &str) -> Error {
        let message = match &mut self {
            Error::FromLuaConversionError { message, .. } => message.get_or_insert_default(),
            Error::SerializeError(message) | Error::DeserializeError(message) => message,
            _ => return self,
        };
        *message = match message.strip_prefix("at `") {
            Some(rest) => format!("at `{step}{}{rest}", if rest.starts_with('[') { "" } else { "." }),
            None if message.is_empty() => format!("at `{step}`"),
            None => format!("at `{step}`: {message}"),
        };
        self
    }
}

/// Turns any error into an [`Error`].
pub trait ExternalError {
    /// As [`Error::external`].
    fn into_lua_err(self) -> Error;
}

impl<E: Into<Box<dyn StdError + Send + Sync>>> ExternalError for E {
    fn into_lua_err(self) -> Error {
        Error::external(self)
    }
}

/// Turns any result into a [`Result`].
pub trait ExternalResult<T> {
    /// Wraps its error as [`Error::external`] does.
    fn into_lua_err(self) -> Result<T>;
}

impl<T, E: ExternalError> ExternalResult<T> for std::result::Result<T, E> {
    fn into_lua_err(self) -> Result<T> {
        self.map_err(E::into_lua_err)
    }
}

/// Adds what was being done to an error. Each time that a chain of causes reaches 100, its outer half becomes `...`.
pub trait ErrorContext: Sized {
    /// Adds this text.
    fn context<C: Display>(self, context: C) -> Self {
        self.with_context(|_| context)
    }

    /// Adds text that is made only if there is an error.
    fn with_context<C: Display>(self, context: impl FnOnce(&Error) -> C) -> Self;
}

impl ErrorContext for Error {
    fn with_context<C: Display>(self, context: impl FnOnce(&Error) -> C) -> Error {
        Error::WithContext { context: context(&self).to_string(), cause: self.into_cause() }
    }
}

impl<T> ErrorContext for Result<T> {
    fn with_context<C: Display>(self, context: impl FnOnce(&Error) -> C) -> Self {
        self.map_err(|error| error.with_context(context))
    }
}

macro_rules! external {
    ($($type:ty),*) => {$(
        impl From<$type> for Error {
            fn from(error: $type) -> Error {
                Error::external(error)
            }
        }
    )*};
}

external!(std::io::Error, std::str::Utf8Error, std::net::AddrParseError);
