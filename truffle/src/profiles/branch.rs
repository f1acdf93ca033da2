//! A branch that has never been taken is a deoptimization.

use std::fmt::{Debug, Formatter, Result};
use trufa_pe::{Final, deoptimize, graph};

/// Whether a branch has ever been entered.
#[derive(Default)]
pub struct BranchProfile(Final<bool>);

#[graph]
impl BranchProfile {
    /// Call it first thing in the branch.
    #[inline(always)]
    pub fn enter(&self) {
        if !self.0.get() {
            deoptimize();
            self.0.set(true);
        }
    }

    /// Whether it has been entered so far. That is a constant in compiled code.
    #[inline(always)]
    pub fn was_entered(&self) -> bool {
        self.0.get()
    }
}

/// Which ways a condition has gone.
#[derive(Default)]
pub struct ConditionProfile {
    holds: BranchProfile,
    fails: BranchProfile,
}

#[graph]
impl ConditionProfile {
    /// Gives the condition back.
    #[inline(always)]
    pub fn profile(&self, condition: bool) -> bool {
        if condition {
            self.holds.enter();
            true
        } else {
            self.fails.enter();
            false
        }
    }
}

impl Debug for BranchProfile {
    fn fmt(&self, formatter: &mut Formatter) -> Result {
        formatter.write_str(if self.0.get() { "entered" } else { "never" })
    }
}

impl Debug for ConditionProfile {
    fn fmt(&self, formatter: &mut Formatter) -> Result {
        write!(formatter, "true {:?}, false {:?}", self.holds, self.fails)
    }
}
