use super::prelude::*;

/// `a + b`. Integers wrap around.
#[derive(Debug, Default)]
pub struct Add;

#[specialize(Operator)]
impl Add {
    #[case]
    fn integers(a: i64, b: i64) -> i64 {
        a + b
    }

    #[case]
    fn floats(a: f64, b: f64) -> f64 {
        a + b
    }

    #[fallback]
    fn other(&self, operation: Operation, a: Value, b: Value) -> Outcome {
        operation.overload(Event::Add, a, b)
    }
}
