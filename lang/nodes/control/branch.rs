//! `if`.

use super::Block;
use crate::nodes::prelude::*;

/// An expression that decides a branch.
#[derive(Debug)]
pub struct Condition {
    pub value: Operand,
    pub profile: ConditionProfile,
    /// Where hooks see it start.
    pub site: Site,
}

#[graph]
impl Condition {
    #[inline(always)]
    pub fn test(&self, frame: Frame) -> Outcome<bool> {
        self.site.step(frame)?;
        Ok(self.profile.profile(self.value.evaluate(frame)?.is_truthy()))
    }
}

#[derive(Debug)]
pub struct Arm {
    pub condition: Condition,
    pub body: Block,
}

#[derive(Debug)]
pub struct If {
    pub arms: Box<[Arm]>,
    pub otherwise: Block,
}

#[graph]
impl Statement for If {
    #[explode]
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        for arm in &self.arms {
            if arm.condition.test(frame)? {
                return arm.body.run(frame);
            }
        }
        self.otherwise.run(frame)
    }
}
