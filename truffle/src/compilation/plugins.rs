//! How the framework steers the decoder.
#![allow(unsafe_code, reason = "constant words are the references that claimed functions take")]

use super::{Compilation, Request, inlining::Inliner, unit::describe};
use crate::{Assumption, CallTarget, DirectCall, Frame, Language};
use std::{ptr, rc::Rc};
use trufa_pe::{
    Function,
    decode::{Inline, Invocation, Plugins},
    function,
};

pub struct Steering<'a, L: Language> {
    receiver: u64,
    body: &'static Function,
    target: &'a CallTarget<L>,
    compilation: &'a Rc<Compilation>,
    inliner: Inliner<'a, L>,
}

impl<'a, L: Language> Steering<'a, L> {
    pub fn new<Receiver>(request: &Request<'a, L, Receiver>, compilation: &'a Rc<Compilation>) -> Self {
        let Request { body, target, entries, .. } = *request;
        Steering {
            receiver: ptr::from_ref(request.receiver) as u64,
            body,
            target,
            compilation,
            inliner: Inliner::new(target, entries),
        }
    }

    fn inline_call(&mut self, invocation: &Invocation) -> Option<Inline> {
        // SAFETY: these are the first two parameters of `CallTarget::call_from`.
        let (target, site) =
            unsafe { (argument::<CallTarget<L>>(invocation, 0)?, argument::<DirectCall>(invocation, 1)?) };
        let decision = self.inliner.enter(target, site.calls(), invocation.size());
        let journal = &self.target.runtime.journal;
        journal.print(journal.options.trace.inlining && target.nodes.is_some(), || {
            let (callee, position) = (L::describe(target.site), describe::<L>(invocation.annotation()));
            match decision {
                Ok(()) => format!("inlined {callee} at {position}"),
                Err(refusal) => format!("did not inline {callee} at {position}: {refusal}"),
            }
        });
        decision.ok().map(|()| substitute(function!(CallTarget::<L>::run), target))
    }
}

impl<L: Language> Plugins for Steering<'_, L> {
    fn parameter(&mut self, index: usize) -> Option<u64> {
        (index == 0).then_some(self.receiver)
    }

    fn invoke(&mut self, invocation: &Invocation) -> Option<Vec<u64>> {
        match invocation.function().claim()? {
            "assumption" => {
                // SAFETY: this is the receiver of `Assumption::holds`.
                let assumption = unsafe { argument::<Assumption>(invocation, 0)? };
                if assumption.holds() {
                    assumption.add_dependent(self.compilation);
                }
                Some(vec![assumption.holds().into()])
            }
            "context" => Some(vec![ptr::from_ref(self.target.context) as u64]),
            _ => None,
        }
    }

    fn inline(&mut self, invocation: &Invocation) -> Inline {
        match invocation.function().claim() {
            Some("root") => substitute(self.body, self.target),
            Some("call") => self.inline_call(invocation).unwrap_or(Inline::Decode),
            _ => Inline::Decode,
        }
    }

    fn leave_substitute(&mut self) {
        self.inliner.leave();
    }
}

fn substitute<L: Language>(function: &'static Function, target: &CallTarget<L>) -> Inline {
    Inline::Substitute { function, frame: Some(Frame::<L>::bytes(target.slots) as u32) }
}

/// # Safety
/// That word of the arguments is a `&T`.
unsafe fn argument<'a, T>(invocation: &Invocation, index: usize) -> Option<&'a T> {
    // SAFETY: as the caller promises.
    invocation.constant(index).map(|address| unsafe { &*(address as *const T) })
}
