use super::prelude::*;
use crate::values::Integral;

/// `a | b`.
#[derive(Debug, Default)]
pub struct BitOr;

#[specialize(Operator)]
impl BitOr {
    #[case]
    fn integers(a: i64, b: i64) -> i64 {
        a | b
    }

    #[case]
    fn integral(Integral(a): Integral, Integral(b): Integral) -> i64 {
        Self::integers(a, b)
    }

    #[fallback]
    fn other(&self, operation: Operation, a: Value, b: Value) -> Outcome {
        operation.overload(Event::BitOr, a, b)
    }
}
