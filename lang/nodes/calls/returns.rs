//! `return`, other than a tail call.

use super::{List, list::Evaluated};
use crate::nodes::prelude::*;

/// Where hooks see a `return`, with its locals still in scope.
#[derive(Debug)]
pub struct Departure(pub Site);

#[graph]
impl Departure {
    #[inline(always)]
    fn depart(&self, frame: Frame, results: Results) -> Outcome<Flow> {
        if frame.context().is_unwatched() { Ok(Flow::Return(results)) } else { self.call_hooks(frame, results) }
    }

    /// If a to-be-closed variable has a value, the return hook has to wait until it is closed.
    #[explode]
    #[inline(never)]
    fn call_hooks(&self, frame: Frame, results: Results) -> Outcome<Flow> {
        let results = self.0.step_holding(frame, results)?;
        for slot in &self.0.closing {
            if frame.get(*slot).is_truthy() {
                return Ok(Flow::Return(results));
            }
        }
        Ok(Flow::Returned(self.0.leave(frame, results)?))
    }
}

/// `return value`.
#[derive(Debug)]
pub struct ReturnOne(pub Operand, pub Departure);

#[graph]
impl Statement for ReturnOne {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        self.1.depart(frame, Results::one(self.0.evaluate(frame)?))
    }
}

/// `return` with any other list.
#[derive(Debug)]
pub struct Return(pub List, pub Departure);

#[graph]
impl Statement for Return {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        let results = match self.0.evaluate(frame)? {
            Evaluated::InFrame(count) => collect(frame, self.0.first, count),
            Evaluated::Spilled(rest) => self.0.gather(frame, self.0.first, rest),
        };
        self.1.depart(frame, results)
    }
}

#[graph]
#[explode]
#[inline(always)]
fn collect(frame: Frame, first: Slot, count: usize) -> Results {
    let mut results = Results::NONE;
    for index in 0..count {
        results = results.and(frame.context(), frame.get(first.plus(index)));
    }
    results
}
