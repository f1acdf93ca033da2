//! `coroutine`.
//!
//! After a switch of stacks the processor mispredicts each return, so `resume`, `yield` and the function that `wrap`
//! makes are intrinsics with a single native frame between compiled code and the switch.

use super::prelude::*;
use crate::{
    nodes::{intrinsic, native},
    runtime::At,
    values::{Coroutine, Function, Status},
};
use trufa_truffle::{BranchProfile, ValueProfile};

pub fn open(coroutine: Module) {
    let vm = coroutine.vm;
    coroutine.natives(&[("create", create), ("close", close)]);
    intrinsics!(coroutine, "status": status, "running": running, "isyieldable": is_yieldable);
    coroutine.intrinsic::<Resume>("resume");
    coroutine.intrinsic::<Yield>("yield");
    coroutine.set("wrap", native(vm, wrap, &[intrinsic::<Wrapped>(vm, &[Value::NIL]).into()]));
}

#[graph]
impl Call {
    #[inline(always)]
    fn thread(self, position: usize) -> Outcome<Gc<Coroutine>> {
        self.expect(position, "thread", self.get(position).as_thread())
    }
}

fn create(call: Call) -> Outcome<Results> {
    Ok(Results::one(Coroutine::new(call.vm.heap, call.function(1)?.into(), Status::Fresh).into()))
}

/// Its upvalue has the prototype that all its results share, so a call site that meets many of them stays monomorphic.
fn wrap(call: Call) -> Outcome<Results> {
    let model = call.upvalue(0).as_function().expect("a built-in function's upvalues are its own");
    Ok(Results::one(Function::with_values(call.vm.heap, model.own_prototype(call.vm), &[create(call)?.first]).into()))
}

#[derive(Debug, Default)]
struct Resume {
    count: ValueProfile,
    fails: BranchProfile,
}

#[graph]
impl Builtin for Resume {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let (vm, coroutine) = (call.vm, call.thread(1)?);
        let values = Results::of_arguments(vm, call.arguments.skip(1));
        match resume(call.at(), coroutine, values) {
            Ok(results) => Ok(counted(&self.count, results).behind(vm, Value::TRUE)),
            Err(unwind) => {
                self.fails.enter();
                Ok(Results::two(vm, Value::FALSE, vm.catch(unwind)?))
            }
        }
    }
}

/// Its upvalue is the coroutine.
#[derive(Debug, Default)]
struct Wrapped {
    count: ValueProfile,
    fails: BranchProfile,
}

#[graph]
impl Builtin for Wrapped {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let Some(coroutine) = call.upvalue(0).as_thread() else {
            return Err(call.complain("cannot resume dead coroutine"));
        };
        let values = Results::of_arguments(call.vm, call.arguments);
        match resume(call.at(), coroutine, values) {
            Ok(results) => Ok(counted(&self.count, results)),
            Err(Unwind) => {
                self.fails.enter();
                Err(propagate(call.at(), coroutine))
            }
        }
    }
}

#[derive(Debug, Default)]
struct Yield {
    count: ValueProfile,
    fails: BranchProfile,
}

#[graph]
impl Builtin for Yield {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let values = Results::of_arguments(call.vm, call.arguments);
        match suspend(call.at(), values) {
            Ok(results) => Ok(counted(&self.count, results)),
            Err(Unwind) => {
                self.fails.enter();
                Err(Unwind)
            }
        }
    }
}

#[graph]
#[inline(always)]
fn counted(count: &ValueProfile, results: Results) -> Results {
    Results { first: results.first, count: count.profile(results.count) }
}

#[boundary(runs_guest)]
#[inline(always)]
fn resume(at: At, coroutine: Gc<Coroutine>, values: Results) -> Outcome<Results> {
    coroutine.get().resume(at, values)
}

#[boundary(runs_guest)]
#[inline(always)]
fn suspend(at: At, values: Results) -> Outcome<Results> {
    let current = at.vm.current_thread.get();
    if current.is_yieldable(at.vm) {
        return Coroutine::suspend(at, Ok(values));
    }
    Err(at.complain(if current == at.vm.main_thread {
        "attempt to yield from outside a coroutine"
    } else {
        "attempt to yield across a C-call boundary"
    }))
}

/// Closes a wrapped coroutine that has failed, and raises its error again in the resumer.
#[boundary(runs_guest, cold)]
#[cold]
fn propagate(at: At, coroutine: Gc<Coroutine>) -> Unwind {
    let vm = at.vm;
    if coroutine.status() == Status::Failed {
        _ = coroutine.close(at);
    }
    let positioned = vm.catch(Unwind).and_then(|error| match error.as_string() {
        Some(_) if vm.is_out_of_memory(error) => Err(vm.out_of_memory()),
        Some(message) => {
            let positioned = vm.strings.try_join(&[at.position(1).as_bytes(), message.bytes()]);
            positioned.map(Value::string).ok_or_else(|| vm.out_of_memory())
        }
        None => Ok(error),
    });
    positioned.map_or(Unwind, |error| at.throw(error))
}

fn close(call: Call) -> Outcome<Results> {
    let coroutine = call.thread(1)?;
    if let status @ (Status::Running | Status::Normal | Status::Awaiting) = coroutine.status() {
        return Err(call.error(format_args!("cannot close a {} coroutine", status.name())));
    }
    Ok(match coroutine.close(call.at()) {
        Ok(()) => Results::one(Value::TRUE),
        Err(unwind) => Results::two(call.vm, Value::FALSE, call.vm.catch(unwind)?),
    })
}

#[graph]
fn status(call: Call) -> Outcome<Results> {
    Ok(Results::one(Value::string(status_name(call.vm, call.thread(1)?))))
}

#[boundary(reads, allocates)]
fn status_name(vm: &Vm, coroutine: Gc<Coroutine>) -> Gc<Str> {
    vm.string(coroutine.status().name())
}

#[graph]
fn running(call: Call) -> Outcome<Results> {
    let current = call.vm.current_thread.get();
    Ok(Results::two(call.vm, Value::thread(current), Value::boolean(current == call.vm.main_thread)))
}

#[graph]
fn is_yieldable(call: Call) -> Outcome<Results> {
    let coroutine = if call.count() == 0 { call.vm.current_thread.get() } else { call.thread(1)? };
    Ok(Results::one(Value::boolean(coroutine.is_yieldable(call.vm))))
}
