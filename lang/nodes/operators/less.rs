use super::prelude::*;
use crate::values::{Float, Number, Str};

/// `a < b`.
#[derive(Debug, Default)]
pub struct Less;

#[specialize(Operator)]
impl Less {
    #[case]
    fn integers(a: i64, b: i64) -> bool {
        a < b
    }

    #[case]
    fn floats(Float(a): Float, Float(b): Float) -> bool {
        a < b
    }

    #[case]
    fn float_and_integer(Float(a): Float, b: i64) -> bool {
        Number::Float(a).is_less(Number::Integer(b))
    }

    #[case]
    fn integer_and_float(a: i64, Float(b): Float) -> bool {
        Number::Integer(a).is_less(Number::Float(b))
    }

    #[case]
    fn strings(a: Gc<Str>, b: Gc<Str>) -> bool {
        a.order(b) < 0
    }

    #[fallback]
    fn other(&self, operation: Operation, a: Value, b: Value) -> Outcome {
        operation.overload_test(Event::Less, a, b)
    }
}
