//! Coroutines. Each runs on a fiber of its own, and values cross between two as results do.
//!
//! An error that nothing in a coroutine catches stops it where it is raised, so its stack can still be inspected.
//! Closing it then lets the error travel on.
#![allow(unsafe_code, reason = "suspends the fiber that is running")]

mod awaiting;

use super::Value;
use crate::{
    heap::{Gc, Header, Marker, Trace},
    runtime::{Activation, At, Cause, Hook, HookSettings, Outcome, Results, Unwind, Vm},
};
use std::cell::Cell;
use trufa_pe::graph;
use trufa_truffle::Fiber;

/// What the pacing takes a coroutine's stack to weigh at first.
const STACK_BYTES: usize = 1024;
/// It weighs more once it has been suspended deeper, in steps of this size.
const STACK_STEP: usize = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has not started.
    Fresh,
    Suspended,
    Running,
    /// It waits for one that it has resumed.
    Normal,
    /// It waits for an async function of the host's, and only its task's driver can make it go on.
    Awaiting,
    /// It has stopped at an error, and has not been closed.
    Failed,
    Dead,
}

impl Status {
    /// What `coroutine.status` gives.
    pub fn name(self) -> &'static str {
        match self {
            Status::Fresh | Status::Suspended => "suspended",
            Status::Running => "running",
            Status::Normal | Status::Awaiting => "normal",
            Status::Failed | Status::Dead => "dead",
        }
    }
}

#[repr(C)]
pub struct Coroutine {
    header: Header,
    status: Cell<Status>,
    /// The function until it starts, and the error once it has failed.
    value: Cell<Value>,
    /// Where it waits, while it does.
    waiting: Cell<Activation>,
    resumer: Cell<Option<Gc<Coroutine>>>,
    /// The native depth at which it runs its own code. Deeper than that, it cannot yield.
    base_depth: Cell<usize>,
    /// How many calls of `pcall` and `xpcall` are under way on its stack.
    pub protected_depth: Cell<usize>,
    fiber: Fiber,
    /// What its stack has been found to weigh besides.
    growth: Cell<usize>,
    pub hook: Hook,
}

impl Coroutine {
    pub fn new(heap: &crate::heap::Heap, function: Value, status: Status) -> Gc<Coroutine> {
        let (header, resumer, base_depth, protected_depth, fiber, growth, hook) = Default::default();
        let (status, value, waiting) = (Cell::new(status), Cell::new(function), Cell::new(Activation::NONE));
        heap.adopt(
            Coroutine { header, status, value, waiting, resumer, base_depth, protected_depth, fiber, growth, hook },
            STACK_BYTES,
        )
    }

    pub fn status(&self) -> Status {
        self.status.get()
    }

    /// The one that waits for it, while it is running or normal.
    #[cfg(feature = "cli")]
    pub fn resumer(&self) -> Option<Gc<Coroutine>> {
        self.resumer.get()
    }

    /// The top of its stack, whose frames the caller may then write. `at` is that of the running coroutine.
    pub fn top(&self, at: At) -> Activation {
        at.vm.heap.barrier(&self.header);
        if self.status() == Status::Running { at.activation } else { self.waiting.get() }
    }

    /// Runs it until it yields or returns. An error is left pending, and has passed no message handler.
    #[inline(always)]
    pub fn resume(&'static self, at: At, values: Results) -> Outcome<Results> {
        if self.status() != Status::Suspended || at.vm.is_nested_too_deep() {
            self.start(at.vm)?;
        }
        self.switch(at, Ok(values)).or_else(|Unwind| self.pass_on_wait(at))
    }

    /// Gives a dead one another function.
    pub fn restart(&self, heap: &crate::heap::Heap, function: Value) {
        assert!(self.status.replace(Status::Fresh) == Status::Dead, "it has been closed");
        self.value.set(function);
        heap.barrier(&self.header);
    }

    /// Gives a fresh one its stack. For any other, it says why it cannot be resumed.
    #[inline(never)]
    fn start(&'static self, vm: &'static Vm) -> Outcome<()> {
        match self.status() {
            Status::Fresh if !vm.is_nested_too_deep() => {
                vm.heap.account(0);
                if self.hook.settings().function.is_nil() && !vm.inherited_hook.get().function.is_nil() {
                    vm.set_hook(Gc::of(self), vm.inherited_hook.get());
                }
                self.fiber.start(vm.runtime, move || self.run(vm)).then_some(()).ok_or_else(|| vm.out_of_memory())
            }
            Status::Fresh | Status::Suspended => Err(vm.fail("C stack overflow")),
            Status::Running | Status::Normal | Status::Awaiting => {
                Err(vm.fail("cannot resume non-suspended coroutine"))
            }
            Status::Failed | Status::Dead => Err(vm.fail("cannot resume dead coroutine")),
        }
    }

    /// Closes its pending variables, unless it is running or normal. Gives the error that it is left with.
    pub fn close(&self, at: At) -> Outcome<()> {
        let cause = match self.status.replace(Status::Dead) {
            Status::Suspended | Status::Awaiting => Cause::Closing,
            Status::Failed => Cause::ClosingAfterError,
            _ => {
                self.value.take();
                return Ok(());
            }
        };
        _ = self.switch(at, Err(at.vm.unwind(cause, self.value.take())));
        match at.vm.pending.get() {
            (Cause::Closing, _) => Ok(()),
            (Cause::ClosingAfterError, error) => Err(at.vm.unwind(Cause::Error, error)),
            _ => Err(Unwind),
        }
    }

    /// Unwinds the stack of one that nothing refers to. That runs no Lua code.
    pub fn abandon(&self, vm: &'static Vm) {
        self.hook.replace(vm, HookSettings::default());
        if let Status::Suspended | Status::Awaiting | Status::Failed = self.status.replace(Status::Dead) {
            let (pending, depth, transfer) = (vm.pending.get(), vm.native_depth.get(), vm.transfer.get());
            vm.transfer.set(Err(vm.unwind(Cause::Abandoned, Value::NIL)));
            self.fiber.resume(vm.runtime);
            vm.pending.set(pending);
            vm.native_depth.set(depth);
            vm.transfer.set(transfer);
        }
    }

    #[inline(always)]
    fn switch(&self, at: At, message: Outcome<Results>) -> Outcome<Results> {
        let (vm, depth) = (at.vm, at.vm.native_depth.get());
        let resumer = vm.current_thread.replace(Gc::of(self));
        resumer.stop(at, Status::Normal);
        self.resumer.set(Some(resumer));
        self.status.set(Status::Running);
        vm.heap.barrier(&self.header);
        // Closing adds no depth here, since each closing method is fenced.
        self.base_depth.set(depth + usize::from(message.is_ok()));
        vm.native_depth.set(self.base_depth.get());
        vm.transfer.set(message);
        if !self.fiber.resume(vm.runtime) {
            self.status.set(Status::Dead);
            self.waiting.set(Activation::NONE);
            self.growth.set(0);
        }
        vm.native_depth.set(depth);
        self.resumer.set(None);
        resumer.status.set(Status::Running);
        vm.current_thread.set(resumer);
        vm.transfer.get()
    }

    /// The whole life of its fiber.
    fn run(&self, vm: &'static Vm) {
        let at = At { vm, activation: Activation::NONE };
        let outcome = vm.transfer.get().and_then(|values| at.call_with_results(self.value.take(), values));
        // An error that has passed no handler has unwound the stack, and is still to be reported by `close`.
        let has_failed = outcome.is_err() && vm.pending.get().0 == Cause::Error;
        vm.transfer.set(if has_failed { Coroutine::suspend(at, outcome) } else { outcome });
    }

    /// Its frames have changed since the collector last saw them.
    #[inline(always)]
    fn stop(&self, at: At, status: Status) {
        self.status.set(status);
        self.waiting.set(at.activation);
        at.vm.heap.barrier(&self.header);
    }

    /// Goes back to the resumer with these values, or with the pending error.
    #[inline(always)]
    pub fn suspend(at: At, message: Outcome<Results>) -> Outcome<Results> {
        let (vm, this) = (at.vm, at.vm.current_thread.get());
        this.value.set(if message.is_ok() { Value::NIL } else { vm.pending.get().1 });
        this.leave(at, if message.is_ok() { Status::Suspended } else { Status::Failed }, message)
    }

    /// It is the running one.
    #[inline(always)]
    fn leave(&self, at: At, status: Status, message: Outcome<Results>) -> Outcome<Results> {
        let vm = at.vm;
        assert!(Gc::of(self) != vm.main_thread, "the main thread has no resumer");
        self.stop(at, status);
        if self.fiber.stack_bytes(vm.runtime) >= self.growth.get() + STACK_STEP {
            self.weigh_stack(vm);
        }
        vm.transfer.set(message);
        // SAFETY: the current thread is the one whose fiber is running.
        unsafe { self.fiber.suspend() };
        vm.transfer.get()
    }

    /// A deep one that is dropped must hurry the collector. A memory limit counts stacks by itself.
    #[cold]
    fn weigh_stack(&self, vm: &Vm) {
        if vm.heap.is_unlimited.holds() {
            let bytes = self.fiber.stack_bytes(vm.runtime);
            vm.heap.grow(&self.header, bytes.saturating_sub(self.growth.replace(bytes)));
        }
    }
}

#[graph]
impl Coroutine {
    #[boundary(reads)]
    #[inline(always)]
    pub fn is_yieldable(&self, vm: &Vm) -> bool {
        Gc::of(self) != vm.main_thread
            && (self.status() != Status::Running || vm.native_depth.get() == self.base_depth.get())
    }
}

impl Trace for Coroutine {
    fn trace(&self, marker: &mut Marker) {
        marker.value(self.value.get());
        marker.optional(self.resumer.get());
        self.hook.trace(marker);
        if self.status() != Status::Running {
            marker.stack(self.waiting.get());
        }
    }

    fn growth(&self) -> usize {
        self.growth.get()
    }
}
