//! What the system still has to give, as under `ulimit -v`.
//!
//! An allocation that the system refuses would end the process, so the heap asks ahead of need. Once memory is scarce,
//! the answer acts as a [memory limit](super::limit).

use super::blocks;
use std::cell::Cell;

/// A smaller heap does not ask.
const FIRST_QUESTION_BYTES: usize = 4 << 20;
/// Between two questions the heap grows by a quarter, and then a table that is all of it may double.
const PLENTY_PER_BYTE: usize = 4;
/// Left for what no limit counts, such as the collector's lists and the compiler. So is a share of the heap's size.
const RESERVE_BYTES: usize = 16 << 20;
const BYTES_PER_RESERVED: usize = 16;

pub struct Supply {
    /// The most that the heap may hold, unless there is plenty.
    pub ceiling: Cell<Option<usize>>,
    /// The size of the heap at which to ask again.
    pub due: Cell<usize>,
}

impl Supply {
    /// Asks the system, for a heap that holds so many bytes.
    pub fn ask(&self, held: usize) {
        self.due.set(FIRST_QUESTION_BYTES.max(held + held / 4));
        let plenty = PLENTY_PER_BYTE * (held + RESERVE_BYTES);
        self.ceiling.set((!blocks::can_map(plenty)).then(|| {
            let share = held / BYTES_PER_RESERVED;
            let bits = (RESERVE_BYTES.ilog2() - 4..=plenty.ilog2()).rev().map(|bit| 1 << bit);
            let available = bits.fold(0, |sum, bit| if blocks::can_map(sum + bit) { sum + bit } else { sum });
            // Less room than the share is none, so that collections do not creep up to the end.
            let room = available.saturating_sub(RESERVE_BYTES + share);
            if room > share { held + room } else { held.saturating_sub(1) }
        }));
    }
}

impl Default for Supply {
    fn default() -> Supply {
        Supply { ceiling: Cell::new(None), due: Cell::new(FIRST_QUESTION_BYTES) }
    }
}
