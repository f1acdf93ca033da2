//! How much source the front end accepts. The values are PUC Lua's, so that both accept the same programs.

/// Nested statements and subexpressions. It bounds the depth of the tree, and so the stack of every pass over it.
pub const NESTING: usize = 200;

/// Variables in scope at once in one function, counting constants and the hidden state of loops.
pub const LOCALS: usize = 200;

/// Upvalues of one function. PUC Lua numbers them with a byte.
pub const UPVALUES: usize = 255;

/// Variables in scope plus the values of one list. PUC Lua keeps each in a register, and numbers those with a byte.
pub const REGISTERS: usize = 254;

/// Visible labels, and unresolved `goto`s, in one function. It bounds the linear searches that pair them.
pub const JUMPS: usize = i16::MAX as usize;
