//! `load`, `loadfile` and `dofile`.

use crate::{
    library::{builder::Builder, prelude::*},
    runtime::At,
    system::{Direction, Extent, Stream, describe, path},
    text::before_zero,
};
use std::{borrow::Cow, fs::File};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
/// A dumped chunk starts with this byte, and no source does.
pub const ESCAPE: u8 = 0x1b;
pub const ANY_MODE: &[u8] = b"bt";

pub(super) fn open(globals: Module) {
    globals.natives(&[("load", load), ("loadfile", load_file), ("dofile", do_file)]);
}

fn load(call: Call) -> Outcome<Results> {
    let (vm, mode) = (call.vm, call.optional_text(3)?.unwrap_or(ANY_MODE));
    if call.get(1).as_string().is_some() || call.get(1).is_number() {
        let text = call.string(1)?.bytes();
        let name = call.optional_text(2)?.unwrap_or_else(|| before_zero(text));
        return answer(vm, chunk(vm, text, name, mode, environment(call, 4)));
    }
    let (name, mode) = (call.optional_text(2)?.unwrap_or(b"=(load)").to_vec(), mode.to_vec());
    let _charge = vm.charge(name.len() + mode.len())?;
    let (reader, blamed) = (call.function(1)?, call.at().position(1));
    match call.at().guarded(None, |at| read_pieces(at, reader.into(), &blamed)) {
        Ok(text) => answer(vm, chunk(vm, text.bytes(), &name, &mode, environment(call, 4))),
        Err(unwind) => Ok(Results::two(vm, Value::NIL, vm.catch(unwind)?)),
    }
}

fn read_pieces(at: At, reader: Value, blamed: &str) -> Outcome<Builder> {
    let mut text = Builder::new(at.vm);
    loop {
        let piece = at.call_fenced(reader, &mut [])?.first;
        if piece.is_nil() || piece.as_string().is_some_and(|piece| piece.length() == 0) {
            return Ok(text);
        }
        if !text.push_value(piece)? {
            return Err(at.vm.fail(&format!("{blamed}reader function must return a string")));
        }
    }
}

fn load_file(call: Call) -> Outcome<Results> {
    let (name, mode) = (call.optional_text(1)?, call.optional_text(2)?.unwrap_or(ANY_MODE));
    answer(call.vm, file(call.vm, name, mode, environment(call, 3)))
}

fn do_file(call: Call) -> Outcome<Results> {
    match file(call.vm, call.optional_text(1)?, ANY_MODE, call.vm.globals().into()) {
        Ok(function) => call.at().call(function, &mut []),
        Err(message) => Err(call.at().throw(call.vm.try_string(&message)?)),
    }
}

/// An explicit nil is an environment too.
fn environment(call: Call, position: usize) -> Value {
    if call.count() >= position { call.get(position) } else { call.vm.globals().into() }
}

fn answer(vm: &Vm, loaded: Result<Value, Vec<u8>>) -> Outcome<Results> {
    vm.check_limits()?;
    Ok(match loaded {
        Ok(function) => Results::one(function),
        Err(message) => Results::two(vm, Value::NIL, vm.try_string(&message)?),
    })
}

/// The function of a chunk whose kind `mode` allows, or a message.
pub fn chunk(vm: &'static Vm, text: &[u8], name: &[u8], mode: &[u8], environment: Value) -> Result<Value, Vec<u8>> {
    let kind = if text.first() == Some(&ESCAPE) { "binary" } else { "text" };
    if !mode.contains(&kind.as_bytes()[0]) {
        return Err([b"attempt to load a ", kind.as_bytes(), b" chunk (mode is '", mode, b"')"].concat());
    }
    vm.load(text, name, environment).map(Value::function).map_err(|error| error.0)
}

/// As [`chunk`], from a file or else from standard input.
pub fn file(vm: &'static Vm, name: Option<&[u8]>, mode: &[u8], environment: Value) -> Result<Value, Vec<u8>> {
    let cannot = |action: &str, error| {
        [b"cannot ", action.as_bytes(), b" ", name.unwrap_or(b"stdin"), b": ", describe(&error).as_bytes()].concat()
    };
    let read =
        |stream: &mut Stream| stream.read(Extent::Bytes(usize::MAX), |bytes| vm.permits(bytes)).map(Cow::into_owned);
    let text = match name {
        Some(name) => {
            let file = File::open(path(name)).map_err(|error| cannot("open", error))?;
            read(&mut Stream::new(Box::new(file), Direction::In, None))
        }
        None => read(&mut vm.streams.reader(&vm.streams.input)),
    };
    let text = text.map_err(|error| cannot("read", error))?;
    let name = name.map_or(b"=stdin".to_vec(), |name| [b"@", name].concat());
    chunk(vm, without_preamble(&text), &name, mode, environment)
}

/// Drops a byte order mark and a `#` line. Source keeps the end of that line, so that its lines keep their numbers.
pub fn without_preamble(text: &[u8]) -> &[u8] {
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    if !text.starts_with(b"#") {
        return text;
    }
    let rest = &text[memchr::memchr(b'\n', text).unwrap_or(text.len())..];
    if rest.get(1) == Some(&ESCAPE) { &rest[1..] } else { rest }
}
