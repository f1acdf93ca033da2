//! A routine over constant data, such as a parsed regular expression, that is compiled by itself once it is hot.
//!
//! It has no frame and reaches no safepoint. So a call costs compiled code no more than a boundary does, and one copy
//! of the code serves every site, whether or not the site knows which kernel it will meet.
#![allow(unsafe_code, reason = "calls through the entry, whose signature is fixed here")]

use crate::{
    CallTarget, Frame, Language, Root, Runtime,
    compilation::{Request, Tier, Unit},
};
use std::cell::OnceCell;
use trufa_pe::{Flat, Native, boundary, function, graph};

/// The body of a [`Kernel`].
#[graph]
pub trait Compute<L: Language>: 'static {
    /// What it is called with.
    type Input: Flat;
    /// What it gives.
    type Output: Flat;
    /// The struct whose cells it may write, if its callers read them.
    type Written;

    /// Runs it. In compiled code `self` is a constant.
    fn compute(&self, input: Self::Input) -> Self::Output;
}

/// What a [`Compute`] tells the compiler.
pub trait Measure<L: Language>: Compute<L> {
    /// The work of the run that has just ended, in iterations of a guest's loop.
    fn work(&self, input: Self::Input, output: Self::Output) -> u64;

    /// Names it in traces.
    fn site(&self) -> L::Site;
}

/// Runs its body natively, and then as compiled code.
#[repr(C)]
pub struct Kernel<L: Language, Body> {
    /// Keeps the heat and the code.
    target: CallTarget<L>,
    site: OnceCell<Box<L::Site>>,
    /// What it runs.
    pub body: Body,
}

impl<L: Language, Body: Measure<L>> Kernel<L, Body> {
    /// A body of more `nodes` than the largest compiled tree is never compiled.
    ///
    /// # Safety
    /// The kernel stays where it is once it has been called. The context, the runtime and the site outlive it.
    pub unsafe fn new(
        context: &'static L::Context,
        runtime: &'static Runtime,
        body: Body,
        nodes: usize,
        site: &'static L::Site,
    ) -> Self {
        // SAFETY: the target is never called.
        let target = unsafe { CallTarget::new(context, runtime, Box::new(NoTree), 0, Some(nodes), site) };
        target.unit.set_interpreter(function!(Self::interpret).native());
        Kernel { target, site: OnceCell::new(), body }
    }

    /// There is nothing to inline or to profile, so it skips the quick tier.
    #[cold]
    #[inline(never)]
    fn review(&self) {
        let (target, root, site) =
            (&self.target, function!(Self::compiled), self.site.get_or_init(|| Box::new(self.body.site())));
        let receiver = std::ptr::from_ref(self).cast();
        let (unit, runs) = (&target.unit, (&target.calls, 1.0));
        let request = Request { unit, root, body: root, receiver, target, site, runs, is_sliced: false };
        if request.review() == Some(Tier::Full) {
            request.compile(Tier::Full);
        }
    }
}

#[graph]
impl<L: Language, Body: Measure<L>> Kernel<L, Body> {
    /// Runs the body.
    #[inline(always)]
    pub fn call(&self, input: Body::Input) -> Body::Output {
        enter(self.target.unit.entry.get(), self, input)
    }

    #[boundary(runs_guest)]
    #[inline(always)]
    fn interpret(&self, input: Body::Input) -> Body::Output {
        let (output, target) = (self.body.compute(input), &self.target);
        target.work.add(self.body.work(input, output));
        if target.work.get() >= target.unit.due.get() {
            self.review();
        }
        output
    }

    /// The root of the kernel's compilation.
    fn compiled(&self, input: Body::Input) -> Body::Output {
        self.body.compute(input)
    }
}

#[boundary(writes(Unit, Body::Written), indirect)]
#[claim("entry")]
#[inline(always)]
fn enter<L: Language, Body: Measure<L>>(entry: Native, kernel: &Kernel<L, Body>, input: Body::Input) -> Body::Output {
    // SAFETY: an entry is `interpret`, or code compiled from `compiled`. Both have this signature.
    unsafe { trufa_pe::call(entry, (kernel, input)) }
}

#[derive(Debug)]
struct NoTree;

#[graph]
impl<L: Language> Root<L> for NoTree {
    fn execute(&self, _frame: Frame<L>) -> L::Exit {
        unreachable!("a kernel's target is never called")
    }
}
