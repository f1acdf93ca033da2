//! The framework through its public API, with the example's machine as the guest.
#![allow(unsafe_code, reason = "makes call targets, decodes a graph and suspends fibers")]

#[path = "../../examples/bytecode.rs"]
#[expect(dead_code, reason = "the example's `main`")]
mod bytecode;

mod assumptions;
mod dispatch;
mod fibers;
mod kernels;
mod profiles;
mod specialization;
mod stacks;
mod support;
mod walker;
