//! How the framework steers the decoder.
#![allow(unsafe_code, reason = "constant words are the references that claimed functions take")]

use super::{
    Compilation, Request, Tier,
    driver::describe,
    inlining::{Extent, Inliner, RECURSIVE},
};
use crate::{Assumption, CallTarget, DirectCall, Event, Frame, Language};
use hashbrown::HashSet;
use std::{ptr, rc::Rc};
use trufa_pe::{
    Place, Ssa,
    decode::{Inline, Invocation, Plugins},
    function,
};

/// A boundary that is called more often than this for each entry is worth a warning.
const HOT_BOUNDARY: f32 = 0.5;

pub struct Steering<'a, L: Language> {
    request: &'a Request<'a, L>,
    compilation: &'a Rc<Compilation>,
    inliner: Inliner<'a, L>,
    /// The places of the calls that are being inlined.
    callers: Vec<Place>,
    may_go_on: &'a dyn Fn() -> bool,
    /// What has been said, since a loop's body is decoded more than once.
    said: HashSet<String>,
}

impl<'a, L: Language> Steering<'a, L> {
    pub fn new(request: &'a Request<'a, L>, compilation: &'a Rc<Compilation>, may_go_on: &'a dyn Fn() -> bool) -> Self {
        Steering {
            request,
            compilation,
            inliner: Inliner::new(request.target, request.runs, compilation.tier),
            callers: Vec::new(),
            may_go_on,
            said: HashSet::new(),
        }
    }

    /// How many of the calls so far were made where this is quick code, and full code may inline.
    pub fn calls_to_inline(&self) -> u64 {
        self.inliner.calls_for_later
    }

    fn say(&mut self, is_wanted: bool, line: impl FnOnce() -> String) {
        if let Some(line) = is_wanted.then(line).filter(|line| self.said.insert(line.clone())) {
            self.compilation.journal.print(true, || line);
        }
    }

    fn inline_call(&mut self, invocation: &Invocation) -> Option<Inline> {
        // SAFETY: these are the first two parameters of `CallTarget::call_from`.
        let (target, site) =
            unsafe { (argument::<CallTarget<L>>(invocation, 0)?, argument::<DirectCall>(invocation, 1)?) };
        (target.nodes.get().is_some() || target.awaits_tree.get()).then_some(())?;
        let (annotation, place) = (invocation.annotation(), invocation.place());
        let extent = self.inliner.enter(target, site, invocation.size(), annotation);
        let extent = extent.inspect_err(|reason| self.refuse(target, annotation, place, reason)).ok()?;
        self.callers.push(place);
        self.compilation.inlined.borrow_mut().push((&target.unit).into());
        let (function, frame) = (function!(CallTarget::<L>::run), frame_of(target));
        Some(match extent {
            Extent::Whole => Inline::Substitute { function, frame },
            Extent::EarlyExit => Inline::EarlyExit { function, frame },
        })
    }

    fn refuse(&mut self, target: &CallTarget<L>, annotation: u64, at: Place, reason: &'static str) {
        self.compilation.journal.count(|statistics| *statistics.refusals.entry(reason).or_default() += 1);
        self.say(self.compilation.journal.options.trace.inlining, || {
            format!("did not inline {} at {}: {reason}", L::describe(target.site), describe::<L>(annotation))
        });
        if self.compilation.tier == Tier::Full {
            let callee = L::place(target.context, target.site, at);
            self.compilation.journal.tell(Event::NotInlined { at, callee, reason });
        }
    }

    fn assume(&self, invocation: &Invocation) -> Option<bool> {
        // SAFETY: this is the receiver of `Assumption::holds`.
        let assumption = unsafe { argument::<Assumption>(invocation, 0)? };
        if assumption.holds() {
            assumption.add_dependent(self.compilation, invocation.place(), || describe::<L>(invocation.annotation()));
        }
        Some(assumption.holds())
    }
}

impl<L: Language> Plugins for Steering<'_, L> {
    fn parameter(&mut self, index: usize) -> Option<u64> {
        (index == 0).then_some(self.request.receiver as u64)
    }

    fn invoke(&mut self, invocation: &Invocation) -> Option<Vec<u64>> {
        Some(vec![match invocation.function().claim()? {
            "assumption" => self.assume(invocation)?.into(),
            "counting" => (self.compilation.tier == Tier::Quick).into(),
            "target" => ptr::from_ref(self.request.target) as u64,
            _ => return None,
        }])
    }

    fn inline(&mut self, invocation: &Invocation) -> Inline {
        match invocation.function().claim() {
            Some("root") => Inline::Substitute { function: self.request.body, frame: frame_of(self.request.target) },
            Some("call") => self.inline_call(invocation).unwrap_or(Inline::Decode),
            _ => Inline::Decode,
        }
    }

    fn leave_substitute(&mut self, graph: &Ssa, size: usize) {
        self.callers.pop();
        let Some(inlined) = self.inliner.leave().filter(|inlined| inlined.target.nodes.get() > Some(0)) else { return };
        let options = &self.compilation.journal.options;
        let what = || format!("inlined {} at {}", L::describe(inlined.target.site), describe::<L>(inlined.annotation));
        self.say(options.trace.inlining, || format!("{}: {}", what(), inlined.account(size)));
        self.compilation.journal.print(options.dump.inlining, || format!("{}\n{graph}", what()));
    }

    fn abandon_substitute(&mut self) {
        if let Some((abandoned, place)) = self.inliner.leave().zip(self.callers.pop()) {
            self.refuse(abandoned.target, abandoned.annotation, place, RECURSIVE);
        }
    }

    fn may_go_on(&mut self) -> bool {
        (self.may_go_on)()
    }

    fn note_call(&mut self, invocation: &Invocation) {
        let is_hot = self.compilation.tier == Tier::Full && invocation.frequency() > HOT_BOUNDARY;
        let is_guest_call = invocation.function().claim() == Some("entry");
        let name = &self.compilation.name;
        self.say(
            self.compilation.journal.options.trace.warnings && (invocation.is_virtual() || is_hot) && !is_guest_call,
            || {
                let why = if invocation.is_virtual() {
                    "a virtual call, as its receiver is not constant"
                } else {
                    "a hot boundary"
                };
                format!(
                    "warning in {name} at {}: {} is {why}",
                    describe::<L>(invocation.annotation()),
                    invocation.function().name()
                )
            },
        );
    }

    fn frequency(&mut self, count: u64) -> Option<f32> {
        Some(self.inliner.frequency(count) as f32)
    }

    fn place(&mut self, annotation: u64) -> Place {
        // SAFETY: only `Frame::mark` annotates, with a site of a tree that is being decoded.
        let site = unsafe { &*(annotation as *const L::Site) };
        let place = L::place(self.request.target.context, site, self.callers.last().copied().unwrap_or(0));
        self.compilation.places.borrow_mut().insert(annotation, place);
        place
    }

    fn note_bailout(&mut self, annotation: u64) {
        let name = &self.compilation.name;
        self.say(self.compilation.journal.options.trace.warnings, || {
            format!("warning in {name} at {}: decoding stops here", describe::<L>(annotation))
        });
    }
}

fn frame_of<L: Language>(target: &CallTarget<L>) -> Option<u32> {
    Some(Frame::<L>::bytes(target.slots.get()) as u32)
}

/// # Safety
/// That word of the arguments is a `&T`.
unsafe fn argument<'a, T>(invocation: &Invocation, index: usize) -> Option<&'a T> {
    // SAFETY: as the caller promises.
    invocation.constant(index).map(|address| unsafe { &*(address as *const T) })
}
