//! Lua 5.4, compiled by partial evaluation of its own interpreter.

#[cfg(feature = "cli")]
pub mod cli;
mod heap;
mod library;
mod nodes;
mod runtime;
mod syntax;
mod system;
mod tables;
mod text;
mod translate;
mod values;
