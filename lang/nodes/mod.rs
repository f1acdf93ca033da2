//! The nodes of a function's tree. Each is written once, as graph code, and contains no `unsafe`.
//!
//! A value that must survive the evaluation of another node is parked in a frame slot, which the translator has set
//! aside and counted as live at the sites below. That costs nothing once the frame is virtual.

pub mod calls;
pub mod control;
pub mod operand;
pub mod operators;
mod packing;
pub mod pairs;
pub mod tables;
mod type_profile;
pub mod variables;

pub use calls::{Builtin, Call, intrinsic, native};
pub use operand::Operand;
pub(crate) use pairs::with_operands;
pub use pairs::{Operands, Order, Pair};
pub use type_profile::TypeProfile;

use crate::runtime::{Frame, Outcome, Results};
use packing::Packed;
use std::{any::Any, fmt::Debug};
use trufa_pe::{Flat, graph};

/// What nearly every node needs.
pub mod prelude {
    pub use super::{Expression, Flow, Multiple, Operand, Operands, Statement, TypeProfile};
    pub use crate::{
        heap::Gc,
        runtime::{Event, Frame, Outcome, Results, Site, Unwind},
        values::Value,
    };
    pub use trufa_pe::graph;
    pub use trufa_truffle::{BranchProfile, ConditionProfile, Lazy, Slot};
}

/// A node with one value.
#[graph(dyn)]
pub trait Expression: Debug {
    fn evaluate(&self, frame: Frame) -> Outcome;
}

/// A call or `...` at the end of a list.
#[graph(dyn)]
pub trait Multiple: Debug {
    #[packed(Packed, packing::pack_results, packing::unpack_results)]
    fn expand(&self, frame: Frame) -> Outcome<Results>;
}

#[graph(dyn)]
pub trait Statement: Any + Debug {
    #[packed(Packed, packing::pack_flow, packing::unpack_flow)]
    fn execute(&self, frame: Frame) -> Outcome<Flow>;
}

/// Where control goes after a statement.
#[derive(Clone, Copy, Flat)]
pub enum Flow {
    Next,
    Break,
    Goto(Label),
    Return(Results),
    /// The same, where hooks have nothing more to see: they have been called, or a tail call has been made.
    Returned(Results),
    /// The caller is to make this call.
    TailCall(Results),
}

/// Unique in its function. Paths on their way to different labels are never merged.
#[derive(Clone, Copy, Debug, PartialEq, Flat)]
pub struct Label(#[flat(identity)] pub u32);
