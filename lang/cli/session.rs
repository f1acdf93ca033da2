//! Doing what the command line asks. It runs as a native function, the `[C]: in ?` at the bottom of each traceback.

use super::{
    VERSION,
    diagnostic::{self, Culprit},
    invocation::{Invocation, Step},
    repl, signals,
};
use crate::{
    heap::Gc,
    library::{
        debug::traceback,
        loading::{self, ANY_MODE},
    },
    nodes::{Call, native},
    runtime::{At, Event, MOST_VALUES, Outcome, Results},
    tables::Table,
    text::before_zero,
    values::{Userdata, Value},
};
use std::{cell::Cell, io::IsTerminal, os::unix::ffi::OsStringExt};

/// Its argument holds the invocation. Gives whether all went well.
pub fn run(call: Call) -> Outcome<Results> {
    let holder = call.get(1).as_userdata().filter(|holder| holder.data::<Invocation>().is_some());
    let Some(invocation) = holder.as_ref().and_then(|holder| holder.data()) else { return Ok(Results::NONE) };
    let has_succeeded = Session::open(call.at(), |session| {
        session.perform(invocation).inspect_err(|_| session.report(&[&invocation.words[0], b": "])).is_ok()
    });
    Ok(Results::one(has_succeeded.into()))
}

/// A string or a number.
pub fn text_of(value: Value) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    match value.as_string() {
        Some(string) => text.extend(before_zero(string.bytes())),
        None => value.as_number()?.write(&mut text),
    }
    Some(text)
}

/// The message handler, whose upvalue gets the culprit. An object that can describe itself gets no traceback.
fn add_traceback(call: Call) -> Outcome<Results> {
    let (vm, error) = (call.vm, call.get(1));
    let (text, describer) = (text_of(error), vm.metamethod(error, Event::ToString));
    if let Some(holder) = call.upvalue(0).as_userdata() {
        holder
            .data::<Blame>()
            .inspect(|blame| blame.set(Culprit::find(call.at(), text.as_deref().unwrap_or_default())));
    }
    if text.is_none()
        && !describer.is_nil()
        && let Some(description) = call.at().call_fenced(describer, &mut [error])?.first.as_string()
    {
        return Ok(Results::one(description.into()));
    }
    let text = text.unwrap_or_else(|| format!("(error object is a {} value)", error.type_name()).into());
    vm.try_string(&traceback(vm, call.at().activation, Some(&text), 1)).map(Results::one)
}

#[derive(Clone, Copy)]
pub struct Session {
    pub at: At,
    handler: Value,
    blame: Gc<Userdata>,
}

/// Where the last error that passed the handler was raised.
type Blame = Cell<Option<Culprit>>;

impl Session {
    /// Errors under `run` come out of it still pending.
    pub fn open<R>(at: At, run: impl FnOnce(Session) -> R) -> R {
        let blame = Userdata::new(at.vm.heap, Blame::default(), None, 0);
        let handler = native(at.vm, add_traceback, &[blame.into()]).into();
        at.keeping(&[handler, blame.into()].map(Cell::new), |at| {
            at.guarded(None, |at| run(Session { at, handler, blame }))
        })
    }

    /// The same session, from an activation further in.
    pub fn under(self, at: At) -> Session {
        Session { at, ..self }
    }

    fn perform(self, invocation: &Invocation) -> Outcome<()> {
        if invocation.shows_version {
            self.say(VERSION.as_bytes());
        }
        self.publish_arguments(invocation);
        if !invocation.ignores_environment {
            self.initialize()?;
        }
        for step in &invocation.steps {
            match step {
                Step::Execute(text) => self.call(self.load(text, b"=(command line)")?, &mut []).map(drop)?,
                Step::Require(request) => self.require(request)?,
                Step::Warn => self.at.warn(b"@on", false),
            }
        }
        if let Some(index) = invocation.script {
            let is_standard_input = invocation.words[index] == b"-" && invocation.words[index - 1] != b"--";
            let script = self.load_file((!is_standard_input).then_some(&invocation.words[index]))?;
            let mut arguments = self.at.keeping(&[Cell::new(script)], script_arguments)?;
            self.call(script, &mut arguments)?;
        }
        if invocation.is_interactive {
            self.converse()?;
        } else if invocation.is_idle() && std::io::stdin().is_terminal() {
            self.say(VERSION.as_bytes());
            self.converse()?;
        } else if invocation.is_idle() {
            self.call(self.load_file(None)?, &mut [])?;
        }
        Ok(())
    }

    /// A profile covers what has run before, and not the wait for input.
    fn converse(self) -> Outcome<()> {
        super::finish_profile(self.at.vm);
        repl::converse(self)
    }

    /// The script's name has index zero, or else the program's.
    fn publish_arguments(self, invocation: &Invocation) {
        let (vm, table) = (self.at.vm, Table::new(self.at.vm));
        for (index, word) in (-(invocation.script.unwrap_or(0) as i64)..).zip(&invocation.words) {
            table.set_integer(vm, index, vm.string(word).into());
        }
        vm.globals().set_named(vm, "arg", table);
    }

    fn initialize(self) -> Outcome<()> {
        let found = ["LUA_INIT_5_4", "LUA_INIT"].into_iter().find_map(|name| Some((name, std::env::var_os(name)?)));
        let Some((name, text)) = found.map(|(name, text)| (name, text.into_vec())) else { return Ok(()) };
        let function = match text.strip_prefix(b"@") {
            Some(file) => self.load_file(Some(file))?,
            None => self.load(&text, format!("={name}").as_bytes())?,
        };
        self.call(function, &mut []).map(drop)
    }

    /// `global=module`, or a module whose global is its name without any `-suffix`.
    fn require(self, request: &[u8]) -> Outcome<()> {
        let (global, module) = match memchr::memchr(b'=', request) {
            Some(sign) => (&request[..sign], &request[sign + 1..]),
            None => (&request[..memchr::memchr(b'-', request).unwrap_or(request.len())], request),
        };
        let vm = self.at.vm;
        let module = self.call(global_value(self.at, "require")?, &mut [vm.string(module).into()])?.first;
        self.at.set_index(vm.globals().into(), vm.string(global).into(), module)
    }

    /// Calls a function that Ctrl-C can interrupt, and whose errors get a traceback.
    pub fn call(self, function: Value, arguments: &mut [Value]) -> Outcome<Results> {
        signals::interruptible(&self.at.vm.runtime.safepoint, || {
            self.guarding(|at| at.call_fenced(function, arguments))
        })
    }

    /// Errors under `run` get a traceback.
    pub fn guarding<T>(self, run: impl FnOnce(At) -> Outcome<T>) -> Outcome<T> {
        self.at.guarded(Some(self.handler), run).inspect(|_| _ = self.take_culprit())
    }

    /// Writes the pending error on standard error, after what the program has written so far. A terminal gets the source
    /// in place of the prefix.
    pub fn report(self, prefix: &[&[u8]]) {
        let vm = self.at.vm;
        let mut message = text_of(vm.pending.get().1).unwrap_or_else(|| b"(error message not a string)".into());
        let culprit = self.take_culprit().filter(|_| vm.halt().is_none());
        if std::io::stderr().is_terminal() {
            message = diagnostic::render(vm, &message, culprit).into();
        } else {
            message.splice(..0, prefix.concat());
        }
        self.say(b"");
        let mut stream = vm.streams.error.borrow_mut();
        _ = stream.write(&[&message[..], b"\n"].concat()).and_then(|()| stream.flush());
    }

    fn take_culprit(self) -> Option<Culprit> {
        self.blame.data::<Blame>()?.take()
    }

    pub fn load(self, text: &[u8], name: &[u8]) -> Outcome {
        self.raise_unless_loaded(loading::chunk(self.at.vm, text, name, ANY_MODE, self.at.vm.globals().into()))
    }

    fn load_file(self, name: Option<&[u8]>) -> Outcome {
        self.raise_unless_loaded(loading::file(self.at.vm, name, ANY_MODE, self.at.vm.globals().into()))
    }

    pub fn raise_unless_loaded(self, loaded: Result<Value, Vec<u8>>) -> Outcome {
        loaded.or_else(|message| Err(self.at.throw(self.at.vm.try_string(&message)?)))
    }

    /// Writes on standard output at once.
    pub fn say(self, text: &[u8]) {
        let mut output = self.at.vm.streams.output.borrow_mut();
        _ = output.write(text).and_then(|()| output.flush());
    }
}

pub fn global_value(at: At, name: &str) -> Outcome {
    at.index(at.vm.globals().into(), at.vm.string(name).into(), false)
}

/// They come from `arg`, which earlier options may have changed.
fn script_arguments(at: At) -> Outcome<Vec<Value>> {
    let table = global_value(at, "arg")?.as_table().ok_or_else(|| at.vm.fail("'arg' is not a table"))?;
    if table.length() > MOST_VALUES as i64 {
        return Err(at.vm.fail("stack overflow (too many arguments to script)"));
    }
    Ok((1..=table.length()).map(|index| table.get_integer(index)).collect())
}
