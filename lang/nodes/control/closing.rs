//! The scope of a to-be-closed variable.

use crate::{
    nodes::{calls::Metamethod, prelude::*},
    runtime::At,
};
use trufa_pe::boundary;

#[derive(Debug)]
pub struct Closing<Body> {
    /// Holds the value itself, never a cell.
    pub slot: Slot,
    pub body: Body,
    pub has_value: BranchProfile,
    pub method: Lazy<Metamethod>,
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
            if self.method(frame).is_nil() {
                return Err(refuse(self.start.at(frame)));
            }
        }
        let outcome = match self.body.execute(frame) {
            Ok(Flow::Next) if self.end.step(frame).is_err() => Err(Unwind),
            outcome => outcome,
        };
        if !self.has_value.was_entered() || !frame.get(self.slot).is_truthy() {
            return outcome;
        }
        let value = frame.get(self.slot);
        match outcome {
            Ok(Flow::Return(results)) => Ok(Flow::Return(close(self.end.at(frame), value, results)?)),
            Ok(Flow::Returned(results)) => Ok(Flow::Returned(close(self.end.at(frame), value, results)?)),
            Ok(flow) => {
                self.call_method(frame, value)?;
                Ok(flow)
            }
            Err(Unwind) => Err(close_while_unwinding(self.end.at(frame), value)),
        }
    }
}

#[graph]
impl<Body> Closing<Body> {
    fn method(&self, frame: Frame) -> Value {
        self.method.get().find(frame, &self.end, Event::Close, frame.get(self.slot))
    }

    fn call_method(&self, frame: Frame, value: Value) -> Outcome {
        self.method.get().call(frame, &self.end, self.method(frame), value, Value::NIL)
    }
}

#[boundary(runs_guest, cold)]
fn refuse(at: At) -> Unwind {
    let name = at.site().and_then(|site| site.callee_name()).map(|name| name.text).unwrap_or_default();
    at.raise(format_args!("variable '{}' got a non-closable value", String::from_utf8_lossy(&name)))
}

#[boundary(runs_guest)]
fn close(at: At, value: Value, results: Results) -> Outcome<Results> {
    let Ok(_charge) = at.vm.charge(results.count * size_of::<Value>()) else {
        return Err(close_while_unwinding(at, value));
    };
    at.keeping_results(results, |at| call_method(at, value, Value::NIL))
}

#[boundary(runs_guest)]
fn close_while_unwinding(at: At, value: Value) -> Unwind {
    at.interrupt_unwinding(|at, error| call_method(at, value, error))
}

fn call_method(at: At, value: Value, error: Value) -> Outcome<()> {
    at.call(at.vm.metamethod(value, Event::Close), &mut [value, error]).map(drop)
}
