//! `and`, `or` and `not`.

use crate::nodes::prelude::*;

/// `a and b`, or `a or b`.
#[derive(Debug)]
pub struct Logical {
    pub left: Operand,
    pub right: Operand,
    /// The truth of the left operand that makes it the result.
    pub stops_at: bool,
    pub profile: ConditionProfile,
}

#[graph]
impl Expression for Logical {
    fn evaluate(&self, frame: Frame) -> Outcome {
        let left = self.left.evaluate(frame)?;
        if self.profile.profile(left.is_truthy()) == self.stops_at { Ok(left) } else { self.right.evaluate(frame) }
    }
}

/// `not a`.
#[derive(Debug)]
pub struct Not(pub Operand);

#[graph]
impl Expression for Not {
    fn evaluate(&self, frame: Frame) -> Outcome {
        Ok(Value::boolean(!self.0.evaluate(frame)?.is_truthy()))
    }
}
