//! The descriptor that `#[graph]` and `#[boundary]` give a function.

use super::{effects::Effects, flat::Flat, layout::Layout, native::Native};
use crate::build::Builder;

/// How the decoder treats the loops of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Explosion {
    /// They stay loops.
    None,
    /// Each iteration is decoded in turn, and paths merge within it. `#[explode]` asks for this.
    FullUnroll,
    /// As `FullUnroll`, but paths that hold different constants never merge. `#[explode(full)]` asks for this.
    FullExplode,
    /// Iterations that start with the same constants are one, so a dispatch loop over constant code becomes that code's
    /// own control flow. `#[explode(merge)]` asks for this.
    MergeExplode,
}

/// A function that graph code can call. [`function!`](crate::function) gives it.
pub struct Function {
    pub(crate) name: &'static str,
    pub(crate) parameters: &'static Layout,
    pub(crate) result: &'static Layout,
    pub(crate) native: Native,
    pub(crate) body: Body,
    pub(crate) effects: Effects,
    pub(crate) explosion: Explosion,
    pub(crate) claim: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub(crate) enum Body {
    Boundary,
    Graph(fn(&Builder)),
    /// Gives the object behind a constant receiver, and its method.
    Dispatch(fn(u64) -> (u64, &'static Function)),
}

impl Function {
    /// The type and the function, as written.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The name in its `#[claim]`, by which plugins know it.
    pub fn claim(&self) -> Option<&'static str> {
        self.claim
    }

    /// What its `#[explode]` asks for.
    pub fn explosion(&self) -> Explosion {
        self.explosion
    }

    /// The code that rustc compiled.
    pub fn native(&self) -> Native {
        self.native
    }

    /// Its encoded graph as text, unless it has none.
    pub fn listing(&'static self) -> Option<String> {
        crate::graph::Graph::of(self).map(ToString::to_string)
    }
}

#[doc(hidden)]
impl Function {
    pub const fn new<A: Flat, R: Flat, F: Fn(A) -> R + Copy>(name: &'static str, native: F) -> Self {
        Function {
            name,
            parameters: A::LAYOUT,
            result: R::LAYOUT,
            native: Native::of(native),
            body: Body::Boundary,
            effects: Effects::NONE.runs_guest(),
            explosion: Explosion::None,
            claim: None,
        }
    }

    pub const fn with_graph(self, build: fn(&Builder)) -> Self {
        Function { body: Body::Graph(build), ..self }
    }

    pub const fn dispatched(self, resolve: fn(u64) -> (u64, &'static Function)) -> Self {
        Function { body: Body::Dispatch(resolve), ..self }
    }

    pub const fn with_effects(self, effects: Effects) -> Self {
        Function { effects, ..self }
    }

    pub const fn exploded(self, explosion: Explosion) -> Self {
        Function { explosion, ..self }
    }

    pub const fn claimed(self, name: &'static str) -> Self {
        Function { claim: Some(name), ..self }
    }
}

impl std::fmt::Debug for Function {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}
