//! Sorts elements of one type whose equals cannot be told apart, for which any algorithm will do.

use crate::library::prelude::*;
use std::{
    cmp::Ordering,
    hash::{BuildHasher, RandomState},
};

/// So many elements are sorted or scanned between two looks at the limits.
const LONGEST_RUN: usize = 8192;
/// Comparing longer strings may take so long that each comparison must look.
const LONGEST_STRING: usize = 512;

/// Says whether the elements were such.
pub fn sort(vm: &Vm, table: Gc<Table>, length: i64) -> Outcome<bool> {
    let (job, is_ordinary) =
        ((vm, table, length), |float: &f64| !float.is_nan() && *float != 0.0 || float.to_bits() == 0);
    Ok(sort_as(job, Value::as_integer, i64::cmp)?
        || sort_as(job, |value| value.as_float().filter(is_ordinary), f64::total_cmp)?
        || sort_as(job, Text::of, Text::order)?)
}

/// A string and its first bytes, which spare most comparisons a look at it.
#[derive(Clone, Copy)]
struct Text(u64, Gc<Str>);

impl Text {
    fn of(value: Value) -> Option<Text> {
        let string = value.as_string().filter(|string| string.length() <= LONGEST_STRING)?;
        Some(Text(u64::from_be_bytes(std::array::from_fn(|index| string.byte(index).unwrap_or(0))), string))
    }

    #[inline]
    fn order(&self, other: &Text) -> Ordering {
        self.0.cmp(&other.0).then_with(|| self.1.bytes().cmp(other.1.bytes()))
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Value {
        text.1.into()
    }
}

/// Without the memory for a copy, it leaves the work to the sort that needs none.
fn sort_as<T: Copy + Into<Value>>(
    (vm, table, length): (&Vm, Gc<Table>, i64),
    convert: impl Fn(Value) -> Option<T>,
    order: impl Fn(&T, &T) -> Ordering + Copy,
) -> Outcome<bool> {
    let (mut items, item) = (Vec::new(), |index| convert(table.element(index)?));
    let has_room = || length as usize <= LONGEST_RUN || vm.heap.has_room(length as usize * size_of::<T>());
    if item(1).and(item(length)).is_none() || !has_room() || items.try_reserve_exact(length as usize).is_err() {
        return Ok(false);
    }
    for index in 1..length + 1 {
        vm.check_limits()?;
        let Some(item) = item(index) else { return Ok(false) };
        items.push(item);
    }
    sort_in_runs(vm, &mut items, order)?;
    // A halt here leaves the list half written, as an error in a `__newindex` may.
    for (index, item) in (1..).zip(items) {
        vm.check_limits()?;
        table.set_integer(vm, index, item.into());
    }
    Ok(true)
}

/// Partitions around random pivots, until the parts are short enough for a sort that cannot be stopped.
fn sort_in_runs<T: Copy>(vm: &Vm, mut items: &mut [T], order: impl Fn(&T, &T) -> Ordering + Copy) -> Outcome<()> {
    while items.len() > LONGEST_RUN {
        if is_sorted(vm, items, order)? {
            return Ok(());
        }
        let chance = RandomState::new();
        let mut sample: [T; 9] = std::array::from_fn(|index| items[chance.hash_one(index) as usize % items.len()]);
        let pivot = *sample.select_nth_unstable_by(4, order).1;
        let below = partition(vm, items, |item| order(item, &pivot).is_lt())?;
        let equal = if below == 0 { partition(vm, items, |item| order(item, &pivot).is_le())? } else { below };
        let (low, high) = items.split_at_mut(equal);
        let mut parts = [&mut low[..below], high];
        parts.sort_by_key(|part| part.len());
        let [shorter, longer] = parts;
        sort_in_runs(vm, shorter, order)?;
        items = longer;
    }
    items.sort_unstable_by(order);
    vm.check_limits()
}

fn is_sorted<T>(vm: &Vm, items: &[T], order: impl Fn(&T, &T) -> Ordering) -> Outcome<bool> {
    let is_sorted = items.is_sorted_by(|a, b| order(a, b).is_le() && vm.check_limits().is_ok());
    vm.check_limits().map(|()| is_sorted)
}

/// Moves the items that pass the test to the front, and counts them. No branch depends on the test.
fn partition<T: Copy>(vm: &Vm, items: &mut [T], test: impl Fn(&T) -> bool) -> Outcome<usize> {
    let mut count = 0;
    for start in (0..items.len()).step_by(LONGEST_RUN) {
        vm.check_limits()?;
        for index in start..items.len().min(start + LONGEST_RUN) {
            let passes = test(&items[index]);
            items.swap(index, count);
            count += usize::from(passes);
        }
    }
    Ok(count)
}
