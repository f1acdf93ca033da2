use super::prelude::*;

/// `a / b`, which is always a float.
#[derive(Debug, Default)]
pub struct Divide;

#[specialize(Operator)]
impl Divide {
    #[case]
    fn integers(a: i64, b: i64) -> f64 {
        a as f64 / b as f64
    }

    #[case]
    fn floats(a: f64, b: f64) -> f64 {
        a / b
    }

    #[fallback]
    fn other(&self, operation: Operation, a: Value, b: Value) -> Outcome {
        operation.overload(Event::Divide, a, b)
    }
}
