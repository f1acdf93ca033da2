//! `debug.getinfo`.

use super::{find_level, locals::transferred, subject};
use crate::{library::prelude::*, runtime::Level, values::Function};

const DEFAULT_OPTIONS: &[u8] = b"flnSrtu";

pub fn open(debug: Module) {
    debug.natives(&[("getinfo", get_information)]);
}

fn get_information(call: Call) -> Outcome<Results> {
    let (thread, first) = subject(call);
    let options = if call.get(first + 1).is_nil() { DEFAULT_OPTIONS } else { call.string(first + 1)?.bytes() };
    if options.starts_with(b">") {
        return Err(call.refuse(first + 1, "invalid option '>'"));
    }
    let (function, mut found) = match call.get(first).as_function() {
        Some(function) => (function, None),
        None => match find_level(call, thread, call.integer(first)?) {
            Some(found) => (found.0.function, Some(found)),
            None => return Ok(Results::one(Value::NIL)),
        },
    };
    if let Some((_, levels)) = found.as_mut().filter(|_| options.contains(&b'f')) {
        levels.pin_objects();
    }
    let report =
        Report { vm: call.vm, table: Table::new(call.vm), function, level: found.as_ref().map(|found| found.0) };
    for option in options {
        match option {
            b'S' => report.source(),
            b'l' => report.set("currentline", report.level.and_then(|level| level.line()).map_or(-1, i64::from)),
            b'u' => report.signature(),
            b'n' => report.name(),
            b'r' => report.transfer(),
            b't' => report.set("istailcall", report.level.is_some_and(|level| level.is_tail_call)),
            b'L' => report.active_lines(),
            b'f' => report.set("func", function),
            _ => return Err(call.refuse(first + 1, "invalid option")),
        }
    }
    Ok(Results::one(report.table.into()))
}

/// The table that is being filled, and what it describes.
struct Report {
    vm: &'static Vm,
    table: Gc<Table>,
    function: Gc<Function>,
    level: Option<Level>,
}

impl Report {
    fn set(&self, name: &str, value: impl Into<Value>) {
        self.table.set_named(self.vm, name, value);
    }

    fn source(&self) {
        let prototype = self.function.prototype();
        let ((source, short_name, what), definition) = (prototype.provenance(), prototype.definition());
        let [first_line, last_line] = [definition.first_line, definition.last_line]
            .map(|line| if prototype.is_builtin { -1 } else { line.into() });
        self.set("source", self.vm.string(source));
        self.set("short_src", self.vm.string(short_name));
        self.set("linedefined", Value::integer(first_line));
        self.set("lastlinedefined", Value::integer(last_line));
        self.set("what", self.vm.string(what));
    }

    fn signature(&self) {
        let prototype = self.function.prototype();
        self.set("nups", self.function.cells().len() as i64);
        self.set("nparams", prototype.definition().parameters as i64);
        self.set("isvararg", prototype.is_builtin || prototype.definition().is_vararg);
    }

    fn name(&self) {
        let name = self.level.and_then(|level| level.name());
        self.set("namewhat", self.vm.string(name.as_ref().map_or("", |name| name.kind.text())));
        if let Some(name) = name {
            self.set("name", self.vm.string(name.text));
        }
    }

    fn transfer(&self) {
        let (first, count) = self.level.map_or((0, 0), transferred);
        self.set("ftransfer", first as i64);
        self.set("ntransfer", count as i64);
    }

    fn active_lines(&self) {
        let prototype = self.function.wake(self.vm);
        if !prototype.is_builtin {
            let lines = Table::new(self.vm);
            for line in prototype.definition().lines.borrow().iter().filter(|_| !prototype.site.is_stripped()) {
                lines.set_integer(self.vm, (*line).into(), Value::TRUE);
            }
            self.set("activelines", lines);
        }
    }
}
