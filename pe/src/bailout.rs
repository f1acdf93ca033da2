//! Why a compilation was given up.

/// A compilation that did not produce code. The program runs on in the interpreter.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Bailout {
    /// The plugins have [declined](crate::decode::Plugins::may_go_on) to go on.
    #[error("it is no longer wanted")]
    Cancelled,
    /// The SSA graph passed [`Options::most_instructions`](crate::decode::Options).
    #[error("the graph is too large")]
    TooLarge,
    /// Decoding passed [`Options::most_steps`](crate::decode::Options).
    #[error("decoding takes too long")]
    TooSlow,
    /// Inlining passed [`Options::most_scopes`](crate::decode::Options).
    #[error("inlining goes too deep in {0}")]
    TooDeep(&'static str),
    /// An exploded loop passed [`Options::most_iterations`](crate::decode::Options).
    #[error("too many iterations of the exploded loop in {0}")]
    Explosion(&'static str),
    /// A virtual frame was stored, merged with another or indexed by an unknown value.
    #[error("a virtual frame escapes in {0}")]
    FrameEscapes(&'static str),
    /// The machine code would need more stack than lies between two polls.
    #[error("the stack frame is too large")]
    StackFrame,
    /// The system refused memory for the code.
    #[error("no executable memory: {0}")]
    Memory(String),
    /// A verifier or Cranelift rejected the graph, which is a bug in the compiler.
    #[error("internal compiler error: {0}")]
    Internal(String),
}
