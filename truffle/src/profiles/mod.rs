//! What the interpreter notes about a node's past, and compiled code speculates on.

mod branch;
mod inline_cache;
mod lazy;
mod value;

pub use branch::{BranchProfile, ConditionProfile};
pub use inline_cache::{InlineCache, Snapshot};
pub use lazy::Lazy;
pub use value::ValueProfile;
