//! Locals, captured variables and closures. Reading a plain local is an [`Operand`](super::Operand).

mod captured;
mod closure;
mod local;

pub use captured::{Captured, Enclose, Home, SetCaptured};
pub use closure::Closure;
pub use local::{Sequence, SetLocal, SetLocals};
