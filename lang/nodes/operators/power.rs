use super::prelude::*;

/// `a ^ b`, which is always a float.
#[derive(Debug, Default)]
pub struct Power;

#[specialize(Operator)]
impl Power {
    #[case]
    fn integers(a: i64, b: i64) -> f64 {
        power(a as f64, b as f64)
    }

    #[case]
    fn floats(a: f64, b: f64) -> f64 {
        power(a, b)
    }

    #[fallback]
    fn other(&self, operation: Operation, a: Value, b: Value) -> Outcome {
        operation.overload(Event::Power, a, b)
    }
}

/// Like the reference, it squares by multiplying.
#[graph]
#[inline(always)]
fn power(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 { base * base } else { general_power(base, exponent) }
}

#[trufa_pe::boundary(pure)]
pub fn general_power(base: f64, exponent: f64) -> f64 {
    base.powf(exponent)
}
