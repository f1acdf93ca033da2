//! Conversions and exact comparisons between integers and floats.

use super::Value;
use crate::text::numeral;
use trufa_pe::{Flat, graph};
use trufa_truffle::Narrow;

/// 2^63, the first float above every integer.
const INTEGER_LIMIT: f64 = 9_223_372_036_854_775_808.0;
/// Integers up to this magnitude are floats exactly.
const LARGEST_EXACT: u64 = 1 << 53;

#[derive(Clone, Copy, Debug, Flat)]
pub enum Number {
    Integer(i64),
    Float(f64),
}

/// As the operand of a case: a float, and no integer in its place.
#[derive(Clone, Copy, Flat)]
pub struct Float(pub f64);

/// As the operand of a case: a number with an integer's value.
#[derive(Clone, Copy, Flat)]
pub struct Integral(pub i64);

/// The integer with exactly this value.
#[graph]
#[inline(always)]
pub fn float_to_integer(float: f64) -> Option<i64> {
    let integer = float as i64;
    if integer as f64 == float && float < INTEGER_LIMIT { Some(integer) } else { None }
}

#[graph]
impl Number {
    #[inline(always)]
    pub fn to_value(self) -> Value {
        match self {
            Number::Integer(integer) => Value::integer(integer),
            Number::Float(float) => Value::float(float),
        }
    }

    #[inline(always)]
    pub fn to_float(self) -> f64 {
        match self {
            Number::Integer(integer) => integer as f64,
            Number::Float(float) => float,
        }
    }

    #[inline(always)]
    pub fn to_integer(self) -> Option<i64> {
        match self {
            Number::Integer(integer) => Some(integer),
            Number::Float(float) => float_to_integer(float),
        }
    }

    #[inline(always)]
    pub fn equals(self, other: Number) -> bool {
        match (self, other) {
            (Number::Integer(a), Number::Integer(b)) => a == b,
            _ if self.is_exact() && other.is_exact() => self.to_float() == other.to_float(),
            _ => compare_mixed(self, other) == Order::Equal,
        }
    }

    #[inline(always)]
    pub fn is_less(self, other: Number) -> bool {
        match (self, other) {
            (Number::Integer(a), Number::Integer(b)) => a < b,
            _ if self.is_exact() && other.is_exact() => self.to_float() < other.to_float(),
            _ => compare_mixed(self, other) == Order::Less,
        }
    }

    #[inline(always)]
    pub fn is_less_or_equal(self, other: Number) -> bool {
        match (self, other) {
            (Number::Integer(a), Number::Integer(b)) => a <= b,
            _ if self.is_exact() && other.is_exact() => self.to_float() <= other.to_float(),
            _ => compare_mixed(self, other) != Order::Other,
        }
    }

    #[inline(always)]
    fn is_exact(self) -> bool {
        match self {
            Number::Integer(integer) => integer as u64 + LARGEST_EXACT <= 2 * LARGEST_EXACT,
            Number::Float(_) => true,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Flat)]
enum Order {
    Less,
    Equal,
    /// Greater, or unordered.
    Other,
}

/// For a float and an integer that no float equals closely. A float of that size has no fraction, so truncating it
/// changes no answer.
#[trufa_pe::boundary(pure, cold)]
fn compare_mixed(a: Number, b: Number) -> Order {
    let wide = |number| match number {
        Number::Integer(integer) => Some(i128::from(integer)),
        Number::Float(float) => (!float.is_nan()).then_some(float as i128),
    };
    match wide(a).zip(wide(b)) {
        Some((a, b)) if a < b => Order::Less,
        Some((a, b)) if a == b => Order::Equal,
        _ => Order::Other,
    }
}

#[graph]
impl Value {
    #[inline(always)]
    pub fn as_number(self) -> Option<Number> {
        if let Some(integer) = self.as_integer() {
            return Some(Number::Integer(integer));
        }
        Some(Number::Float(self.as_float()?))
    }

    /// The number, or the one that a string spells.
    #[inline(always)]
    pub fn to_number(self) -> Option<Number> {
        if let Some(number) = self.as_number() {
            return Some(number);
        }
        parse(self.as_string()?)
    }
}

#[trufa_pe::boundary(pure)]
fn parse(text: crate::heap::Gc<super::Str>) -> Option<Number> {
    numeral::parse(text.bytes()).map(Number::from)
}

impl Number {
    /// As `tostring` writes it.
    pub fn write(self, out: &mut Vec<u8>) {
        match self {
            Number::Integer(integer) => numeral::write_integer(out, integer),
            Number::Float(float) => numeral::write_float(out, float),
        }
    }
}

impl From<numeral::Number> for Number {
    fn from(number: numeral::Number) -> Number {
        match number {
            numeral::Number::Integer(integer) => Number::Integer(integer),
            numeral::Number::Float(float) => Number::Float(float),
        }
    }
}

#[graph]
impl Narrow<Value> for i64 {
    #[inline(always)]
    fn exact(value: Value) -> Option<i64> {
        value.as_integer()
    }
}

#[graph]
impl Narrow<Value> for f64 {
    const CONVERTS: bool = true;

    #[inline(always)]
    fn exact(value: Value) -> Option<f64> {
        value.as_float()
    }

    #[inline(always)]
    fn converted(value: Value) -> Option<f64> {
        Some(value.as_integer()? as f64)
    }
}

#[graph]
impl Narrow<Value> for Float {
    #[inline(always)]
    fn exact(value: Value) -> Option<Float> {
        Some(Float(value.as_float()?))
    }
}

#[graph]
impl Narrow<Value> for Number {
    #[inline(always)]
    fn exact(value: Value) -> Option<Number> {
        value.as_number()
    }
}

#[graph]
impl Narrow<Value> for Integral {
    #[inline(always)]
    fn exact(value: Value) -> Option<Integral> {
        Some(Integral(value.as_number()?.to_integer()?))
    }
}
