//! Where hooks see a new line in the middle of an expression. An expression on one line has none of these.

use crate::nodes::prelude::*;

/// The line is that of the expression's own first operation.
#[derive(Debug)]
pub struct StepBefore {
    pub site: Site,
    pub value: Operand,
}

#[graph]
impl Expression for StepBefore {
    fn evaluate(&self, frame: Frame) -> Outcome {
        self.site.step(frame)?;
        self.value.evaluate(frame)
    }
}

/// The line is that of the operation whose last operand this is.
#[derive(Debug)]
pub struct StepAfter {
    pub value: Operand,
    pub site: Site,
}

#[graph]
impl Expression for StepAfter {
    fn evaluate(&self, frame: Frame) -> Outcome {
        Ok(self.site.step_holding(frame, Results::one(self.value.evaluate(frame)?))?.first)
    }
}

/// The same, for an operand with any number of values.
#[derive(Debug)]
pub struct StepAfterAll {
    pub values: Box<dyn Multiple>,
    pub site: Site,
}

#[graph]
impl Multiple for StepAfterAll {
    #[inline(always)]
    fn expand(&self, frame: Frame) -> Outcome<Results> {
        self.site.step_holding(frame, self.values.expand(frame)?)
    }
}
