//! Arguments and results of the functions that speak to the operating system.

use super::prelude::*;
use crate::{system::describe, text::before_zero};
use std::{any::Any, io, os::unix::process::ExitStatusExt, process::ExitStatus};

impl Call {
    /// A string up to its first zero byte, as C would see it. It lives as long as that of [`Call::string`].
    pub fn text(self, position: usize) -> Outcome<&'static [u8]> {
        Ok(before_zero(self.string(position)?.bytes()))
    }

    pub fn optional_text(self, position: usize) -> Outcome<Option<&'static [u8]>> {
        if self.get(position).is_nil() { Ok(None) } else { self.text(position).map(Some) }
    }

    /// What goes with the name that the argument is. `default` is the name that nil stands for.
    pub fn choice<T: Copy>(self, position: usize, default: Option<&str>, choices: &[(&str, T)]) -> Outcome<T> {
        let given = match default {
            Some(default) if self.get(position).is_nil() => default.as_bytes(),
            _ => self.text(position)?,
        };
        let found = choices.iter().find(|(name, _)| name.as_bytes() == given).map(|(_, choice)| *choice);
        found.ok_or_else(|| {
            self.bad_argument(position, format_args!("invalid option '{}'", String::from_utf8_lossy(given)))
        })
    }

    /// Lends what a userdata holds to code that runs no Lua.
    pub fn with_userdata<T: Any, R>(
        self,
        position: usize,
        name: &'static str,
        run: impl FnOnce(&T) -> R,
    ) -> Outcome<R> {
        let userdata = self.get(position).as_userdata().filter(|userdata| userdata.data::<T>().is_some());
        Ok(run(self.expect(position, name, userdata)?.data().expect("its type has been checked")))
    }

    /// As [`Call::error`], for a message that quotes a name, which need not be UTF-8.
    pub fn error_of(self, pieces: &[&[u8]]) -> Unwind {
        let position = self.at().position(1);
        match self.vm.strings.try_join(&[&[position.as_bytes()], pieces].concat()) {
            Some(message) => self.at().throw(message.into()),
            None => self.vm.out_of_memory(),
        }
    }

    /// Nil, a message that starts with `prefix`, and the error's number.
    pub fn failure(self, prefix: &[&[u8]], error: &io::Error) -> Outcome<Results> {
        if error.kind() == io::ErrorKind::OutOfMemory {
            return Err(self.vm.out_of_memory());
        }
        let message = self.vm.strings.try_join(&[prefix, &[describe(error).as_bytes()]].concat());
        let message = message.ok_or_else(|| self.vm.out_of_memory())?.into();
        Ok(Results::of(self.vm, [Value::NIL, message, Value::integer(error.raw_os_error().unwrap_or(0).into())]))
    }

    /// How a command ended, as `os.execute` gives it.
    pub fn exit_status(self, status: ExitStatus) -> Results {
        let (how, number) = status.signal().map_or(("exit", status.code().unwrap_or(0)), |signal| ("signal", signal));
        let success = if status.success() { Value::TRUE } else { Value::NIL };
        Results::of(self.vm, [success, self.vm.string(how).into(), Value::integer(number.into())])
    }

    /// The value, or else a failure.
    pub fn report(self, prefix: &[&[u8]], result: io::Result<impl Into<Value>>) -> Outcome<Results> {
        match result {
            Ok(value) => Ok(Results::one(value.into())),
            Err(error) => self.failure(prefix, &error),
        }
    }
}
