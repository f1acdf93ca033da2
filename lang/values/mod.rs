//! Lua's values, apart from tables.

mod coroutine;
mod function;
mod number;
mod pattern;
mod prototype;
mod string;
mod upvalue;
mod userdata;
mod value;

pub use coroutine::{Coroutine, Status};
pub use function::Function;
pub use number::{Float, Integral, Number, float_to_integer};
pub use pattern::CachedPattern;
pub use prototype::{Definition, Local, NODE_BYTES_PER_TOKEN, Origin, Prototype, Recipe, Syntax};
pub use string::{Buffer, LONGEST_SHORT, Str, Strings, View};
pub use upvalue::{Upvalue, Variable};
pub use userdata::{Data, Userdata};
pub use value::{Tag, Value};
