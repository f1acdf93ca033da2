//! A word that has always been the same is a constant.

use std::fmt::{Debug, Formatter, Result};
use trufa_pe::{Final, Flat, deoptimize, graph, in_interpreter, is_constant};

#[derive(Clone, Copy, Default, PartialEq, Flat)]
enum Seen {
    #[default]
    Nothing,
    One,
    Several,
}

/// Whether a count or an index has had only one value.
#[derive(Default)]
pub struct ValueProfile {
    seen: Final<Seen>,
    value: Final<usize>,
}

#[graph]
impl ValueProfile {
    /// Gives the value back. In compiled code it is a constant, unless it has varied.
    #[inline(always)]
    pub fn profile(&self, value: usize) -> usize {
        if !in_interpreter() && is_constant(value) {
            return value;
        }
        match self.seen.get() {
            Seen::Several => return value,
            Seen::One if value == self.value.get() => return self.value.get(),
            _ => deoptimize(),
        }
        self.seen.set(if self.seen.get() == Seen::Nothing { Seen::One } else { Seen::Several });
        self.value.set(value);
        value
    }
}

impl Debug for ValueProfile {
    fn fmt(&self, formatter: &mut Formatter) -> Result {
        match self.seen.get() {
            Seen::Nothing => formatter.write_str("never"),
            Seen::One => write!(formatter, "always {}", self.value.get()),
            Seen::Several => formatter.write_str("varies"),
        }
    }
}
