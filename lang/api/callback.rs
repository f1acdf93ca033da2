//! From Lua into Rust.
//!
//! A host's function is a closure whose upvalue holds a [`Body`]. Compiled code calls that directly, and its arguments
//! and results are converted by code that rustc has specialized for their types.

use super::{Hosted, prelude::*};
use crate::{
    nodes::{Builtin, Call},
    runtime::{Arguments, Cause, Exit, Halt, Unwind},
    values::{Data, Function as RawFunction, Userdata},
};
use std::{
    cell::{Cell, RefCell},
    panic::{AssertUnwindSafe, catch_unwind},
};
use trufa_pe::{boundary, graph};
use trufa_truffle::{BranchProfile, Exit as _, ValueProfile};

/// It runs on a large stack, and gives a packed [`Exit`]. An error is left pending, and has not been raised.
pub type Body<'a> = Box<dyn Fn(At, Arguments) -> (u64, u64) + 'a>;

/// Runs the host's code for Lua: on a large stack, and with a panic turned into a halt.
pub fn cross<T>(at: At, work: impl FnOnce(Session) -> Result<T>) -> Outcome<T> {
    at.vm.runtime.on_large_stack(|| attempt(at, work)).map_err(|Unwind| raise(at))
}

/// The same where there is a large stack already. An error is left pending.
#[inline(always)]
pub fn attempt<T>(at: At, work: impl FnOnce(Session) -> Result<T>) -> Outcome<T> {
    let session = Session::of(at.vm);
    let state = &*session.lua.state;
    let outer = state.activation.replace(at.activation);
    let leave_pending = |error| at.vm.unwind(Cause::Error, session.prepare_to_raise(error));
    let outcome = catch_unwind(AssertUnwindSafe(|| work(session).map_err(leave_pending)));
    state.activation.set(outer);
    match outcome {
        Ok(outcome) => outcome.and_then(|result| at.vm.halt().map_or(Ok(result), |_| Err(Unwind))),
        Err(panic) => {
            state.calls.panic.set(Some(panic));
            Err(at.vm.start_halt(Halt::Panic))
        }
    }
}

/// A halt goes on, whatever the host's code has made of it. Raising may suspend the fiber, so this is back on that.
#[boundary(runs_guest, cold)]
#[cold]
fn raise(at: At) -> Unwind {
    let error = at.vm.pending.get().1;
    if at.vm.halt().is_some() || at.vm.is_out_of_memory(error) { at.vm.out_of_memory() } else { at.throw(error) }
}

/// The arguments stay alive until `work` returns.
#[inline(always)]
pub fn body<'a>(work: impl Fn(Session, &[Cell<Raw>]) -> Result<Results> + 'a) -> Body<'a> {
    Box::new(move |at, arguments| Exit::of(attempt(at, |session| work(session, arguments.cells()))).pack())
}

/// Converts the arguments from the one at this position on, calls, and converts the results.
#[inline(always)]
pub fn apply<A: FromLuaMulti, R: IntoLuaMulti>(
    session: Session,
    (arguments, position): (&[Cell<Raw>], usize),
    function: impl FnOnce(A) -> Result<R>,
) -> Result<Results> {
    let rest = arguments.get(position - 1..).unwrap_or_default();
    function(A::from_raws(rest, Some(position), session)?)?.into_results(session)
}

/// An `FnMut` that refuses to be called within itself.
pub struct Exclusive<F>(RefCell<F>);

impl<F> Exclusive<F> {
    pub fn new(function: F) -> Self {
        Exclusive(RefCell::new(function))
    }

    #[inline(always)]
    pub fn enter(&self) -> Result<std::cell::RefMut<'_, F>> {
        self.0.try_borrow_mut().map_err(|_| Error::RecursiveMutCallback)
    }
}

impl Session<'_> {
    pub(super) fn hold_body(self, body: Body<'static>) -> Gc<Userdata> {
        let bytes = size_of_val(&*body);
        Userdata::of(self.vm.heap, Data::Callback(Hosted::new(self.lua, body)), None, bytes)
    }

    pub(super) fn raw_function(self, body: Body<'static>) -> Gc<RawFunction> {
        let prototype = self.lua.state.calls.prototype(self.vm);
        RawFunction::with_values(self.vm.heap, prototype, &[self.hold_body(body).into()])
    }

    pub(super) fn function(self, body: Body<'static>) -> Function {
        Function(self.hold(self.raw_function(body)))
    }
}

/// A call of a [`Body`], and what its site has seen of the results.
#[derive(Debug, Default)]
pub struct HostCall {
    fails: BranchProfile,
    count: ValueProfile,
    tag: ValueProfile,
}

#[graph]
impl Builtin for HostCall {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        self.invoke(call, call.upvalue(0))
    }
}

#[graph]
impl HostCall {
    #[inline(always)]
    pub fn invoke(&self, call: Call, holder: Raw) -> Outcome<Results> {
        let Some(holder) = holder.as_userdata() else { unreachable!("a built-in function's upvalues are its own") };
        match Exit::unpack(enter(call.at(), call.arguments, holder)) {
            Exit::Return(results) => {
                self.tag.profile(results.first.tag() as usize);
                Ok(Results { first: results.first, count: self.count.profile(results.count) })
            }
            _ => {
                self.fails.enter();
                Err(raise(call.at()))
            }
        }
    }
}

#[boundary(runs_guest)]
#[inline(always)]
fn enter(at: At, arguments: Arguments, holder: Gc<Userdata>) -> (u64, u64) {
    let Data::Callback(body) = &holder.data else { unreachable!("a built-in function's upvalues are its own") };
    if at.vm.runtime.is_on_large_stack() { body(at, arguments) } else { switch_stacks(at, arguments, body) }
}

#[inline(never)]
fn switch_stacks(at: At, arguments: Arguments, body: &Body) -> (u64, u64) {
    at.vm.runtime.on_large_stack(move || body(at, arguments))
}
