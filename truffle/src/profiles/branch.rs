//! A branch that has never been taken is a deoptimization.

use crate::counting::Counter;
use std::fmt::{Debug, Formatter, Result};
use trufa_pe::{Final, deoptimize, graph, weigh};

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

/// How often a condition has gone each way. Compiled code weighs its blocks by that.
#[derive(Default)]
pub struct ConditionProfile {
    holds: Counter,
    fails: Counter,
}

#[graph]
impl ConditionProfile {
    /// Gives the condition back.
    #[inline(always)]
    pub fn profile(&self, condition: bool) -> bool {
        if condition {
            take(&self.holds);
            true
        } else {
            take(&self.fails);
            false
        }
    }
}

#[graph]
#[inline(always)]
fn take(side: &Counter) {
    if side.snapshot() == 0 {
        deoptimize();
    }
    weigh(side.snapshot());
    side.add(1);
}

impl ConditionProfile {
    /// The share of the tests in which the condition has held, if there have been any.
    pub fn probability(&self) -> Option<f64> {
        let total = self.holds.get() + self.fails.get();
        (total > 0).then(|| self.holds.get() as f64 / total as f64)
    }
}

impl Debug for BranchProfile {
    fn fmt(&self, formatter: &mut Formatter) -> Result {
        formatter.write_str(if self.0.get() { "entered" } else { "never" })
    }
}

impl Debug for ConditionProfile {
    fn fmt(&self, formatter: &mut Formatter) -> Result {
        write!(formatter, "{} true, {} false", self.holds.get(), self.fails.get())
    }
}
