//! `table.sort`.
//!
//! It is a quicksort that picks its pivots as the reference does. Programs come to depend on how elements that compare
//! equal are left, and on which inconsistent orders are reported.

use super::{
    list::{EDIT, List},
    uniform,
};
use crate::library::{attempt::Attempt, prelude::*};
use std::{
    cell::Cell,
    hash::{BuildHasher, RandomState},
};

/// The reference counts the elements in C's `int`.
const MOST_ELEMENTS: i64 = i32::MAX as i64 - 1;
/// Once the input looks hostile, the pivot of a longer range comes from anywhere in its middle half.
const LONGEST_HALVED: i64 = 100;
/// Parts whose sizes are further apart than this suggest an input that defeats the choice of pivots.
const WORST_IMBALANCE: i64 = 128;

pub fn sort(call: Attempt) -> Outcome<Results> {
    call.guest()?;
    let (list, comparator) = (List::new(call, 1, EDIT)?, call.get(2));
    let length = list.length()?;
    if length < 2 {
        return Ok(Results::NONE);
    }
    if length > MOST_ELEMENTS {
        return Err(call.bad_argument(1, "array too big"));
    }
    if !comparator.is_nil() && comparator.as_function().is_none() {
        return Err(call.wrong_type(2, "function"));
    }
    let table = list.plain().filter(|_| comparator.is_nil());
    if !table.map_or(Ok(false), |table| uniform::sort(call.vm, table, length))? {
        let held = [const { Cell::new(Value::NIL) }; 3];
        call.keeping(&held, |call| Sorter { list: List { call, ..list }, comparator, held: &held }.sort(1, length, 0))?;
    }
    Ok(Results::NONE)
}

struct Sorter<'a> {
    list: List,
    comparator: Value,
    /// Guest code may take an element out of the list while it is being compared or moved.
    held: &'a [Cell<Value>; 3],
}

const LEFT: usize = 0;
const RIGHT: usize = 1;
const PIVOT: usize = 2;

impl Sorter<'_> {
    /// It recurs only into the smaller part, so the depth is logarithmic.
    fn sort(&self, mut low: i64, mut high: i64, mut chance: u32) -> Outcome<()> {
        while low < high {
            let Some(middle) = self.median_of_three(low, high, chance)? else { break };
            let pivot = self.partition(low, middle, high)?;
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

    /// Orders the two ends and an element between them. Gives its place, unless that was all there is to sort.
    fn median_of_three(&self, low: i64, high: i64, chance: u32) -> Outcome<Option<i64>> {
        self.order(low, high, false)?;
        let (width, quarter) = (high - low, (high - low) / 4);
        let middle = match width {
            1 => return Ok(None),
            _ if width < LONGEST_HALVED || chance == 0 => low + width / 2,
            _ => low + quarter + i64::from(chance) % (2 * quarter),
        };
        if !self.order(middle, low, true)? {
            self.order(middle, high, false)?;
        }
        Ok((width > 2).then_some(middle))
    }

    /// Exchanges two elements if the second is less than the first, or for `is_reversed` the first than the second.
    fn order(&self, first: i64, second: i64, is_reversed: bool) -> Outcome<bool> {
        let (a, b) = (self.hold(LEFT, first)?, self.hold(RIGHT, second)?);
        let is_misplaced = if is_reversed { self.is_less(a, b)? } else { self.is_less(b, a)? };
        if is_misplaced {
            self.list.set(first, b)?;
            self.list.set(second, a)?;
        }
        Ok(is_misplaced)
    }

    /// Gives the place where the element at `middle` ends up. Under a consistent order, the ends stop both scans.
    fn partition(&self, low: i64, middle: i64, high: i64) -> Outcome<i64> {
        let (pivot, parked) = (self.hold(PIVOT, middle)?, high - 1);
        self.list.set(middle, self.list.get(parked)?)?;
        self.list.set(parked, pivot)?;
        let invalid = || Err(self.list.call.error("invalid order function for sorting"));
        let (mut left, mut right) = (low + 1, parked - 1);
        loop {
            while self.is_less(self.hold(LEFT, left)?, pivot)? {
                if left == parked {
                    return invalid();
                }
                left += 1;
            }
            while self.is_less(pivot, self.hold(RIGHT, right)?)? {
                if right < left {
                    return invalid();
                }
                right -= 1;
            }
            if right < left {
                self.list.set(parked, self.held[LEFT].get())?;
                self.list.set(left, pivot)?;
                return Ok(left);
            }
            self.list.set(left, self.held[RIGHT].get())?;
            self.list.set(right, self.held[LEFT].get())?;
            (left, right) = (left + 1, right - 1);
        }
    }

    #[inline(always)]
    fn hold(&self, place: usize, index: i64) -> Outcome {
        self.list.get(index).inspect(|value| self.held[place].set(*value))
    }

    #[inline]
    fn is_less(&self, a: Value, b: Value) -> Outcome<bool> {
        let at = self.list.call.guest()?;
        if self.comparator.is_nil() {
            at.vm.check_limits()?;
            at.is_less(a, b)
        } else {
            Ok(at.call(self.comparator, &mut [a, b])?.first.is_truthy())
        }
    }
}
