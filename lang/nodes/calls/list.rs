//! A list of expressions, whose last may have any number of values.

use crate::{nodes::prelude::*, runtime::Arguments};
use trufa_pe::{Flat, in_interpreter, is_constant};
use trufa_truffle::ValueProfile;

/// Compiled code pads a list of unknown length to so many values, which covers most and is quick to copy.
const LONGEST_PADDED: usize = 3;

/// The values go to consecutive slots, from `first` on.
#[derive(Debug)]
pub struct List {
    pub first: Slot,
    pub fixed: Box<[Operand]>,
    rest: Option<Rest>,
}

#[derive(Debug)]
struct Rest {
    node: Box<dyn Multiple>,
    count: ValueProfile,
}

/// Where the values of a list are.
#[derive(Clone, Copy, Flat)]
pub enum Evaluated {
    /// In so many slots.
    InFrame(#[flat(discriminant)] usize),
    /// The fixed ones in their slots, and then these, which are too many for the frame or of no constant number.
    Spilled(Results),
}

impl List {
    pub fn new(first: Slot, fixed: Vec<Operand>, rest: Option<Box<dyn Multiple>>) -> List {
        List { first, fixed: fixed.into(), rest: rest.map(|node| Rest { node, count: ValueProfile::default() }) }
    }
}

#[graph]
impl List {
    #[explode]
    #[inline(always)]
    fn evaluate_fixed(&self, frame: Frame) -> Outcome<()> {
        for (index, operand) in self.fixed.iter().enumerate() {
            frame.set(self.first.plus(index), operand.evaluate(frame)?);
        }
        Ok(())
    }

    /// In compiled code, a count of slots is a constant.
    #[inline(always)]
    pub fn evaluate(&self, frame: Frame) -> Outcome<Evaluated> {
        self.evaluate_fixed(frame)?;
        let Some(rest) = self.rest.as_ref() else { return Ok(Evaluated::InFrame(self.fixed.len())) };
        let results = rest.node.expand(frame)?;
        // The count stays in a `Results`, which keeps paths with different constant counts apart.
        let results = Results { first: results.first, count: rest.count.profile(results.count) };
        if !(in_interpreter() || is_constant(results.count)) || results.count > Site::SPARE_SLOTS {
            return Ok(Evaluated::Spilled(results));
        }
        spread(frame, results, self.first.plus(self.fixed.len()), results.count);
        Ok(Evaluated::InFrame(self.fixed.len() + results.count))
    }

    /// For a callee, which needs no constant count. A short list of any length then stays in the frame.
    #[inline(always)]
    pub fn evaluate_arguments(&self, frame: Frame) -> Outcome<Evaluated> {
        match self.evaluate(frame)? {
            Evaluated::Spilled(results) if !in_interpreter() && results.count <= LONGEST_PADDED => {
                spread(frame, results, self.first.plus(self.fixed.len()), LONGEST_PADDED);
                Ok(Evaluated::InFrame(self.fixed.len() + results.count))
            }
            evaluated => Ok(evaluated),
        }
    }

    /// The slots from `start` on to the last fixed value, followed by the spilled values.
    #[inline(always)]
    pub fn gather(&self, frame: Frame, start: Slot, spilled: Results) -> Results {
        let front: Arguments = frame.outgoing(start, (self.first.0 - start.0) as usize + self.fixed.len());
        if front.count() == 0 { spilled } else { spilled.after(frame.context(), front) }
    }

    /// Fills exactly so many slots, dropping values or adding nils.
    #[inline(always)]
    pub fn adjust(&self, frame: Frame, count: usize) -> Outcome<()> {
        self.evaluate_fixed(frame)?;
        let results = match self.rest.as_ref() {
            Some(rest) => rest.node.expand(frame)?,
            None => Results::NONE,
        };
        if count > self.fixed.len() {
            spread(frame, results, self.first.plus(self.fixed.len()), count - self.fixed.len());
        }
        frame.release(self.first.plus(count));
        Ok(())
    }
}

/// Writes so many values of a list to slots.
#[graph]
#[explode]
#[inline(always)]
pub fn spread(frame: Frame, results: Results, first: Slot, count: usize) {
    for index in 0..count {
        frame.set(first.plus(index), results.get(frame.context(), index));
    }
}
