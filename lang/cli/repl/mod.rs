//! The prompt on a terminal. It reads an entry, runs it among the locals of earlier ones, and shows its values.

mod commands;
mod completion;
mod editor;
mod entry;
mod locals;
mod outline;
mod pretty;

pub use entry::EXPRESSION_PREFIX;

use super::{
    prompt::{self, CHUNK_NAME, PROMPTS},
    session::Session,
    signals, terminal,
};
use crate::{
    heap::Gc,
    runtime::{Halt, Outcome, Request, Results, Unwind, Vm},
    values::Value,
};
use editor::{Editor, Input};
use entry::Reading;
use locals::Locals;
use std::{
    cell::Cell,
    io::{IsTerminal, stdin, stdout},
    ops::ControlFlow,
};

/// Runs what is typed until the input ends. Without a terminal it is the reference's plain prompt.
pub fn converse(session: Session) -> Outcome<()> {
    let (vm, locals) = (session.at.vm, Locals::new(session.at.vm));
    let editor = (stdin().is_terminal() && stdout().is_terminal()).then(|| Editor::new(vm, locals)).flatten();
    let Some(mut editor) = editor else { return prompt::converse(session) };
    session.say(b"Type .help for help, and Ctrl-D to leave.\n");
    signals::halting(&vm.runtime.safepoint, || {
        session.at.keeping(&locals.roots(), |at| {
            let repl = Repl { session: session.under(at), locals };
            while repl.turn(&mut editor).is_continue() {}
            if has_panicked(vm) {
                return Err(Unwind);
            }
            repl.renew();
            Ok(())
        })
    })
}

/// The panic of a host's function ends the REPL, and goes on in the host.
fn has_panicked(vm: &Vm) -> bool {
    vm.halt() == Some(Halt::Panic)
}

#[derive(Clone, Copy)]
struct Repl {
    session: Session,
    locals: Locals,
}

impl Repl {
    /// Reads lines until they are complete, and acts on them.
    fn turn(self, editor: &mut Editor) -> ControlFlow<()> {
        let mut typed = String::new();
        loop {
            let ((variable, default), vm) = (PROMPTS[usize::from(!typed.is_empty())], self.session.at.vm);
            let prompt = vm.globals().named(vm, variable).as_string().map_or(default.into(), Gc::lossy);
            self.session.say(b"");
            match editor.read(&prompt, &typed) {
                Input::Line(line) => typed += &line,
                Input::Cancelled => return ControlFlow::Continue(()),
                Input::End => return ControlFlow::Break(()),
            }
            let (command, argument) = commands::split(&typed);
            let chunks = match if commands::takes_code(command) {
                vm.runtime.on_large_stack(|| entry::read(argument))
            } else {
                Reading::NOTHING
            } {
                Reading::Chunks(chunks) => chunks,
                Reading::Unfinished => {
                    typed.push('\n');
                    continue;
                }
            };
            editor.remember(&typed);
            self.renew();
            return self.perform(command, argument, &chunks).unwrap_or_else(|_| {
                if has_panicked(vm) {
                    return ControlFlow::Break(());
                }
                editor.start_line();
                self.session.report(&[]);
                ControlFlow::Continue(())
            });
        }
    }

    /// Forgets an earlier Ctrl-C or halt. The time limit is for each entry.
    fn renew(self) {
        let vm = self.session.at.vm;
        vm.runtime.safepoint.withdraw(Request::Interrupt as usize);
        vm.end_halt();
        vm.start_clock(std::time::Duration::ZERO);
    }

    fn evaluate(self, chunk: &str) -> Outcome<Results> {
        self.run(chunk.as_bytes(), CHUNK_NAME, &mut [])
    }

    fn run(self, text: &[u8], name: &[u8], arguments: &mut [Value]) -> Outcome<Results> {
        let function = self.session.raise_unless_loaded(self.locals.load(self.session.at.vm, text, name))?;
        self.session.guarding(|at| at.call_fenced(function, arguments))
    }

    /// Prints the values, and makes the first one `_`.
    fn show(self, results: Results) -> Outcome<()> {
        let values: Vec<Cell<Value>> = results.to_vec(self.session.at.vm).into_iter().map(Cell::new).collect();
        let Some(first) = values.first() else { return Ok(()) };
        self.session.at.keeping(&values, |at| {
            let repl = Repl { session: self.session.under(at), ..self };
            repl.run(b"local _ = ...", CHUNK_NAME, &mut [first.get()])?;
            let text = repl.session.guarding(|at| pretty::show(at, &values, terminal::width(stdout())))?;
            repl.print(&if terminal::has_colour() { terminal::highlight(&text, 0) } else { text });
            Ok(())
        })
    }

    fn print(self, text: &str) {
        self.session.say(format!("{text}\n").as_bytes());
    }
}
