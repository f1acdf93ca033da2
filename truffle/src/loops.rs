//! Guest loops, and on-stack replacement.
//!
//! A loop keeps its state in frame slots. Its compiled code copies them into a virtual frame on entry and back on
//! every exit. The copy has the real frame's caller, so the walker sees only the copy.
#![allow(unsafe_code, reason = "calls the loop's code, whose signature is fixed here")]

use crate::{
    Frame, Language, Runtime, Slot,
    compilation::{Request, Unit},
};
use std::{cell::Cell, fmt::Debug};
use trufa_pe::{Flat, boundary, function, graph, in_interpreter};

/// The body of a [`Loop`].
#[graph]
pub trait Repeat<L: Language>: Debug + 'static {
    /// How the loop ends.
    type Exit: Flat;

    /// Runs one iteration, and polls. Gives nothing if there is to be another.
    fn repeat(&self, frame: Frame<L>) -> Option<Self::Exit>;

    /// Names the loop in traces.
    fn site(&self) -> &L::Site;
}

/// Repeats its body, and is compiled by itself if one run of it gets hot.
pub struct Loop<Body> {
    body: Body,
    /// The slots below this one are live between iterations and after the last.
    live: Slot,
    unit: Unit,
    iterations: Cell<u64>,
}

impl<Body> Loop<Body> {
    /// The slots below `live` are those that are live between iterations.
    pub fn new(runtime: &Runtime, body: Body, live: Slot) -> Self {
        let unit = Unit::new(
            runtime,
            function!(never_entered).native(),
            Some(runtime.journal.options.policy.loop_threshold),
            3,
        );
        Loop { body, live, unit, iterations: Cell::new(0) }
    }
}

#[graph]
impl<Body> Loop<Body> {
    /// Runs the loop to its end. After a deoptimization, the next iteration is back in native code.
    #[inline(always)]
    pub fn run<L: Language>(&self, frame: Frame<L>) -> Body::Exit
    where
        Body: Repeat<L>,
    {
        loop {
            if in_interpreter() {
                return self.interpret(frame);
            }
            if let Some(exit) = self.body.repeat(frame) {
                return exit;
            }
        }
    }

    /// Heat is the function's, so the iterations of inner loops count towards an outer one.
    #[boundary(runs_guest)]
    #[inline(always)]
    fn interpret<L: Language>(&self, frame: Frame<L>) -> Body::Exit
    where
        Body: Repeat<L>,
    {
        let heat = &L::target(frame.callee()).heat;
        loop {
            let due = heat.get().saturating_add(self.unit.patience());
            while heat.get() < due {
                heat.set(heat.get() + 1);
                self.iterations.set(self.iterations.get() + 1);
                if let Some(exit) = self.body.repeat(frame) {
                    return exit;
                }
            }
            if let Some(exit) = self.replace(frame) {
                return exit;
            }
        }
    }

    /// Goes on in compiled code, if there is any by now.
    #[boundary(runs_guest)]
    #[inline(never)]
    fn replace<L: Language>(&self, frame: Frame<L>) -> Option<Body::Exit>
    where
        Body: Repeat<L>,
    {
        let (root, target) = (function!(Self::compiled::<L>), L::target(frame.callee()));
        let body = function!(Self::run_in_copy::<L>);
        let request =
            Request { root, body, receiver: self, target, site: self.body.site(), entries: self.iterations.get() };
        target.heat.set(target.heat.get() + self.unit.patience());
        // SAFETY: the entry of a loop that has code was compiled from `compiled`, which has this signature.
        self.unit.advance(&request).then(|| unsafe { trufa_pe::call(self.unit.entry.get(), (self, frame)) })?
    }

    /// The root of the loop's compilation. It gives nothing if the code is left before the loop ends.
    fn compiled<L: Language>(&self, frame: Frame<L>) -> Option<Body::Exit>
    where
        Body: Repeat<L>,
    {
        self.run_in_new_frame(frame, target_context(frame))
    }

    /// The inline plugin always substitutes `run_in_copy` for this. Natively, nothing has started yet.
    #[boundary(runs_guest)]
    #[claim("root")]
    fn run_in_new_frame<L: Language>(&self, _frame: Frame<L>, _context: &'static L::Context) -> Option<Body::Exit>
    where
        Body: Repeat<L>,
    {
        None
    }

    fn run_in_copy<L: Language>(
        &self,
        frame: Frame<L>,
        context: &'static L::Context,
        copy: Frame<L>,
    ) -> Option<Body::Exit>
    where
        Body: Repeat<L>,
    {
        copy.fill(context, frame.caller(), frame.callee(), frame.arguments());
        copy.mark(self.body.site());
        copy_slots(frame, copy, self.live);
        let exit = loop {
            if in_interpreter() {
                break None;
            }
            if let Some(exit) = self.body.repeat(copy) {
                break Some(exit);
            }
        };
        copy_slots(copy, frame, self.live);
        exit
    }
}

/// A loop is entered only once it has code.
#[boundary(pure)]
fn never_entered() {}

/// The invocation plugin replaces this by the context of the target that is being compiled.
#[graph]
#[claim("context")]
fn target_context<L: Language>(frame: Frame<L>) -> &'static L::Context {
    frame.context()
}

#[graph]
#[explode]
fn copy_slots<L: Language>(from: Frame<L>, to: Frame<L>, end: Slot) {
    for index in 0..end.0 {
        to.set(Slot(index), from.get(Slot(index)));
    }
}

impl<Body: Debug> Debug for Loop<Body> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Loop").field("iterations", &self.iterations.get()).field("body", &self.body).finish()
    }
}
