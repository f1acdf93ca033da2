//! Writing frame slots.

use crate::nodes::{calls::List, prelude::*};

/// `local x = value`, `x = value`, or a temporary.
#[derive(Debug)]
pub struct SetLocal {
    pub slot: Slot,
    pub value: Operand,
}

#[graph]
impl SetLocal {
    #[inline(always)]
    pub fn assign(&self, frame: Frame) -> Outcome<()> {
        frame.set(self.slot, self.value.evaluate(frame)?);
        Ok(())
    }
}

#[graph]
impl Statement for SetLocal {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        self.assign(frame)?;
        Ok(Flow::Next)
    }
}

/// Adjusts a list to so many slots, starting with the list's own first.
#[derive(Debug)]
pub struct SetLocals {
    pub values: List,
    pub count: usize,
}

#[graph]
impl Statement for SetLocals {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        self.values.adjust(frame, self.count)?;
        Ok(Flow::Next)
    }
}

/// Steps that work on temporaries, from `first` on. It is what a long chain or constructor, or a multiple assignment,
/// is broken into. As an expression, its value is the first temporary.
#[derive(Debug)]
pub struct Sequence {
    pub steps: Box<[Box<dyn Statement>]>,
    pub first: Slot,
}

#[graph]
impl Sequence {
    #[explode]
    fn run(&self, frame: Frame) -> Outcome<()> {
        for step in &self.steps {
            step.execute(frame)?;
        }
        Ok(())
    }
}

#[graph]
impl Expression for Sequence {
    fn evaluate(&self, frame: Frame) -> Outcome {
        self.run(frame)?;
        let value = frame.get(self.first);
        frame.release(self.first);
        Ok(value)
    }
}

#[graph]
impl Statement for Sequence {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        self.run(frame)?;
        frame.release(self.first);
        Ok(Flow::Next)
    }
}
