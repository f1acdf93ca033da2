//! What a host can set.

/// When code is compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Jit {
    /// Never.
    Off,
    /// When it is hot, on a background thread.
    #[default]
    On,
    /// Almost at once, on the spot, with the verifiers on. A bug in the compiler is fatal.
    Eager,
}

/// The settings of a [`Runtime`](crate::Runtime).
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// When code is compiled.
    pub jit: Jit,
    /// Leave compiled code at seeded random branches, and sometimes invalidate it.
    pub stress_deoptimization: bool,
    /// Events to print on standard error.
    pub trace: Trace,
    /// Stages of each compilation to print on standard error.
    pub dump: Dump,
    /// Thresholds and budgets.
    pub policy: Policy,
}

/// Kinds of event.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trace {
    /// Compilations and bailouts.
    pub compilation: bool,
    /// Each decision to inline or not.
    pub inlining: bool,
    /// Exits from compiled code, and invalidations.
    pub deoptimization: bool,
}

/// Stages of a compilation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dump {
    /// The tree, with its specializations and profiles.
    pub tree: bool,
    /// The SSA graph.
    pub graph: bool,
    /// Cranelift's input.
    pub clif: bool,
    /// The machine code.
    pub assembly: bool,
}

/// Heat is counted in loop iterations. Trees are measured in nodes, and graphs in SSA instructions.
#[derive(Clone, Debug)]
pub struct Policy {
    /// The heat at which a function is compiled.
    pub function_threshold: u64,
    /// The heat, within one run of a loop, at which that loop is compiled.
    pub loop_threshold: u64,
    /// A function or loop whose code has been invalidated this often stays interpreted.
    pub most_invalidations: u32,
    /// A tree this small is inlined wherever it is called.
    pub trivial_tree: usize,
    /// No larger tree is inlined.
    pub largest_inlined_tree: usize,
    /// No larger tree is compiled whole. Its loops still are.
    pub largest_compiled_tree: usize,
    /// A site that runs less often than this, for each entry of the compiled unit, inlines only trivial trees.
    pub least_frequency: f64,
    /// A site that runs once for each entry inlines while the graph is smaller than this.
    pub inlining_budget: usize,
    /// A site that runs more often has more room, up to this.
    pub hot_inlining_budget: usize,
    /// How many copies of a function may be inlined within itself.
    pub most_recursion: usize,
    /// How many calls deep inlining goes.
    pub deepest_inlining: usize,
}

impl Default for Policy {
    fn default() -> Policy {
        Policy {
            function_threshold: 8000,
            loop_threshold: 8000,
            most_invalidations: 40,
            trivial_tree: 24,
            largest_inlined_tree: 600,
            largest_compiled_tree: 8000,
            least_frequency: 0.05,
            inlining_budget: 2500,
            hot_inlining_budget: 6000,
            most_recursion: 1,
            deepest_inlining: 16,
        }
    }
}
