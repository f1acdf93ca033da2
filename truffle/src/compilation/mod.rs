//! From a hot tree to installed code, and back.
//!
//! Decoding runs on the guest's thread, where profiles and the heap hold still. The back end runs on the queue's.

mod code;
mod inlining;
mod journal;
mod plugins;
mod queue;
mod unit;

pub use code::Compilation;
pub use journal::Journal;
pub use unit::{Request, Unit};
