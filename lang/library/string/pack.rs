//! `string.pack`, `unpack` and `packsize`.
//!
//! A site that always has the same format reads it once, and compiled code has one call for each field.

use super::{
    slices::start_offset,
    sole::{Parse, Sole},
};
use crate::{
    library::{
        attempt::{Attempt, Attempted, routine},
        builder::Builder,
        prelude::*,
    },
    runtime::MOST_VALUES,
    text::pack::{Field, Layout, PackError, Slot, Unpacked},
};
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};
use trufa_pe::Flat;

/// A format with more slots goes the general way, and so does packing a longer string.
const MOST_SLOTS: usize = 16;
const LONGEST_STRING: usize = 256;

pub fn open(string: Module) {
    string.intrinsic::<Pack>("pack");
    string.intrinsic::<Unpack>("unpack");
    string.intrinsic::<Size>("packsize");
}

/// A format without faults.
struct Record {
    slots: Vec<(Slot, Kind)>,
    /// What has been packed so far, and how far unpacking has got. No guest code runs meanwhile.
    packed: RefCell<Vec<u8>>,
    offset: Cell<usize>,
}

#[derive(Clone, Copy, PartialEq, Flat)]
enum Kind {
    Padding,
    Integer,
    Float,
    String,
}

impl Parse for Record {
    fn parse(_: Call, source: Gc<Str>) -> Option<Record> {
        let (mut layout, mut slots) = (Layout::new(source.bytes()), Vec::new());
        while let Some(slot) = layout.next_slot().ok()? {
            let kind = match slot.field {
                None if slot.start(1) == 1 => continue,
                None => Kind::Padding,
                Some(Field::Integer(_)) => Kind::Integer,
                Some(Field::Float(_)) => Kind::Float,
                Some(Field::String(_)) => Kind::String,
            };
            slots.push((slot, kind));
        }
        let is_small =
            (1..=MOST_SLOTS).contains(&slots.len()) && slots.iter().all(|(slot, _)| slot.size <= LONGEST_STRING);
        is_small.then(|| Record { slots, packed: RefCell::default(), offset: Cell::new(0) })
    }
}

#[graph]
impl Record {
    /// Gives nothing if an argument needs a conversion or a complaint.
    #[explode]
    #[inline(always)]
    fn pack(&self, call: Call) -> Option<Gc<Str>> {
        let mut position = 2;
        for index in 0..self.slots.len() {
            if !self.write(index, call.get(position)) {
                return None;
            }
            position += (self.slots[index].1 != Kind::Padding) as usize;
        }
        Some(self.finish(call.vm))
    }

    #[boundary(reads)]
    fn write(&self, index: usize, value: Value) -> bool {
        let (slot, mut out) = (&self.slots[index].0, self.packed.borrow_mut());
        if index == 0 {
            out.clear();
        }
        slot.pad(&mut out);
        let (number, string) =
            (value.as_number(), value.as_string().filter(|string| string.length() <= LONGEST_STRING));
        match slot.field {
            None => true,
            Some(Field::Integer(field)) => {
                number.and_then(Number::to_integer).is_some_and(|value| field.write(&mut out, value).is_ok())
            }
            Some(Field::Float(field)) => number.map(|number| field.write(&mut out, number.to_float())).is_some(),
            Some(Field::String(field)) => string.is_some_and(|string| field.write(&mut out, string.bytes()).is_ok()),
        }
    }

    #[boundary(allocates)]
    fn finish(&self, vm: &Vm) -> Gc<Str> {
        vm.string(&*self.packed.borrow())
    }

    /// Gives nothing if the data or the memory does not suffice. The types of the results are constants.
    #[explode]
    #[inline(always)]
    fn unpack(&self, vm: &Vm, data: Gc<Str>, offset: usize) -> Option<Results> {
        let mut results = Results::NONE;
        self.offset.set(offset);
        for index in 0..self.slots.len() {
            let value = self.read(vm, index, data);
            results = match self.slots[index].1 {
                Kind::Padding if value.is_nil() => return None,
                Kind::Padding => results,
                Kind::Integer => results.and(vm, Value::integer(value.as_integer()?)),
                Kind::Float => results.and(vm, Value::float(value.as_float()?)),
                Kind::String => results.and(vm, Value::string(value.as_string()?)),
            };
        }
        Some(results.and(vm, Value::integer(self.offset.get() as i64 + 1)))
    }

    /// Nil if it fails.
    #[boundary(writes(Record))]
    fn read(&self, vm: &Vm, index: usize, data: Gc<Str>) -> Value {
        let Ok((value, end)) = self.slots[index].0.read(data.bytes(), self.offset.get()) else { return Value::NIL };
        self.offset.set(end);
        value.map_or(Ok(Value::TRUE), |value| to_value(vm, value)).unwrap_or_default()
    }
}

#[inline]
fn to_value(vm: &Vm, value: Unpacked) -> Outcome {
    match value {
        Unpacked::Integer(integer) => Ok(integer.into()),
        Unpacked::Float(float) => Ok(float.into()),
        Unpacked::String(bytes) => vm.try_string(bytes),
    }
}

#[derive(Debug, Default)]
struct Pack {
    sole: Sole<Record>,
    general: Attempted<AnyPack>,
}

#[graph]
impl Builtin for Pack {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        if let Some(source) = call.get(1).as_string()
            && let Some(record) = self.sole.get(call, source)
            && let Some(packed) = record.pack(call)
        {
            return Ok(Results::one(Value::string(packed)));
        }
        self.general.call(call)
    }
}

#[derive(Debug, Default)]
struct Unpack {
    sole: Sole<Record>,
    general: Attempted<AnyUnpack>,
}

#[graph]
impl Builtin for Unpack {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        if let (Some(source), Some(data)) = (call.get(1).as_string(), call.get(2).as_string())
            && let Some(record) = self.sole.get(call, source)
            && let Some(results) = record.unpack(call.vm, data, start_offset(call.integer_or(3, 1)?, data.length()))
        {
            return Ok(results);
        }
        self.general.call(call)
    }
}

#[derive(Debug, Default)]
struct Size {
    sole: Sole<FixedSize>,
    general: Attempted<AnySize>,
}

struct FixedSize(usize);

impl Parse for FixedSize {
    fn parse(call: Call, source: Gc<Str>) -> Option<FixedSize> {
        fixed_size(call.vm, source).ok().filter(|_| call.vm.halt().is_none()).map(FixedSize)
    }
}

#[graph]
impl Builtin for Size {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        if let Some(source) = call.get(1).as_string()
            && let Some(size) = self.sole.get(call, source)
        {
            return Ok(Results::one(Value::integer(size.0 as i64)));
        }
        self.general.call(call)
    }
}

routine!(AnyPack = pack);

fn pack(call: Attempt) -> Outcome<Results> {
    let (mut layout, mut text, mut position) = (Layout::new(call.string(1)?.bytes()), Builder::new(call.vm), 2);
    while let Some(slot) = layout.next_slot().map_err(|error| report(call, error, position))? {
        let (fail, out) = (|error| report(call, error, position), text.room(0)?);
        // The reference has put a nil after the arguments.
        let missing = |expected| call.bad_argument(position, format_args!("{expected} expected, got nil"));
        slot.pad(out);
        match slot.field {
            None => continue,
            Some(Field::String(_)) if position > call.count() => return Err(missing("string")),
            Some(_) if position > call.count() => return Err(missing("number")),
            Some(Field::Integer(field)) => field.write(out, call.integer(position)?).map_err(fail)?,
            Some(Field::Float(field)) => field.write(out, call.number(position)?.to_float()),
            Some(Field::String(field)) => {
                let string = call.string(position)?.bytes();
                let zeros = field.begin(out, string).map_err(fail)?;
                text.push(string)?;
                if zeros > 0 {
                    let start = text.bytes().len();
                    text.push(&[0])?;
                    text.repeat(start, start + zeros)?;
                }
            }
        }
        position += 1;
    }
    text.finish()
}

routine!(AnyUnpack = unpack);

fn unpack(call: Attempt) -> Outcome<Results> {
    let (mut layout, data) = (Layout::new(call.string(1)?.bytes()), call.string(2)?.bytes());
    let (mut offset, fail) = (start_offset(call.integer_or(3, 1)?, data.len()), |error| report(call, error, 2));
    if offset > data.len() {
        return Err(fail(PackError::PositionOutOfString));
    }
    let mut values = SmallVec::<[Value; 8]>::new();
    while let Some(slot) = layout.next_slot().map_err(fail)? {
        call.vm.check_limits()?;
        let (value, end) = slot.read(data, offset).map_err(fail)?;
        offset = end;
        let Some(value) = value else { continue };
        if values.len() + 1 >= MOST_VALUES {
            return Err(call.error("stack overflow (too many results)"));
        }
        values.push(to_value(call.vm, value)?);
    }
    values.push(Value::integer(offset as i64 + 1));
    Ok(Results::of(call.vm, values))
}

routine!(AnySize = size);

fn size(call: Attempt) -> Outcome<Results> {
    let size = fixed_size(call.vm, call.string(1)?).map_err(|error| report(call, error, 1))?;
    call.vm.check_limits().map(|()| Results::one(Value::integer(size as i64)))
}

/// It ends early if time is up.
fn fixed_size(vm: &Vm, format: Gc<Str>) -> Result<usize, PackError> {
    let (mut layout, mut size) = (Layout::new(format.bytes()), 0);
    while let Some(slot) = layout.next_slot()?.filter(|_| vm.check_limits().is_ok()) {
        size = slot.fixed_end(size)?;
    }
    Ok(size)
}

fn report(call: Attempt, error: PackError, position: usize) -> Unwind {
    match error.argument(position) {
        Some(position) => call.bad_argument(position, error),
        None => call.error(error),
    }
}
