//! What graph code may use: the types it holds, the cells it reads, and the directives it gives the decoder.
#![allow(unsafe_code, reason = "values cross here between Rust's types and plain words")]

pub mod allocator;
pub mod cells;
pub mod directives;
pub mod effects;
pub mod flat;
pub mod function;
pub mod layout;
pub mod native;
