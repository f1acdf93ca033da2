//! What [`specialize`](crate::specialize) expands to.
//!
//! ```
//! # use trufa_pe::{Flat, graph};
//! # use trufa_truffle::{Cases, Narrow, Widen, specialize};
//! # #[derive(Clone, Copy, Debug, PartialEq, Flat)]
//! # enum Value { Integer(i64), Undefined }
//! # #[graph]
//! # impl Narrow<Value> for i64 {
//! #     fn exact(value: Value) -> Option<i64> { if let Value::Integer(n) = value { Some(n) } else { None } }
//! # }
//! # #[graph]
//! # impl Widen<i64> for Value {
//! #     fn widen(integer: i64) -> Value { Value::Integer(integer) }
//! # }
//! struct Divide;
//!
//! #[specialize]
//! impl Divide {
//!     #[case(when = b > 0)]
//!     fn integers(a: i64, b: i64) -> i64 {
//!         a / b
//!     }
//!
//!     #[fallback]
//!     fn other(&self, _a: Value, _b: Value) -> Value {
//!         Value::Undefined
//!     }
//! }
//!
//! let cases = Cases::default();
//! assert_eq!(Divide.dispatch(&cases, Value::Integer(7), Value::Integer(2)), Value::Integer(3));
//! assert_eq!(Divide.dispatch(&cases, Value::Integer(7), Value::Integer(0)), Value::Undefined);
//! ```

use std::cell::Cell;
use trufa_pe::{Final, Flat, graph};

/// A type that a case takes in place of the guest's `Wide` values.
#[graph]
pub trait Narrow<Wide: Flat>: Flat {
    /// Whether `converted` ever succeeds.
    const CONVERTS: bool = false;

    /// The value, if it is of this type.
    fn exact(value: Wide) -> Option<Self>;

    /// The value, if it is of another type that stands for this one. A case converts at most one of its operands.
    fn converted(_value: Wide) -> Option<Self> {
        None
    }
}

/// An operation's result, which a case may give as a `T`.
#[graph]
pub trait Widen<T: Flat>: Flat {
    /// The result that `narrow` stands for.
    fn widen(narrow: T) -> Self;
}

#[graph]
impl<T: Flat, Wide: Widen<T>, Error: Flat> Widen<T> for Result<Wide, Error> {
    #[inline(always)]
    fn widen(narrow: T) -> Self {
        Ok(Wide::widen(narrow))
    }
}

/// Which cases one node has met. Compiled code has only those.
#[derive(Default)]
pub struct Cases {
    active: Final<u32>,
    /// Of every rung, once one is active.
    names: Cell<Option<Names>>,
}

type Names = fn() -> &'static [&'static str];

#[doc(hidden)]
#[derive(Clone, Copy, Flat)]
pub struct Active(u32);

const FALLBACK: u32 = 31;

#[graph]
#[doc(hidden)]
impl Cases {
    #[inline(always)]
    pub fn active(&self) -> Active {
        Active(self.active.get())
    }
}

#[doc(hidden)]
impl Cases {
    pub fn activate(&self, rung: Option<u32>, names: Names) {
        self.active.set(self.active.get() | 1 << rung.unwrap_or(FALLBACK));
        self.names.set(Some(names));
    }
}

#[graph]
impl Active {
    #[inline(always)]
    pub fn has(self, rung: u32) -> bool {
        self.0 >> rung & 1 != 0
    }

    #[inline(always)]
    pub fn has_fallback(self) -> bool {
        self.has(FALLBACK)
    }
}

impl std::fmt::Debug for Cases {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let rungs = (0..).zip(self.names.get().map_or(&[][..], |names| names())).chain([(FALLBACK, &"fallback")]);
        let active: Vec<&str> = rungs.filter(|(rung, _)| self.active().has(*rung)).map(|(_, name)| *name).collect();
        write!(formatter, "[{}]", active.join(", "))
    }
}
