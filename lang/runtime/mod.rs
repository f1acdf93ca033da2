//! One Lua state, and what native code does in it: calling, raising errors, and the general form of each operation.

mod calls;
mod chunks;
mod dormant;
mod dump;
mod errors;
mod events;
mod hooks;
mod interrupts;
mod language;
mod levels;
mod limits;
mod operations;
mod results;
mod roots;
mod shutdown;
mod site;
mod vm;
mod warnings;
mod watch;

pub use calls::DEEPEST_NATIVE;
pub use dormant::Dormant;
pub use dump::Dump;
pub use errors::{Cause, Outcome, Unwind};
pub use events::Event;
pub use hooks::{Hook, HookSettings};
pub use interrupts::Request;
pub use language::{Activation, Arguments, Callee, Exit, Frame, Lua};
pub use levels::{Level, Levels, Transfer};
pub use limits::{Halt, Limits};
pub use results::{Buffer as ResultBuffer, MOST_VALUES, Results, Slots as ResultSlots};
pub use site::{At, Guard, Name, NameKind, Role, Site};
pub use vm::{OwnedVm, Vm};
#[cfg(feature = "cli")]
pub use watch::Sampler;
pub use watch::{Cache, Moment, Watch};
