//! `return`, other than a tail call.

use super::{List, list::Evaluated};
use crate::nodes::prelude::*;

/// `return value`.
#[derive(Debug)]
pub struct ReturnOne(pub Operand);

#[graph]
impl Statement for ReturnOne {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        Ok(Flow::Return(Results::one(self.0.evaluate(frame)?)))
    }
}

/// `return` with any other list.
#[derive(Debug)]
pub struct Return(pub List);

#[graph]
impl Statement for Return {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        Ok(Flow::Return(match self.0.evaluate(frame)? {
            Evaluated::InFrame(count) => collect(frame, self.0.first, count),
            Evaluated::Spilled(rest) => self.0.gather(frame, self.0.first, rest),
        }))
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
