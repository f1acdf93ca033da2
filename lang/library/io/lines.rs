//! `io.lines` and `file:lines`.

use super::{File, MODEL, Shared, opening::open_or_raise, reading::read_formats};
use crate::{library::prelude::*, system::describe, values::Function};
use std::io::ErrorKind;

/// The upvalues of an iterator.
const FILE: usize = 0;
const CLOSES: usize = 1;
const FIRST_FORMAT: usize = 2;

/// The reference's limit, which comes from that on upvalues.
const MOST_FORMATS: usize = 250;

pub fn of_name(call: Call) -> Outcome<Results> {
    if call.get(1).is_nil() {
        return iterator(call, File::usable(call, Shared::Input.get(call))?, false).map(Results::one);
    }
    let file = open_or_raise(call, b"r")?;
    Ok(Results::of(call.vm, [iterator(call, file, true)?, Value::NIL, Value::NIL, file.value()]))
}

pub fn of_file(call: Call) -> Outcome<Results> {
    iterator(call, call.file(1)?, false).map(Results::one)
}

/// All iterators have one prototype, so that a loop over many files calls one target.
fn iterator(call: Call, file: File, closes: bool) -> Outcome {
    if call.count() > MOST_FORMATS + 1 {
        return Err(call.refuse(MOST_FORMATS + 2, "too many arguments"));
    }
    let formats = (2..=call.count()).map(|position| call.get(position));
    let upvalues: Vec<Value> = [file.value(), closes.into()].into_iter().chain(formats).collect();
    let model = call.upvalue(MODEL).as_function().expect("a built-in function's upvalues are its own");
    Ok(Function::with_values(call.vm.heap, model.own_prototype(call.vm), &upvalues).into())
}

pub fn next(call: Call) -> Outcome<Results> {
    let count = call.frame.callee().function.cells().len();
    let file = (count > FILE).then(|| call.upvalue(FILE)).and_then(File::of).filter(|file| file.is_open());
    let file = file.ok_or_else(|| call.complain("file is already closed"))?;
    match read_formats(call, file, (FIRST_FORMAT..count).map(|index| (index, call.upvalue(index))))? {
        Ok(results) if !results.first.is_nil() => Ok(results),
        Ok(_) if call.upvalue(CLOSES).is_truthy() => file.close(call).map(|_| Results::NONE),
        Ok(_) => Ok(Results::NONE),
        Err(error) if error.kind() == ErrorKind::OutOfMemory => Err(call.vm.out_of_memory()),
        Err(error) => Err(call.error(describe(&error))),
    }
}
