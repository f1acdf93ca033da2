//! The one stack walker, for error positions, tracebacks, debuggers and the collector.
#![allow(unsafe_code, reason = "follows the addresses that activations hold")]

use crate::{Activation, Frame, Language};
use std::marker::PhantomData;
use trufa_pe::Suspension;

/// Shows the frames of a chain of activations, innermost first, whichever tier runs them.
///
/// Those of compiled code are copies rebuilt from its frame state, the inlined ones included. A frame is valid until
/// the walker moves on. Rebuilding allocates the virtual objects that the frames hold.
pub struct Walker<L: Language> {
    next: usize,
    current: usize,
    suspension: Option<Suspension<'static>>,
    language: PhantomData<L>,
}

impl<L: Language> Activation<L> {
    /// Starts at this activation's own frame.
    pub fn walk(self) -> Walker<L> {
        Walker { next: self.address, current: 0, suspension: None, language: PhantomData }
    }
}

impl<L: Language> Walker<L> {
    /// Moves on to the caller.
    pub fn advance(&mut self) -> Option<Frame<L>> {
        while self.next != 0
            // SAFETY: an activation is handed only to callees, so it and all its callers are still waiting.
            && let Some(suspension) = unsafe { Suspension::at(self.next) }
        {
            self.next = self.suspension.insert(suspension).activation();
        }
        self.current = self.next;
        // SAFETY: an activation that is not compiled is a frame.
        let frame = (self.current != 0).then(|| unsafe { Frame::<L>::at_address(self.current) })?;
        self.next = frame.caller().address;
        Some(frame)
    }

    /// The addresses of the heap objects that were rebuilt for the current frame. The program does not go on with
    /// them, so a collector must keep all that they refer to, even weakly.
    pub fn take_copies(&mut self) -> Vec<usize> {
        self.suspension.as_mut().map(Suspension::take_copies).unwrap_or_default()
    }

    /// Whether compiled code runs the current frame.
    pub fn is_compiled(&self) -> bool {
        self.suspension.as_ref().is_some_and(|suspension| suspension.is_copy(self.current))
    }

    /// Makes writes to the current frame count. If it is compiled, that deoptimizes it.
    pub fn pin(&mut self) {
        if let Some(suspension) = self.suspension.as_mut().filter(|suspension| suspension.is_copy(self.current)) {
            suspension.pin();
        }
    }

    /// Makes the objects in the current frame the ones that the program goes on with, so that they can be handed out.
    pub fn pin_objects(&mut self) {
        if self.suspension.as_ref().is_some_and(Suspension::has_copied_objects) {
            self.pin();
        }
    }
}
