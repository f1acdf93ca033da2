//! `string.format`.
//!
//! A site that always has the same format splits it once, and compiled code has one call for each conversion. Any other
//! format is split as it is used, which costs less than finding it in a cache would.

use super::sole::{Parse, Sole};
use crate::{
    library::{
        attempt::{Attempt, Attempted, routine},
        base::Shown,
        builder::Builder,
        prelude::*,
    },
    text::{
        STRIDE,
        format::{self, Argument, Conversion, FormatError, Piece},
        quote,
    },
    values::Tag,
};
use std::cell::RefCell;

/// A quoted byte is at most a backslash and three digits.
const LONGEST_ESCAPE: usize = 4;

/// A format with more conversions goes the general way, and so does a longer string.
const MOST_CONVERSIONS: usize = 12;
const LONGEST_STRING: usize = 256;

#[derive(Debug, Default)]
pub struct Format {
    sole: Sole<Template>,
    general: Attempted<AnyFormat>,
}

/// A format of numbers and strings.
struct Template {
    parts: Vec<Part>,
    tail: Vec<u8>,
    /// The text so far. No guest code runs while it is written.
    text: RefCell<Vec<u8>>,
}

struct Part {
    before: Vec<u8>,
    conversion: Conversion<'static>,
    argument: Argument,
    shown: Shown,
}

impl Parse for Template {
    fn parse(_: Call, source: Gc<Str>) -> Option<Template> {
        let (mut parts, mut tail) = (Vec::new(), Vec::new());
        for piece in format::pieces(source.bytes()) {
            match piece {
                Piece::Literal(literal) => tail.extend_from_slice(literal),
                Piece::Conversion(conversion) => {
                    let is_usual = |argument: &Argument| !matches!(argument, Argument::Pointer | Argument::Quoted);
                    let argument = conversion.argument().ok().filter(is_usual)?;
                    parts.push(Part {
                        before: std::mem::take(&mut tail),
                        conversion,
                        argument,
                        shown: Shown::default(),
                    });
                }
            }
        }
        (parts.len() <= MOST_CONVERSIONS).then(|| Template { parts, tail, text: RefCell::default() })
    }
}

#[graph]
impl Builtin for Format {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        if let Some(source) = call.get(1).as_string()
            && let Some(template) = self.sole.get(call, source)
            && let Some(text) = template.fill(call)
        {
            return Ok(Results::one(Value::string(text)));
        }
        self.general.call(call)
    }
}

#[graph]
impl Template {
    /// Gives nothing if an argument needs a conversion, a metamethod or a complaint.
    #[explode]
    #[inline(always)]
    fn fill(&self, call: Call) -> Option<Gc<Str>> {
        for (index, part) in self.parts.iter().enumerate() {
            let value = call.get(index + 2);
            let is_written = match part.argument {
                Argument::Integer => self.write_integer(index, value.as_number()?.to_integer()?),
                Argument::Float => self.write_float(index, value.as_number()?.to_float()),
                _ => self.write_string(index, part.shown.plainly(call, value)?),
            };
            if !is_written {
                return None;
            }
        }
        Some(self.finish(call.vm))
    }

    #[boundary(reads)]
    fn write_integer(&self, index: usize, value: i64) -> bool {
        self.write(index, |conversion, text| conversion.write_integer(text, value))
    }

    #[boundary(reads)]
    fn write_float(&self, index: usize, value: f64) -> bool {
        self.write(index, |conversion, text| conversion.write_float(text, value))
    }

    #[boundary(reads)]
    fn write_string(&self, index: usize, value: Gc<Str>) -> bool {
        value.length() <= LONGEST_STRING
            && self.write(index, |conversion, text| conversion.write_string(text, value.bytes()))
    }

    #[boundary(allocates)]
    fn finish(&self, vm: &Vm) -> Gc<Str> {
        let mut text = self.text.borrow_mut();
        if self.parts.is_empty() {
            text.clear();
        }
        text.extend_from_slice(&self.tail);
        vm.string(&*text)
    }
}

impl Template {
    #[inline(always)]
    fn write(&self, index: usize, write: impl FnOnce(&Conversion, &mut Vec<u8>) -> Result<(), FormatError>) -> bool {
        let (part, mut text) = (&self.parts[index], self.text.borrow_mut());
        if index == 0 {
            text.clear();
        }
        if !part.before.is_empty() {
            text.extend_from_slice(&part.before);
        }
        write(&part.conversion, &mut text).is_ok()
    }
}

routine!(AnyFormat = format);

/// A format that was a number has no conversion, so it need not outlive a `__tostring`.
fn format(call: Attempt) -> Outcome<Results> {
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
            match conversion.shown(shown.bytes()) {
                Ok(long) if long.len() > LONGEST_STRING => return text.push(long),
                _ => conversion.write_string(text.room(LONGEST_STRING)?, shown.bytes()),
            }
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
        (Some(string), _) => {
            text.push(b"\"")?;
            for start in (0..string.length()).step_by(STRIDE) {
                let part = start..string.length().min(start + STRIDE);
                quote::write_escaped(text.room(LONGEST_ESCAPE * part.len())?, string.bytes(), part);
            }
            text.push(b"\"")?;
        }
        (_, Some(Number::Integer(integer))) => quote::write_integer(text.room(0)?, integer),
        (_, Some(Number::Float(float))) => quote::write_float(text.room(0)?, float),
        _ if matches!(value.tag(), Tag::Nil | Tag::False | Tag::True) => {
            text.push(call.guest()?.to_string(value)?.bytes())?;
        }
        _ => return Err(call.bad_argument(position, "value has no literal form")),
    }
    Ok(())
}
