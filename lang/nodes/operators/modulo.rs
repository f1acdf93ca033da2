use super::prelude::*;
use crate::values::float_to_integer;
use trufa_pe::is_constant;

/// `a % b`, which has the sign of `b`.
#[derive(Debug, Default)]
pub struct Modulo;

#[specialize(Operator)]
impl Modulo {
    #[case(when = b > 0)]
    fn by_positive(a: i64, b: i64) -> i64 {
        if is_constant(b) && b & (b - 1) == 0 {
            return a & (b - 1);
        }
        let remainder = a % b;
        remainder + (b & remainder >> 63)
    }

    #[case(when = b < 0)]
    fn by_negative(a: i64, b: i64) -> i64 {
        let remainder = if b == -1 { 0 } else { a % b };
        if remainder > 0 { remainder + b } else { remainder }
    }

    /// Whole numbers, as in `x % 2^32`, leave the same remainder as integers, whose division is much faster.
    #[case]
    fn floats(a: f64, b: f64) -> f64 {
        if let (Some(a), Some(b)) = (float_to_integer(a), float_to_integer(b))
            && a > 0
            && b > 0
        {
            return (a % b) as f64;
        }
        let remainder = a % b;
        if (remainder > 0.0 && b < 0.0) || (remainder < 0.0 && b > 0.0) { remainder + b } else { remainder }
    }

    #[fallback]
    fn other(&self, operation: Operation, a: Value, b: Value) -> Outcome {
        if a.is_number() && b.is_number() {
            return operation.complain("attempt to perform 'n%0'");
        }
        operation.overload(Event::Modulo, a, b)
    }
}
