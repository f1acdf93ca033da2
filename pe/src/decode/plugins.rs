//! The four ways in which a client steers the decoder.

use crate::{Explosion, Function, Place, Ssa, ssa::Word, subset::function::Body};

/// The parameter, invocation, inline and loop-explosion plugins. Only invocations of functions with a `#[claim]` are
/// theirs to decide. A loop is decoded more than once, so they may see one invocation several times.
pub trait Plugins {
    /// The constant value of a word of the root's parameters.
    fn parameter(&mut self, _index: usize) -> Option<u64> {
        None
    }

    /// Replaces an invocation by the words of its result, or declines.
    fn invoke(&mut self, _invocation: &Invocation) -> Option<Vec<u64>> {
        None
    }

    /// Decides about an invocation that was not replaced.
    fn inline(&mut self, _invocation: &Invocation) -> Inline {
        Inline::Decode
    }

    /// The innermost substitute has been decoded. The graph is unfinished, and has this size.
    fn leave_substitute(&mut self, _graph: &Ssa, _size: usize) {}

    /// The innermost substitute is not used after all, since it has no early exit.
    fn abandon_substitute(&mut self) {}

    /// Is asked at each [`annotate`](crate::annotate), where the decoder relies on nothing but its live constants. So the
    /// client may let other work run first. If it declines, no constant is looked at again.
    fn may_go_on(&mut self) -> bool {
        true
    }

    /// An invocation stays a call of native code.
    fn note_call(&mut self, _invocation: &Invocation) {}

    /// How often a block runs for each run of the entry, given the count that it was [`weigh`](crate::weigh)ed with.
    fn frequency(&mut self, _count: u64) -> Option<f32> {
        None
    }

    /// The decoding has been given up after this [`annotate`](crate::annotate)d constant.
    fn note_bailout(&mut self, _annotation: u64) {}

    /// Numbers an [`annotate`](crate::annotate)d constant within the substitutes under way. It is asked only if there
    /// is an [`Options::last_call`](super::Options).
    fn place(&mut self, _annotation: u64) -> Place {
        0
    }

    /// How to treat the loops of a graph that is about to be decoded.
    fn explosion(&mut self, function: &'static Function) -> Explosion {
        function.explosion()
    }
}

/// An inline plugin's decision.
pub enum Inline {
    /// Inline the function's own graph, or call it if it has none.
    Decode,
    /// Call its native code.
    Call,
    /// Inline another function, with the same parameters and result.
    Substitute {
        /// A `#[graph]` function.
        function: &'static Function,
        /// If given, the function takes one more word: the address of a virtual frame of so many bytes, which lasts
        /// until it returns.
        frame: Option<u32>,
    },
    /// As `Substitute` for the arguments with which it returns without a loop or a call, and as `Decode` for the others.
    EarlyExit {
        /// A `#[graph]` function.
        function: &'static Function,
        /// The bytes of its virtual frame.
        frame: Option<u32>,
    },
}

/// A call that the decoder has come to.
pub struct Invocation<'a> {
    pub(super) function: &'static Function,
    pub(super) arguments: &'a [Word],
    pub(super) size: usize,
    pub(super) annotation: u64,
    pub(super) place: Place,
    pub(super) frequency: f32,
}

impl Invocation<'_> {
    /// The callee.
    pub fn function(&self) -> &'static Function {
        self.function
    }

    /// A word of the arguments, if it is known.
    pub fn constant(&self, index: usize) -> Option<u64> {
        self.arguments[index].constant()
    }

    /// Whether it is a dynamic call whose receiver is not known.
    pub fn is_virtual(&self) -> bool {
        matches!(self.function.body, Body::Dispatch(_))
    }

    /// How often it runs for each run of the entry, or zero if the callee is declared cold.
    pub fn frequency(&self) -> f32 {
        if self.function.effects.is_cold { 0.0 } else { self.frequency }
    }

    /// How large the SSA graph is so far.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The last [`annotate`](crate::annotate)d constant, or zero.
    pub fn annotation(&self) -> u64 {
        self.annotation
    }

    /// What [`Plugins::place`] made of that.
    pub fn place(&self) -> Place {
        self.place
    }
}

/// Makes the first words of the parameters constant, and leaves all else to the decoder.
pub struct Constants<'a>(pub &'a [u64]);

impl Plugins for Constants<'_> {
    fn parameter(&mut self, index: usize) -> Option<u64> {
        self.0.get(index).copied()
    }
}
