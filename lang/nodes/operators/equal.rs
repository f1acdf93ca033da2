use super::prelude::*;
use crate::values::{Float, Number, Str, Tag};

/// `a == b`.
#[derive(Debug, Default)]
pub struct Equal;

#[specialize(Operator)]
impl Equal {
    #[case]
    fn integers(a: i64, b: i64) -> bool {
        a == b
    }

    #[case(when = a.tag() != b.tag() && !(b.is_number() && a.is_number()))]
    fn different_types(a: Value, b: Value) -> bool {
        a.is_identical(b)
    }

    #[case(when = a.tag() == b.tag() && (a.tag() as u64) < Tag::Integer as u64)]
    fn nils_or_booleans(a: Value, b: Value) -> bool {
        a.is_identical(b)
    }

    #[case]
    fn strings(a: Gc<Str>, b: Gc<Str>) -> bool {
        a.equals(b)
    }

    #[case]
    fn floats(Float(a): Float, Float(b): Float) -> bool {
        a == b
    }

    #[case(when = is_mixed(a, b))]
    fn mixed(a: Number, b: Number) -> bool {
        a.equals(b)
    }

    /// Two objects of one type.
    #[fallback]
    fn other(&self, operation: Operation, a: Value, b: Value) -> Outcome {
        if a.bits() == b.bits() {
            return Ok(Value::TRUE);
        }
        if operation.frame.context().has_no_equality.holds() || (a.tag() != Tag::Table && a.tag() != Tag::Userdata) {
            return Ok(Value::FALSE);
        }
        Ok(Value::boolean(operation.try_overload(Event::Equal, a, b)?.unwrap_or(Value::FALSE).is_truthy()))
    }
}

#[graph]
#[inline(always)]
fn is_mixed(a: Number, b: Number) -> bool {
    matches!((a, b), (Number::Integer(_), Number::Float(_)) | (Number::Float(_), Number::Integer(_)))
}
