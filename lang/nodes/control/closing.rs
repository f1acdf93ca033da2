//! The scope of a to-be-closed variable.

use crate::{nodes::prelude::*, runtime::At};
use trufa_pe::boundary;

#[derive(Debug)]
pub struct Closing<Body> {
    /// Holds the value itself, never a cell.
    pub slot: Slot,
    pub body: Body,
    pub has_value: BranchProfile,
    /// The declaration, which names the variable.
    pub start: Site,
    /// Where the closing method is called. The slot is still live there.
    pub end: Site,
}

#[graph]
impl<Body: Statement> Statement for Closing<Body> {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        if frame.get(self.slot).is_truthy() {
            self.has_value.enter();
            check(self.start.at(frame), frame.get(self.slot))?;
        }
        let outcome = match self.body.execute(frame) {
            Ok(Flow::Next) if self.end.step(frame).is_err() => Err(Unwind),
            outcome => outcome,
        };
        if !self.has_value.was_entered() || !frame.get(self.slot).is_truthy() {
            return outcome;
        }
        let (at, value) = (self.end.at(frame), frame.get(self.slot));
        match outcome {
            Ok(Flow::Return(results)) => Ok(Flow::Return(close(at, value, results)?)),
            Ok(Flow::Returned(results)) => Ok(Flow::Returned(close(at, value, results)?)),
            Ok(flow) => {
                close(at, value, Results::NONE)?;
                Ok(flow)
            }
            Err(Unwind) => Err(close_while_unwinding(at, value)),
        }
    }
}

#[boundary(runs_guest)]
fn check(at: At, value: Value) -> Outcome<()> {
    if !at.vm.metamethod(value, Event::Close).is_nil() {
        return Ok(());
    }
    let name = at.site().and_then(|site| site.callee_name()).map(|name| name.text).unwrap_or_default();
    Err(at.raise(format_args!("variable '{}' got a non-closable value", String::from_utf8_lossy(&name))))
}

#[boundary(runs_guest)]
fn close(at: At, value: Value, results: Results) -> Outcome<Results> {
    at.keeping_results(results, |at| call_method(at, value, Value::NIL))
}

#[boundary(runs_guest)]
fn close_while_unwinding(at: At, value: Value) -> Unwind {
    at.interrupt_unwinding(|at, error| call_method(at, value, error))
}

fn call_method(at: At, value: Value, error: Value) -> Outcome<()> {
    at.call(at.vm.metamethod(value, Event::Close), &mut [value, error]).map(drop)
}
