//! A partial evaluator for a subset of Rust.
//!
//! [`graph`] keeps a function as it is and gives it an *encoded graph* as well. [`decode`] specializes such graphs for
//! constant arguments into [`Ssa`], which [`compile`] turns into machine [`Code`]. Where that code meets a
//! [`deoptimize`], the graph evaluator finishes the graphs that were under way.
//!
//! ```
//! use trufa_pe::{Compiler, decode::{self, Constants}, function, graph};
//!
//! #[graph]
//! #[explode]
//! fn power(exponent: u64, base: u64) -> u64 {
//!     let mut product = 1;
//!     for _ in 0..exponent {
//!         product *= base;
//!     }
//!     product
//! }
//!
//! // SAFETY: any word is a valid `u64`.
//! let cube = unsafe { decode::decode(function!(power), &mut Constants(&[3]), &decode::Options::default())? };
//! assert_eq!(cube.to_string().matches("mul").count(), 2);
//! let code = Compiler::default().compile(cube)?;
//! // SAFETY: these are the arguments and the result of `power`.
//! assert_eq!(unsafe { trufa_pe::call::<(u64, u64), u64>(code.entry(), (3, 5)) }, 125);
//! # Ok::<(), trufa_pe::Bailout>(())
//! ```
//!
//! The folders follow the data: `subset` is what graph code may use, `build` is what the macro expands to, and then
//! come `graph`, `decode`, `ssa`, `backend` and `deopt`.
#![cfg_attr(not(feature = "jit"), allow(unused, reason = "only the back end uses much of the SSA graph"))]

extern crate self as trufa_pe;

mod backend;
mod bailout;
#[doc(hidden)]
pub mod build;
pub mod decode;
mod deopt;
mod graph;
mod ssa;
mod subset;

pub use backend::{Code, Compiler, Listings};
pub use bailout::Bailout;
pub use deopt::{Departure, Observer, Suspension, evaluate};
pub use ssa::{Place, Reason, Ssa};
pub use subset::{
    allocator::Allocator,
    cells::{Final, Frozen, Scratch, Trailing, Volatile},
    directives::*,
    effects::{Effects, Owner},
    flat::{Flat, Scalar},
    function::{Explosion, Function},
    layout::{self, Kind, Layout},
    native::{Native, call},
};
pub use trufa_pe_macros::{Flat, boundary, function, graph};
