//! The functions of floats, with those that 5.3 deprecated.

use crate::{library::prelude::*, nodes::operators::general_power};
use std::f64::consts::PI;

/// Adds functions of one float that the system's mathematical library computes.
macro_rules! unary {
    ($math:expr, $($name:literal: $method:ident),*) => {$({
        #[boundary(pure)]
        fn compute(float: f64) -> f64 {
            float.$method()
        }

        #[graph]
        fn apply(call: Call) -> Outcome<Results> {
            one(compute(call.float(1)?))
        }

        intrinsics!($math, $name: apply);
    })*};
}

pub fn open(math: Module) {
    unary!(math, "sin": sin, "cos": cos, "tan": tan, "asin": asin, "acos": acos, "exp": exp);
    unary!(math, "sinh": sinh, "cosh": cosh, "tanh": tanh, "log10": log10);
    intrinsics!(math, "sqrt": square_root, "atan": arc_tangent, "log": logarithm, "deg": degrees, "rad": radians);
    intrinsics!(math, "pow": power, "frexp": decompose, "ldexp": compose);
    math.set("atan2", math.table.named(math.vm, "atan"));
}

#[graph]
#[inline(always)]
fn one(float: f64) -> Outcome<Results> {
    Ok(Results::one(Value::float(float)))
}

#[graph]
fn square_root(call: Call) -> Outcome<Results> {
    one(call.float(1)?.sqrt())
}

#[graph]
fn degrees(call: Call) -> Outcome<Results> {
    one(call.float(1)? * (180.0 / PI))
}

#[graph]
fn radians(call: Call) -> Outcome<Results> {
    one(call.float(1)? * (PI / 180.0))
}

#[graph]
fn power(call: Call) -> Outcome<Results> {
    one(general_power(call.float(1)?, call.float(2)?))
}

#[graph]
fn arc_tangent(call: Call) -> Outcome<Results> {
    one(angle(call.float(1)?, if call.get(2).is_nil() { 1.0 } else { call.float(2)? }))
}

#[boundary(pure)]
fn angle(y: f64, x: f64) -> f64 {
    y.atan2(x)
}

#[graph]
fn logarithm(call: Call) -> Outcome<Results> {
    let float = call.float(1)?;
    one(if call.get(2).is_nil() { natural_logarithm(float) } else { logarithm_in(float, call.float(2)?) })
}

#[boundary(pure)]
fn natural_logarithm(float: f64) -> f64 {
    float.ln()
}

/// The powers of the two usual bases have exact logarithms.
#[boundary(pure)]
fn logarithm_in(float: f64, base: f64) -> f64 {
    match base {
        2.0 => float.log2(),
        10.0 => float.log10(),
        _ => float.ln() / base.ln(),
    }
}

#[graph]
fn decompose(call: Call) -> Outcome<Results> {
    let (fraction, exponent) = fraction_and_exponent(call.float(1)?);
    Ok(Results::two(call.vm, Value::float(fraction), Value::integer(exponent)))
}

/// The exponent is cut to C's `int`, as in the reference.
#[graph]
fn compose(call: Call) -> Outcome<Results> {
    one(scale(call.float(1)?, call.integer(2)? as i32 as i64))
}

const FRACTION_BITS: i64 = f64::MANTISSA_DIGITS as i64 - 1;
const EXPONENT_MASK: u64 = f64::INFINITY.to_bits();
/// The exponents of normal floats, for a fraction from a half up to one.
const LEAST_EXPONENT: i64 = f64::MIN_EXP as i64;
const GREATEST_EXPONENT: i64 = f64::MAX_EXP as i64;

/// The fraction's magnitude is from a half up to one, unless the float is zero or not finite.
#[boundary(pure)]
fn fraction_and_exponent(float: f64) -> (f64, i64) {
    if float == 0.0 || !float.is_finite() {
        return (float, 0);
    }
    let shift = if float.is_normal() { 0 } else { FRACTION_BITS };
    let bits = (float * (1_u64 << shift) as f64).to_bits();
    let exponent = ((bits & EXPONENT_MASK) >> FRACTION_BITS) as i64 + LEAST_EXPONENT - 1;
    (with_exponent(f64::from_bits(bits), 0), exponent - shift)
}

/// `float * 2^shift`, rounded once.
#[boundary(pure)]
fn scale(float: f64, shift: i64) -> f64 {
    match fraction_and_exponent(float).1 + shift {
        _ if float == 0.0 || !float.is_finite() => float,
        exponent if exponent > GREATEST_EXPONENT => f64::INFINITY.copysign(float),
        exponent if exponent >= LEAST_EXPONENT => with_exponent(fraction_and_exponent(float).0, exponent),
        exponent => {
            let rest = (exponent - LEAST_EXPONENT + 1).max(LEAST_EXPONENT);
            with_exponent(fraction_and_exponent(float).0, LEAST_EXPONENT) * with_exponent(1.0, rest)
        }
    }
}

fn with_exponent(normal: f64, exponent: i64) -> f64 {
    f64::from_bits(normal.to_bits() & !EXPONENT_MASK | ((exponent - LEAST_EXPONENT + 1) as u64) << FRACTION_BITS)
}
