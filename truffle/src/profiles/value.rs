//! A word that has always been the same is a constant.

use std::fmt::{Debug, Formatter, Result};
use trufa_pe::{Final, deoptimize, graph, in_interpreter, is_constant};

/// No count, index or tag is as large as these two.
const NOTHING: usize = usize::MAX;
const SEVERAL: usize = usize::MAX - 1;

/// Whether a count, an index or a tag has had only one value.
pub struct ValueProfile(Final<usize>);

#[graph]
impl ValueProfile {
    /// Gives the value back. In compiled code it is a constant, unless it has varied.
    #[inline(always)]
    pub fn profile(&self, value: usize) -> usize {
        let seen = self.0.get();
        if (!in_interpreter() && is_constant(value)) || seen == SEVERAL {
            return value;
        }
        if (!in_interpreter() && seen == NOTHING) || value != seen {
            deoptimize();
            self.0.set(if seen == NOTHING { value } else { SEVERAL });
            return value;
        }
        seen
    }

    /// Whether `profile` would learn nothing from this value.
    #[inline(always)]
    pub fn admits(&self, value: usize) -> bool {
        self.0.get() == value || self.0.get() == SEVERAL
    }
}

impl ValueProfile {
    /// The only value that it has had.
    pub fn constant(&self) -> Option<usize> {
        Some(self.0.get()).filter(|seen| ![NOTHING, SEVERAL].contains(seen))
    }
}

impl Default for ValueProfile {
    fn default() -> ValueProfile {
        ValueProfile(Final::new(NOTHING))
    }
}

impl Debug for ValueProfile {
    fn fmt(&self, formatter: &mut Formatter) -> Result {
        match self.0.get() {
            NOTHING => formatter.write_str("never"),
            SEVERAL => formatter.write_str("varies"),
            value => write!(formatter, "always {value}"),
        }
    }
}
