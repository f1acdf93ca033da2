//! A file as Lua holds it, and the methods that neither read nor write.

use crate::{
    library::prelude::*,
    system::{BUFFER_BYTES, Buffering, Stream},
    values::Userdata,
};
use rustix::fs::SeekFrom;
use std::{cell::RefCell, rc::Rc};

pub const TYPE_NAME: &str = "FILE*";

type SharedStream = Rc<RefCell<Stream>>;

/// A userdata that holds a stream. Collecting it drops the stream, so it is not registered for finalization.
#[derive(Clone, Copy)]
pub struct File(Gc<Userdata>);

impl File {
    /// It weighs as much as its buffer, so that forgotten files are collected before descriptors run out.
    pub(super) fn new(vm: &Vm, stream: SharedStream, metatable: Option<Gc<Table>>) -> File {
        File(Userdata::new(vm.heap, stream, metatable, BUFFER_BYTES))
    }

    pub fn of(value: Value) -> Option<File> {
        value.as_userdata().filter(|userdata| userdata.data::<SharedStream>().is_some()).map(File)
    }

    /// The file that the value is, unless it is closed.
    pub(super) fn usable(call: Call, value: Value) -> Outcome<File> {
        File::of(value).filter(|file| file.is_open()).ok_or_else(|| call.complain("attempt to use a closed file"))
    }

    pub fn value(self) -> Value {
        self.0.into()
    }

    pub fn stream(&self) -> &SharedStream {
        self.0.data().expect("a file is made only of a stream")
    }

    pub fn is_open(self) -> bool {
        self.stream().borrow().is_open()
    }

    pub(super) fn close(self, call: Call) -> Outcome<Results> {
        if call.vm.streams.is_standard(self.stream()) {
            return Ok(Results::two(call.vm, Value::NIL, call.vm.string("cannot close standard file").into()));
        }
        let closed = self.stream().borrow_mut().close();
        match closed {
            Ok(Some(status)) => Ok(call.exit_status(status)),
            closed => call.report(&[], closed.map(|_| true)),
        }
    }
}

impl Call {
    /// A file, even a closed one.
    pub fn any_file(self, position: usize) -> Outcome<File> {
        self.expect(position, TYPE_NAME, File::of(self.get(position)).map(|file| file.0)).map(File)
    }

    pub(super) fn file(self, position: usize) -> Outcome<File> {
        File::usable(self, self.any_file(position)?.value())
    }
}

/// `io.type`.
pub fn kind(call: Call) -> Outcome<Results> {
    let name = File::of(call.any(1)?).map(|file| if file.is_open() { "file" } else { "closed file" });
    Ok(Results::one(name.map_or(Value::NIL, |name| call.vm.string(name).into())))
}

pub fn to_string(call: Call) -> Outcome<Results> {
    let file = call.any_file(1)?;
    let text = if file.is_open() { format!("file ({:#x})", file.0.address()) } else { "file (closed)".into() };
    Ok(Results::one(call.vm.string(text).into()))
}

/// `__gc` and `__close`.
pub fn release(call: Call) -> Outcome<Results> {
    call.any_file(1)?.close(call).map(|_| Results::NONE)
}

pub fn seek(call: Call) -> Outcome<Results> {
    // The system refuses a negative start, which it sees as signed again.
    let start: fn(i64) -> SeekFrom = |offset| SeekFrom::Start(offset as u64);
    let origins = [("set", start), ("cur", SeekFrom::Current), ("end", SeekFrom::End)];
    let (file, origin, offset) = (call.file(1)?, call.choice(2, Some("cur"), &origins)?, call.integer_or(3, 0)?);
    let position = file.stream().borrow_mut().seek(origin(offset));
    call.report(&[], position.map(|position| position as i64))
}

/// The size is a hint, which glibc ignores too.
pub fn set_buffering(call: Call) -> Outcome<Results> {
    let modes = [("no", Buffering::None), ("full", Buffering::Full), ("line", Buffering::Line)];
    let (file, buffering, _) = (call.file(1)?, call.choice(2, None, &modes)?, call.integer_or(3, 0)?);
    let result = file.stream().borrow_mut().set_buffering(buffering);
    call.report(&[], result.map(|()| true))
}
