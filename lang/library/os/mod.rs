//! The `os` library.

mod time;

use super::prelude::*;
use crate::system::{path, shell};
use std::{io, os::unix::ffi::OsStrExt};

const LOCALE_CATEGORIES: [&str; 6] = ["all", "collate", "ctype", "monetary", "numeric", "time"];

pub fn open(os: Module) {
    time::open(os);
    os.natives(&[
        ("execute", execute),
        ("exit", exit),
        ("getenv", variable),
        ("remove", remove),
        ("rename", rename),
        ("setlocale", set_locale),
        ("tmpname", temporary_name),
    ]);
}

fn execute(call: Call) -> Outcome<Results> {
    let Some(command) = call.optional_text(1)? else {
        return Ok(Results::one(shell::command(b"exit 0").status().is_ok_and(|status| status.success()).into()));
    };
    match shell::command(command).status() {
        Ok(status) => Ok(call.exit_status(status)),
        Err(error) => call.failure(&[], &error),
    }
}

fn exit(call: Call) -> Outcome<Results> {
    let status = match call.get(1) {
        success if success.is_identical(Value::TRUE) => 0,
        success if success.is_identical(Value::FALSE) => 1,
        _ => call.integer_or(1, 0)?,
    };
    if call.get(2).is_truthy() {
        call.at().close_state();
    }
    call.vm.exit(status as i32)
}

fn variable(call: Call) -> Outcome<Results> {
    let value = std::env::var_os(path(call.text(1)?));
    Ok(Results::one(value.map_or(Value::NIL, |value| call.vm.string(value.as_bytes()).into())))
}

/// It removes an empty folder too.
fn remove(call: Call) -> Outcome<Results> {
    let name = call.text(1)?;
    let removed = std::fs::remove_file(path(name)).or_else(|error| match error.kind() {
        io::ErrorKind::IsADirectory => std::fs::remove_dir(path(name)),
        _ => Err(error),
    });
    call.report(&[name, b": "], removed.map(|()| true))
}

fn rename(call: Call) -> Outcome<Results> {
    call.report(&[], std::fs::rename(path(call.text(1)?), path(call.text(2)?)).map(|()| true))
}

/// There is only the C locale, which is also the native one.
fn set_locale(call: Call) -> Outcome<Results> {
    let locale = call.optional_text(1)?;
    call.choice(2, Some("all"), &LOCALE_CATEGORIES.map(|name| (name, ())))?;
    let exists = matches!(locale, None | Some(b"" | b"C" | b"POSIX"));
    Ok(Results::one(if exists { call.vm.string("C").into() } else { Value::NIL }))
}

/// The file is made, so that nobody else gets the name. `TMPDIR` could hold what a shell command would have to quote.
fn temporary_name(call: Call) -> Outcome<Results> {
    match tempfile::Builder::new().prefix("lua_").disable_cleanup(true).tempfile_in("/tmp") {
        Ok(file) => Ok(Results::one(call.vm.string(file.path().as_os_str().as_bytes()).into())),
        Err(_) => Err(call.complain("unable to generate a unique filename")),
    }
}
