//! The collector, the limits and warnings.

use super::prelude::*;
use crate::{heap::Collection, runtime::Request};
use std::time::Duration;
use trufa_truffle::Remote;

/// Stops a state's Lua code from any thread.
#[derive(Clone)]
pub struct InterruptHandle(Remote);

impl InterruptHandle {
    /// Ends the call that is under way with [`Error::Interrupted`], or else the next one. Lua code cannot catch that.
    pub fn interrupt(&self) {
        self.0.request(Request::Interrupt as usize);
    }
}

/// A mode of `collectgarbage`. There is one collector, so of all this only the pause has an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GcMode {
    /// `collectgarbage("incremental")`.
    Incremental(GcIncParams),
    /// `collectgarbage("generational")`.
    Generational(GcGenParams),
}

macro_rules! parameters {
    ($(#[$about:meta] $type:ident { $(#[$documentation:meta] $name:ident),* })*) => {$(
        #[$about]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct $type {
            $(#[$documentation] pub $name: Option<i32>,)*
        }

        impl $type {
            $(#[$documentation]
            pub fn $name(mut self, value: i32) -> Self {
                self.$name = Some(value);
                self
            })*
        }
    )*};
}

parameters! {
    /// The parameters of the incremental mode.
    GcIncParams {
        /// A full collection starts when the heap has grown to this percentage of what the last one kept.
        pause,
        /// It has no effect.
        step_multiplier,
        /// It has no effect.
        step_size
    }
    /// The parameters of the generational mode.
    GcGenParams {
        /// It has no effect.
        minor_multiplier,
        /// It has no effect.
        minor_to_major
    }
}

impl Lua {
    /// The bytes that the memory limit counts, with the garbage among them.
    pub fn used_memory(&self) -> usize {
        self.surely(|session| session.vm.heap.held_bytes())
    }

    /// Limits the bytes of objects, trees and stacks. Zero is no limit. Gives the limit before.
    pub fn set_memory_limit(&self, bytes: usize) -> Result<usize> {
        self.with(|session| Ok(session.vm.heap.set_limit(Some(bytes).filter(|bytes| *bytes > 0)).unwrap_or(0)))
    }

    /// Limits the time of each call from Rust, from the next one on. One that passes it ends with [`Error::TimeLimit`],
    /// which Lua code cannot catch. The calls that it makes through Rust functions share its time, and an async call is
    /// not charged while it waits.
    pub fn set_time_limit(&self, time: impl Into<Option<Duration>>) {
        self.surely(|session| session.vm.limits.time.set(time.into()));
    }

    /// A handle by which other threads can stop this state's Lua code. It may outlive the state.
    pub fn interrupt_handle(&self) -> InterruptHandle {
        self.surely(|session| InterruptHandle(session.vm.runtime.remote().clone()))
    }

    /// Whether collections happen by themselves.
    pub fn gc_is_running(&self) -> bool {
        self.surely(|session| !session.vm.heap.pacing.is_stopped.get())
    }

    /// Stops collections from happening by themselves, other than for the memory limit.
    pub fn gc_stop(&self) {
        self.surely(|session| session.vm.heap.pacing.is_stopped.set(true));
    }

    /// Undoes [`Lua::gc_stop`].
    pub fn gc_restart(&self) {
        self.surely(|session| session.vm.heap.pacing.is_stopped.set(false));
    }

    /// Makes a full collection, and runs the finalizers and destructors that are due.
    pub fn gc_collect(&self) -> Result<()> {
        self.with(|session| session.perform(At::collect_on_demand))
    }

    /// Makes a small collection, or after enough of them a full one. Says whether it was a full one.
    pub fn gc_step(&self) -> Result<bool> {
        self.with(|session| {
            let collection = session.vm.heap.plan_step(session.vm, 1 << 10);
            session.perform(|at| _ = at.collect(collection))?;
            Ok(collection == Collection::Full)
        })
    }

    /// Sets the mode that `collectgarbage` reports, and the pause. Gives the mode before.
    pub fn gc_set_mode(&self, mode: GcMode) -> GcMode {
        self.surely(|session| {
            let pacing = &session.vm.heap.pacing;
            if let GcMode::Incremental(GcIncParams { pause: Some(pause @ 0..), .. }) = mode {
                pacing.pause.set(pause as usize);
            }
            match session.vm.library.is_incremental.replace(matches!(mode, GcMode::Incremental(_))) {
                true => GcMode::Incremental(GcIncParams::default()),
                false => GcMode::Generational(GcGenParams::default()),
            }
        })
    }

    /// Has every piece of a warning go to this function, with whether another piece follows. Its errors are dropped.
    pub fn set_warning_function<F>(&self, function: F)
    where
        F: Fn(&Lua, &str, bool) -> Result<()> + MaybeSend + 'static,
    {
        let forward = move |lua: &Lua, (piece, is_continued): (LuaString, bool)| {
            function(lua, &piece.to_string_lossy(), is_continued)
        };
        _ = self.create_function(forward).and_then(|function| self.set_named_registry_value(Vm::WARNER, function));
    }

    /// Has warnings go to standard error again, while they are on.
    pub fn remove_warning_function(&self) {
        _ = self.unset_named_registry_value(Vm::WARNER);
    }

    /// Emits a piece of a warning.
    pub fn warning(&self, piece: impl AsRef<str>, is_continued: bool) {
        let piece = piece.as_ref().as_bytes();
        _ = self.with(|session| session.perform(|at| at.warn(piece, is_continued)));
    }
}
