//! `string.gsub`.

use super::search::{Values, collect, value};
use crate::{
    library::{attempt::Attempt, builder::Builder, prelude::*},
    text::pattern::{Cursor, Match},
};
use std::cell::Cell;

pub fn substitute(call: Attempt) -> Outcome<Results> {
    let (vm, subject, source, replacement) = (call.vm, call.string(1)?, call.string(2)?, call.get(3));
    let job = Job { subject, source, limit: call.integer_or(4, i64::MAX)? };
    if let Some(table) = replacement.as_table().filter(|table| table.metatable().is_none() && call.guest().is_err()) {
        return job.run(call, |text, found| {
            let key = value(vm, subject, found, 0).map_err(|failure| failure.report(call))?;
            job.insert(call, text, found, table.raw_get(vm, key))
        });
    }
    if replacement.as_table().is_some() || replacement.as_function().is_some() {
        return call.keeping(&[Cell::new(subject.into())], |call| {
            job.run(call, |text, found| job.insert(call, text, found, job.ask(call, replacement, found)?))
        });
    }
    if !replacement.is_number() && replacement.as_string().is_none() {
        return Err(call.wrong_type(3, "string/function/table"));
    }
    let template = call.string(3)?.bytes();
    let escapes = template.iter().filter(|byte| **byte == b'%').count();
    if escapes == 0 {
        return job.run(call, |text, _| text.push(template).map(|()| true));
    }
    job.run(call, |text, found| {
        let most = escapes.saturating_mul(found.range.len().max(LONGEST_POSITION)).saturating_add(template.len());
        found.expand(text.room(most)?, subject.bytes(), template).map_err(|error| call.error(error))?;
        Ok(true)
    })
}

/// The digits of the largest integer.
const LONGEST_POSITION: usize = 19;

#[derive(Clone, Copy)]
struct Job {
    subject: Gc<Str>,
    /// It is parsed before any guest code runs.
    source: Gc<Str>,
    limit: i64,
}

impl Job {
    /// `replace` appends what stands for a match, and says whether that is a replacement.
    #[inline]
    fn run(self, call: Attempt, mut replace: impl FnMut(&mut Builder, &Match) -> Outcome<bool>) -> Outcome<Results> {
        let (vm, subject, pattern) = (call.vm, self.subject.bytes(), call.vm.library.patterns.get(self.source));
        let (mut text, mut cursor, mut copied, mut count) = (Builder::new(vm), Cursor::at(0), 0, 0);
        let mut is_changed = false;
        while count < self.limit
            && let Some(found) = &pattern.next_match(subject, &mut cursor).map_err(|error| call.error(error))?
        {
            text.push(&subject[copied..found.range.start])?;
            is_changed |= replace(&mut text, found)?;
            (copied, count) = (found.range.end, count + 1);
        }
        if !is_changed {
            return Ok(Results::two(vm, self.subject.into(), count.into()));
        }
        text.push(&subject[copied..])?;
        Ok(text.finish()?.and(vm, count.into()))
    }

    /// What a function or a table has for the match.
    #[inline]
    fn ask(self, call: Attempt, replacement: Value, found: &Match) -> Outcome {
        let (at, is_table, mut values) = (call.guest()?, replacement.as_table().is_some(), Values::new());
        let count = if is_table { 1 } else { found.capture_count().max(1) };
        collect(call.vm, self.subject, found, count, &mut values).map_err(|failure| failure.report(call))?;
        if is_table { at.index(replacement, values[0], false) } else { Ok(at.call(replacement, &mut values)?.first) }
    }

    /// Nil and false keep what was matched.
    #[inline]
    fn insert(self, call: Attempt, text: &mut Builder, found: &Match, value: Value) -> Outcome<bool> {
        if !value.is_truthy() {
            return text.push(&self.subject.bytes()[found.range.clone()]).map(|()| false);
        }
        if text.push_value(value)? {
            return Ok(true);
        }
        Err(call.error(format_args!("invalid replacement value (a {})", value.type_name())))
    }
}
