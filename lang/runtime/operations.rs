//! The general form of the operations that have metamethods. Nodes cache their common cases and come here for the rest.
//!
//! A metamethod that is called from here may yield, unless the caller has fenced the operation.

use super::{Arguments, At, Event, Outcome, Unwind};
use crate::{
    heap::Gc,
    tables::{BadKey, Table},
    values::{Tag, Value},
};
use smallvec::SmallVec;
use std::cell::Cell;
use trufa_pe::graph;

/// The reference's limit on a chain of `__index` or `__newindex` tables, which may be a cycle.
const LONGEST_CHAIN: usize = 2000;

#[graph]
impl At {
    /// `object[key]`. `is_operand` says that the site's name for its first operand fits the object.
    #[boundary(runs_guest)]
    pub fn index(self, mut object: Value, key: Value, is_operand: bool) -> Outcome {
        for step in 0..LONGEST_CHAIN {
            let own = object.as_table().map(|table| table.raw_get(self.vm, key));
            if let Some(value) = own.filter(|value| !value.is_nil()) {
                return Ok(value);
            }
            let handler = self.vm.metamethod(object, Event::Index);
            if handler.is_nil() {
                return own.ok_or_else(|| self.type_error("index", object, (is_operand && step == 0).then_some(0)));
            }
            if handler.as_function().is_some() {
                return Ok(self.call(handler, &mut [object, key])?.first);
            }
            object = handler;
        }
        Err(self.raise("'__index' chain too long; possible loop"))
    }

    /// `object[key] = value`.
    #[boundary(runs_guest)]
    pub fn set_index(self, mut object: Value, key: Value, value: Value) -> Outcome<()> {
        for step in 0..LONGEST_CHAIN {
            let handler = self.vm.metamethod(object, Event::NewIndex);
            match object.as_table() {
                Some(table) if handler.is_nil() || !table.raw_get(self.vm, key).is_nil() => {
                    return self.raw_set(table, key, value);
                }
                None if handler.is_nil() => return Err(self.type_error("index", object, (step == 0).then_some(0))),
                _ if handler.as_function().is_some() => return self.call(handler, &mut [object, key, value]).map(drop),
                _ => object = handler,
            }
        }
        Err(self.raise("'__newindex' chain too long; possible loop"))
    }

    /// `rawset`.
    #[inline(always)]
    pub fn raw_set(self, table: Gc<Table>, key: Value, value: Value) -> Outcome<()> {
        if !table.may_store(self.vm, key, value) {
            self.find_room(table, key, value)?;
        }
        match table.raw_set(self.vm, key, value) {
            Ok(()) => Ok(()),
            Err(key) => Err(self.bad_key(key)),
        }
    }

    /// The memory limit has refused a store.
    #[boundary(runs_guest, cold)]
    #[cold]
    pub fn find_room(self, table: Gc<Table>, key: Value, value: Value) -> Outcome<()> {
        self.keeping(&[table.into(), key, value].map(Cell::new), At::make_room)?;
        if table.may_store(self.vm, key, value) { Ok(()) } else { Err(self.vm.out_of_memory()) }
    }

    #[boundary(runs_guest, cold)]
    #[cold]
    fn bad_key(self, key: BadKey) -> Unwind {
        self.raise(key)
    }

    /// `#value`.
    #[boundary(runs_guest)]
    pub fn length(self, value: Value) -> Outcome {
        if let Some(string) = value.as_string() {
            return Ok(Value::integer(string.length() as i64));
        }
        match (self.vm.metamethod(value, Event::Length), value.as_table()) {
            (handler, _) if !handler.is_nil() => Ok(self.call(handler, &mut [value, value])?.first),
            (_, Some(table)) => Ok(table.length().into()),
            _ => Err(self.type_error("get length of", value, Some(0))),
        }
    }

    /// An operator whose operands it has no rule for: their metamethod, or the error. A unary one repeats its operand.
    #[boundary(runs_guest)]
    pub fn operate(self, event: Event, a: Value, b: Value) -> Outcome {
        let handler = self.handler(event, a, b);
        if !handler.is_nil() {
            return Ok(self.call(handler, &mut [a, b])?.first);
        }
        let swapped = self.handler(Event::Less, b, a);
        if event == Event::LessEqual && !swapped.is_nil() {
            return Ok(Value::boolean(!self.call(swapped, &mut [b, a])?.first.is_truthy()));
        }
        Err(self.operator_error(event, a, b))
    }

    /// Joins the values from right to left.
    #[boundary(runs_guest)]
    pub fn concatenate(self, operands: Arguments) -> Outcome {
        let cells: SmallVec<[Cell<Value>; 4]> = operands.cells().into();
        let mut end = cells.len();
        while end > 1 {
            let run = cells[..end].iter().rev().take_while(|cell| is_text(cell.get())).count();
            let (a, b) = (cells[end - 2].get(), cells[end - 1].get());
            let joined = match self.handler(Event::Concat, a, b) {
                _ if run > 1 => {
                    let join = || self.vm.strings.try_concatenate(&cells[end - run..end]);
                    self.keeping(&cells[..end], |at| at.retrying(|| join().ok_or_else(|| at.vm.out_of_memory())))?
                        .into()
                }
                handler if !handler.is_nil() => {
                    self.keeping(&cells[..end - 2], |at| at.call(handler, &mut [a, b]))?.first
                }
                _ => {
                    let operand = if is_text(a) { end - 1 } else { end - 2 };
                    let is_as_written = operand == end - 2 || end == cells.len();
                    return Err(self.type_error("concatenate", cells[operand].get(), is_as_written.then_some(operand)));
                }
            };
            end -= run.max(2) - 1;
            cells[end - 1].set(joined);
        }
        Ok(cells[0].get())
    }
}

impl At {
    /// `a < b`.
    #[inline]
    pub fn is_less(self, a: Value, b: Value) -> Outcome<bool> {
        match (a.as_number(), b.as_number(), a.as_string(), b.as_string()) {
            (Some(a), Some(b), ..) => Ok(a.is_less(b)),
            (.., Some(a), Some(b)) => Ok(a.order(b) < 0),
            _ => Ok(self.operate(Event::Less, a, b)?.is_truthy()),
        }
    }

    /// `a == b`, for a built-in function.
    pub fn are_equal(self, a: Value, b: Value) -> Outcome<bool> {
        let may_overload = a.tag() == b.tag() && matches!(a.tag(), Tag::Table | Tag::Userdata) && !a.raw_equals(b);
        match self.handler(Event::Equal, a, b) {
            handler if may_overload && !handler.is_nil() => {
                Ok(self.call_fenced(handler, &mut [a, b])?.first.is_truthy())
            }
            _ => Ok(a.raw_equals(b)),
        }
    }

    fn handler(self, event: Event, a: Value, b: Value) -> Value {
        Some(self.vm.metamethod(a, event))
            .filter(|first| !first.is_nil())
            .unwrap_or_else(|| self.vm.metamethod(b, event))
    }

    fn operator_error(self, event: Event, a: Value, b: Value) -> Unwind {
        use Event::*;
        let (culprit, operand) = if a.is_number() { (b, Some(1)) } else { (a, Some(0)) };
        match event {
            Less | LessEqual => match [a, b].map(|value| self.vm.type_in_message(value)) {
                [a, b] if a == b => self.raise(format_args!("attempt to compare two {a} values")),
                [a, b] => self.raise(format_args!("attempt to compare {a} with {b}")),
            },
            BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight | BitNot if culprit.is_number() => {
                let first_is_integral = a.as_number().and_then(|number| number.to_integer()).is_some();
                self.raise(format_args!(
                    "number{} has no integer representation",
                    self.culprit(Some(first_is_integral.into()))
                ))
            }
            BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight | BitNot => {
                self.type_error("perform bitwise operation on", culprit, operand)
            }
            _ => self.type_error("perform arithmetic on", culprit, operand),
        }
    }
}

fn is_text(value: Value) -> bool {
    value.is_number() || value.as_string().is_some()
}
