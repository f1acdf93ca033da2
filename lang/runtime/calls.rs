//! Calls from native code, `__call`, and the trampoline for tail calls.
//!
//! The callee's frame keeps the function and its arguments alive from the moment of the call.

use super::{Arguments, At, Callee, Event, Exit, MOST_VALUES, Outcome, Results, Unwind, Vm};
use crate::{
    heap::Gc,
    values::{Function, Value},
};
use std::cell::Cell;
use trufa_pe::graph;

/// Fenced calls and resumptions nest this deep, as C calls do in the reference. It bounds the stacks that a chain of
/// coroutines can take, and the recursion of a message handler that keeps failing.
pub const DEEPEST_NATIVE: usize = 200;
/// A handler has room up to here to deal with that.
const DEEPEST_HANDLER: usize = DEEPEST_NATIVE + DEEPEST_NATIVE / 10;

impl Vm {
    pub fn is_nested_too_deep(&self) -> bool {
        self.native_depth.get() + 1 >= DEEPEST_NATIVE
    }
}

impl At {
    /// Calls any value. The callee may yield, so the caller must hold no borrow that other code could meet.
    #[inline]
    pub fn call(self, callee: Value, arguments: &mut [Value]) -> Outcome<Results> {
        self.call_cells(callee, Cell::from_mut(arguments).as_slice_of_cells())
    }

    /// The same, for arguments that are in cells.
    #[inline(always)]
    pub fn call_cells(self, callee: Value, arguments: &[Cell<Value>]) -> Outcome<Results> {
        Arguments::lend(arguments, |arguments| self.call_with(callee, arguments))
    }

    /// The same, for a function.
    #[inline(always)]
    pub fn call_function(self, function: Gc<Function>, arguments: &[Cell<Value>]) -> Outcome<Results> {
        self.finish(Arguments::lend(arguments, |arguments| self.enter(function, 0, arguments)))
    }

    /// As `call`, but the callee cannot yield.
    #[inline]
    pub fn call_fenced(self, callee: Value, arguments: &mut [Value]) -> Outcome<Results> {
        self.fenced(|| self.call(callee, arguments))
    }

    /// Nothing under `run` can yield.
    #[inline(always)]
    pub fn fenced<T>(self, run: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        let depth = self.vm.native_depth.replace(self.vm.native_depth.get() + 1);
        let outcome = if depth + 1 < DEEPEST_NATIVE { run() } else { self.check_depth(depth + 1).and_then(|()| run()) };
        self.vm.native_depth.set(depth);
        outcome
    }

    #[inline]
    fn enter(self, function: Gc<Function>, tail_calls: usize, arguments: Arguments) -> Exit {
        function.prototype().target.call(self.activation, Callee { function, tail_calls }, arguments)
    }

    /// Makes a call whose function is the first value.
    fn enter_list(self, call: Results, tail_calls: usize) -> Exit {
        let function = call.first.as_function().expect("the list has been resolved");
        let tail_calls = if function.prototype().is_builtin { 0 } else { tail_calls };
        let Ok(_charge) = self.vm.charge(call.count * size_of::<Value>()) else { return Exit::Error };
        call.lend_rest(self.vm, |arguments| self.enter(function, tail_calls, arguments))
    }

    #[inline]
    fn finish(self, exit: Exit) -> Outcome<Results> {
        match exit {
            Exit::Return(results) => Ok(results),
            Exit::Error => Err(Unwind),
            Exit::TailCall(call) => self.bounce(call),
        }
    }

    /// Puts `__call` metamethods in front of a list until it starts with a function.
    #[inline(always)]
    fn resolve(self, call: Results) -> Outcome<Results> {
        if call.first.as_function().is_some() && call.count <= MOST_VALUES {
            Ok(call)
        } else {
            self.resolve_other(call)
        }
    }

    #[inline(never)]
    fn resolve_other(self, call: Results) -> Outcome<Results> {
        let (vm, mut callee, mut front) = (self.vm, call.first, Vec::new());
        while callee.as_function().is_none() {
            let handler = vm.metamethod(callee, Event::Call);
            if handler.is_nil() {
                let name = self
                    .site()
                    .and_then(|site| site.callee_name())
                    .map(|name| format!(" ({name})"))
                    .unwrap_or_default();
                return Err(self.raise(format_args!("attempt to call a {} value{name}", vm.type_in_message(callee))));
            }
            callee = *front.push_mut(handler);
            if front.len() > MOST_VALUES {
                break;
            }
        }
        if front.len() + call.count > MOST_VALUES {
            return Err(self.raise("stack overflow"));
        }
        front.reverse();
        Ok(if front.is_empty() {
            call
        } else {
            Arguments::lend(Cell::from_mut(&mut front[..]).as_slice_of_cells(), |front| call.after(vm, front))
        })
    }

    pub fn call_with_results(self, callee: Value, arguments: Results) -> Outcome<Results> {
        self.call_list(arguments.behind(self.vm, callee))
    }
}

#[graph]
impl At {
    /// For a call that is nested at least [`DEEPEST_NATIVE`] deep. Only a message handler gets past that depth.
    #[boundary(runs_guest, cold)]
    #[cold]
    pub fn check_depth(self, depth: usize) -> Outcome<()> {
        match depth {
            DEEPEST_NATIVE => Err(self.raise("C stack overflow")),
            DEEPEST_HANDLER.. => Err(self.vm.fail("error in error handling")),
            _ => Ok(()),
        }
    }

    /// Calls any value.
    #[boundary(runs_guest)]
    #[inline]
    pub fn call_with(self, callee: Value, arguments: Arguments) -> Outcome<Results> {
        match callee.as_function() {
            Some(function) => self.finish(self.enter(function, 0, arguments)),
            None => self.call_with_results(callee, Results::of_arguments(self.vm, arguments)),
        }
    }

    /// Calls the first value with the others.
    #[boundary(runs_guest)]
    pub fn call_list(self, call: Results) -> Outcome<Results> {
        self.finish(self.enter_list(self.resolve(call)?, 0))
    }

    /// The same as a tail call. A built-in function is called at once, since it may want to know who calls it.
    #[boundary(runs_guest)]
    pub fn tail_call_list(self, call: Results) -> Exit {
        match self.resolve(call) {
            Ok(call) if call.first.as_function().is_some_and(|function| function.prototype().is_builtin) => {
                self.enter_list(call, 0)
            }
            Ok(call) => Exit::TailCall(call),
            Err(Unwind) => Exit::Error,
        }
    }

    /// Makes the tail calls that have unwound the stack to here.
    #[boundary(runs_guest)]
    #[inline(never)]
    pub fn bounce(self, mut call: Results) -> Outcome<Results> {
        loop {
            match self.enter_list(call, 1) {
                Exit::TailCall(next) => call = next,
                exit => return self.finish(exit),
            }
        }
    }
}
