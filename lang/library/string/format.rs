//! `string.format`. Splitting a format costs less than finding it in a cache would.

use crate::{
    library::{attempt::Attempt, builder::Builder, prelude::*},
    text::{
        format::{self, Argument, Conversion, FormatError, Piece},
        quote,
    },
    values::Tag,
};

/// A quoted byte is at most a backslash and three digits.
const LONGEST_ESCAPE: usize = 4;

/// A format that was a number has no conversion, so it need not outlive a `__tostring`.
pub fn format(call: Attempt) -> Outcome<Results> {
    let (mut text, mut position) = (Builder::new(call.vm), 1);
    for piece in format::pieces(call.string(1)?.bytes()) {
        match piece {
            Piece::Literal(literal) => text.push(literal)?,
            Piece::Conversion(conversion) => {
                position += 1;
                convert(call, &mut text, conversion, position)?;
            }
        }
    }
    text.finish()
}

#[inline]
fn convert(call: Attempt, text: &mut Builder, conversion: Conversion, position: usize) -> Outcome<()> {
    if position > call.count() {
        return Err(call.bad_argument(position, "no value"));
    }
    let value = call.get(position);
    let written = match conversion.argument().map_err(|error| call.error(error))? {
        Argument::Integer => conversion.write_integer(text.room(0)?, call.integer(position)?),
        Argument::Float => conversion.write_float(text.room(0)?, call.number(position)?.to_float()),
        Argument::Pointer => conversion.write_pointer(text.room(0)?, value.address()),
        Argument::Quoted => return write_literal(call, text, position),
        Argument::String => {
            let is_text = value.is_number() || value.as_string().is_some();
            let shown = if is_text && call.vm.metamethod(value, Event::ToString).is_nil() {
                call.string(position)?
            } else {
                call.guest()?.to_string(value)?
            };
            conversion.write_string(text.room(shown.length())?, shown.bytes())
        }
    };
    written.map_err(|error| match error {
        FormatError::ContainsZeros => call.bad_argument(position, error),
        _ => call.error(error),
    })
}

fn write_literal(call: Attempt, text: &mut Builder, position: usize) -> Outcome<()> {
    let value = call.get(position);
    match (value.as_string(), value.as_number()) {
        (Some(string), _) => quote::write_string(text.room(LONGEST_ESCAPE * string.length())?, string.bytes()),
        (_, Some(Number::Integer(integer))) => quote::write_integer(text.room(0)?, integer),
        (_, Some(Number::Float(float))) => quote::write_float(text.room(0)?, float),
        _ if matches!(value.tag(), Tag::Nil | Tag::False | Tag::True) => {
            text.push(call.guest()?.to_string(value)?.bytes())?;
        }
        _ => return Err(call.bad_argument(position, "value has no literal form")),
    }
    Ok(())
}
