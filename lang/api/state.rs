//! What a [`Lua`] and its handles share, and the way into it.
//!
//! Handles keep this, but not the runtime's state: that is closed once it has no owner and no `Session`.
#![allow(unsafe_code, reason = "puts a state that is bound to no thread behind a lock")]

use super::{
    app_data::AppData,
    prelude::*,
    roots::Roots,
    sharing::{Count, Lock, Locked},
    trace::Traced,
    userdata::Classes,
};
use crate::{
    heap::Marker,
    runtime::{Activation, OwnedVm},
};
use std::{
    any::Any,
    cell::{Cell, RefCell},
};

/// But for the first two fields and [`Roots::released`], it is used only under the lock.
pub struct State {
    pub lock: Lock,
    pub owners: Count,
    /// Nothing once it is closed, and while the host's code traces.
    pub vm: Cell<Option<&'static Vm>>,
    owned: Cell<Option<OwnedVm>>,
    sessions: Cell<usize>,
    /// The depth of the session that the time limit is counting for, or zero.
    timed_session: Cell<usize>,
    /// That of the innermost Rust function that Lua has called.
    pub activation: Cell<Activation>,
    pub roots: Roots,
    pub traced: Traced,
    pub classes: Classes,
    pub app_data: AppData,
    pub calls: super::running::Calls,
    #[cfg(feature = "async")]
    pub tasks: super::asynchronous::Tasks,
    /// How many userdata serde is reading, one inside the other.
    #[cfg(feature = "serde")]
    pub substitutions: Cell<usize>,
    /// The host's values that the collector has let go of. Their destructors may do anything, so they wait for it to end.
    discarded: RefCell<Vec<Box<dyn Any>>>,
}

// SAFETY: all that is not atomic is used under the lock, and the runtime keeps nothing in a thread between two calls.
// What the host puts in is `Send`, except in a scope, which holds the lock until it has taken its loans back.
#[cfg(feature = "send")]
unsafe impl Send for State {}
// SAFETY: as above.
#[cfg(feature = "send")]
unsafe impl Sync for State {}

/// Proof that the state is locked and open.
#[derive(Clone, Copy)]
pub struct Session<'a> {
    pub(crate) lua: &'a Lua,
    pub(crate) vm: &'static Vm,
}

pub struct SessionGuard<'a> {
    pub session: Session<'a>,
    _locked: Locked<'a>,
}

/// A value of the host's in the heap.
pub struct Hosted<T: 'static> {
    /// It is there until this is dropped.
    value: std::mem::ManuallyDrop<T>,
    lua: Lua,
}

impl State {
    pub fn new(owned: OwnedVm) -> State {
        let vm = owned.vm();
        State {
            lock: Lock::default(),
            owners: Count::new(1),
            vm: Cell::new(Some(vm)),
            owned: Cell::new(Some(owned)),
            sessions: Cell::new(0),
            timed_session: Cell::new(0),
            activation: Cell::new(Activation::NONE),
            roots: Roots::default(),
            traced: Traced::default(),
            classes: Classes::default(),
            app_data: AppData::default(),
            calls: super::running::Calls::new(vm),
            #[cfg(feature = "async")]
            tasks: Default::default(),
            #[cfg(feature = "serde")]
            substitutions: Cell::new(0),
            discarded: RefCell::default(),
        }
    }

    /// Says whether the time limit starts to count now. It then counts until the innermost session ends.
    pub fn claim_clock(&self) -> bool {
        let is_free = self.timed_session.get() == 0;
        if is_free {
            self.timed_session.set(self.sessions.get());
        }
        is_free
    }

    fn drop_discarded(&self) {
        while let Some(value) = { self.discarded.borrow_mut().pop() } {
            drop(value);
        }
    }
}

impl Lua {
    #[inline]
    pub(super) fn open(&self) -> Result<SessionGuard<'_>> {
        let locked = self.state.lock.lock();
        let Some(vm) = self.state.vm.get() else { return Err(Error::StateDestroyed) };
        self.state.sessions.update(|count| count + 1);
        Ok(SessionGuard { session: Session { lua: self, vm }, _locked: locked })
    }

    /// Runs in a session, and then makes the collection that its allocations have brought due.
    #[inline]
    pub(crate) fn with<R>(&self, work: impl FnOnce(Session) -> Result<R>) -> Result<R> {
        let guard = self.open()?;
        let result = work(guard.session)?;
        guard.session.tidy()?;
        Ok(result)
    }

    /// Runs in a session, for a method that has no way to fail. A state that has gone gives nothing.
    #[inline]
    pub(super) fn peek<R>(&self, work: impl FnOnce(Session) -> R) -> Option<R> {
        Some(work(self.open().ok()?.session))
    }

    /// As `peek`, for a method of `Lua` itself, which is an owner or is lent to a call that is under way.
    #[inline]
    pub(super) fn surely<R>(&self, work: impl FnOnce(Session) -> R) -> R {
        self.peek(work).expect("a `Trace` implementation must not use the state")
    }

    /// A finalizer may make a new owner, and the state then stays.
    #[cold]
    fn close(&self, vm: &'static Vm) {
        let state = &*self.state;
        state.timed_session.set(0);
        let mut finalized = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            _ = Session { lua: self, vm }.perform(At::close_state);
        }));
        vm.streams.flush_all();
        if state.owners.get() == 0 {
            state.vm.set(None);
            drop(state.owned.take());
            let drop_all = || {
                state.drop_discarded();
                state.app_data.clear();
            };
            // What a destructor's panic left behind would keep the state through its handles.
            while let Err(panic) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(drop_all)) {
                finalized = finalized.and(Err(panic));
            }
        }
        if let Err(panic) = finalized
            && !std::thread::panicking()
        {
            std::panic::resume_unwind(panic);
        }
    }
}

impl Drop for SessionGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        let Session { lua, vm } = self.session;
        let (state, depth) = (&*lua.state, lua.state.sessions.get());
        if depth == 1 && state.owners.get() == 0 {
            lua.close(vm);
        }
        if depth == state.timed_session.get() {
            state.timed_session.set(0);
        }
        state.sessions.set(depth - 1);
    }
}

impl<T> Hosted<T> {
    pub(super) fn new(lua: &Lua, value: T) -> Hosted<T> {
        Hosted { value: std::mem::ManuallyDrop::new(value), lua: lua.alias() }
    }
}

impl<T> std::ops::Deref for Hosted<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Drop for Hosted<T> {
    fn drop(&mut self) {
        // SAFETY: the value is not used again.
        let value = unsafe { std::mem::ManuallyDrop::take(&mut self.value) };
        self.lua.state.discarded.borrow_mut().push(Box::new(value));
    }
}

/// What the collector asks of the host.
impl Lua {
    pub(crate) fn mark_roots(&self, marker: &mut Marker) {
        self.state.calls.mark(marker);
        self.state.roots.mark(marker, &self.state.traced.take_edges(), !self.state.traced.is_empty());
    }

    /// The marks are complete.
    pub(crate) fn forget_dead(&self, collection: crate::heap::Collection) {
        self.state.traced.forget_dead(collection);
        self.state.roots.forget_dead();
    }

    /// Runs the destructors that a collection has left. Says whether there were any.
    pub(crate) fn finish_collection(&self, at: At) -> bool {
        let has_any = !self.state.discarded.borrow().is_empty();
        if has_any {
            _ = at.keeping(&[], |at| {
                super::callback::cross(at, |_| {
                    self.state.drop_discarded();
                    Ok(())
                })
            });
        }
        has_any
    }
}
