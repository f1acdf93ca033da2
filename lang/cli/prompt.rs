//! The interactive mode without a terminal, which is the reference's.

use super::session::{Session, global_value, text_of};
use crate::{
    runtime::{Outcome, Results},
    values::Value,
};
use std::{cell::Cell, io::IsTerminal};

pub const CHUNK_NAME: &[u8] = b"=stdin";
/// For the first line of an entry and for later ones: the global that sets it, and its default.
pub const PROMPTS: [(&str, &str); 2] = [("_PROMPT", "> "), ("_PROMPT2", ">> ")];

/// Runs what is typed until the input ends. Only a halt, or an error in making a prompt, ends it sooner.
pub fn converse(session: Session) -> Outcome<()> {
    while let Some(line) = read_line(session, PROMPTS[0])? {
        let outcome = read_chunk(session, line)?.and_then(|function| show(session, session.call(function, &mut [])?));
        match outcome {
            Err(unwind) if session.at.vm.halt().is_some() => return Err(unwind),
            Err(_) => session.report(&[]),
            Ok(()) => {}
        }
    }
    session.say(b"\n");
    Ok(())
}

/// An expression, or statements over as many lines as they need. The inner error is one of syntax.
fn read_chunk(session: Session, line: Vec<u8>) -> Outcome<Outcome> {
    let mut text = line.strip_prefix(b"=").map(|rest| [b"return ", rest].concat()).unwrap_or(line);
    if let Ok(function) = session.load(&[b"return ", &text[..], b";"].concat(), CHUNK_NAME) {
        return Ok(Ok(function));
    }
    loop {
        let loaded = session.load(&text, CHUNK_NAME);
        if loaded.is_ok() || !text_of(session.at.vm.pending.get().1).is_some_and(|error| error.ends_with(b"<eof>")) {
            return Ok(loaded);
        }
        match read_line(session, PROMPTS[1])? {
            Some(line) => text.extend([b"\n", &line[..]].concat()),
            None => return Ok(session.load(&text, CHUNK_NAME)),
        }
    }
}

/// A terminal shows what is typed. Other input is shown here, as it is by a reference that has readline.
fn read_line(session: Session, (variable, default): (&str, &str)) -> Outcome<Option<Vec<u8>>> {
    let (at, prompt) = (session.at, global_value(session.at, variable)?);
    session.say(if prompt.is_nil() { default.as_bytes() } else { at.to_string(prompt)?.bytes() });
    let mut line = at.vm.streams.input.borrow_mut().read_line(<[u8]>::to_vec).unwrap_or_default();
    if line.is_empty() {
        return Ok(None);
    }
    line.pop_if(|last| *last == b'\n');
    if !std::io::stdin().is_terminal() {
        session.say(&[&line[..], b"\n"].concat());
    }
    Ok(Some(line))
}

fn show(session: Session, results: Results) -> Outcome<()> {
    let vm = session.at.vm;
    let mut values = results.to_vec(vm);
    if values.is_empty() {
        return Ok(());
    }
    let roots: Vec<Cell<Value>> = values.iter().copied().map(Cell::new).collect();
    let printed = session.at.keeping(&roots, |at| at.call_fenced(global_value(at, "print")?, &mut values));
    printed.map(drop).map_err(|_| {
        let reason = text_of(vm.pending.get().1).unwrap_or_else(|| b"error object is not a string".into());
        vm.fail(&format!("error calling 'print' ({})", String::from_utf8_lossy(&reason)))
    })
}
