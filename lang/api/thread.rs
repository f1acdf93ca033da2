//! Coroutines.

use super::prelude::*;
use crate::{
    library::debug::traceback,
    values::{Coroutine, Status},
};

#[cfg(feature = "async")]
pub use super::AsyncThread;

/// A handle on a coroutine. It compares by identity.
#[derive(Clone, Debug, PartialEq)]
pub struct Thread(pub(super) Handle);

/// What a coroutine is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadStatus {
    /// It has not started, or has yielded.
    Resumable,
    /// It is the one that runs.
    Running,
    /// It waits for one that it has resumed, or for an async function.
    Normal,
    /// It has returned, or has been closed or halted.
    Finished,
    /// It has stopped at an error.
    Error,
}

macro_rules! statuses {
    ($($name:ident: $status:ident),*) => {$(
        #[doc = concat!("Whether its status is [`ThreadStatus::", stringify!($status), "`].")]
        pub fn $name(&self) -> bool {
            self.status() == ThreadStatus::$status
        }
    )*};
}

impl Thread {
    /// Runs it until it yields or returns, and gives the values of either.
    pub fn resume<R: FromLuaMulti>(&self, arguments: impl IntoLuaMulti) -> Result<R> {
        self.0.lua.with(|session| R::from_results(self.resume_raw(session, arguments)?, session))
    }

    /// What it is doing. Once the state has gone, it is finished.
    pub fn status(&self) -> ThreadStatus {
        match self.0.peek(|_, thread| Some(thread.as_thread()?.status())) {
            Some(Status::Fresh | Status::Suspended) => ThreadStatus::Resumable,
            Some(Status::Running) => ThreadStatus::Running,
            Some(Status::Normal | Status::Awaiting) => ThreadStatus::Normal,
            Some(Status::Failed) => ThreadStatus::Error,
            Some(Status::Dead) | None => ThreadStatus::Finished,
        }
    }

    statuses!(is_resumable: Resumable, is_running: Running, is_normal: Normal, is_finished: Finished, is_error: Error);

    /// Closes its pending variables, and makes it start over with this function.
    pub fn reset(&self, function: Function) -> Result<()> {
        self.0.lua.with(|session| {
            let thread = self.raw(session)?;
            if matches!(self.status(), ThreadStatus::Running | ThreadStatus::Normal) {
                return Err(Error::runtime("cannot reset a running thread"));
            }
            let has_failed = self.is_error();
            session.run(|at| {
                thread.close(at).or_else(|unwind| if has_failed { at.vm.catch(unwind).map(drop) } else { Err(unwind) })
            })?;
            thread.restart(session.vm.heap, function.0.raw(session)?);
            Ok(())
        })
    }

    /// Its address.
    pub fn to_pointer(&self) -> *const std::ffi::c_void {
        self.0.address()
    }

    pub(super) fn raw(&self, session: Session) -> Result<Gc<Coroutine>> {
        Ok(self.0.raw(session)?.as_thread().expect("a handle keeps its type"))
    }

    pub(super) fn resume_raw(&self, session: Session, arguments: impl IntoLuaMulti) -> Result<Results> {
        session.with_list(|list| {
            arguments.push_to(list, session)?;
            if !self.is_resumable() {
                return Err(Error::CoroutineUnresumable);
            }
            let values = list.results(session);
            self.switch(session, |thread, at| thread.resume(at, values))
        })
    }

    /// An error comes with the traceback of this thread, whose stack it has left as it was.
    pub(super) fn switch(
        &self,
        session: Session,
        switch: impl FnOnce(&'static Coroutine, At) -> Outcome<Results>,
    ) -> Result<Results> {
        let thread = self.raw(session)?;
        session.run(|at| {
            at.keeping(&[Raw::thread(thread).into()], |at| switch(thread.get(), at)).inspect_err(|_| {
                if thread.status() == Status::Failed {
                    session.lua.state.calls.traceback.set(traceback(at.vm, thread.top(at), None, 0));
                }
            })
        })
    }
}
