//! Calls, returns, lists of values, and the roots of functions.

mod builtin;
mod call;
mod call_site;
mod function;
mod list;
mod metamethod;
mod returns;
mod select;
mod varargs;

pub use builtin::{Blueprint, Builtin, Call, NativeFunction, intrinsic, native};
pub use call::{Callable, Invocation, TailCall};
pub use call_site::CallSite;
pub use function::{FunctionRoot, LastReturn};
pub use list::{Evaluated, List, spread};
pub use metamethod::Metamethod;
pub use returns::{Departure, Return, ReturnOne};
pub use select::{Select, Selection};
pub use varargs::Varargs;
