//! `table.pack`, `unpack` and `concat`.

use super::list::{Absence, List, SCAN};
use crate::{
    heap::Header,
    library::{
        attempt::{Attempt, Attempted, routine, routines},
        builder::Builder,
        prelude::*,
    },
    runtime::{Arguments, MOST_VALUES, Site},
    tables::{Border, Elements, Tags},
};
use std::cell::Cell;
use trufa_pe::{in_interpreter, is_constant};
use trufa_truffle::ValueProfile;

pub fn open(table: Module) {
    let vm = table.vm;
    vm.library.packed.set(Some(vm.builtins.keep(vm.shapes.of_constructor(vm, &[vm.library.word(Word::Count)]))));
    intrinsics!(table, "pack": pack);
    table.intrinsic::<Unpack>("unpack");
    routines!(table, "concat": concatenate);
}

/// For a few values the table can stay virtual.
#[graph]
#[explode]
fn pack(call: Call) -> Outcome<Results> {
    let (vm, count) = (call.vm, call.count());
    let Some(shape) = vm.library.packed.get() else { unreachable!("the library has been opened") };
    let table = Table::with_shape(vm, shape, 1, 0);
    table.set_inline_field(0, Value::integer(count as i64));
    if !(in_interpreter() || is_constant(count)) || count > Site::SPARE_SLOTS {
        fill(vm, table, call.arguments);
    } else if count > 0 {
        table.make_list(vm, count);
        for index in 0..count {
            table.set_element(vm, index as i64 + 1, call.get(index + 1));
        }
    }
    Ok(Results::one(Value::table(table)))
}

#[boundary(writes(Table, Elements, Tags, Border, Header))]
fn fill(vm: &Vm, table: Gc<Table>, arguments: Arguments) {
    table.set_list(vm, 1, arguments.cells().iter().map(Cell::get));
}

#[derive(Debug, Default)]
struct Unpack {
    no_length: Absence,
    count: ValueProfile,
    general: Attempted<AnyUnpack>,
}

#[graph]
impl Builtin for Unpack {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        match self.short(call)? {
            Some(results) => Ok(results),
            None => self.general.call(call),
        }
    }
}

#[graph]
impl Unpack {
    /// A few elements of the array part, if there are always as many.
    #[explode]
    #[inline(always)]
    fn short(&self, call: Call) -> Outcome<Option<Results>> {
        let Some(table) = call.get(1).as_table() else { return Ok(None) };
        if !self.no_length.holds(call, table, Event::Length) {
            return Ok(None);
        }
        let first = call.integer_or(2, 1)?;
        let last = if call.get(3).is_nil() { table.length() } else { call.integer(3)? };
        let count = self.count.profile((last - first + 1) as usize);
        if !(in_interpreter() || is_constant(count)) || count > Site::SPARE_SLOTS || first < 0 {
            return Ok(None);
        }
        let mut results = Results::NONE;
        for index in 0..count {
            match table.element(first + index as i64) {
                Some(value) if table.metatable().is_none() || !value.is_nil() => results = results.and(call.vm, value),
                _ => return Ok(None),
            }
        }
        Ok(Some(results))
    }
}

routine!(AnyUnpack = unpack);

fn unpack(call: Attempt) -> Outcome<Results> {
    let (vm, list, first) = (call.vm, List { call, value: call.get(1) }, call.integer_or(2, 1)?);
    let last = if call.get(3).is_nil() { list.length()? } else { call.integer(3)? };
    if first > last {
        return Ok(Results::NONE);
    }
    if last.abs_diff(first) >= MOST_VALUES as u64 - 1 {
        return Err(call.error("too many results to unpack"));
    }
    let indices = (0..(last - first) as usize + 1).map(|offset| first + offset as i64);
    let is_raw = |table: &Gc<Table>| {
        table.metatable().is_none() || indices.clone().all(|index| !table.get_integer(index).is_nil())
    };
    if let Some(table) = list.value.as_table().filter(is_raw) {
        return Ok(Results::of(vm, indices.map(|index| table.get_integer(index))));
    }
    let _charge = vm.charge(indices.len() * size_of::<Value>())?;
    let values = vec![Cell::new(Value::NIL); indices.len()];
    call.keeping(&values, |call| {
        let list = List { call, ..list };
        indices.zip(&values).try_for_each(|(index, cell)| list.get(index).map(|value| cell.set(value)))
    })?;
    Ok(Results::of(vm, values.iter().map(Cell::get)))
}

fn concatenate(call: Attempt) -> Outcome<Results> {
    let list = List::new(call, 1, SCAN)?;
    let length = list.length()?;
    call.optional_string(2)?;
    let (first, last, mut text) = (call.integer_or(3, 1)?, call.integer_or(4, length)?, Builder::new(call.vm));
    // A separator that is a number is written anew each time, since its string would not outlive a metamethod.
    let separator = call.get(2);
    let (mut index, plain) = (first, list.plain());
    while index <= last {
        let value = if let Some(table) = plain { table.get_integer(index) } else { list.get(index)? };
        if !text.push_value(value)? {
            let found = value.type_name();
            return Err(call.error(format_args!("invalid value ({found}) at index {index} in table for 'concat'")));
        }
        if index == last {
            break;
        }
        if !separator.is_nil() {
            text.push_value(separator)?;
        }
        index += 1;
    }
    text.finish()
}
