use super::prelude::*;
use crate::values::Integral;

/// `a << b`. Shifts are logical, and a negative count shifts the other way.
#[derive(Debug, Default)]
pub struct ShiftLeft;

#[specialize(Operator)]
impl ShiftLeft {
    #[case]
    fn integers(a: i64, b: i64) -> i64 {
        if (b as u64) < 64 {
            a << b
        } else if (-b as u64) < 64 {
            (a as u64 >> -b) as i64
        } else {
            0
        }
    }

    #[case]
    fn integral(Integral(a): Integral, Integral(b): Integral) -> i64 {
        Self::integers(a, b)
    }

    #[fallback]
    fn other(&self, operation: Operation, a: Value, b: Value) -> Outcome {
        operation.overload(Event::ShiftLeft, a, b)
    }
}

/// `a >> b`.
#[derive(Debug, Default)]
pub struct ShiftRight;

#[specialize(Operator)]
impl ShiftRight {
    #[case]
    fn integers(a: i64, b: i64) -> i64 {
        if (b as u64) < 64 { (a as u64 >> b) as i64 } else { ShiftLeft::integers(a, -b) }
    }

    #[case]
    fn integral(Integral(a): Integral, Integral(b): Integral) -> i64 {
        Self::integers(a, b)
    }

    #[fallback]
    fn other(&self, operation: Operation, a: Value, b: Value) -> Outcome {
        operation.overload(Event::ShiftRight, a, b)
    }
}
