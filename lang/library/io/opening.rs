//! `io.open`, `io.popen` and `io.tmpfile`.

use super::{File, Shared};
use crate::{
    heap::Collection,
    library::prelude::*,
    system::{Direction, Stream, describe, path, shell},
};
use rustix::io::Errno;
use std::{
    fs::OpenOptions,
    io::{self, Seek},
    os::fd::AsFd,
    process::Stdio,
};

#[derive(Clone, Copy)]
struct Mode {
    letter: u8,
    is_update: bool,
}

impl Mode {
    fn parse(text: &[u8]) -> Option<Mode> {
        let (letter, rest) = text.split_first().filter(|(letter, _)| b"rwa".contains(letter))?;
        let is_update = rest.starts_with(b"+");
        rest[is_update.into()..].iter().all(|byte| *byte == b'b').then_some(Mode { letter: *letter, is_update })
    }

    fn open(self, name: &[u8]) -> io::Result<Stream> {
        let direction = match self.letter {
            _ if self.is_update => Direction::Both,
            b'r' => Direction::In,
            _ => Direction::Out,
        };
        let mut file = OpenOptions::new()
            .read(direction != Direction::Out)
            .write(direction != Direction::In)
            .create(self.letter != b'r')
            .truncate(self.letter == b'w')
            .append(self.letter == b'a')
            .open(path(name))?;
        if self.letter == b'a' && !self.is_update {
            _ = file.seek(io::SeekFrom::End(0));
        }
        Ok(Stream::new(Box::new(file), direction, None))
    }
}

pub fn open(call: Call) -> Outcome<Results> {
    let (name, mode) = (call.text(1)?.to_vec(), call.optional_text(2)?.unwrap_or(b"r"));
    let mode = Mode::parse(mode).ok_or_else(|| call.refuse(2, "invalid mode"))?;
    call.report(&[&name, b": "], adopt(call, || mode.open(&name)).map(File::value))
}

/// Opens the file that the first argument names.
pub fn open_or_raise(call: Call, mode: &[u8]) -> Outcome<File> {
    let (name, mode) = (call.text(1)?.to_vec(), Mode::parse(mode).expect("the library's modes are valid"));
    adopt(call, || mode.open(&name))
        .map_err(|error| call.error_of(&[b"cannot open file '", &name, b"' (", describe(&error).as_bytes(), b")"]))
}

pub fn open_temporary(call: Call) -> Outcome<Results> {
    let open = || Ok(Stream::new(Box::new(tempfile::tempfile()?), Direction::Both, None));
    call.report(&[], adopt(call, open).map(File::value))
}

pub fn open_process(call: Call) -> Outcome<Results> {
    let command = call.text(1)?.to_vec();
    let direction = match call.optional_text(2)? {
        None | Some(b"r") => Direction::In,
        Some(b"w") => Direction::Out,
        _ => return Err(call.refuse(2, "invalid mode")),
    };
    call.vm.streams.flush_all();
    call.report(&[&command, b": "], adopt(call, || spawn(&command, direction)).map(File::value))
}

fn spawn(command: &[u8], direction: Direction) -> io::Result<Stream> {
    let (reader, writer) = io::pipe()?;
    let mut shell = shell::command(command);
    let (ours, shell): (Box<dyn AsFd>, _) = match direction {
        Direction::In => (Box::new(reader), shell.stdout(Stdio::from(writer))),
        _ => (Box::new(writer), shell.stdin(Stdio::from(reader))),
    };
    Ok(Stream::new(ours, direction, Some(shell.spawn()?)))
}

/// When descriptors have run out, files that are garbage may be holding them.
fn adopt(call: Call, open: impl Fn() -> io::Result<Stream>) -> io::Result<File> {
    let (vm, mut stream) = (call.vm, open());
    let is_exhausted = stream.as_ref().is_err_and(|error| Errno::from_io_error(error) == Some(Errno::MFILE));
    if is_exhausted && !vm.is_finalizing() && !vm.heap.pacing.is_stopped.get() {
        call.at().collect(Collection::Full);
        stream = open();
    }
    Ok(File::new(vm, vm.streams.adopt(stream?), Shared::Metatable.get(call).as_table()))
}
