//! From Rust into Lua: the stack, the guard and the clock of a call, and what becomes of its failure.

use super::{callback::HostCall, prelude::*, raising};
use crate::{
    heap::Marker,
    library::debug::traceback,
    nodes::{Call, intrinsic, native},
    runtime::{Cause, Event, Exit, Halt, Request},
    values::{Function as RawFunction, Prototype, Str},
};
use std::{
    any::Any,
    cell::{Cell, OnceCell},
    sync::Arc,
    time::Duration,
};
use trufa_truffle::Exit as _;

pub struct Calls {
    /// The message handler of every call from Rust.
    handler: Gc<RawFunction>,
    /// A function with the prototype that all of the host's share.
    model: OnceCell<Gc<RawFunction>>,
    /// Of the last error that has passed the handler.
    pub traceback: Cell<Vec<u8>>,
    pub panic: Cell<Option<Box<dyn Any + Send>>>,
    /// What the task that is being resumed has used of its time limit.
    pub spent: Cell<Duration>,
}

impl Calls {
    pub fn new(vm: &'static Vm) -> Calls {
        let (model, traceback, panic, spent) = Default::default();
        Calls { handler: native(vm, note_traceback, &[]), model, traceback, panic, spent }
    }

    pub fn prototype(&self, vm: &'static Vm) -> Gc<Prototype> {
        self.model.get_or_init(|| intrinsic::<HostCall>(vm, &[Raw::NIL])).own_prototype(vm)
    }

    pub fn mark(&self, marker: &mut Marker) {
        marker.object(self.handler);
        marker.optional(self.model.get().copied());
    }
}

fn note_traceback(call: Call) -> Outcome<Results> {
    Session::of(call.vm).lua.state.calls.traceback.set(traceback(call.vm, call.at().activation, None, 1));
    Ok(Results::one(call.get(1)))
}

impl Session<'_> {
    /// That of native code which Lua has called.
    #[inline(always)]
    pub(super) fn of(vm: &'static Vm) -> Session<'static> {
        Session { lua: vm.host.get().expect("only a host makes such functions"), vm }
    }

    /// Runs code that may call, raise and collect. Nothing can yield across it.
    pub(crate) fn run<T>(self, work: impl FnOnce(At) -> Outcome<T>) -> Result<T> {
        let work = Cell::new(Some(work));
        match self.enter(|at| at.fenced(|| work.take().expect("it is entered once")(at))) {
            Ok(result) if self.vm.halt().is_none() => Ok(result),
            _ => Err(self.failure()),
        }
    }

    /// Gives `work` a large stack, a guard and the time that the limit allows. It is lent to that stack, since a copy of
    /// what has just been written would stall.
    #[inline(always)]
    fn enter<T>(self, work: impl Fn(At) -> T) -> T {
        let (vm, state) = (self.vm, &*self.lua.state);
        let at = At { vm, activation: state.activation.get() };
        if at.activation.is_none() && vm.limits.time.get().is_some() {
            self.start_clock();
        }
        let guarded: &_ = &move || at.guarded(Some(state.calls.handler.into()), &work);
        let result = vm.runtime.on_large_stack(guarded);
        if at.activation.is_none() {
            vm.stop_clock();
            vm.streams.flush_output();
        }
        result
    }

    /// A session has the time limit once, for all that it runs: its call, the conversion of the results, the text of an
    /// error, and the finalizers that come due on the way.
    #[inline(never)]
    fn start_clock(self) {
        if self.lua.state.claim_clock() {
            self.vm.start_clock(self.lua.state.calls.spent.get());
        } else {
            self.vm.resume_clock();
        }
    }

    /// The [`Exit`] is packed, so that it stays in registers.
    #[inline(never)]
    fn call_packed(self, callee: Gc<RawFunction>, arguments: &[Cell<Raw>]) -> (u64, u64) {
        self.enter(move |at| Exit::of(at.fenced(|| at.call_function(callee, arguments))).pack())
    }

    /// As `run`, for what only a halt can make fail.
    pub(super) fn perform(self, work: impl FnOnce(At)) -> Result<()> {
        self.run(|at| {
            work(at);
            Ok(())
        })
    }

    /// Calls any value.
    #[inline]
    pub(super) fn call<R: FromLuaMulti>(self, callee: &Handle, arguments: impl IntoLuaMulti) -> Result<R> {
        let exit = self.with_list(|list| -> Result<_> {
            arguments.push_to(list, self)?;
            let callee = callee.raw(self)?;
            match callee.as_function() {
                Some(function) => Ok(list.lend(|arguments| self.call_packed(function, arguments))),
                None => list
                    .lend(|arguments| self.run(|at| at.call_cells(callee, arguments)))
                    .map(|it| Exit::Return(it).pack()),
            }
        })?;
        match Exit::unpack(exit) {
            Exit::Return(results) if self.vm.halt().is_none() => R::from_results(results, self),
            _ => Err(self.failure()),
        }
    }

    /// Makes the collection that is due.
    #[inline]
    pub(super) fn tidy(self) -> Result<()> {
        if self.vm.runtime.safepoint.withdraw(Request::Collect as usize) == 0 { Ok(()) } else { self.collect_if_due() }
    }

    #[cold]
    fn collect_if_due(self) -> Result<()> {
        self.run(|at| at.collect_if_due(true).map(drop))
    }

    /// A string, after a collection if the memory limit asks for one.
    #[inline(always)]
    pub(super) fn string(self, bytes: &[u8]) -> Result<Raw> {
        Ok(Raw::string(self.vm.strings.try_make(bytes).map_or_else(|| self.string_after_collecting(bytes), Ok)?))
    }

    #[cold]
    fn string_after_collecting(self, bytes: &[u8]) -> Result<Gc<Str>> {
        self.run(|at| at.retrying(|| at.vm.strings.try_make(bytes).ok_or_else(|| at.vm.out_of_memory())))
    }

    /// Takes the pending error. A halt lasts until the outermost call has been left, and a panic goes on as a panic.
    #[cold]
    pub(super) fn failure(self) -> Error {
        let (vm, state) = (self.vm, &*self.lua.state);
        let (error, traceback) = (vm.pending.replace((Cause::Error, Raw::NIL)).1, state.calls.traceback.take());
        let halt = vm.halt();
        if state.activation.get().is_none() || halt == Some(Halt::Panic) {
            vm.end_halt();
        }
        if let Some(panic) = state.calls.panic.take() {
            std::panic::resume_unwind(panic);
        }
        match halt {
            Some(Halt::TimeLimit) => Error::TimeLimit,
            Some(Halt::Interrupt) => Error::Interrupted,
            Some(halt) => Error::MemoryError(halt.message().into()),
            None => self.error_of(error, String::from_utf8_lossy(&traceback).into()),
        }
    }

    fn error_of(self, error: Raw, traceback: String) -> Error {
        if self.vm.is_out_of_memory(error) {
            return Error::MemoryError(Halt::MemoryLimit.message().into());
        }
        if let Some(cause) = raising::carried_by(error) {
            let is_wrapped = matches!(cause, Error::CallbackError { .. });
            return if is_wrapped { cause } else { Error::CallbackError { traceback, cause: cause.into_cause() } };
        }
        let (value, message) = (Arc::new(self.register(error)), self.describe(error));
        let message = if traceback.is_empty() { message } else { format!("{message}\n{traceback}") };
        if error.as_string().is_some() { Error::RuntimeError(message) } else { Error::Thrown { value, message } }
    }

    /// An error in `__tostring` is not described in turn.
    fn describe(self, error: Raw) -> String {
        let is_mute =
            error.is_object() && error.as_string().is_none() && self.vm.metamethod(error, Event::ToString).is_nil();
        let shown = |at: At| Ok(at.guarded(None, |at| at.to_string(error)).ok().map(|text| text.lossy().into_owned()));
        let text = error
            .as_string()
            .map(|text| text.lossy().into())
            .or_else(|| (!is_mute).then(|| self.run(shown).ok()?)?);
        text.unwrap_or_else(|| format!("(error object is a {} value)", error.type_name()))
    }
}
