//! Leaving compiled code, and looking into it from a call that it has made.
//!
//! Native Rust frames cannot be rebuilt. So an exit rebuilds the virtual objects of its frame state, and the graph
//! evaluator finishes the graphs that were under way, innermost first.
#![allow(unsafe_code, reason = "reads the stack frames of machine code, and runs graphs over plain words")]

mod encoding;
mod evaluator;
mod rebuild;
mod sites;

pub(crate) use encoding::Encoder;
pub use evaluator::evaluate;
pub use sites::{Departure, Observer, Suspension};
pub(crate) use sites::{Site, Tables, resume};
