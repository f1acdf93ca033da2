//! Waiting for an async function of the host's. The wait passes from each coroutine to its resumer, up to the state's
//! task, and no Lua code sees it. It travels as a failure with nothing pending, so a plain yield pays nothing for it.
#![cfg_attr(not(feature = "async"), allow(dead_code, reason = "nothing starts a wait"))]

use super::{Coroutine, Status};
use crate::{
    heap::Gc,
    runtime::{At, Cause, Outcome, Results, Unwind, Vm},
};

impl Coroutine {
    /// Whether every coroutine from the running one up to this could yield.
    pub fn can_await(&self, vm: &Vm) -> bool {
        let chain = std::iter::successors(Some(vm.current_thread.get()), |thread| thread.resumer.get());
        let depths = (1..=vm.native_depth.get()).rev();
        chain
            .zip(depths)
            .take_while(|(thread, depth)| thread.base_depth.get() == *depth)
            .any(|(it, _)| it == Gc::of(self))
    }

    /// Stops the running coroutine until it is woken or closed. [`Coroutine::can_await`] must allow it.
    pub fn wait(at: At) -> Outcome<()> {
        at.vm.current_thread.get().leave(at, Status::Awaiting, Err(Unwind)).map(drop)
    }

    /// Makes a task go on after a wait.
    pub fn wake(&self, at: At) -> Outcome<Results> {
        self.answer(at, Ok(Results::NONE)).or_else(|Unwind| self.pass_on_wait(at))
    }

    /// It has come back with a failure, which may be a wait. The task's own looks like a yield of nothing.
    #[cold]
    pub(super) fn pass_on_wait(&self, at: At) -> Outcome<Results> {
        let mut outcome = Err(Unwind);
        while self.status() == Status::Awaiting {
            if at.vm.task.get() == Some(Gc::of(self)) {
                return Ok(Results::NONE);
            }
            let woken = Coroutine::wait(at);
            if woken.is_err() && at.vm.pending.get().0 == Cause::Abandoned {
                self.abandon(at.vm);
                return Err(Unwind);
            }
            outcome = self.answer(at, woken.map(|()| Results::NONE));
        }
        outcome
    }

    fn answer(&self, at: At, message: Outcome<Results>) -> Outcome<Results> {
        match self.status() {
            Status::Awaiting => self.switch(at, message),
            _ => message.and_then(|_| Err(at.vm.fail("cannot resume dead coroutine"))),
        }
    }
}
