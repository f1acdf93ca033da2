//! Raising errors. They travel as return values, and what is raised waits in the state.
//!
//! A message handler runs where the error is raised, before any frame is left, so raising may run guest code.

use super::{At, Event, Guard, Level, Results, Site, Vm};
use crate::values::{Coroutine, Value};
use std::{cell::Cell, fmt::Display};
use trufa_pe::{Flat, graph};

/// Stands for [`Vm::pending`]. It has no size, so an `Outcome` returns in registers.
#[derive(Clone, Copy, Debug, Flat)]
pub struct Unwind;

pub type Outcome<T = Value> = Result<T, Unwind>;

/// Why the stack is being unwound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Flat)]
pub enum Cause {
    /// The only one that `pcall` catches.
    Error,
    /// `coroutine.close`.
    Closing,
    /// The same, with an error to report.
    ClosingAfterError,
    /// The coroutine is garbage. Not even its pending variables are closed.
    Abandoned,
    /// See [`Halt`](super::Halt). No variable is closed either.
    Halt,
}

impl Vm {
    /// Starts unwinding, past any message handler.
    pub fn unwind(&self, cause: Cause, value: Value) -> Unwind {
        self.pending.set((cause, value));
        Unwind
    }

    /// An error that passes no message handler.
    pub fn fail(&self, message: &str) -> Unwind {
        self.unwind(Cause::Error, self.string(message).into())
    }

    /// Making a long string also fails when it is halted, and then the halt goes on.
    pub fn out_of_memory(&self) -> Unwind {
        if let Some(halt) = self.halt() {
            return self.start_halt(halt);
        }
        self.unwind(Cause::Error, self.out_of_memory_message())
    }

    pub fn out_of_memory_message(&self) -> Value {
        self.anchors().out_of_memory.into()
    }

    /// Whether it is the error that [`Vm::out_of_memory`] raises.
    pub fn is_out_of_memory(&self, error: Value) -> bool {
        error.as_string() == Some(self.anchors().out_of_memory)
    }

    /// How messages call the value's type.
    pub fn type_in_message(&self, value: Value) -> String {
        let has_own_metatable = value.as_table().is_some() || value.as_userdata().is_some();
        let name = self.metamethod(value, Event::Name).as_string().filter(|_| has_own_metatable);
        name.map_or_else(|| value.type_name().into(), |name| name.lossy().into())
    }
}

#[graph]
impl Vm {
    /// Ends the unwinding and gives the error, unless there is another cause.
    #[inline(always)]
    pub fn catch(&self, _: Unwind) -> Outcome {
        let (cause, error) = self.pending.get();
        if cause != Cause::Error {
            return Err(Unwind);
        }
        self.pending.set((cause, Value::NIL));
        Ok(error)
    }
}

#[graph]
impl At {
    /// Raises any value.
    #[boundary(runs_guest, cold)]
    #[cold]
    pub fn throw(self, error: Value) -> Unwind {
        let vm = self.vm;
        match self.innermost_guard() {
            Some(Some(handler)) => match self.call_fenced(handler, &mut [error]) {
                Ok(Results { first, .. }) => vm.unwind(Cause::Error, first),
                Err(Unwind) => Unwind,
            },
            None if vm.current_thread.get() != vm.main_thread => {
                Coroutine::suspend(self, Err(vm.unwind(Cause::Error, error)))
                    .err()
                    .expect("a failed coroutine can only be closed")
            }
            _ => vm.unwind(Cause::Error, error),
        }
    }

    /// An error of the running function's own, with its position if it is a Lua function.
    #[boundary(runs_guest, cold)]
    #[cold]
    pub fn complain(self, message: &'static str) -> Unwind {
        self.raise(message)
    }
}

impl At {
    /// As `complain`.
    #[cold]
    pub fn raise(self, message: impl Display) -> Unwind {
        self.throw_from(0, |level| {
            let is_stripped = level.is_some_and(|level| level.site.is_stripped());
            let position = if is_stripped { "?:-1: ".into() } else { Level::position_of(level) };
            Ok(self.vm.string(format!("{position}{message}")).into())
        })
    }

    /// A built-in function's error, which has the position of its caller.
    #[cold]
    pub fn blame_caller(self, message: impl Display) -> Unwind {
        self.throw_from(1, |level| Ok(self.vm.string(format!("{}{message}", Level::position_of(level))).into()))
    }

    /// Raises what `compose` makes of a level. A walk rebuilds compiled frames, so the same one looks for a `pcall`.
    pub fn throw_from(self, level: usize, compose: impl FnOnce(Option<Level>) -> Outcome) -> Unwind {
        let mut levels = self.levels();
        let Ok(error) = compose(levels.nth(level)) else { return Unwind };
        if levels.would_catch() { self.vm.unwind(Cause::Error, error) } else { self.throw(error) }
    }

    /// `attempt to ACTION a TYPE value`. If the value is that operand of the running function's site, it is named.
    #[cold]
    pub fn type_error(self, action: &str, value: Value, operand: Option<usize>) -> Unwind {
        self.raise(format_args!(
            "attempt to {action} a {} value{}",
            self.vm.type_in_message(value),
            self.culprit(operand)
        ))
    }

    /// ` (local 'x')`, or nothing.
    pub fn culprit(self, operand: Option<usize>) -> String {
        let name = operand.and_then(|operand| self.site()?.name(operand));
        name.map(|name| format!(" ({name})")).unwrap_or_default()
    }

    /// Where the activation waits.
    pub fn site(self) -> Option<&'static Site> {
        let mut walker = self.activation.walk();
        std::iter::from_fn(|| walker.advance().map(|frame| frame.site())).find(|site| !site.is_transparent())
    }

    /// Runs a closing method, which is given the pending error, and then goes on unwinding. An error in the method
    /// replaces that one, but does not stop a coroutine from being closed.
    pub fn interrupt_unwinding(self, run: impl FnOnce(At, Value) -> Outcome<()>) -> Unwind {
        let (vm, (cause, error)) = (self.vm, self.vm.pending.get());
        let (sites, roots) = (&vm.hidden_sites, [Cell::new(error)]);
        let outcome = match cause {
            Cause::Error => self.nested(&sites.unwinding, &roots, |at| run(at, error)),
            Cause::Closing | Cause::ClosingAfterError => {
                self.nested(&sites.closing, &roots, |at| at.fenced(|| run(at, error)))
            }
            Cause::Abandoned | Cause::Halt => return Unwind,
        };
        match (outcome, vm.pending.get()) {
            (Ok(()), _) => vm.unwind(cause, error),
            (Err(Unwind), (Cause::Error, error)) if cause != Cause::Error => vm.unwind(Cause::ClosingAfterError, error),
            (Err(Unwind), _) => Unwind,
        }
    }

    /// The handler runs on the stack's spare segments.
    pub fn stack_overflow(self) -> Unwind {
        if self.vm.runtime.stacks.is_at_allowance() {
            return self.vm.out_of_memory();
        }
        self.vm
            .runtime
            .with_spare_stack(|| self.raise("stack overflow"))
            .unwrap_or_else(|| self.vm.fail("error in error handling"))
    }

    /// Whether anything on this stack catches, and with which handler.
    fn innermost_guard(self) -> Option<Option<Value>> {
        let mut walker = self.activation.walk();
        loop {
            let frame = walker.advance()?;
            match frame.site().guard {
                Guard::None => {}
                Guard::Catches => return Some(None),
                Guard::Handles(index) => {
                    walker.pin_objects();
                    return Some(frame.arguments().get(index.into()));
                }
            }
        }
    }
}
