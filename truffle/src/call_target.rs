//! A function's tree, and the ways into it.
#![allow(unsafe_code, reason = "calls through the entry, whose signature is fixed here")]

use crate::{
    Activation, Arguments, Caller, Exit, Frame, Jit, Language, Root, Runtime,
    compilation::{Request, Tier, Unit, would_inline},
    counting::{Counter, is_counting},
    frame::Storage,
};
use std::{
    cell::{Cell, OnceCell},
    marker::PhantomData,
    mem::MaybeUninit,
};
use trufa_pe::{Bailout, Final, Listings, Native, boundary, function, graph, weigh};

/// A call is as much work as so many iterations of a loop.
const CALL_WORK: u64 = 8;
/// The eager mode compiles for the second call, and in full for the fifth.
const EAGER_THRESHOLDS: [u64; 2] = [CALL_WORK, 4 * CALL_WORK];
/// A frame with more slots than this is not on the native stack.
const MOST_STACK_SLOTS: usize = 256;

type Packed<L> = <<L as Language>::Exit as Exit<L>>::Packed;

/// Something that can be called, counted, inlined and compiled.
pub struct CallTarget<L: Language> {
    pub(crate) unit: Unit,
    first_root: Box<dyn Root<L>>,
    later_root: OnceCell<Box<dyn Root<L>>>,
    pub(crate) awaits_tree: Cell<bool>,
    pub(crate) context: &'static L::Context,
    pub(crate) runtime: &'static Runtime,
    /// Grows with calls and with the iterations of its loops.
    pub(crate) work: Counter,
    pub(crate) calls: Counter,
    pub(crate) failures: Counter,
    /// Until a call has ended, nothing after a recursive call has a profile. Code would fail in each activation.
    has_ended: Cell<bool>,
    pub(crate) slots: Final<usize>,
    pub(crate) nodes: Cell<Option<usize>>,
    pub(crate) site: &'static L::Site,
}

/// A call site that knows its target. The compiler may inline there.
#[derive(Default)]
pub struct DirectCall {
    calls: Counter,
}

/// How the interpreter's entry reaches the root.
trait Dispatch<L: Language>: 'static {
    /// # Safety
    /// The root has the type that this stands for, if any.
    unsafe fn execute(target: &CallTarget<L>, frame: Frame<L>) -> Packed<L>;
}

struct Virtually;
struct Directly<R>(PhantomData<R>);

impl<L: Language> Dispatch<L> for Virtually {
    #[inline(always)]
    unsafe fn execute(target: &CallTarget<L>, frame: Frame<L>) -> Packed<L> {
        target.root().execute(frame).pack()
    }
}

impl<L: Language, R: Root<L> + 'static> Dispatch<L> for Directly<R> {
    #[inline(always)]
    unsafe fn execute(target: &CallTarget<L>, frame: Frame<L>) -> Packed<L> {
        // SAFETY: as the caller promises.
        unsafe { &*(&raw const **target.root()).cast::<R>() }.execute(frame).pack()
    }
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
        let (unit, (work, calls, failures, has_ended, later_root, awaits_tree)) =
            (Unit::new(&runtime.journal, Self::interpreter::<Virtually>(slots), EAGER_THRESHOLDS), Default::default());
        let (slots, nodes) = (Final::new(slots), Cell::new(nodes));
        let target = CallTarget {
            unit,
            first_root: root,
            later_root,
            awaits_tree,
            context,
            runtime,
            work,
            calls,
            failures,
            has_ended,
            slots,
            nodes,
            site,
        };
        target.check_size();
        target
    }

    /// Says that the root, which is native code, is a stand-in. So a guest can leave a function untranslated until it is
    /// called. The stand-in then calls [`CallTarget::replace_root`], and makes the call anew.
    pub fn awaiting_tree(self) -> Self {
        self.awaits_tree.set(self.nodes.get().is_none());
        self
    }

    /// Puts a tree in the place of the stand-in. The interpreter's entry is specialized for its type.
    ///
    /// # Safety
    /// As for [`CallTarget::new`].
    pub unsafe fn replace_root<R: Root<L> + 'static>(&self, root: Box<R>, slots: usize, nodes: usize) {
        assert!(self.awaits_tree.take(), "only a stand-in is sure not to have been decoded");
        self.nodes.set(Some(nodes));
        self.later_root.get_or_init(|| root);
        self.slots.set(slots);
        [&self.work, &self.calls].into_iter().for_each(Counter::reset);
        self.unit.restart(&self.runtime.journal, Self::interpreter::<Directly<R>>(slots));
        self.check_size();
    }

    fn interpreter<D: Dispatch<L>>(slots: usize) -> Native {
        let function = match slots {
            ..=8 => function!(Self::interpret::<D, 8>),
            9..=16 => function!(Self::interpret::<D, 16>),
            17..=40 => function!(Self::interpret::<D, 40>),
            _ => function!(Self::interpret::<D, MOST_STACK_SLOTS>),
        };
        function.native()
    }

    fn check_size(&self) {
        if self.nodes.get().is_none_or(|nodes| nodes > self.runtime.journal.options.tuning.largest_compiled_tree) {
            self.unit.give_up();
        }
    }

    /// Keeps the target from being compiled by itself. It is still inlined.
    pub fn only_inlined(self) -> Self {
        self.unit.give_up();
        self
    }

    /// While it is delayed, the target gathers heat but is not compiled.
    pub fn set_delayed(&self, is_delayed: bool) {
        self.unit.set_delayed(is_delayed);
    }

    /// The calls after which a site should ask whether to [split](Self::should_split) the target.
    pub fn split_threshold(&self) -> u64 {
        let options = &self.runtime.journal.options;
        if options.jit == Jit::Eager { 1 } else { options.tuning.split_threshold }
    }

    /// Whether a site that has made so many calls should get a copy of the tree, given that the tree is polymorphic.
    /// It is true only once for a site, and is traced then.
    pub fn should_split(&self, site: &DirectCall, position: &L::Site) -> bool {
        let (journal, is_shared) = (&self.runtime.journal, self.calls.get() > site.calls());
        let should = site.calls() == self.split_threshold()
            && is_shared
            && self.nodes.get().is_some_and(|nodes| self.runtime.may_split(nodes));
        journal.count(|statistics| statistics.splits += u64::from(should));
        journal.print(should && journal.options.trace.splitting, || {
            format!(
                "split {} at {}: it is small and polymorphic, and the site is hot",
                L::describe(self.site),
                L::describe(position)
            )
        });
        should
    }

    /// The tree, with its specializations and profiles.
    pub fn tree(&self) -> &dyn std::fmt::Debug {
        self.root()
    }

    /// Compiles the target in full from its present profiles, only to show the result. There is none for native code,
    /// or for a tree that has never run.
    pub fn listings(&self) -> Option<Result<Listings, Bailout>> {
        (self.nodes.get() > Some(0) && self.calls.get() > 0).then(|| self.request().list())
    }

    pub(crate) fn is_mature(&self) -> bool {
        let options = &self.runtime.journal.options;
        options.jit == Jit::Eager || self.work.get() as f64 >= options.tuning.maturity * options.tuning.threshold as f64
    }

    fn request(&self) -> Request<'_, L> {
        let (root, body, receiver) = (function!(Self::compiled), function!(Self::run), std::ptr::from_ref(self).cast());
        Request {
            unit: &self.unit,
            root,
            body,
            receiver,
            target: self,
            site: self.site,
            runs: (&self.calls, 1.0),
            is_sliced: true,
        }
    }

    /// The caller that the policy wants compiled in this target's place. It is asked once.
    fn deputy(&self, caller: Activation<L>) -> Option<&Self> {
        if self.unit.defer() {
            return None;
        }
        let (mut walker, mut targets) = (caller.walk(), vec![self]);
        let mut callers = std::iter::from_fn(|| {
            let target = L::target(walker.advance()?.callee());
            let is_inlined = targets.last().is_some_and(|below| would_inline(below) && !std::ptr::eq(*below, target));
            targets.push(target);
            Some(Caller { would_inline: is_inlined, is_compilable: target.unit.can_improve() && target.is_mature() })
        });
        let height = self.runtime.journal.options.policy.climb(&mut callers);
        targets.get(height).copied().filter(|_| height > 0)
    }
}

#[graph]
impl<L: Language> CallTarget<L> {
    /// Native code is never decoded, so this has its last value by then.
    #[boundary(stable)]
    #[inline(always)]
    #[expect(clippy::borrowed_box, reason = "graphs hold only thin references")]
    pub(crate) fn root(&self) -> &Box<dyn Root<L>> {
        self.later_root.get().unwrap_or(&self.first_root)
    }

    /// Calls a target that the site does not know in advance.
    #[inline(always)]
    pub fn call(&self, caller: Activation<L>, callee: L::Callee, arguments: Arguments<L>) -> L::Exit {
        <L::Exit as Exit<L>>::unpack(enter(self.unit.entry.get(), self, caller, callee, arguments))
    }

    /// Counts a call that has ended in an error. A target that often fails has more room to be inlined.
    #[inline(always)]
    pub fn count_failure(&self) {
        self.failures.add(1);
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
        self.begin(caller, callee, arguments, frame);
        self.root().execute(frame)
    }

    #[inline(always)]
    fn begin(&self, caller: Activation<L>, callee: L::Callee, arguments: Arguments<L>, frame: Frame<L>) {
        self.calls.add(1);
        frame.fill(self.context, caller, callee, arguments);
        frame.mark(self.site);
    }

    /// Counts a call, unless the slow way in must be taken first.
    #[inline(always)]
    fn admits(&self) -> bool {
        if self.runtime.safepoint.stops_entry() || (is_counting() && self.work.get() >= self.unit.due.get()) {
            return false;
        }
        self.work.add(CALL_WORK);
        true
    }

    /// The entry until there is code. The frame is on the native stack if `N` slots are enough.
    #[boundary(runs_guest)]
    #[inline(always)]
    fn interpret<D: Dispatch<L>, const N: usize>(
        &self,
        caller: Activation<L>,
        callee: L::Callee,
        arguments: Arguments<L>,
    ) -> Packed<L> {
        if !self.admits() {
            return self.stop(caller, callee, arguments);
        }
        let packed = if N == MOST_STACK_SLOTS && self.slots.get() > N {
            self.run_in_new_frame(&self.unit.entrance, caller, callee, arguments).pack()
        } else {
            let mut storage = MaybeUninit::<Storage<L, N>>::uninit();
            let frame = Frame::within(&mut storage);
            self.begin(caller, callee, arguments, frame);
            // SAFETY: the entry is replaced along with the root.
            unsafe { D::execute(self, frame) }
        };
        self.has_ended.set(true);
        packed
    }

    /// The root of the target's compilation.
    fn compiled(&self, caller: Activation<L>, callee: L::Callee, arguments: Arguments<L>) -> Packed<L> {
        if !self.admits() {
            return self.stop(caller, callee, arguments);
        }
        let packed = self.run_in_new_frame(&self.unit.entrance, caller, callee, arguments).pack();
        if self.runtime.safepoint.polls_returns.get() && self.runtime.safepoint.is_requested() {
            self.sample_return(caller);
        }
        packed
    }

    #[boundary(allocates, cold)]
    #[cold]
    fn sample_return(&self, caller: Activation<L>) {
        L::sample_return(self.context, caller);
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
        Frame::on_heap(self.slots.get(), |frame| self.run(site, caller, callee, arguments, frame))
    }

    /// Finds more stack, serves the requests or asks the compiler, and then makes the call after all.
    #[boundary(runs_guest, cold)]
    #[cold]
    #[inline(never)]
    fn stop(&self, caller: Activation<L>, callee: L::Callee, arguments: Arguments<L>) -> Packed<L> {
        let (again, journal) =
            (|| enter(self.unit.entry.get(), self, caller, callee, arguments), &self.runtime.journal);
        if self.runtime.safepoint.is_stack_low() {
            return self.runtime.on_new_segment(again).unwrap_or_else(|| L::overflow(self.context, caller).pack());
        }
        if self.runtime.safepoint.stops_entry() {
            return L::interrupt(self.context, caller, callee, arguments).map_or_else(again, Exit::pack);
        }
        if let Some(tier) =
            self.request().review().filter(|_| self.has_ended.get() || journal.options.jit == Jit::Eager)
        {
            let deputy = (tier == Tier::Full).then(|| self.deputy(caller)).flatten().inspect(|deputy| {
                let names =
                    || format!("{} goes first: it would inline {}", L::describe(deputy.site), L::describe(self.site));
                journal.print(journal.options.trace.policy, names);
            });
            deputy.unwrap_or(self).request().compile(tier);
        }
        again()
    }
}

#[boundary(runs_guest, indirect)]
#[claim("entry")]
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
        weigh(self.calls.snapshot());
        target.call_from(self, caller, callee, arguments)
    }

    /// Counts a call that is made through another `DirectCall` of the same site.
    #[inline(always)]
    pub fn count(&self) {
        self.calls.add(1);
    }

    /// How many calls the interpreter and quick code have made here.
    #[inline(always)]
    pub fn calls(&self) -> u64 {
        self.calls.get()
    }
}

impl std::fmt::Debug for DirectCall {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} calls", self.calls())
    }
}
