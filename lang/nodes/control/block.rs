//! A run of statements.

use crate::nodes::{prelude::*, variables::SetLocal};
use std::any::Any;

/// The slots from `first` on are its own.
#[derive(Debug, Default)]
pub struct Block {
    pub steps: Box<[Step]>,
    pub first: Option<Slot>,
}

/// A statement, and where hooks see it start. It has one of the two kinds of statement.
#[derive(Debug)]
pub struct Step {
    site: Site,
    /// The commonest kind is held as it is, which spares the interpreter a call.
    assignment: Option<SetLocal>,
    other: Option<Box<dyn Statement>>,
}

impl Step {
    pub fn new(site: Site, statement: Box<dyn Statement>) -> Step {
        if (&*statement as &dyn Any).is::<SetLocal>() {
            Step { site, assignment: (statement as Box<dyn Any>).downcast().ok().map(|boxed| *boxed), other: None }
        } else {
            Step { site, assignment: None, other: Some(statement) }
        }
    }
}

impl Block {
    /// Takes off its last statement if that is an `S`, unless slots of the block's own end there.
    pub fn take_last<S: Statement>(&mut self) -> Option<(Site, S)> {
        let is_it = |step: &mut Step| step.other.as_deref().is_some_and(|last| (last as &dyn Any).is::<S>());
        let mut steps = std::mem::take(&mut self.steps).into_vec();
        let last = steps.pop_if(|step| self.first.is_none() && is_it(step));
        self.steps = steps.into();
        last.and_then(|Step { site, other, .. }| Some((site, *(other? as Box<dyn Any>).downcast().ok()?)))
    }
}

#[graph]
impl Block {
    #[explode]
    #[inline(always)]
    pub fn run(&self, frame: Frame) -> Outcome<Flow> {
        for step in &self.steps {
            step.site.step(frame)?;
            if let Some(statement) = step.other.as_ref() {
                match statement.execute(frame) {
                    Ok(Flow::Next) => {}
                    other => return other,
                }
            } else if let Some(assignment) = step.assignment.as_ref() {
                assignment.assign(frame)?;
            }
        }
        if !trufa_pe::in_interpreter()
            && let Some(first) = self.first
        {
            frame.release(first);
        }
        Ok(Flow::Next)
    }
}

#[graph]
impl Statement for Block {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        self.run(frame)
    }
}

/// `break`, or `goto` a label.
#[derive(Debug)]
pub struct Jump(pub Option<crate::nodes::Label>);

#[graph]
impl Statement for Jump {
    #[inline(always)]
    fn execute(&self, _frame: Frame) -> Outcome<Flow> {
        Ok(match self.0 {
            Some(label) => Flow::Goto(label),
            None => Flow::Break,
        })
    }
}
