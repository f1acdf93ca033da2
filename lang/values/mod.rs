//! Lua's values, apart from tables.

mod coroutine;
mod function;
mod number;
mod prototype;
mod string;
mod upvalue;
mod userdata;
mod value;

pub use coroutine::{Coroutine, Status};
pub use function::Function;
pub use number::{Float, Integral, Number, float_to_integer};
pub use prototype::{Definition, Local, Origin, Prototype, Splitter};
pub use string::{Str, Strings};
pub use upvalue::{Upvalue, Variable};
pub use userdata::Userdata;
pub use value::{Tag, Value};
