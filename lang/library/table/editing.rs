//! `table.insert`, `remove` and `move`.

use super::list::{Absence, EDIT, LONGEST_MOVE, List, READ, WRITE};
use crate::{
    heap::Header,
    library::{
        attempt::{Attempt, Attempted, routine, routines},
        prelude::*,
    },
    nodes::tables::IndexWriter,
    tables::{Border, Elements, Tags},
};
use std::cell::Cell;
use trufa_truffle::BranchProfile;

pub fn open(table: Module) {
    table.intrinsic::<Insert>("insert");
    table.intrinsic::<Remove>("remove");
    routines!(table, "move": move_range);
}

#[derive(Debug, Default)]
struct Insert {
    no_length: Absence,
    no_new_index: Absence,
    writer: IndexWriter,
    shifts: BranchProfile,
    general: Attempted<AnyInsert>,
}

#[graph]
impl Builtin for Insert {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        if let Some(table) = call.get(1).as_table()
            && self.no_length.holds(call, table, Event::Length)
            && self.no_new_index.holds(call, table, Event::NewIndex)
        {
            let end = table.length() + 1;
            let (position, value) = match (call.count(), call.get(2).as_integer()) {
                (2, _) => (Some(end), call.get(2)),
                (3, Some(position)) if position == end || self.make_room(call, table, position, end) => {
                    (Some(position), call.get(3))
                }
                _ => (None, Value::NIL),
            };
            if let Some(position) = position {
                self.writer.raw(call.frame, call.site, table, Value::integer(position), value)?;
                return Ok(Results::NONE);
            }
        }
        self.general.call(call)
    }
}

#[graph]
impl Insert {
    /// The last element goes first, since that may make the array part grow.
    #[inline(always)]
    fn make_room(&self, call: Call, table: Gc<Table>, position: i64, end: i64) -> bool {
        if position < 1
            || position > end
            || end - position > LONGEST_MOVE
            || table.metatable().is_some()
            || !table.has_element(end - 1)
            || !table.may_store(call.vm, Value::integer(end), Value::TRUE)
        {
            return false;
        }
        self.shifts.enter();
        table.set_integer(call.vm, end, table.get_integer(end - 1));
        if !table.move_elements(position, position + 1, end - 1 - position) {
            shift_up(call.vm, table, position, end - 1);
        }
        true
    }
}

/// For when a resize has evicted the elements, as it does if few are not nil.
#[boundary(writes(Table, Elements, Tags, Border, Header), cold)]
#[cold]
fn shift_up(vm: &Vm, table: Gc<Table>, first: i64, end: i64) {
    (first..end).rev().for_each(|index| table.set_integer(vm, index + 1, table.get_integer(index)));
}

routine!(AnyInsert = insert);

fn insert(call: Attempt) -> Outcome<Results> {
    call.guest()?;
    let list = List::new(call, 1, EDIT)?;
    let end = list.length()?.wrapping_add(1);
    let position = match call.count() {
        2 => end,
        3 => call.integer(2)?,
        _ => return Err(call.error("wrong number of arguments to 'insert'")),
    };
    if call.count() == 3 && position.wrapping_sub(1) as u64 >= end as u64 {
        return Err(call.bad_argument(2, "position out of bounds"));
    }
    if position < end {
        list.copy(position, list, position + 1, end - position, true)?;
    }
    list.set(position, call.get(call.count()))?;
    Ok(Results::NONE)
}

#[derive(Debug, Default)]
struct Remove {
    no_length: Absence,
    is_empty: BranchProfile,
    shifts: BranchProfile,
    general: Attempted<AnyRemove>,
}

#[graph]
impl Builtin for Remove {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        if let Some(table) = call.get(1).as_table()
            && self.no_length.holds(call, table, Event::Length)
        {
            let last = table.length();
            let position = if call.get(2).is_nil() { last } else { call.get(2).as_integer().unwrap_or(-1) };
            if last == 0 {
                self.is_empty.enter();
                if matches!(position, 0 | 1) && table.metatable().is_none() && table.get_integer(position).is_nil() {
                    return Ok(Results::one(Value::NIL));
                }
            } else if let Some(removed) = table.element(position)
                && (position == last || self.close_gap(table, position, last))
                && table.set_element(call.vm, last, Value::NIL)
            {
                return Ok(Results::one(removed));
            }
        }
        self.general.call(call)
    }
}

#[graph]
impl Remove {
    #[inline(always)]
    fn close_gap(&self, table: Gc<Table>, position: i64, last: i64) -> bool {
        self.shifts.enter();
        let is_inside =
            position >= 1 && position < last && last - position <= LONGEST_MOVE && table.metatable().is_none();
        is_inside && table.move_elements(position + 1, position, last - position)
    }
}

routine!(AnyRemove = remove);

fn remove(call: Attempt) -> Outcome<Results> {
    call.guest()?;
    let list = List::new(call, 1, EDIT)?;
    let last = list.length()?;
    let position = call.integer_or(2, last)?;
    if position != last && position.wrapping_sub(1) as u64 > last as u64 {
        return Err(call.bad_argument(2, "position out of bounds"));
    }
    let removed = list.get(position)?;
    call.keeping(&[Cell::new(removed)], |call| {
        let list = List { call, ..list };
        if position < last {
            list.copy(position + 1, list, position, last.saturating_sub(position), false)?;
        }
        list.set(position.max(last), Value::NIL)
    })?;
    Ok(Results::one(removed))
}

fn move_range(call: Attempt) -> Outcome<Results> {
    let at = call.guest()?;
    let (first, last, to) = (call.integer(2)?, call.integer(3)?, call.integer(4)?);
    let (source, target) =
        (List::new(call, 1, READ)?, List::new(call, if call.get(5).is_nil() { 1 } else { 5 }, WRITE)?);
    if first <= last {
        let count = last.checked_sub(first).and_then(|distance| distance.checked_add(1));
        let count = count.ok_or_else(|| call.bad_argument(3, "too many elements to move"))?;
        if to.checked_add(count - 1).is_none() {
            return Err(call.bad_argument(4, "destination wrap around"));
        }
        let overlaps = first < to && to <= last && at.are_equal(source.value, target.value)?;
        source.copy(first, target, to, count, overlaps)?;
    }
    Ok(Results::one(target.value))
}
