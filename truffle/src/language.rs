//! What the framework asks of a guest.

use crate::{Activation, Arguments, CallTarget, Frame};
use std::fmt::Debug;
use trufa_pe::{Flat, Place, graph};

/// A guest language.
pub trait Language: Copy + 'static {
    /// What a frame's slot holds. It is aligned to at most 8 bytes.
    type Value: Flat;
    /// The state of one instance of the language.
    type Context: 'static;
    /// What a frame knows of the function that it runs. Up to two words travel in registers.
    type Callee: Flat;
    /// A source position at which an activation can wait. It is aligned to at least 2 bytes.
    type Site: 'static;
    /// How a call ends.
    type Exit: Exit<Self>;

    /// The target that runs this callee.
    fn target(callee: Self::Callee) -> &'static CallTarget<Self>;

    /// Serves the [`Safepoint`](crate::Safepoint)'s requests before a call is entered. The callee and its arguments are
    /// in no frame yet. An answer ends the call.
    fn interrupt(
        context: &'static Self::Context,
        caller: Activation<Self>,
        callee: Self::Callee,
        arguments: Arguments<Self>,
    ) -> Option<Self::Exit>;

    /// Ends a call for which there is no stack left.
    fn overflow(context: &'static Self::Context, caller: Activation<Self>) -> Self::Exit;

    /// A site as a programmer would name it, for traces.
    fn describe(site: &Self::Site) -> String;

    /// In a [sampled](crate::Runtime::prepare_for_sampling) runtime, numbers a site whose function is inlined at
    /// `caller`, or is not if that is zero.
    fn place(_context: &'static Self::Context, _site: &Self::Site, _caller: Place) -> Place {
        0
    }

    /// In a sampled runtime, a compiled function is returning while there is a request. This may walk the stack, but
    /// must neither collect nor run the guest.
    fn sample_return(_context: &'static Self::Context, _caller: Activation<Self>) {}
}

/// How a call ends. Within one compilation it stays as it is, so that it folds. Between two it is packed.
#[graph]
pub trait Exit<L: Language>: Flat {
    /// Up to two words travel in registers.
    type Packed: Flat;

    /// For the way to the caller.
    fn pack(self) -> Self::Packed;

    /// Undoes `pack`.
    fn unpack(packed: Self::Packed) -> Self;
}

/// The top of a function's tree. Its `Debug` form is what a dump of the tree shows.
#[graph(dyn)]
pub trait Root<L: Language>: Debug {
    /// Runs the function in a new frame, whose slots are uninitialized. An implementation should be inlined always.
    #[packed(<L::Exit as Exit<L>>::Packed, <L::Exit as Exit<L>>::pack, <L::Exit as Exit<L>>::unpack)]
    fn execute(&self, frame: Frame<L>) -> L::Exit;
}
