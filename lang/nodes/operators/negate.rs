use super::prelude::*;
use crate::values::Float;

/// `-a`.
#[derive(Debug, Default)]
pub struct Negate;

#[specialize(Operator)]
impl Negate {
    #[case]
    fn integers(a: i64, _same: Value) -> i64 {
        -a
    }

    #[case]
    fn floats(Float(a): Float, _same: Value) -> f64 {
        -a
    }

    #[fallback]
    fn other(&self, operation: Operation, a: Value, b: Value) -> Outcome {
        operation.overload(Event::Negate, a, b)
    }
}
