//! Frames, and the chain of activations that they form.
//!
//! The interpreter keeps a frame on the native stack. In compiled code it is a virtual object. Slots start
//! uninitialized and are never cleared: each site says how many are live while the activation waits there.
//!
//! Only code that is given an [`Activation`] can walk the stack, and so collect, raise an error or call the guest.
#![allow(unsafe_code, reason = "frames are untyped memory, under the contract of `CallTarget::new`")]

use crate::Language;
use std::{cell::Cell, marker::PhantomData, mem::MaybeUninit, ptr::NonNull};
use trufa_pe::{
    Flat, Frozen, Scratch, Trailing, annotate, boundary, expect_to_vary, forget_from, graph, in_interpreter,
    is_constant, reinterpret,
};

#[repr(C)]
pub(crate) struct Header<L: Language> {
    /// Comes first and is even, which tells a frame from the record of compiled code.
    site: Scratch<Option<&'static L::Site>>,
    caller: Frozen<Activation<L>>,
    context: Frozen<&'static L::Context>,
    callee: Frozen<L::Callee>,
    arguments: Frozen<Arguments<L>>,
    slots: Trailing<L::Value>,
}

/// The memory for a frame of `N` slots.
#[repr(C)]
pub(crate) struct Storage<L: Language, const N: usize>(Header<L>, [L::Value; N]);

/// One call's locals and temporaries. It is valid until that call returns.
#[derive(Clone, Copy, Flat)]
pub struct Frame<L: Language>(NonNull<Header<L>>);

/// The index of a slot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Flat)]
pub struct Slot(pub u32);

/// A call that waits at a site, and through it all its callers.
#[derive(Clone, Copy, Flat)]
pub struct Activation<L: Language> {
    #[flat(activation)]
    pub(crate) address: usize,
    language: PhantomData<L>,
}

/// The values that a call was given. They stay where the caller put them.
#[derive(Clone, Copy, Flat)]
pub struct Arguments<L: Language> {
    start: NonNull<Values<L>>,
    #[flat(discriminant)]
    count: usize,
}

#[repr(C)]
struct Values<L: Language>(Trailing<L::Value>);

impl<L: Language> Frame<L> {
    pub(crate) const fn bytes(slots: usize) -> usize {
        const { assert!(align_of::<L::Value>() <= 8 && align_of::<L::Site>() >= 2) };
        size_of::<Header<L>>() + slots * size_of::<L::Value>()
    }

    #[inline(always)]
    pub(crate) fn within<const N: usize>(storage: &mut MaybeUninit<Storage<L, N>>) -> Self {
        Frame(NonNull::from(storage).cast())
    }

    /// Gives `run` a frame of any size.
    pub(crate) fn on_heap<R>(slots: usize, run: impl FnOnce(Self) -> R) -> R {
        let mut storage = Box::<[u64]>::new_uninit_slice(Self::bytes(slots).div_ceil(8));
        run(Frame(NonNull::from(&mut *storage).cast()))
    }

    /// # Safety
    /// The address is that of a frame whose header is filled.
    pub(crate) unsafe fn at_address(address: usize) -> Self {
        // SAFETY: as the caller promises.
        Frame(unsafe { NonNull::new_unchecked(address as *mut _) })
    }

    /// Where the activation waits. The walker only shows frames that do.
    pub fn site(self) -> &'static L::Site {
        self.header().site.get().expect("the activation waits at a site")
    }

    /// Where the interpreter has last marked or waited. There may be none just after a deoptimization.
    pub fn last_site(self) -> Option<&'static L::Site> {
        self.header().site.get()
    }
}

#[graph]
impl<L: Language> Frame<L> {
    #[inline(always)]
    fn header(self) -> &'static Header<L> {
        // SAFETY: a frame is used only during its call, and its header is all cells, each written before it is read.
        unsafe { reinterpret(self.0) }
    }

    #[inline(always)]
    pub(crate) fn fill(
        self,
        context: &'static L::Context,
        caller: Activation<L>,
        callee: L::Callee,
        arguments: Arguments<L>,
    ) {
        let header = self.header();
        header.caller.set(caller);
        header.context.set(context);
        header.callee.set(callee);
        header.arguments.set(arguments);
    }

    /// The instance of the language.
    #[inline(always)]
    pub fn context(self) -> &'static L::Context {
        self.header().context.get()
    }

    /// The activation that made this call.
    #[inline(always)]
    pub fn caller(self) -> Activation<L> {
        self.header().caller.get()
    }

    /// What is being called.
    #[inline(always)]
    pub fn callee(self) -> L::Callee {
        self.header().callee.get()
    }

    /// What it was called with.
    #[inline(always)]
    pub fn arguments(self) -> Arguments<L> {
        self.header().arguments.get()
    }

    /// Says that the arguments are dead, so that compiled code spends no register on them.
    #[inline(always)]
    pub fn release_arguments(self) {
        if !in_interpreter() {
            // SAFETY: nothing is read through the pointer, since the count is zero.
            self.header().arguments.set(Arguments { start: unsafe { reinterpret(8_usize) }, count: 0 });
        }
    }

    /// The value in a slot.
    #[inline(always)]
    pub fn get(self, slot: Slot) -> L::Value {
        // SAFETY: by the contract of `CallTarget::new`, the tree reads only slots that it has written.
        unsafe { self.header().slots.get(slot.0 as usize) }
    }

    /// Writes a slot.
    #[inline(always)]
    pub fn set(self, slot: Slot, value: L::Value) {
        // SAFETY: by the contract of `CallTarget::new`, the slot is inside the frame.
        unsafe { self.header().slots.set(slot.0 as usize, value) }
    }

    /// Says that the slots from this one on are dead, so that compiled code spends no register on them.
    #[inline(always)]
    pub fn release(self, first: Slot) {
        forget_from(self.header().slots.address(first.0 as usize));
    }

    /// Says that the loop which comes next waits at other sites, and may write these slots.
    #[explode]
    #[expect(clippy::borrowed_box, reason = "graph code has no deref coercion")]
    pub(crate) fn expect_writes(self, slots: &Box<[Slot]>) {
        // SAFETY: any word is a `usize`. The site comes first.
        expect_to_vary(unsafe { reinterpret(self.0) }, const { size_of::<&L::Site>() });
        for slot in slots {
            expect_to_vary(self.header().slots.address(slot.0 as usize), const { size_of::<L::Value>() });
        }
    }

    /// Slots as the arguments of a call, which takes them over.
    #[inline(always)]
    pub fn outgoing(self, first: Slot, count: usize) -> Arguments<L> {
        // SAFETY: an address inside a frame is not null.
        Arguments { start: unsafe { reinterpret(self.header().slots.address(first.0 as usize)) }, count }
    }

    /// The activation, waiting at this site. Hand it to the callee at once.
    #[inline(always)]
    pub fn at(self, site: &L::Site) -> Activation<L> {
        // SAFETY: the site is part of the tree, which outlives its activations. The frame's address is an activation.
        unsafe {
            self.header().site.set(Some(reinterpret(site)));
            reinterpret(self)
        }
    }

    /// A site of the running tree. Like the frame, it is valid until the call returns.
    #[inline(always)]
    pub fn site_for_call(self, site: &L::Site) -> &'static L::Site {
        // SAFETY: by the contract of `CallTarget::new`, nothing of a call is kept beyond it, and the tree outlives it.
        unsafe { reinterpret(site) }
    }

    /// Names the source position of what comes next, for traces and profilers. It costs the interpreter one store, and
    /// compiled code nothing.
    #[inline(always)]
    pub fn mark(self, site: &L::Site) {
        annotate(site);
        if in_interpreter() {
            self.at(site);
        }
    }
}

impl<L: Language> Activation<L> {
    /// The caller of a stack's first frame.
    pub const NONE: Self = Activation { address: 0, language: PhantomData };

    /// Whether it is [`Activation::NONE`].
    pub fn is_none(self) -> bool {
        self.address == 0
    }

    /// Runs native code under a frame of its own, which has no slots. Its arguments are a way to show values to the
    /// walker.
    #[inline(always)]
    pub fn nest<R>(
        self,
        context: &'static L::Context,
        site: &L::Site,
        callee: L::Callee,
        arguments: Arguments<L>,
        run: impl FnOnce(Self) -> R,
    ) -> R {
        let mut storage = MaybeUninit::<Storage<L, 0>>::uninit();
        let frame = Frame::within(&mut storage);
        frame.fill(context, self, callee, arguments);
        run(frame.at(site))
    }
}

impl<L: Language> Arguments<L> {
    /// Gives `run` these cells as arguments. It must not keep them.
    #[inline(always)]
    pub fn lend<R>(cells: &[Cell<L::Value>], run: impl FnOnce(Self) -> R) -> R {
        run(Arguments { start: NonNull::from(cells).cast(), count: cells.len() })
    }

    /// All of them. They are valid until the call returns.
    pub fn cells(self) -> &'static [Cell<L::Value>] {
        // SAFETY: the caller has written so many, and leaves them alone during the call.
        unsafe { self.values().0.slice(self.count) }
    }
}

#[graph]
impl<L: Language> Arguments<L> {
    #[inline(always)]
    fn values(self) -> &'static Values<L> {
        // SAFETY: the pointer is valid during the call.
        unsafe { reinterpret(self.start) }
    }

    /// How many there are.
    #[inline(always)]
    pub fn count(self) -> usize {
        self.count
    }

    /// One of them, unless there are too few.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<L::Value> {
        if index >= self.count {
            return None;
        }
        if !in_interpreter() && !is_constant(index) {
            return Some(argument_at(self, index));
        }
        // SAFETY: the index has just been checked.
        Some(unsafe { self.values().0.get(index) })
    }

    /// The first so many, unless there are fewer.
    #[inline(always)]
    pub fn first(self, count: usize) -> Option<Self> {
        if self.count < count { None } else { Some(Arguments { start: self.start, count }) }
    }

    /// Those after the first few. In compiled code, `skipped` must be a constant.
    #[inline(always)]
    pub fn skip(self, skipped: usize) -> Self {
        let count = if skipped < self.count { self.count - skipped } else { 0 };
        // SAFETY: the address is not null, and nothing is read through it beyond the count.
        Arguments { start: unsafe { reinterpret(self.values().0.address(skipped)) }, count }
    }
}

/// A virtual frame cannot be indexed by an unknown value, but it can be lent.
#[boundary(reads)]
fn argument_at<L: Language>(arguments: Arguments<L>, index: usize) -> L::Value {
    arguments.cells()[index].get()
}

#[graph]
impl Slot {
    /// The slot so many further on.
    #[inline(always)]
    pub fn plus(self, count: usize) -> Slot {
        Slot(self.0 + count as u32)
    }
}

impl std::fmt::Debug for Slot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "slot {}", self.0)
    }
}
