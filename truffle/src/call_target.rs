//! A function's tree, and the ways into it.
#![allow(unsafe_code, reason = "calls through the entry, whose signature is fixed here")]

use crate::{
    Activation, Arguments, Exit, Frame, Language, Root, Runtime,
    compilation::{Request, Unit},
};
use std::{cell::Cell, mem::MaybeUninit};
use trufa_pe::{Native, boundary, function, graph, in_interpreter};

/// A call warms its target as much as so many iterations of a loop.
const CALL_HEAT: u64 = 8;

type Packed<L> = <<L as Language>::Exit as Exit<L>>::Packed;

/// Something that can be called, counted, inlined and compiled.
pub struct CallTarget<L: Language> {
    pub(crate) unit: Unit,
    pub(crate) root: Box<dyn Root<L>>,
    pub(crate) context: &'static L::Context,
    pub(crate) runtime: &'static Runtime,
    /// Grows with calls and with the iterations of its loops.
    pub(crate) heat: Cell<u64>,
    /// The heat at which the interpreter next asks about compiling it.
    due: Cell<u64>,
    /// Interpreted calls.
    pub(crate) calls: Cell<u64>,
    pub(crate) slots: usize,
    pub(crate) nodes: Option<usize>,
    pub(crate) site: &'static L::Site,
}

/// A call site that knows its target. The compiler may inline there.
#[derive(Default)]
pub struct DirectCall {
    calls: Cell<u64>,
}

impl<L: Language> CallTarget<L> {
    /// `nodes` is the size of the tree. A target without one is native code, which is neither compiled nor inlined.
    /// `site` names the target in traces.
    ///
    /// # Safety
    /// The tree uses only the first `slots` slots of its frame, reads none before writing it, and keeps no frame,
    /// activation or arguments beyond their call. The target stays where it is once it has been called. It outlives its
    /// activations and the valid code that it is inlined into. The context, the runtime and the site outlive it.
    pub unsafe fn new(
        context: &'static L::Context,
        runtime: &'static Runtime,
        root: Box<dyn Root<L>>,
        slots: usize,
        nodes: Option<usize>,
        site: &'static L::Site,
    ) -> Self {
        let interpreter = match slots {
            ..=8 => function!(Self::interpret::<8>),
            9..=16 => function!(Self::interpret::<16>),
            17..=40 => function!(Self::interpret::<40>),
            _ => function!(Self::interpret::<256>),
        };
        let policy = &runtime.journal.options.policy;
        let is_compilable = nodes.is_some_and(|nodes| nodes <= policy.largest_compiled_tree);
        let unit =
            Unit::new(runtime, interpreter.native(), is_compilable.then_some(policy.function_threshold), 2 * CALL_HEAT);
        let (heat, calls, due) = (Cell::new(0), Cell::new(0), Cell::new(unit.patience()));
        CallTarget { unit, root, context, runtime, heat, due, calls, slots, nodes, site }
    }

    /// Keeps the target from being compiled by itself. It is still inlined.
    pub fn only_inlined(self) -> Self {
        self.unit.give_up();
        self.due.set(u64::MAX);
        self
    }

    /// Asks the compiler. New code takes effect with this very call.
    #[cold]
    #[inline(never)]
    fn warm(&self, caller: Activation<L>, callee: L::Callee, arguments: Arguments<L>) -> Packed<L> {
        let (root, body) = (function!(Self::compiled), function!(Self::run));
        let request = Request { root, body, receiver: self, target: self, site: self.site, entries: self.calls.get() };
        if self.unit.take_setback() || !self.unit.advance(&request) {
            self.due.set(self.heat.get().saturating_add(self.unit.patience() + CALL_HEAT + 1));
        }
        enter(self.unit.entry.get(), self, caller, callee, arguments)
    }
}

#[graph]
impl<L: Language> CallTarget<L> {
    /// Calls a target that the site does not know in advance.
    #[inline(always)]
    pub fn call(&self, caller: Activation<L>, callee: L::Callee, arguments: Arguments<L>) -> L::Exit {
        <L::Exit as Exit<L>>::unpack(enter(self.unit.entry.get(), self, caller, callee, arguments))
    }

    /// The inline plugin substitutes `run` for this, or leaves it.
    #[claim("call")]
    #[inline(always)]
    fn call_from(
        &self,
        _site: &DirectCall,
        caller: Activation<L>,
        callee: L::Callee,
        arguments: Arguments<L>,
    ) -> L::Exit {
        self.call(caller, callee, arguments)
    }

    #[inline(always)]
    pub(crate) fn run(
        &self,
        _site: &DirectCall,
        caller: Activation<L>,
        callee: L::Callee,
        arguments: Arguments<L>,
        frame: Frame<L>,
    ) -> L::Exit {
        frame.fill(self.context, caller, callee, arguments);
        frame.mark(self.site);
        self.root.execute(frame)
    }

    /// The entry until there is code. The frame is on the native stack if `N` slots are enough.
    #[boundary(runs_guest)]
    #[inline(always)]
    fn interpret<const N: usize>(
        &self,
        caller: Activation<L>,
        callee: L::Callee,
        arguments: Arguments<L>,
    ) -> Packed<L> {
        if self.runtime.safepoint.stops_entry() {
            return self.stop(caller, callee, arguments);
        }
        self.calls.set(self.calls.get() + 1);
        self.heat.set(self.heat.get() + CALL_HEAT);
        if self.heat.get() >= self.due.get() {
            return self.warm(caller, callee, arguments);
        }
        let site = DirectCall::default();
        if N == 256 && self.slots > N {
            return self.run_in_new_frame(&site, caller, callee, arguments).pack();
        }
        self.run(
            &site,
            caller,
            callee,
            arguments,
            Frame::within(&mut MaybeUninit::<crate::frame::Storage<L, N>>::uninit()),
        )
        .pack()
    }

    /// The root of the target's compilation.
    fn compiled(&self, caller: Activation<L>, callee: L::Callee, arguments: Arguments<L>) -> Packed<L> {
        if self.runtime.safepoint.stops_entry() {
            return self.stop(caller, callee, arguments);
        }
        self.run_in_new_frame(&self.unit.entrance, caller, callee, arguments).pack()
    }

    /// The inline plugin always substitutes `run` for this.
    #[boundary(runs_guest)]
    #[claim("root")]
    fn run_in_new_frame(
        &self,
        site: &DirectCall,
        caller: Activation<L>,
        callee: L::Callee,
        arguments: Arguments<L>,
    ) -> L::Exit {
        Frame::on_heap(self.slots, |frame| self.run(site, caller, callee, arguments, frame))
    }

    /// Finds more stack or serves the requests, and then makes the call after all.
    #[boundary(runs_guest, cold)]
    #[cold]
    #[inline(never)]
    fn stop(&self, caller: Activation<L>, callee: L::Callee, arguments: Arguments<L>) -> Packed<L> {
        let again = || enter(self.unit.entry.get(), self, caller, callee, arguments);
        if self.runtime.safepoint.is_stack_low() {
            return self.runtime.on_new_segment(again).unwrap_or_else(|| L::overflow(self.context, caller).pack());
        }
        L::interrupt(self.context, caller, callee, arguments).map_or_else(again, Exit::pack)
    }
}

#[boundary(runs_guest, indirect)]
#[inline(always)]
fn enter<L: Language>(
    entry: Native,
    target: &CallTarget<L>,
    caller: Activation<L>,
    callee: L::Callee,
    arguments: Arguments<L>,
) -> Packed<L> {
    // SAFETY: an entry is `interpret`, or code compiled from `compiled`. Both have this signature.
    unsafe { trufa_pe::call(entry, (target, caller, callee, arguments)) }
}

#[graph]
impl DirectCall {
    /// Calls the target, which should be a constant in compiled code.
    #[inline(always)]
    pub fn call<L: Language>(
        &self,
        target: &CallTarget<L>,
        caller: Activation<L>,
        callee: L::Callee,
        arguments: Arguments<L>,
    ) -> L::Exit {
        self.count();
        target.call_from(self, caller, callee, arguments)
    }

    /// Counts a call that is made through another `DirectCall` of the same site.
    #[inline(always)]
    pub fn count(&self) {
        if in_interpreter() {
            self.calls.set(self.calls.get() + 1);
        }
    }
}

impl DirectCall {
    pub(crate) fn calls(&self) -> u64 {
        self.calls.get()
    }
}

impl std::fmt::Debug for DirectCall {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} calls", self.calls())
    }
}
