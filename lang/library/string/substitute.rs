//! `string.gsub`.

use super::search::{NOWHERE, report, value};
use crate::{
    library::{attempt::Attempt, builder::Builder, prelude::*},
    text::pattern::{Captured, Pattern, Replacement, Verdict},
};
use smallvec::SmallVec;
use std::cell::Cell;

pub fn substitute(call: Attempt) -> Outcome<Results> {
    let (vm, subject, source, replacement) = (call.vm, call.string(1)?, call.string(2)?, call.get(3));
    let job = Job { subject, source, limit: call.integer_or(4, i64::MAX)? };
    if let Some(table) = replacement.as_table().filter(|table| table.metatable().is_none()) {
        return job.run(call, |text, found| push_answer(call, text, table.raw_get(vm, job.value(call, found, 0)?)));
    }
    if replacement.as_table().is_some() || replacement.as_function().is_some() {
        return call.keeping(&[subject, source].map(|string| Cell::new(string.into())), |call| {
            job.run(call, |text, found| push_answer(call, text, job.ask(call, replacement, found)?))
        });
    }
    if !replacement.is_number() && replacement.as_string().is_none() {
        return Err(call.wrong_type(3, "string/function/table"));
    }
    let template = call.string(3)?.bytes();
    job.run(call, |text, found| job.expand(call, text, found, template).map(|()| true))
}

#[derive(Clone, Copy)]
struct Job {
    subject: Gc<Str>,
    source: Gc<Str>,
    limit: i64,
}

impl Job {
    /// `replace` appends what stands for a match, or says that it stays. Guest code may collect the pattern, or use it.
    #[inline]
    fn run(self, call: Attempt, mut replace: impl FnMut(&mut Builder, &Pattern) -> Outcome<bool>) -> Outcome<Results> {
        let (vm, subject, mut builder) = (call.vm, self.subject.bytes(), None);
        let (mut start, mut last_end, mut copied, mut count, mut is_changed) = (0, NOWHERE, 0, 0, false);
        while count < self.limit {
            let pattern = vm.library.patterns.get(vm, self.source).ok_or_else(|| vm.out_of_memory())?;
            match pattern.search(self.subject, start, last_end) {
                Verdict::Found => {}
                Verdict::Absent => break,
                verdict => return Err(report(call.guest()?, pattern, verdict)),
            }
            let (found, text) = (pattern.parsed(), builder.get_or_insert_with(|| Builder::new(vm)));
            let is_last = found.is_anchored();
            text.push(&subject[copied..found.start()])?;
            (copied, start, last_end, count) = (found.start(), found.end(), found.end(), count + 1);
            if replace(text, found)? {
                (copied, is_changed) = (last_end, true);
            }
            if is_last {
                break;
            }
        }
        let Some(mut text) = builder.filter(|_| is_changed) else {
            return Ok(Results::two(vm, self.subject.into(), count.into()));
        };
        text.push(&subject[copied..])?;
        Ok(text.finish()?.and(vm, count.into()))
    }

    #[inline(always)]
    fn value(self, call: Attempt, found: &Pattern, index: usize) -> Outcome {
        let captured = found.checked_value(index).map_err(|error| call.error(error))?;
        value(call.vm, self.subject, captured).ok_or_else(|| call.vm.out_of_memory())
    }

    /// What a function or a table has for the match.
    #[inline(always)]
    fn ask(self, call: Attempt, replacement: Value, found: &Pattern) -> Outcome {
        let (at, first) = (call.guest()?, self.value(call, found, 0)?);
        if replacement.as_table().is_some() {
            return at.index(replacement, first, false);
        }
        let mut values = SmallVec::<[Value; 8]>::new();
        values.push(first);
        for index in 1..found.capture_count() {
            values.push(self.value(call, found, index)?);
        }
        Ok(at.call(replacement, &mut values)?.first)
    }

    #[inline(always)]
    fn expand(self, call: Attempt, text: &mut Builder, found: &Pattern, mut template: &[u8]) -> Outcome<()> {
        while !template.is_empty() {
            match found.next_replacement(&mut template).map_err(|error| call.error(error))? {
                Replacement::Text(literal) => text.push(literal)?,
                Replacement::Capture(Captured::Text(start, end)) => text.push(&self.subject.bytes()[start..end])?,
                Replacement::Capture(Captured::Position(offset)) => {
                    Number::Integer(offset as i64 + 1).write(text.room(0)?)
                }
            }
        }
        Ok(())
    }
}

/// Nil and false keep what was matched.
#[inline(always)]
fn push_answer(call: Attempt, text: &mut Builder, answer: Value) -> Outcome<bool> {
    if answer.is_truthy() && !text.push_value(answer)? {
        return Err(call.error(format_args!("invalid replacement value (a {})", answer.type_name())));
    }
    Ok(answer.is_truthy())
}
