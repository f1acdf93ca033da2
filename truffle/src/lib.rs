//! A framework for interpreters whose nodes profile and specialize themselves, and which `trufa-pe` compiles.
//!
//! A guest implements [`Language`], writes its nodes as `#[graph]` code over a [`Frame`], and wraps each function's
//! tree in a [`CallTarget`]. Hot targets and hot [`Loop`]s are then compiled with no further work.

extern crate self as trufa_truffle;

mod assumption;
mod call_target;
mod compilation;
mod counting;
mod events;
mod frame;
mod kernel;
mod language;
mod loops;
mod options;
mod policy;
mod profiles;
mod remote;
mod runtime;
mod safepoint;
mod specialization;
mod stack;
mod statistics;
mod walker;

pub use assumption::Assumption;
pub use call_target::{CallTarget, DirectCall};
pub use events::Event;
pub use frame::{Activation, Arguments, Frame, Slot};
pub use kernel::{Compute, Kernel, Measure};
pub use language::{Exit, Language, Root};
pub use loops::{Loop, Repeat};
pub use options::{Clock, Dump, Jit, Options, Trace, Tuning};
pub use policy::{Caller, CompilationPolicy, Simple, StackWalking};
pub use profiles::{BranchProfile, ConditionProfile, InlineCache, Lazy, Snapshot, ValueProfile};
pub use remote::Remote;
pub use runtime::Runtime;
pub use safepoint::Safepoint;
pub use specialization::{Active, Cases, Narrow, Widen};
pub use stack::{Fiber, Stacks};
pub use statistics::{Statistics, Thinning};
pub use trufa_pe::{Final, Place, deoptimize};
pub use trufa_pe_macros::specialize;
pub use walker::Walker;
