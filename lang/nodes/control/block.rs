//! A run of statements.

use crate::nodes::prelude::*;

/// The slots from `first` on are its own.
#[derive(Debug, Default)]
pub struct Block {
    pub steps: Box<[Step]>,
    pub first: Option<Slot>,
}

/// A statement, and where hooks see it start.
#[derive(Debug)]
pub struct Step {
    pub site: Site,
    pub statement: Box<dyn Statement>,
}

#[graph]
impl Block {
    #[explode]
    #[inline(always)]
    pub fn run(&self, frame: Frame) -> Outcome<Flow> {
        for step in &self.steps {
            step.site.step(frame)?;
            match step.statement.execute(frame) {
                Ok(Flow::Next) => {}
                other => return other,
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
