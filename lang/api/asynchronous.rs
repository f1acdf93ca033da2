//! Async functions, on any executor.
//!
//! An async function returns its future first. Its coroutine then waits, with all that lie between it and the *task*,
//! which is the coroutine that Rust is driving. The future is polled outside the state, and needs no lock.

use super::{
    callback::{HostCall, body, cross},
    prelude::*,
};
use crate::{
    nodes::{Builtin, Call, intrinsic},
    values::{Coroutine, Status},
};
use std::{
    cell::Cell,
    marker::PhantomData,
    pin::Pin,
    task::{Context, Poll, ready},
    time::{Duration, Instant},
};
use trufa_pe::{boundary, graph};

/// After so many futures that were ready at once, a task lets its executor run others.
const MOST_READY: usize = 128;

#[cfg(feature = "send")]
type Work = Pin<Box<dyn Future<Output = Result<MultiValue>> + Send>>;
#[cfg(not(feature = "send"))]
type Work = Pin<Box<dyn Future<Output = Result<MultiValue>>>>;

/// What passes between a task and its driver as they switch.
#[derive(Default)]
pub struct Tasks {
    work: Cell<Option<Work>>,
    reply: Cell<Option<Result<MultiValue>>>,
}

impl Lua {
    /// A function that waits for a future. It works under `call_async` and its kin, also inside coroutines there, but
    /// not where Lua could not yield.
    pub fn create_async_function<F, A, Work, R>(&self, function: F) -> Result<Function>
    where
        F: Fn(Lua, A) -> Work + MaybeSend + 'static,
        A: FromLuaMulti,
        Work: Future<Output = Result<R>> + MaybeSend + 'static,
        R: IntoLuaMulti,
    {
        let start = body(move |session, arguments| {
            if !session.vm.task.get().is_some_and(|task| task.can_await(session.vm)) {
                return Err(Error::runtime("attempt to call an async function where the thread cannot wait for it"));
            }
            let (work, lua) =
                (function(session.lua.clone(), A::from_raws(arguments, Some(1), session)?), session.lua.alias());
            let work = async move { work.await.and_then(|results| lua.with(|_| results.into_lua_multi(&lua))) };
            session.lua.state.tasks.work.set(Some(Box::pin(work)));
            Ok(Results::NONE)
        });
        self.with(|session| {
            Ok(Function(session.hold(intrinsic::<AsyncCall>(session.vm, &[session.hold_body(start).into()]))))
        })
    }
}

/// Its upvalue holds the body that makes the future.
#[derive(Debug, Default)]
struct AsyncCall(HostCall);

#[graph]
impl Builtin for AsyncCall {
    fn call(&self, call: Call) -> Outcome<Results> {
        self.0.call(call)?;
        wait(call.at())
    }
}

#[boundary(runs_guest)]
fn wait(at: At) -> Outcome<Results> {
    Coroutine::wait(at)?;
    cross(at, |session| session.lua.state.tasks.reply.take().expect("the driver has left one")?.into_results(session))
}

/// A coroutine under which async functions may wait. As a future it gives what the coroutine returns, and as a stream
/// also what it yields. Dropping it while it waits closes the coroutine.
#[must_use = "futures do nothing until they are polled"]
pub struct AsyncThread<R> {
    thread: Thread,
    arguments: MultiValue,
    work: Option<Work>,
    /// What it has used of the time limit.
    spent: Duration,
    results: PhantomData<fn() -> R>,
}

/// A call under which async functions may wait. Dropping it closes the call's pending variables.
#[must_use = "futures do nothing until they are polled"]
pub struct AsyncCallFuture<R>(Result<AsyncThread<R>>);

impl Thread {
    /// Makes a future or a stream of it, which starts by resuming it with these arguments.
    pub fn into_async<R: FromLuaMulti>(self, arguments: impl IntoLuaMulti) -> Result<AsyncThread<R>> {
        let arguments = self.0.lua.with(|session| arguments.into_lua_multi(session.lua))?;
        Ok(AsyncThread { thread: self, arguments, work: None, spent: Duration::ZERO, results: PhantomData })
    }
}

impl<R: FromLuaMulti> AsyncCallFuture<R> {
    pub(super) fn new(callee: Result<Handle>, arguments: impl IntoLuaMulti) -> Self {
        AsyncCallFuture(
            callee.and_then(|callee| callee.lua.alias().create_thread(Function(callee))?.into_async(arguments)),
        )
    }
}

impl<R> AsyncThread<R> {
    /// Runs until the coroutine yields or returns.
    fn advance(&mut self, context: &mut Context) -> Poll<Result<MultiValue>> {
        for _ in 0..MOST_READY {
            let reply = match &mut self.work {
                Some(work) => Some(ready!(work.as_mut().poll(context))),
                None => None,
            };
            self.work = None;
            let values = self.thread.0.lua.alias().with(|session| self.resume(session, reply))?;
            if self.work.is_none() {
                return Poll::Ready(Ok(values));
            }
        }
        context.waker().wake_by_ref();
        Poll::Pending
    }

    fn resume(&mut self, session: Session, reply: Option<Result<MultiValue>>) -> Result<MultiValue> {
        /// Puts back what an outer task had, also if a panic comes through.
        struct Outer<'a>(Session<'a>, Option<Gc<Coroutine>>, Duration);
        impl Drop for Outer<'_> {
            fn drop(&mut self) {
                self.0.vm.task.set(self.1);
                self.0.lua.state.calls.spent.set(self.2);
            }
        }
        let (state, started) = (&*session.lua.state, session.vm.limits.time.get().map(|_| Instant::now()));
        let _outer = Outer(
            session,
            session.vm.task.replace(Some(self.thread.raw(session)?)),
            state.calls.spent.replace(self.spent),
        );
        let results = match reply {
            None => self.thread.resume_raw(session, std::mem::take(&mut self.arguments)),
            Some(reply) => {
                state.tasks.reply.set(Some(reply));
                self.thread.switch(session, Coroutine::wake)
            }
        };
        self.work = state.tasks.work.take();
        let values = results.and_then(|results| MultiValue::from_results(results, session));
        // The finalizers that the turn has brought due are part of its time.
        let values = values.and_then(|values| session.tidy().map(|()| values));
        self.spent += started.map_or(Duration::ZERO, |started| started.elapsed());
        values
    }

    /// It is suspended or waits, or has stopped at an error.
    fn close(&self) {
        _ = self.thread.0.lua.with(|session| match self.thread.raw(session)?.status() {
            Status::Awaiting | Status::Suspended | Status::Failed if !std::thread::panicking() => {
                self.thread.switch(session, |thread, at| {
                    thread.close(at).or_else(|unwind| at.vm.catch(unwind).map(drop)).map(|()| Results::NONE)
                })
            }
            _ => Ok(Results::NONE),
        });
    }
}

impl<R> Drop for AsyncThread<R> {
    fn drop(&mut self) {
        if self.work.take().is_some() {
            self.close();
        }
    }
}

impl<R: FromLuaMulti> futures_core::Stream for AsyncThread<R> {
    type Item = Result<R>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Result<R>>> {
        if self.work.is_none() && !self.thread.is_resumable() {
            return Poll::Ready(None);
        }
        self.advance(context).map(|values| Some(self.thread.0.lua.with(|session| session.lua.unpack_multi(values?))))
    }
}

impl<R: FromLuaMulti> Future for AsyncThread<R> {
    type Output = Result<R>;

    /// A plain `coroutine.yield` lets the executor run others.
    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<R>> {
        let values = ready!(self.advance(context))?;
        if self.thread.is_resumable() {
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        Poll::Ready(self.thread.0.lua.with(|session| session.lua.unpack_multi(values)))
    }
}

impl<R: FromLuaMulti> Future for AsyncCallFuture<R> {
    type Output = Result<R>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<R>> {
        let call = self.0.as_mut().map_err(|error| error.clone())?;
        let result = ready!(Pin::new(&mut *call).poll(context));
        call.close();
        Poll::Ready(result)
    }
}

impl<R> Drop for AsyncCallFuture<R> {
    fn drop(&mut self) {
        if let Ok(call) = &mut self.0 {
            call.work = None;
            call.close();
        }
    }
}
