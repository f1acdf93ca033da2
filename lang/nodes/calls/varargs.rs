//! `...`. The values stay where the caller put them.

use crate::nodes::prelude::*;
use trufa_truffle::ValueProfile;

#[derive(Debug)]
pub struct Varargs {
    /// How many arguments have names.
    pub parameters: usize,
    pub count: ValueProfile,
}

#[graph]
impl Expression for Varargs {
    fn evaluate(&self, frame: Frame) -> Outcome {
        Ok(frame.arguments().get(self.parameters).unwrap_or(Value::NIL))
    }
}

#[graph]
impl Multiple for Varargs {
    #[inline(always)]
    fn expand(&self, frame: Frame) -> Outcome<Results> {
        self.count.profile(frame.arguments().count());
        Ok(Results::of_arguments(frame.context(), frame.arguments().skip(self.parameters)))
    }
}
