//! `table.sort`.
//!
//! It is a quicksort that picks its pivots as the reference does. Programs come to depend on how elements that compare
//! equal are left, and on which inconsistent orders are reported.

use super::{
    list::{EDIT, List},
    partition::Partition,
    uniform,
};
use crate::{
    library::{attempt::Attempt, prelude::*},
    runtime::{Arguments, At, Site},
    values::Function,
};
use std::{
    cell::OnceCell,
    fmt,
    hash::{BuildHasher, RandomState},
};

/// The reference counts the elements in C's `int`.
const MOST_ELEMENTS: i64 = i32::MAX as i64 - 1;
/// Once the input looks hostile, the pivot of a longer range comes from anywhere in its middle half.
const LONGEST_HALVED: i64 = 100;
/// Parts whose sizes are further apart than this suggest an input that defeats the choice of pivots.
const WORST_IMBALANCE: i64 = 128;

#[derive(Default)]
pub struct Sort {
    step: OnceCell<Gc<Function>>,
}

#[graph]
impl Builtin for Sort {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        self.sort(call.at(), call.site, call.arguments)?;
        Ok(Results::NONE)
    }
}

#[graph]
impl Sort {
    #[boundary(runs_guest)]
    fn sort(&self, at: At, site: &Site, arguments: Arguments) -> Outcome<()> {
        let call = Attempt::with_guest(at, arguments);
        let (list, comparator) = (List::new(call, 1, EDIT)?, call.get(2));
        let length = list.length()?;
        if length < 2 {
            return Ok(());
        }
        if length > MOST_ELEMENTS {
            return Err(call.bad_argument(1, "array too big"));
        }
        if !comparator.is_nil() && comparator.as_function().is_none() {
            return Err(call.wrong_type(2, "function"));
        }
        let table = list.plain().filter(|_| comparator.is_nil());
        if table.map_or(Ok(false), |table| uniform::sort(call.vm, table, length))? {
            return Ok(());
        }
        let step = *self.step.get_or_init(|| Partition::function(at.vm, site));
        at.fenced(|| Sorter { at, step, list: list.value, comparator }.sort(1, length, 0))
    }
}

impl fmt::Debug for Sort {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Sort")
    }
}

struct Sorter {
    at: At,
    step: Gc<Function>,
    list: Value,
    comparator: Value,
}

impl Sorter {
    /// It recurs only into the smaller part, so the depth is logarithmic.
    fn sort(&self, mut low: i64, mut high: i64, mut chance: u32) -> Outcome<()> {
        while low < high {
            let (width, quarter) = (high - low, (high - low) / 4);
            let is_halved = width < LONGEST_HALVED || chance == 0;
            let middle = low + if is_halved { width / 2 } else { quarter + i64::from(chance) % (2 * quarter) };
            let mut arguments = [self.list, self.comparator, low.into(), middle.into(), high.into()];
            let pivot = match self.at.call(self.step.into(), &mut arguments)?.first {
                outcome if outcome.is_nil() => break,
                outcome => {
                    outcome.as_integer().ok_or_else(|| self.at.blame_caller("invalid order function for sorting"))?
                }
            };
            let smaller = (pivot - low).min(high - pivot);
            if pivot - low < high - pivot {
                self.sort(low, pivot - 1, chance)?;
                low = pivot + 1;
            } else {
                self.sort(pivot + 1, high, chance)?;
                high = pivot - 1;
            }
            if (high - low) / WORST_IMBALANCE > smaller {
                chance = RandomState::new().hash_one(()) as u32;
            }
        }
        Ok(())
    }
}
