//! An argument as the table functions see it: a table, or anything whose metamethods make it one.

use crate::{
    library::{attempt::Attempt, prelude::*},
    nodes::calls::Metamethod,
};
use trufa_truffle::Lazy;

pub const READ: &[Event] = &[Event::Index];
pub const WRITE: &[Event] = &[Event::NewIndex];
pub const SCAN: &[Event] = &[Event::Index, Event::Length];
pub const EDIT: &[Event] = &[Event::Index, Event::NewIndex, Event::Length];

/// So many elements are moved between two looks at the limits.
pub const LONGEST_MOVE: i64 = 8192;

/// It needs the guest only for a metamethod, which cannot yield.
#[derive(Clone, Copy)]
pub struct List {
    pub call: Attempt,
    pub value: Value,
}

impl List {
    /// The argument, which must have these metamethods unless it is a table.
    pub fn new(call: Attempt, position: usize, events: &[Event]) -> Outcome<List> {
        let value = call.get(position);
        if value.as_table().is_none() && events.iter().any(|event| call.vm.metamethod(value, *event).is_nil()) {
            return Err(call.wrong_type(position, "table"));
        }
        Ok(List { call, value })
    }

    /// The table, if it has no metatable.
    #[inline]
    pub fn plain(self) -> Option<Gc<Table>> {
        self.value.as_table().filter(|table| table.metatable().is_none())
    }

    pub fn length(self) -> Outcome<i64> {
        let is_raw = |_: &_| self.plain().is_some() || self.call.vm.metamethod(self.value, Event::Length).is_nil();
        if let Some(table) = self.value.as_table().filter(is_raw) {
            return Ok(table.length());
        }
        let at = self.call.guest()?;
        let length = at.fenced(|| at.length(self.value))?.to_number().and_then(Number::to_integer);
        length.ok_or_else(|| self.call.error("object length is not an integer"))
    }

    #[inline(always)]
    pub fn get(self, index: i64) -> Outcome {
        match self.value.as_table().map(|table| table.get_integer(index)) {
            Some(value) if !value.is_nil() || self.plain().is_some() => Ok(value),
            _ => self.get_inherited(index),
        }
    }

    #[inline(never)]
    fn get_inherited(self, index: i64) -> Outcome {
        let at = self.call.guest()?;
        at.vm.check_limits()?;
        at.fenced(|| at.index(self.value, index.into(), false))
    }

    /// The routine must have the guest.
    #[inline(always)]
    pub fn set(self, index: i64, value: Value) -> Outcome<()> {
        match self.value.as_table() {
            Some(table) if table.metatable().is_none() || !table.get_integer(index).is_nil() => {
                if !table.may_store(self.call.vm, index.into(), value) {
                    self.call.guest()?.find_room(table, index.into(), value)?;
                }
                table.set_integer(self.call.vm, index, value);
                Ok(())
            }
            _ => self.set_intercepted(index, value),
        }
    }

    #[inline(never)]
    fn set_intercepted(self, index: i64, value: Value) -> Outcome<()> {
        let at = self.call.guest()?;
        at.vm.check_limits()?;
        at.fenced(|| at.set_index(self.value, index.into(), value))
    }

    /// Copies so many elements to `target`, starting with the last if `is_backward`. The routine must have the guest.
    pub fn copy(self, from: i64, target: List, to: i64, count: i64, is_backward: bool) -> Outcome<()> {
        let table = self.plain().filter(|table| target.plain() == Some(*table));
        let mut done = 0;
        while done < count {
            self.call.vm.check_limits()?;
            let length = (count - done).min(LONGEST_MOVE);
            let start = if is_backward { count - done - length } else { done };
            if !table.is_some_and(|table| table.move_elements(from + start, to + start, length)) {
                let copy = |offset: i64| target.set(to + offset, self.get(from + offset)?);
                let mut offsets = start..start + length;
                if is_backward { offsets.rev().try_for_each(copy) } else { offsets.try_for_each(copy) }?;
            }
            done += length;
        }
        Ok(())
    }
}

/// Tells graph code that a table lacks one metamethod, so that an object with a class is as fast a list as any.
#[derive(Debug, Default)]
pub struct Absence(Lazy<Metamethod>);

#[graph]
impl Absence {
    #[inline(always)]
    pub fn holds(&self, call: Call, table: Gc<Table>, event: Event) -> bool {
        self.holds_for(call, Value::table(table), event)
    }

    #[inline(always)]
    pub fn holds_for(&self, call: Call, value: Value, event: Event) -> bool {
        call.vm.metatable(value).is_none() || self.0.get().find(call.frame, call.site, event, value).is_nil()
    }
}
