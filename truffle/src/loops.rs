//! Guest loops, and on-stack replacement.
//!
//! A loop keeps its state in frame slots. Its compiled code copies them into a virtual frame on entry and back on
//! every exit. The copy has the real frame's caller, so the walker sees only the copy.
//!
//! Iterations are their function's work. So those of an inner loop count towards an outer one, and a hot loop makes its
//! function compile at its next call.
#![allow(unsafe_code, reason = "calls the loop's code, whose signature is fixed here")]

use crate::{
    CallTarget, Frame, Language, Runtime, Slot,
    compilation::{Request, Tier, Unit},
    counting::{Counter, is_counting, running_target},
};
use std::fmt::Debug;
use trufa_pe::{Flat, boundary, function, graph, in_interpreter, transfer_to_interpreter, weigh};

/// The eager mode compiles a loop after so many iterations, and in full after so many.
const EAGER_THRESHOLDS: [u64; 2] = [3, 40];

/// The frequency of the body in a loop's own code. Its calls get the room of one that is hot, but not without bounds.
const ITERATIONS_PER_ENTRY: f64 = 2.0;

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
    live: Slot,
    written: Box<[Slot]>,
    unit: Unit,
    runs: Counter,
    iterations: Counter,
}

impl<Body> Loop<Body> {
    /// The slots below `live` are those that are live between iterations and after the last.
    pub fn new(runtime: &Runtime, body: Body, live: Slot) -> Self {
        let unit = Unit::new(&runtime.journal, function!(never_entered).native(), EAGER_THRESHOLDS);
        Loop { body, live, written: Box::default(), unit, runs: Counter::default(), iterations: Counter::default() }
    }

    /// Names the live slots that the body may write. It is only a hint, which halves the time to decode quick code.
    pub fn writing(self, slots: impl IntoIterator<Item = Slot>) -> Self {
        Loop { written: slots.into_iter().filter(|slot| *slot < self.live).collect(), ..self }
    }
}

#[graph]
impl<Body> Loop<Body> {
    /// Runs the loop to its end. After a deoptimization, the next iteration is back in native code. Quick code leaves
    /// a run that is long enough for full code.
    #[inline(always)]
    pub fn run<L: Language>(&self, frame: Frame<L>) -> Body::Exit
    where
        Body: Repeat<L>,
    {
        self.runs.add(1);
        let target = running_target(frame);
        let due = if !in_interpreter() && is_counting() { target.work.get() + self.full_threshold() } else { 0 };
        if !in_interpreter() && is_counting() {
            frame.expect_writes(&self.written);
        }
        loop {
            weigh(self.iterations.snapshot());
            if is_counting() && !in_interpreter() && target.work.get() >= due {
                transfer_to_interpreter();
            }
            if in_interpreter() {
                return self.interpret(frame);
            }
            if let Some(exit) = self.iterate(target, frame) {
                weigh(self.runs.snapshot());
                return exit;
            }
        }
    }

    #[boundary(stable)]
    fn full_threshold(&self) -> u64 {
        self.unit.threshold(Tier::Full)
    }

    #[inline(always)]
    fn iterate<L: Language>(&self, target: &CallTarget<L>, frame: Frame<L>) -> Option<Body::Exit>
    where
        Body: Repeat<L>,
    {
        target.work.add(1);
        self.iterations.add(1);
        self.body.repeat(frame)
    }

    /// The first iterations of a run are never worth compiling for, as its function may be compiled instead.
    #[boundary(runs_guest)]
    #[inline(always)]
    fn interpret<L: Language>(&self, frame: Frame<L>) -> Body::Exit
    where
        Body: Repeat<L>,
    {
        let target = running_target(frame);
        let mut due = if self.unit.is_under_way() { 0 } else { target.work.get() + self.unit.threshold(Tier::Quick) };
        loop {
            while target.work.get() < due {
                if let Some(exit) = self.iterate(target, frame) {
                    return exit;
                }
            }
            if let Some(exit) = self.replace(target, frame) {
                return exit;
            }
            due = if self.unit.tier().is_some() { 0 } else { self.unit.due.get().max(target.work.get() + 1) };
        }
    }

    /// Goes on in compiled code, if there is any by now.
    #[boundary(runs_guest)]
    #[inline(never)]
    fn replace<L: Language>(&self, target: &CallTarget<L>, frame: Frame<L>) -> Option<Body::Exit>
    where
        Body: Repeat<L>,
    {
        if target.work.get() >= self.unit.due.get() {
            let (root, body) = (function!(Self::compiled::<L>), function!(Self::run_in_copy::<L>));
            let (receiver, site) = (std::ptr::from_ref(self).cast(), self.body.site());
            let request = Request {
                unit: &self.unit,
                root,
                body,
                receiver,
                target,
                site,
                runs: (&self.iterations, ITERATIONS_PER_ENTRY),
                is_sliced: true,
            };
            request.review().into_iter().for_each(|tier| request.compile(tier));
        }
        // SAFETY: the entry of a loop that has code was compiled from `compiled`, which has this signature.
        self.unit.tier().and_then(|_| unsafe { trufa_pe::call(self.unit.entry.get(), (self, frame)) })
    }

    /// The root of the loop's compilation. It gives nothing if the code is left before the loop ends.
    fn compiled<L: Language>(&self, frame: Frame<L>) -> Option<Body::Exit>
    where
        Body: Repeat<L>,
    {
        self.run_in_new_frame(running_target(frame), frame)
    }

    /// The inline plugin always substitutes `run_in_copy` for this. Natively, nothing has started yet.
    #[boundary(runs_guest)]
    #[claim("root")]
    fn run_in_new_frame<L: Language>(&self, _target: &CallTarget<L>, _frame: Frame<L>) -> Option<Body::Exit>
    where
        Body: Repeat<L>,
    {
        None
    }

    fn run_in_copy<L: Language>(&self, target: &CallTarget<L>, frame: Frame<L>, copy: Frame<L>) -> Option<Body::Exit>
    where
        Body: Repeat<L>,
    {
        copy.fill(target.context, frame.caller(), frame.callee(), frame.arguments());
        copy.mark(self.body.site());
        copy_slots(frame, copy, self.live);
        copy.expect_writes(&self.written);
        let exit = loop {
            weigh(self.iterations.snapshot());
            if in_interpreter() || (is_counting() && target.work.get() >= self.unit.due.get()) {
                break None;
            }
            if let Some(exit) = self.iterate(target, copy) {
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

#[graph]
#[explode]
fn copy_slots<L: Language>(from: Frame<L>, to: Frame<L>, end: Slot) {
    for index in 0..end.0 {
        to.set(Slot(index), from.get(Slot(index)));
    }
}

impl<Body: Debug> Debug for Loop<Body> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Loop");
        fields
            .field("runs", &self.runs.get())
            .field("iterations", &self.iterations.get())
            .field("body", &self.body)
            .finish()
    }
}
