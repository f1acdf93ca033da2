//! Acting on an entry, which may start with a command such as `.time`.

use super::{Repl, outline, terminal};
use crate::{
    heap::Gc,
    library::loading::without_preamble,
    runtime::{Outcome, Results},
    system::describe,
    values::Prototype,
};
use std::{io::stdout, ops::ControlFlow, time::Instant};

/// With the argument and the meaning of each.
pub const COMMANDS: [(&str, &str, &str); 6] = [
    (".help", "", "show this text"),
    (".load", "FILE", "run a file, and keep its top-level locals"),
    (".time", "EXPR", "run an expression or statements, and show how long that took"),
    (".ast", "EXPR", "show a function's tree, with its specializations and profiles"),
    (".asm", "EXPR", "show the machine code that a function compiles to"),
    (".exit", "", "leave"),
];

const KEYS: &str = "
An expression shows its values, and _ holds the last result. Locals last from line to line.
Tab completes, Up recalls an entry, and Ctrl-R searches the history.
Ctrl-C stops running code or drops the entry, and Ctrl-D leaves.";

/// The command, which may be empty, and the rest.
pub fn split(text: &str) -> (&str, &str) {
    let trimmed = text.trim_start();
    if !matches!(trimmed.as_bytes(), [b'.', b'a'..=b'z' | b'A'..=b'Z', ..]) {
        return ("", text);
    }
    trimmed.split_once(char::is_whitespace).map_or((trimmed, ""), |(command, rest)| (command, rest.trim_start()))
}

pub fn takes_code(command: &str) -> bool {
    command.is_empty() || COMMANDS.iter().any(|(name, argument, _)| (*name, *argument) == (command, "EXPR"))
}

impl Repl {
    /// `chunks` are those of the argument, if it is code.
    pub(super) fn perform(self, command: &str, argument: &str, chunks: &[String]) -> Outcome<ControlFlow<()>> {
        let vm = self.session.at.vm;
        match COMMANDS.iter().find(|(name, ..)| *name == command) {
            Some((name, wanted, _)) if argument.is_empty() != wanted.is_empty() => {
                return Err(vm.fail(format!("usage: {name} {wanted}").trim_end()));
            }
            None if !command.is_empty() => return Err(vm.fail(&format!("unknown command '{command}' (try .help)"))),
            _ => {}
        }
        match command {
            ".exit" => return Ok(ControlFlow::Break(())),
            ".help" => self.help(),
            ".load" => self.load(argument.trim_end())?,
            ".time" => self.time(chunks)?,
            ".ast" => self.outline(self.function(chunks)?),
            ".asm" => self.list(self.function(chunks)?)?,
            _ => chunks.iter().try_for_each(|chunk| self.show(self.evaluate(chunk)?))?,
        }
        Ok(ControlFlow::Continue(()))
    }

    fn help(self) {
        COMMANDS.iter().for_each(|(name, argument, meaning)| self.print(&format!("{name:5} {argument:4}  {meaning}")));
        self.print(KEYS);
    }

    fn load(self, path: &str) -> Outcome<()> {
        let cannot = |error| self.session.at.vm.fail(&format!("cannot open {path}: {}", describe(&error)));
        let text = std::fs::read(super::completion::expand_home(path)).map_err(cannot)?;
        self.show(self.run(without_preamble(&text), format!("@{path}").as_bytes(), &mut [])?)
    }

    fn time(self, chunks: &[String]) -> Outcome<()> {
        let vm = self.session.at.vm;
        let counts = || [vm.runtime.statistics().compilations, vm.heap.pacing.collections()];
        let (before, start) = (counts(), Instant::now());
        let results = self.last_results(chunks)?;
        let (time, after) = (start.elapsed(), counts());
        self.show(results)?;
        let [compilations, collections] = [0, 1].map(|index| after[index] - before[index]);
        self.print(&format!("time: {time:.2?}, compilations: {compilations}, collections: {collections}"));
        Ok(())
    }

    fn outline(self, function: Gc<Prototype>) {
        let outline = || outline::of(function.target.tree(), terminal::width(stdout()));
        self.print(&self.session.at.vm.runtime.on_large_stack(outline));
    }

    fn list(self, function: Gc<Prototype>) -> Outcome<()> {
        let vm = self.session.at.vm;
        if !cfg!(feature = "jit") {
            return Err(vm.fail("there is no machine code: this build lacks the 'jit' feature"));
        }
        match function.target.listings() {
            Some(Ok(listings)) => self.print(listings.assembly.trim_end()),
            Some(Err(bailout)) => return Err(vm.fail(&format!("the function cannot be compiled: {bailout}"))),
            None => {
                return Err(
                    vm.fail("the function has not run yet: call it first, as its code depends on what it meets")
                );
            }
        }
        Ok(())
    }

    fn function(self, chunks: &[String]) -> Outcome<Gc<Prototype>> {
        let (vm, value) = (self.session.at.vm, self.last_results(chunks)?.first);
        match value.as_function().map(|function| function.wake(vm)) {
            Some(prototype) if prototype.is_builtin => Err(vm.fail("a Lua function is expected, not a built-in one")),
            Some(prototype) => Ok(prototype),
            None => Err(vm.fail(&format!("a Lua function is expected, not a {} value", value.type_name()))),
        }
    }

    fn last_results(self, chunks: &[String]) -> Outcome<Results> {
        chunks.iter().try_fold(Results::NONE, |_, chunk| self.evaluate(chunk))
    }
}
