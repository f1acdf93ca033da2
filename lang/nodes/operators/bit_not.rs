use super::prelude::*;
use crate::values::Integral;

/// `~a`.
#[derive(Debug, Default)]
pub struct BitNot;

#[specialize(Operator)]
impl BitNot {
    #[case]
    fn integers(a: i64, _same: i64) -> i64 {
        !a
    }

    #[case]
    fn integral(Integral(a): Integral, Integral(b): Integral) -> i64 {
        Self::integers(a, b)
    }

    #[fallback]
    fn other(&self, operation: Operation, a: Value, b: Value) -> Outcome {
        operation.overload(Event::BitNot, a, b)
    }
}
