//! `for i = start, limit, step`.
//!
//! Three hidden slots hold the counter, its last value (or the limit, for floats) and the step. The variable is a copy
//! in the next slot.

use super::{Block, Ending, ending};
use crate::{
    nodes::{calls::List, prelude::*, variables::Enclose},
    runtime::{At, Vm},
    values::Number,
};
use trufa_pe::boundary;
use trufa_truffle::Loop;

#[derive(Debug)]
pub struct NumericFor {
    /// The start, the limit and the step.
    pub header: List,
    pub unusual: BranchProfile,
    pub skipped: BranchProfile,
    pub repeat: Loop<Count>,
    pub site: Site,
}

#[derive(Debug)]
pub struct Count {
    pub base: Slot,
    pub captured: Box<[Enclose]>,
    pub body: Block,
    pub floats: BranchProfile,
    pub back_edge: Site,
}

#[graph]
impl Statement for NumericFor {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        self.header.adjust(frame, 3)?;
        let base = self.header.first;
        let (start, limit, step) = (frame.get(base), frame.get(base.plus(1)), frame.get(base.plus(2)));
        let state = match (start.as_integer(), limit.as_integer(), step.as_integer()) {
            (Some(start), Some(limit), Some(step)) if step != 0 => integers(start, limit, step),
            _ => {
                self.unusual.enter();
                prepare(self.site.at(frame), start, limit, step)?
            }
        };
        let Some((counter, last, step)) = state else {
            self.skipped.enter();
            frame.release(base);
            return Ok(Flow::Next);
        };
        frame.set(base, counter);
        frame.set(base.plus(1), last);
        frame.set(base.plus(2), step);
        let flow = self.repeat.run(frame);
        frame.release(base);
        flow
    }
}

#[graph]
impl Count {
    #[inline(always)]
    pub(super) fn iterate(&self, frame: Frame) -> Outcome<Option<Ending>> {
        let counter = frame.get(self.base);
        let is_float = counter.as_integer().is_none();
        if is_float {
            self.floats.enter();
        }
        frame.set(self.base.plus(3), frame.get(self.base));
        Enclose::all(&self.captured, frame);
        if let Some(ending) = ending(self.body.run(frame)) {
            return Ok(Some(ending));
        }
        frame.release(self.base.plus(3));
        let (last, step) = (frame.get(self.base.plus(1)).bits(), frame.get(self.base.plus(2)).bits());
        let next = if is_float {
            let next = f64::from_bits(counter.bits()) + f64::from_bits(step);
            if is_within(next, f64::from_bits(last), f64::from_bits(step)) { Some(Value::float(next)) } else { None }
        } else if counter.bits() != last {
            Some(Value::integer((counter.bits() + step) as i64))
        } else {
            None
        };
        let Some(next) = next else {
            self.back_edge.step(frame)?;
            return Ok(Some(Ok(Flow::Next)));
        };
        self.back_edge.step_back(frame)?;
        frame.set(self.base, next);
        Ok(None)
    }
}

/// The three hidden values, unless the loop is not run at all.
type State = Option<(Value, Value, Value)>;

/// The last value is worked out in advance, so that the counter never overflows.
#[graph]
#[inline(always)]
fn integers(start: i64, limit: i64, step: i64) -> State {
    let last = if step > 0 {
        if start > limit {
            return None;
        }
        if step == 1 { limit } else { limit - ((limit - start) as u64 % step as u64) as i64 }
    } else {
        if start < limit {
            return None;
        }
        if step == -1 { limit } else { limit + ((start - limit) as u64 % -step as u64) as i64 }
    };
    Some((Value::integer(start), Value::integer(last), Value::integer(step)))
}

#[graph]
#[inline(always)]
fn is_within(counter: f64, limit: f64, step: f64) -> bool {
    if step > 0.0 { counter <= limit } else { limit <= counter }
}

#[graph]
#[inline(never)]
fn prepare(at: At, start: Value, limit: Value, step: Value) -> Outcome<State> {
    let counts = start.as_integer().is_some() && step.as_integer().is_some();
    if counts && step.bits() == 0 {
        return Err(at.complain("'for' step is zero"));
    }
    let (limit, step, start) =
        (number(at, limit, "limit")?, number(at, step, "step")?, number(at, start, "initial value")?);
    if counts && let (Number::Integer(start), Number::Integer(step)) = (start, step) {
        let Some(limit) = clip(limit, step) else { return Ok(None) };
        return Ok(integers(start, limit, step));
    }
    let (start, limit, step) = (start.to_float(), limit.to_float(), step.to_float());
    if step == 0.0 {
        return Err(at.complain("'for' step is zero"));
    }
    let is_empty = if step > 0.0 { limit < start } else { start < limit };
    Ok(if is_empty { None } else { Some((Value::float(start), Value::float(limit), Value::float(step))) })
}

/// The last integer that is within a limit, if any is.
#[graph]
fn clip(limit: Number, step: i64) -> Option<i64> {
    let Number::Float(limit) = limit else { return limit.to_integer() };
    let rounded = if step > 0 { limit.floor() } else { limit.ceil() };
    match Number::Float(rounded).to_integer() {
        None if (limit > 0.0) != (step > 0) => None,
        None => Some(if step > 0 { i64::MAX } else { i64::MIN }),
        exact => exact,
    }
}

#[graph]
fn number(at: At, value: Value, what: &'static str) -> Outcome<Number> {
    match value.to_number() {
        Some(number) => Ok(number),
        None => Err(not_a_number(at, value, what)),
    }
}

#[boundary(runs_guest, cold)]
fn not_a_number(at: At, value: Value, what: &'static str) -> Unwind {
    let vm: &Vm = at.vm;
    at.raise(format_args!("bad 'for' {what} (number expected, got {})", vm.type_in_message(value)))
}
