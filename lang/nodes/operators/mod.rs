//! The operators, one a file. A file lists the operator's cases, from fast to general.

mod add;
mod bit_and;
mod bit_not;
mod bit_or;
mod bit_xor;
mod concat;
mod divide;
mod equal;
mod floor_divide;
mod length;
mod less;
mod less_equal;
mod logical;
mod modulo;
mod multiply;
mod negate;
mod operation;
mod power;
mod shift;
mod subtract;

pub use add::Add;
pub use bit_and::BitAnd;
pub use bit_not::BitNot;
pub use bit_or::BitOr;
pub use bit_xor::BitXor;
pub use concat::Concat;
pub use divide::Divide;
pub use equal::Equal;
pub use floor_divide::FloorDivide;
pub use length::Length;
pub use less::Less;
pub use less_equal::LessEqual;
pub use logical::{Logical, Not};
pub use modulo::Modulo;
pub use multiply::Multiply;
pub use negate::Negate;
pub use operation::{Binary, Fallback, Negated, Operation, Operator, Swapped, Unary};
pub use power::{Power, general_power};
pub use shift::{ShiftLeft, ShiftRight};
pub use subtract::Subtract;

mod prelude {
    pub use super::operation::{Operation, Operator};
    pub use crate::nodes::prelude::*;
    pub use trufa_truffle::specialize;
}
