//! `string.pack`, `unpack` and `packsize`.

use super::slices::start_offset;
use crate::{
    library::{
        attempt::{Attempt, routines},
        builder::Builder,
        prelude::*,
    },
    runtime::MOST_VALUES,
    text::pack::{self, Field, PackError, Packer, StringField, Unpacked, Unpacker},
};
use smallvec::SmallVec;

/// No byte of a format brings more padding than this.
const MOST_PADDING: usize = 16;

pub fn open(string: Module) {
    routines!(string, "pack": pack, "unpack": unpack, "packsize": size);
}

fn pack(call: Attempt) -> Outcome<Results> {
    let format = call.string(1)?.bytes();
    let (mut packer, mut text) = (Packer::new(format), Builder::new(call.vm));
    for position in 2.. {
        let fail = |error| report(call, error, position);
        // The reference has put a nil after the arguments.
        let missing = |expected| call.bad_argument(position, format_args!("{expected} expected, got nil"));
        match packer.next_field(text.room(MOST_PADDING * format.len())?).map_err(fail)? {
            None => break,
            Some(Field::String(_)) if position > call.count() => return Err(missing("string")),
            Some(_) if position > call.count() => return Err(missing("number")),
            Some(Field::Integer(field)) => field.write(text.room(0)?, call.integer(position)?).map_err(fail)?,
            Some(Field::Float(field)) => field.write(text.room(0)?, call.number(position)?.to_float()),
            Some(Field::String(field)) => {
                let string = call.string(position)?.bytes();
                let size = if let StringField::Fixed(size) = field { size } else { string.len() };
                field.write(text.room(size)?, string).map_err(fail)?;
            }
        }
    }
    text.finish()
}

fn unpack(call: Attempt) -> Outcome<Results> {
    let (format, data) = (call.string(1)?.bytes(), call.string(2)?.bytes());
    let fail = |error| report(call, error, 2);
    let mut unpacker = Unpacker::new(format, data, start_offset(call.integer_or(3, 1)?, data.len())).map_err(fail)?;
    let mut values = SmallVec::<[Value; 8]>::new();
    while let Some(value) = unpacker.next_value().map_err(fail)? {
        if values.len() + 1 >= MOST_VALUES {
            return Err(call.error("stack overflow (too many results)"));
        }
        values.push(match value {
            Unpacked::Integer(integer) => integer.into(),
            Unpacked::Float(float) => float.into(),
            Unpacked::String(bytes) => call.vm.try_string(bytes)?,
        });
    }
    values.push(Value::integer(unpacker.position() as i64 + 1));
    Ok(Results::of(call.vm, values))
}

fn size(call: Attempt) -> Outcome<Results> {
    let size = pack::size(call.string(1)?.bytes()).map_err(|error| report(call, error, 1))?;
    Ok(Results::one(Value::integer(size as i64)))
}

fn report(call: Attempt, error: PackError, position: usize) -> Unwind {
    match error.argument(position) {
        Some(position) => call.bad_argument(position, error),
        None => call.error(error),
    }
}
