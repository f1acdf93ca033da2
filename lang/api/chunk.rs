//! Source text and dumps, on their way to becoming functions.

use super::prelude::*;
use crate::{library::loading, runtime::Halt};
use std::{
    borrow::Cow,
    io,
    panic::Location,
    path::{Path, PathBuf},
};

/// What a chunk may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChunkMode {
    /// Source text.
    Text,
    /// What `string.dump` gives.
    Binary,
}

/// Something that [`Lua::load`] takes: text, bytes or the path of a file.
pub trait AsChunk {
    /// Its content.
    fn source<'a>(&self) -> io::Result<Cow<'a, [u8]>>
    where
        Self: 'a;

    /// Its name, as `load` takes one.
    fn name(&self) -> Option<String> {
        None
    }

    /// Its `_ENV`, if that is not the globals.
    fn environment(&self, _lua: &Lua) -> Result<Option<Table>> {
        Ok(None)
    }

    /// What it must be, if not either.
    fn mode(&self) -> Option<ChunkMode> {
        None
    }
}

macro_rules! chunks {
    ($($type:ty => |$this:ident| $source:expr, $name:expr;)*) => {$(
        impl AsChunk for $type {
            fn source<'a>(&self) -> io::Result<Cow<'a, [u8]>> where Self: 'a {
                let $this = self;
                Ok($source.into())
            }

            fn name(&self) -> Option<String> {
                $name(self)
            }
        }
    )*};
}

chunks! {
    &str => |text| str::as_bytes(text), |_| None;
    &String => |text| String::as_bytes(text), |_| None;
    &[u8] => |bytes| *bytes, |_| None;
    &Vec<u8> => |bytes| Vec::as_slice(bytes), |_| None;
    String => |text| text.clone().into_bytes(), |_| None;
    Vec<u8> => |bytes| bytes.clone(), |_| None;
    &Path => |path| read(path)?, |path: &Self| Some(format!("@{}", path.display()));
    PathBuf => |path| read(path)?, |path: &Self| path.as_path().name();
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let named = |error: io::Error| io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()));
    std::fs::read(path).map_err(named)
}

/// A chunk and its settings. Nothing is parsed until it is run or made a function.
#[must_use = "a chunk does nothing until it is run"]
pub struct Chunk<'a> {
    lua: &'a Lua,
    source: io::Result<Cow<'a, [u8]>>,
    name: String,
    environment: Result<Option<Table>>,
    mode: Option<ChunkMode>,
}

impl Lua {
    /// Starts to load a chunk. Unless it is a file, it is named after the line of Rust that calls this. A byte order mark
    /// and a `#!` line are dropped.
    #[track_caller]
    pub fn load<'a>(&'a self, chunk: impl AsChunk + 'a) -> Chunk<'a> {
        let caller = Location::caller();
        let name = chunk.name().unwrap_or_else(|| format!("@{}:{}", caller.file(), caller.line()));
        Chunk { lua: self, source: chunk.source(), name, environment: chunk.environment(self), mode: chunk.mode() }
    }
}

impl Chunk<'_> {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Names it. Messages show `@file` and `=name` without their first character, and any other as `[string "name"]`.
    pub fn set_name(self, name: impl Into<String>) -> Self {
        Chunk { name: name.into(), ..self }
    }

    /// The table that it has in place of the globals.
    pub fn environment(&self) -> Option<&Table> {
        self.environment.as_ref().ok()?.as_ref()
    }

    /// Gives it a table in place of the globals.
    pub fn set_environment(self, environment: Table) -> Self {
        Chunk { environment: Ok(Some(environment)), ..self }
    }

    /// What it must be, or else what it is.
    pub fn mode(&self) -> ChunkMode {
        let is_dump = self
            .source
            .as_ref()
            .is_ok_and(|source| loading::without_preamble(source).first() == Some(&loading::ESCAPE));
        self.mode.unwrap_or(if is_dump { ChunkMode::Binary } else { ChunkMode::Text })
    }

    /// Refuses it unless it is of this kind.
    pub fn set_mode(self, mode: ChunkMode) -> Self {
        Chunk { mode: Some(mode), ..self }
    }

    /// Runs it.
    pub fn exec(self) -> Result<()> {
        self.call(())
    }

    /// Runs it as an expression if it is one, and otherwise as statements.
    pub fn eval<R: FromLuaMulti>(self) -> Result<R> {
        self.compile(true)?.call(())
    }

    /// Runs it with these arguments as `...`.
    pub fn call<R: FromLuaMulti>(self, arguments: impl IntoLuaMulti) -> Result<R> {
        self.into_function()?.call(arguments)
    }

    /// Parses it.
    pub fn into_function(self) -> Result<Function> {
        self.compile(false)
    }

    /// As [`Chunk::exec`], and async functions may wait under it.
    #[cfg(feature = "async")]
    pub fn exec_async(self) -> super::AsyncCallFuture<()> {
        self.call_async(())
    }

    /// As [`Chunk::eval`], and async functions may wait under it.
    #[cfg(feature = "async")]
    pub fn eval_async<R: FromLuaMulti>(self) -> super::AsyncCallFuture<R> {
        super::AsyncCallFuture::new(self.compile(true).map(|function| function.0), ())
    }

    /// As [`Chunk::call`], and async functions may wait under it.
    #[cfg(feature = "async")]
    pub fn call_async<R: FromLuaMulti>(self, arguments: impl IntoLuaMulti) -> super::AsyncCallFuture<R> {
        super::AsyncCallFuture::new(self.into_function().map(|function| function.0), arguments)
    }

    fn compile(self, tries_expression: bool) -> Result<Function> {
        let mode = self.mode();
        let (source, environment) = (self.source?, self.environment?.unwrap_or_else(|| self.lua.globals()));
        let is_length = tries_expression && source.starts_with(b"#") && !source.starts_with(b"#!");
        let (text, letter) = (
            if is_length { &source } else { loading::without_preamble(&source) },
            if mode == ChunkMode::Text { b"t" } else { b"b" },
        );
        self.lua.with(|session| {
            let load = |text: &[u8]| {
                let environment = environment.0.raw(session)?;
                let load = || match loading::chunk(session.vm, text, self.name.as_bytes(), letter, environment) {
                    Err(message) if message == Halt::MemoryLimit.message().as_bytes() => {
                        Err(session.vm.out_of_memory())
                    }
                    loaded => Ok(loaded),
                };
                session.run(|at| at.retrying(load))
            };
            let is_tried = tries_expression && mode == ChunkMode::Text;
            let expression =
                is_tried.then(|| load(&[b"return ", text].concat())).transpose()?.filter(std::result::Result::is_ok);
            match expression.map_or_else(|| load(text), Ok)? {
                Ok(function) => Ok(Function(session.hold(function))),
                Err(message) => {
                    let message = String::from_utf8_lossy(&message).into_owned();
                    Err(Error::SyntaxError { incomplete_input: message.ends_with("<eof>"), message })
                }
            }
        })
    }
}
