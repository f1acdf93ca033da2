//! `os.clock`, `os.date`, `os.difftime` and `os.time`.

use crate::{
    library::{builder::Builder, prelude::*},
    runtime::At,
    text::{
        before_zero,
        date::{Date, DateError, FIELDS, Zone},
    },
};
use rustix::time::{ClockId, clock_gettime};

pub fn open(os: Module) {
    os.natives(&[("clock", clock), ("date", date), ("difftime", difference), ("time", time)]);
}

/// It counts whole microseconds, as C's does.
fn clock(_: Call) -> Outcome<Results> {
    let used = clock_gettime(ClockId::ProcessCPUTime);
    Ok(Results::one(Value::float((used.tv_sec * 1_000_000 + used.tv_nsec / 1000) as f64 / 1e6)))
}

/// The coarse clock is the one that C's `time` reads, and is quicker.
fn now() -> i64 {
    #[cfg(target_os = "linux")]
    let clock = ClockId::RealtimeCoarse;
    #[cfg(not(target_os = "linux"))]
    let clock = ClockId::Realtime;
    clock_gettime(clock).tv_sec
}

fn difference(call: Call) -> Outcome<Results> {
    Ok(Results::one(Value::float((i128::from(call.integer(1)?) - i128::from(call.integer(2)?)) as f64)))
}

fn date(call: Call) -> Outcome<Results> {
    let format = if call.get(1).is_nil() { b"%c" } else { call.string(1)?.bytes() };
    let (zone, format) = format.strip_prefix(b"!").map_or_else(|| (Zone::local(), format), |rest| (Zone::utc(), rest));
    let date = zone.date(call.integer_or(2, now())?).map_err(|error| call.error(error))?;
    if before_zero(format) == b"*t" {
        let table = Table::new(call.vm);
        fields(&date).into_iter().for_each(|(name, value)| table.set_named(call.vm, name, value));
        return Ok(Results::one(table.into()));
    }
    let (mut text, mut format) = (Builder::new(call.vm), format);
    while !format.is_empty() {
        date.write_part(text.room(0)?, &mut format).map_err(|error| call.bad_argument(1, error))?;
    }
    text.finish()
}

fn time(call: Call) -> Outcome<Results> {
    if call.get(1).is_nil() {
        return Ok(Results::one(now().into()));
    }
    let (table, at) = (call.table(1)?.into(), call.at());
    at.fenced(|| normalize(at, table)).map(|time| Results::one(time.into()))
}

/// Reads a date table, and writes it back with each field in its range.
fn normalize(at: At, table: Value) -> Outcome<i64> {
    let read = |name| at.index(table, at.vm.string(name).into(), false);
    let mut values = [0; FIELDS.len()];
    for (field, checked) in FIELDS.into_iter().zip(&mut values) {
        let value = read(field.name)?;
        let result = match value.to_number().and_then(Number::to_integer) {
            None if !value.is_nil() => Err(DateError::FieldNotInteger(field.name)),
            integer => field.check(integer),
        };
        *checked = result.map_err(|error| at.blame_caller(error))?;
    }
    let daylight_saving = Some(read("isdst")?).filter(|value| !value.is_nil()).map(Value::is_truthy);
    let (time, date) = Zone::local().time(values, daylight_saving).map_err(|error| at.blame_caller(error))?;
    for (name, value) in fields(&date) {
        at.set_index(table, at.vm.string(name).into(), value)?;
    }
    Ok(time)
}

fn fields(date: &Date) -> [(&'static str, Value); 9] {
    [
        ("year", date.year.into()),
        ("month", date.month.into()),
        ("day", date.day.into()),
        ("hour", date.hour.into()),
        ("min", date.minute.into()),
        ("sec", date.second.into()),
        ("yday", date.day_of_year.into()),
        ("wday", date.weekday.into()),
        ("isdst", date.daylight_saving.into()),
    ]
}
