use super::prelude::*;
use trufa_pe::is_constant;

/// `a // b`, rounding toward minus infinity.
#[derive(Debug, Default)]
pub struct FloorDivide;

#[specialize(Operator)]
impl FloorDivide {
    #[case(when = b > 0)]
    fn by_positive(a: i64, b: i64) -> i64 {
        let sign = a >> 63;
        let magnitude =
            if is_constant(b) && b & (b - 1) != 0 { (a ^ sign) / b } else { ((a ^ sign) as u64 / b as u64) as i64 };
        magnitude ^ sign
    }

    #[case(when = b < 0)]
    fn by_negative(a: i64, b: i64) -> i64 {
        if b == -1 { -a } else { a / b - (a > 0 && a % b != 0) as i64 }
    }

    #[case]
    fn floats(a: f64, b: f64) -> f64 {
        (a / b).floor()
    }

    #[fallback]
    fn other(&self, operation: Operation, a: Value, b: Value) -> Outcome {
        if a.is_number() && b.is_number() {
            return operation.complain("attempt to divide by zero");
        }
        operation.overload(Event::FloorDivide, a, b)
    }
}
