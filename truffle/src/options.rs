//! What a host can set.

use crate::{CompilationPolicy, Simple};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};

/// When code is compiled. Without the `jit` feature, it never is.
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

/// The time since any fixed moment.
pub type Clock = Arc<dyn Fn() -> Duration + Send + Sync>;

/// The settings of a [`Runtime`](crate::Runtime).
#[derive(Clone)]
pub struct Options {
    /// When code is compiled.
    pub jit: Jit,
    /// Leave compiled code at seeded random branches, and sometimes invalidate it.
    pub stress_deoptimization: bool,
    /// Events to print on standard error.
    pub trace: Trace,
    /// Stages of each compilation to print on standard error.
    pub dump: Dump,
    /// Compile only the functions and loops whose description ends in this.
    pub compile_only: Option<String>,
    /// Which function to compile in full when one gets hot.
    pub policy: Arc<dyn CompilationPolicy>,
    /// Thresholds and budgets.
    pub tuning: Tuning,
    /// What heat decays by.
    pub clock: Clock,
}

impl Default for Options {
    fn default() -> Options {
        let ((jit, stress_deoptimization, trace, dump, compile_only, tuning), start) =
            (Default::default(), Instant::now());
        let (policy, clock) = (Arc::new(Simple), Arc::new(move || start.elapsed()));
        Options { jit, stress_deoptimization, trace, dump, compile_only, policy, tuning, clock }
    }
}

/// Kinds of event.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trace {
    /// Compilations and bailouts.
    pub compilation: bool,
    /// Each decision to inline or not.
    pub inlining: bool,
    /// Exits from compiled code.
    pub deoptimization: bool,
    /// Assumptions that fail while code relies on them.
    pub assumptions: bool,
    /// Trees that are copied for one call site.
    pub splitting: bool,
    /// Why a unit is compiled, put off, evicted or given up on.
    pub policy: bool,
    /// What did not fold.
    pub warnings: bool,
}

/// Stages of a compilation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dump {
    /// The tree, with its specializations and profiles.
    pub tree: bool,
    /// The unfinished SSA graph after each inlining.
    pub inlining: bool,
    /// The SSA graph.
    pub graph: bool,
    /// Cranelift's input.
    pub clif: bool,
    /// The machine code.
    pub assembly: bool,
}

macro_rules! tuning {
    ($($(#[$documentation:meta])* $name:ident: $type:ty = $default:expr,)*) => {
        /// *Heat* is counted in loop iterations, of which a call is worth eight. Trees are measured in nodes, and
        /// graphs in SSA instructions and blocks. A site's *frequency* is how often it runs for each entry of the unit.
        #[derive(Clone, Debug)]
        pub struct Tuning {
            $($(#[$documentation])* pub $name: $type,)*
        }

        impl Default for Tuning {
            fn default() -> Tuning {
                Tuning { $($name: $default,)* }
            }
        }

        impl Tuning {
            /// Sets a field by its name. Fails with a message.
            pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
                match name {
                    $(stringify!($name) => self.$name = value.parse().map_err(|error| format!("{name}={value}: {error}"))?,)*
                    _ => return Err(format!("'{name}' is none of {}", [$(stringify!($name)),*].join(", "))),
                }
                Ok(())
            }
        }
    };
}

tuning! {
    /// The heat for a first compilation. By then the interpreter has spent about what decoding the tree costs.
    threshold: u64 = 12_000,
    /// Whether the first compilation is a quick one, which inlines only trivial trees and goes on counting.
    tiers: bool = true,
    /// The heat for the full compilation after a quick one. By then the calls have cost about what inlining them does.
    full_threshold: u64 = 400_000,
    /// Towards that, each call that quick code makes and full code may inline adds this much heat.
    heat_per_call: f64 = 2.0,
    /// A profile is trusted once its tree has had this share of the threshold. Before, it would deoptimize soon.
    maturity: f64 = 0.2,
    /// Heat halves in so many seconds, so that code which is only ever lukewarm stays as it is.
    half_life: f64 = 30.0,
    /// Heat decays at most once in so many seconds.
    decay_interval: f64 = 0.5,
    /// A unit whose code has failed this often stays interpreted.
    most_failures: u32 = 40,
    /// Whether the back end has threads of its own. Without them, what is compiled when never varies.
    background: bool = true,
    /// With them, the decoder stops after so many seconds, and lets the guest run for as long.
    slice: f64 = 0.002,
    /// Bytes of machine code. Beyond them, the code that has gone unused longest is dropped.
    code_cache: usize = 64 << 20,
    /// No larger tree is compiled whole, since the pause would be long. Its loops still are.
    largest_compiled_tree: usize = 8000,
    /// A tree this small is inlined wherever it is called, being no larger than the call.
    trivial_tree: usize = 20,
    /// No larger tree is inlined at a site that is not frequent.
    small_tree: usize = 150,
    /// No larger tree is inlined anywhere.
    large_tree: usize = 600,
    /// A site is frequent from this frequency on. So is any whose callee often fails, as its error path then folds.
    frequent: f64 = 0.5,
    /// Below this frequency a site is rare, and inlines only trivial trees.
    rare: f64 = 0.05,
    /// A callee whose full code has more bytes than this is called, and not compiled again within its caller.
    large_code: usize = 24_000,
    /// The size of graph up to which a site of frequency one inlines. More frequent sites have more room.
    budget: usize = 2000,
    /// The most room that any site has.
    hot_budget: usize = 5000,
    /// The size that a callee is taken to add for each of its nodes. It is refused if that passes the budget.
    size_per_node: f64 = 2.5,
    /// How many copies of a function may be inlined within itself.
    most_recursion: usize = 1,
    /// How many calls deep inlining goes.
    deepest_inlining: usize = 16,
    /// No larger tree is copied for a call site. Zero turns splitting off.
    largest_split_tree: usize = 60,
    /// A site gets its own copy of a polymorphic callee after so many calls, which is before either is compiled.
    split_threshold: u64 = 200,
    /// The most iterations of one function's exploded loops.
    most_iterations: usize = 10_000,
    /// Whether passing that limit is a panic. It is for those who write nodes.
    explosion_is_fatal: bool = false,
}
