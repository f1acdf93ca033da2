//! The `io` library. No stream is borrowed while an error is raised, since a message handler may use it.

mod file;
mod lines;
mod opening;
mod reading;
mod writing;

use super::prelude::*;
use crate::nodes::{calls::NativeFunction, native};

pub use file::File;

/// The upvalue that is an iterator of `lines`, whose prototype the others share.
const MODEL: usize = 1;

/// The first upvalue of each function is one table with these keys. Through `debug`, a program can put anything there.
#[derive(Clone, Copy)]
enum Shared {
    Input = 1,
    Output,
    Metatable,
}

const FUNCTIONS: [(&str, NativeFunction); 11] = [
    ("close", close),
    ("flush", |call| writing::flush(call, default_file(call, Shared::Output)?)),
    ("input", |call| redirect(call, Shared::Input, b"r")),
    ("lines", lines::of_name),
    ("open", opening::open),
    ("output", |call| redirect(call, Shared::Output, b"w")),
    ("popen", opening::open_process),
    ("read", |call| reading::read(call, default_file(call, Shared::Input)?, 1)),
    ("tmpfile", opening::open_temporary),
    ("type", file::kind),
    ("write", |call| writing::write(call, default_file(call, Shared::Output)?, 1)),
];

const METHODS: [(&str, NativeFunction); 7] = [
    ("close", |call| call.file(1)?.close(call)),
    ("flush", |call| writing::flush(call, call.file(1)?)),
    ("lines", lines::of_file),
    ("read", |call| reading::read(call, call.file(1)?, 2)),
    ("seek", file::seek),
    ("setvbuf", file::set_buffering),
    ("write", |call| writing::write(call, call.file(1)?, 2)),
];

pub fn open(io: Module) {
    let (vm, shared, methods, metatable) = (io.vm, Table::new(io.vm), Module::new(io.vm), Module::new(io.vm));
    let upvalues = [shared.into(), native(vm, lines::next, &[]).into()];
    for (module, functions) in [(io, &FUNCTIONS[..]), (methods, &METHODS)] {
        functions.iter().for_each(|(name, function)| module.set(name, native(vm, *function, &upvalues)));
    }
    metatable.natives(&[("__gc", file::release), ("__close", file::release), ("__tostring", file::to_string)]);
    metatable.set("__name", vm.string(file::TYPE_NAME));
    metatable.set("__index", methods.table);
    vm.registry().set_named(vm, file::TYPE_NAME, metatable.table);

    let [input, output, error] = [&vm.streams.input, &vm.streams.output, &vm.streams.error]
        .map(|stream| File::new(vm, stream.clone(), Some(metatable.table)).value());
    [("stdin", input), ("stdout", output), ("stderr", error)].into_iter().for_each(|(name, file)| io.set(name, file));
    for (key, value) in [(Shared::Input, input), (Shared::Output, output), (Shared::Metatable, metatable.table.into())]
    {
        shared.set_integer(vm, key as i64, value);
    }
}

impl Shared {
    fn get(self, call: Call) -> Value {
        call.upvalue(0).as_table().map_or(Value::NIL, |shared| shared.get_integer(self as i64))
    }

    fn set(self, call: Call, value: Value) {
        call.upvalue(0).as_table().inspect(|shared| shared.set_integer(call.vm, self as i64, value));
    }
}

fn default_file(call: Call, which: Shared) -> Outcome<File> {
    File::of(which.get(call)).filter(|file| file.is_open()).ok_or_else(|| match which {
        Shared::Input => call.complain("default input file is closed"),
        _ => call.complain("default output file is closed"),
    })
}

/// `io.input` and `io.output`.
fn redirect(call: Call, which: Shared, mode: &[u8]) -> Outcome<Results> {
    if call.get(1).as_string().is_some() || call.get(1).is_number() {
        which.set(call, opening::open_or_raise(call, mode)?.value());
    } else if !call.get(1).is_nil() {
        which.set(call, call.file(1)?.value());
    }
    Ok(Results::one(which.get(call)))
}

fn close(call: Call) -> Outcome<Results> {
    if call.count() > 0 { call.file(1)? } else { File::usable(call, Shared::Output.get(call))? }.close(call)
}
