//! `read` and its formats.

use super::File;
use crate::{
    library::{arguments::NOT_INTEGRAL, prelude::*},
    system::{Extent, Stream},
    text::{is_space, numeral},
};
use smallvec::SmallVec;
use std::{borrow::Cow, io};

/// The reference reads no longer numeral.
const LONGEST_NUMERAL: usize = 200;

#[derive(Clone, Copy)]
enum Format {
    Number,
    Line,
    LineWithEnd,
    All,
    Bytes(usize),
}

/// Reads by the arguments from `first` on.
pub fn read(call: Call, file: File, first: usize) -> Outcome<Results> {
    let formats = (first..call.count() + 1).map(|position| (position, call.get(position)));
    read_formats(call, file, formats)?.or_else(|error| call.failure(&[], &error))
}

/// Each format comes with the position to blame for it. Reading stops at the first that finds nothing.
pub fn read_formats(
    call: Call,
    file: File,
    formats: impl ExactSizeIterator<Item = (usize, Value)>,
) -> Outcome<io::Result<Results>> {
    let (vm, mut values) = (call.vm, SmallVec::<[Value; 4]>::new());
    let mut formats = formats.map(|(position, format)| Format::parse(call, position, format));
    let read = |format: Format| format.read(vm, &mut vm.streams.reader(file.stream()));
    let first = formats.next().unwrap_or(Ok(Format::Line));
    if formats.len() == 0 {
        return Ok(read(first?).map(Results::one));
    }
    for format in std::iter::once(first).chain(formats) {
        match read(format?) {
            Ok(value) => values.push(value),
            Err(error) => return Ok(Err(error)),
        }
        if values.last().is_some_and(|value| value.is_nil()) {
            break;
        }
    }
    Ok(Ok(Results::of(vm, values)))
}

impl Format {
    fn parse(call: Call, position: usize, format: Value) -> Outcome<Format> {
        if let Some(count) = format.as_number() {
            let count = count.to_integer().ok_or_else(|| call.refuse(position, NOT_INTEGRAL))?;
            return usize::try_from(count).map(Format::Bytes).map_err(|_| call.vm.out_of_memory());
        }
        let Some(text) = format.as_string().map(Gc::bytes) else {
            let got = call.vm.type_in_message(format);
            return Err(call.bad_argument(position, format_args!("string expected, got {got}")));
        };
        match text.strip_prefix(b"*").unwrap_or(text).first() {
            Some(b'n') => Ok(Format::Number),
            Some(b'l') => Ok(Format::Line),
            Some(b'L') => Ok(Format::LineWithEnd),
            Some(b'a') => Ok(Format::All),
            _ => Err(call.refuse(position, "invalid format")),
        }
    }

    /// Nil if there is nothing of the kind.
    fn read(self, vm: &Vm, stream: &mut Stream) -> io::Result<Value> {
        let extent = match self {
            Format::Number => return read_number(vm, stream),
            Format::Bytes(0) => return Ok(if stream.peek()?.is_empty() { Value::NIL } else { vm.string("").into() }),
            Format::Line | Format::LineWithEnd => Extent::Line,
            Format::All => Extent::Bytes(usize::MAX),
            Format::Bytes(count) => Extent::Bytes(count),
        };
        let read = stream.read(extent, |bytes| vm.permits(bytes))?;
        if read.is_empty() && !matches!(self, Format::All) {
            return Ok(Value::NIL);
        }
        let length = read.len() - usize::from(matches!(self, Format::Line) && read.ends_with(b"\n"));
        Ok(Value::string(match read {
            Cow::Borrowed(&[byte]) if length == 1 => vm.character(byte),
            Cow::Borrowed(bytes) => vm.string(&bytes[..length]),
            Cow::Owned(mut bytes) => {
                bytes.truncate(length);
                vm.strings.take(bytes)
            }
        }))
    }
}

/// Takes the longest run of bytes that could start a numeral, whether or not it is one.
fn read_number(vm: &Vm, stream: &mut Stream) -> io::Result<Value> {
    while stream.peek()?.first().is_some_and(|byte| is_space(*byte)) {
        vm.check_limits().map_err(|Unwind| io::ErrorKind::OutOfMemory)?;
        stream.consume(1);
    }
    let mut scanner = Scanner { stream, text: SmallVec::new(), is_over: false, is_too_long: false };
    scanner.accept_one_of(b"+-")?;
    let has_zero = scanner.accept_one_of(b"0")?;
    let is_hexadecimal = has_zero && scanner.accept_one_of(b"xX")?;
    let (is_digit, exponent): (fn(&u8) -> bool, _) =
        if is_hexadecimal { (u8::is_ascii_hexdigit, b"pP") } else { (u8::is_ascii_digit, b"eE") };
    let mut has_digits = scanner.accept_run(is_digit)? || (has_zero && !is_hexadecimal);
    if scanner.accept_one_of(b".")? {
        has_digits |= scanner.accept_run(is_digit)?;
    }
    if has_digits && scanner.accept_one_of(exponent)? {
        scanner.accept_one_of(b"+-")?;
        scanner.accept_run(u8::is_ascii_digit)?;
    }
    Ok(match numeral::parse(&scanner.text).filter(|_| !scanner.is_too_long) {
        Some(numeral::Number::Integer(integer)) => integer.into(),
        Some(numeral::Number::Float(float)) => float.into(),
        None => Value::NIL,
    })
}

struct Scanner<'a> {
    stream: &'a mut Stream,
    text: SmallVec<[u8; 32]>,
    /// The end has been met. A terminal would wait again if it were asked again.
    is_over: bool,
    is_too_long: bool,
}

impl Scanner<'_> {
    fn accept(&mut self, is_wanted: impl Fn(&u8) -> bool) -> io::Result<bool> {
        let next = if self.is_over { None } else { self.stream.peek()?.first().copied() };
        self.is_over = next.is_none();
        let Some(byte) = next.filter(is_wanted) else { return Ok(false) };
        self.is_too_long = self.text.len() == LONGEST_NUMERAL;
        if !self.is_too_long {
            self.text.push(byte);
            self.stream.consume(1);
        }
        Ok(!self.is_too_long)
    }

    fn accept_one_of(&mut self, bytes: &[u8]) -> io::Result<bool> {
        self.accept(|byte| bytes.contains(byte))
    }

    /// Says whether there was any.
    fn accept_run(&mut self, is_wanted: fn(&u8) -> bool) -> io::Result<bool> {
        let before = self.text.len();
        while self.accept(is_wanted)? {}
        Ok(self.text.len() > before)
    }
}
