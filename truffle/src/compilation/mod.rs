//! From a hot tree to installed code, and back.
//!
//! Decoding runs on the guest's thread, and neither runs guest code nor collects. So the profiles and the heap hold
//! still while it works on a node. The back end runs on the queue's threads.

mod cache;
mod code;
mod driver;
mod inlining;
mod journal;
mod plugins;
mod queue;
mod slices;
mod unit;

pub use cache::CodeCache;
pub use code::Compilation;
pub use driver::Request;
pub use inlining::would_inline;
pub use journal::Journal;
pub use slices::Slices;
pub use unit::{Tier, Unit};
