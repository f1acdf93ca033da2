//! The partial evaluator. It interprets encoded graphs abstractly, folds what it can, inlines invocations, and writes
//! whatever is left as SSA.
//!
//! It follows [`Path`]s. A branch on an unknown value forks one, and paths that meet are merged unless they hold
//! different discriminants. Value numbering, conditional elimination, load elimination and escape analysis happen on
//! the way and not afterwards, because what they prove decides what is inlined next.

mod aliases;
mod calls;
mod early_exits;
mod escape;
mod folding;
mod headers;
mod loops;
mod memory;
mod merge;
mod plugins;
mod steps;

pub use plugins::{Constants, Inline, Invocation, Plugins};

use crate::{
    Bailout, Function,
    graph::{Graph, Position},
    ssa::{
        Block, BlockData, DominatorTree, FrameState, Instruction, Objects, Place, Scope, Ssa, State, Terminator, Value,
        Word,
    },
};
use hashbrown::HashMap;
use smallvec::SmallVec;
use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU32},
};

/// Limits, and the addresses that compiled code watches.
#[derive(Clone, Debug)]
pub struct Options {
    /// The largest SSA graph. Cranelift's time grows a little faster than this.
    pub most_instructions: usize,
    /// The most encoded instructions to visit, which bounds the pause of the guest's thread.
    pub most_steps: usize,
    /// The deepest inlining of graphs. Each level takes about a kilobyte of the decoder's stack.
    pub most_scopes: usize,
    /// The most iterations of one function's exploded loops.
    pub most_iterations: usize,
    /// The first iteration of an innermost loop is peeled if it has at most this many instructions. With
    /// zero, a loop also starts from knowing nothing of the heap, so that it is seldom decoded twice.
    pub largest_peeled: usize,
    /// Once this flag is set, the code leaves after each call that may invalidate. It must outlive the code.
    pub invalidated: Option<*const AtomicBool>,
    /// Before each branch the code counts this word down, and leaves when it reaches zero. It must outlive the code.
    pub stress_counter: Option<*mut u64>,
    /// Before each call the code stores its [`Place`] here, for a sampler that finds the callee running.
    pub last_call: Option<&'static AtomicU32>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            most_instructions: 100_000,
            most_steps: 20_000_000,
            most_scopes: 4000,
            most_iterations: 10_000,
            largest_peeled: 600,
            invalidated: None,
            stress_counter: None,
            last_call: None,
        }
    }
}

/// Specializes a `#[graph]` function for the constants that the plugins give.
///
/// # Safety
/// Those constants, and the results that the plugins give, are valid words of their types. What they point at outlives
/// any run of the code. A substitute has the signature that [`Inline`] asks for.
#[allow(unsafe_code)]
pub unsafe fn decode(root: &'static Function, plugins: &mut dyn Plugins, options: &Options) -> Result<Ssa, Bailout> {
    let graph = calls::graph_of(root)?;
    let (blocks, values, states) = Default::default();
    let mut decoder = Decoder {
        ssa: Ssa { root, blocks, values, states, lent: 0 },
        plugins,
        options,
        dominators: DominatorTree::default(),
        knowledge: folding::Knowledge::default(),
        recalled: Vec::new(),
        hints: loops::Hints::default(),
        methods: HashMap::new(),
        callers: Vec::new(),
        spare_registers: Vec::new(),
        stopped: None,
        origin: 0,
        annotation: 0,
        place: 0,
        objects: 0,
        tally: Tally::default(),
    };
    let block = decoder.ssa.blocks.push(BlockData { frequency: 1.0, ..BlockData::default() });
    let mut registers = Vec::new();
    for index in 0..root.parameters.words() {
        let parameter = decoder.parameter(block);
        registers.push(decoder.plugins.parameter(index).map_or(parameter, Word::Constant));
    }
    let entry = Path {
        block,
        registers,
        objects: Objects::default(),
        memory: memory::Cache::default(),
        annotation: 0,
        place: 0,
    };
    let outcomes = decoder.graph(graph, entry).inspect_err(|bailout| {
        if !matches!(bailout, Bailout::Cancelled) {
            decoder.plugins.note_bailout(decoder.annotation);
        }
    })?;
    for mut path in outcomes {
        let results = std::mem::take(&mut path.registers);
        let results =
            results.into_iter().map(|word| decoder.escape(&mut path, word, graph)).collect::<Result<_, _>>()?;
        decoder.terminate(path.block, Terminator::Return(results));
    }
    Ok(decoder.ssa)
}

struct Decoder<'a> {
    ssa: Ssa,
    plugins: &'a mut dyn Plugins,
    options: &'a Options,
    dominators: DominatorTree,
    knowledge: folding::Knowledge,
    /// For each entry that a memory cache ever had, the step at which it was last relied on.
    recalled: Vec<usize>,
    hints: loops::Hints,
    /// The graphs that dynamic calls have led to.
    methods: HashMap<*const Function, Option<&'static Graph>>,
    /// The scopes around the current one.
    callers: Vec<calls::Caller>,
    /// Register files to use again.
    spare_registers: Vec<Vec<Word>>,
    /// During a probe for an early exit, the blocks in which paths have been stopped.
    stopped: Option<Vec<Block>>,
    /// Names the current scope by the invocations that lead to it.
    origin: u64,
    /// The latest of any path.
    annotation: u64,
    /// That of the path being followed.
    place: Place,
    objects: u32,
    tally: Tally,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    steps: usize,
    /// Instructions and blocks, without those of attempts that were thrown away.
    size: usize,
    /// The greatest frequency of a call that may write anything, in the iteration being peeled, or infinity for a loop.
    /// A first iteration that usually meets either teaches the next little.
    obstacle: f32,
}

/// How far the SSA graph had got before an attempt.
#[derive(Clone, Copy)]
struct Checkpoint {
    blocks: usize,
    states: usize,
    size: usize,
}

/// One way through the graph being decoded, and what is known at its end.
#[derive(Clone)]
struct Path {
    block: Block,
    registers: Vec<Word>,
    objects: Objects,
    memory: memory::Cache,
    annotation: u64,
    place: Place,
}

type Paths = SmallVec<[Path; 2]>;

/// A graph, and how its loops are treated.
#[derive(Clone, Copy)]
struct Unit {
    graph: &'static Graph,
    explosion: crate::Explosion,
}

impl Unit {
    fn unrolls(self) -> bool {
        matches!(self.explosion, crate::Explosion::FullUnroll | crate::Explosion::FullExplode)
    }
}

impl Decoder<'_> {
    fn block(&mut self, dominator: Block) -> Block {
        let frequency = self.ssa.blocks[dominator].frequency;
        let block = self.ssa.blocks.push(BlockData { frequency, ..BlockData::default() });
        self.dominators.attach(block, dominator);
        self.tally.size += 1;
        block
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint { blocks: self.ssa.blocks.len(), states: self.ssa.states.len(), size: self.tally.size }
    }

    /// Frees the blocks since then, which nothing is to lead to, and their frame states.
    fn discard_since(&mut self, checkpoint: Checkpoint) {
        self.ssa.blocks.values_mut().skip(checkpoint.blocks).for_each(|block| *block = BlockData::default());
        let mut states = Vec::from(std::mem::take(&mut self.ssa.states));
        states.truncate(checkpoint.states);
        self.ssa.states = states.into();
        self.tally.size = checkpoint.size;
    }

    fn copy_of(&mut self, registers: &[Word]) -> Vec<Word> {
        let mut copy = self.spare_registers.pop().unwrap_or_default();
        registers.clone_into(&mut copy);
        copy
    }

    fn copy(&mut self, path: &Path) -> Path {
        let registers = self.copy_of(&path.registers);
        Path { registers, objects: path.objects.clone(), memory: path.memory.clone(), ..*path }
    }

    fn value(&mut self) -> Value {
        self.ssa.values.push(self.place)
    }

    fn parameter(&mut self, block: Block) -> Word {
        let value = self.value();
        self.ssa.blocks[block].parameters.push(value);
        Word::Value(value)
    }

    fn emit(&mut self, block: Block, instruction: Instruction) {
        self.tally.size += 1;
        self.ssa.blocks[block].instructions.push(instruction);
    }

    /// Emits an instruction that has one result.
    fn define(&mut self, block: Block, instruction: impl FnOnce(Value) -> Instruction) -> Word {
        let value = self.value();
        self.emit(block, instruction(value));
        Word::Value(value)
    }

    fn terminate(&mut self, block: Block, terminator: Terminator) {
        self.ssa.blocks[block].terminator = terminator;
    }

    fn state(&mut self, path: &Path, graph: &'static Graph, position: Position, activation: Word) -> State {
        let live = graph.live.before(position).iter();
        let words = live.map(|register| self.resolve(path, path.registers[*register as usize])).collect();
        let scope = Arc::new(Scope { graph, position, words, caller: self.outer_scopes() });
        self.ssa.states.push(FrameState::new(scope, path.objects.clone(), activation, path.annotation))
    }

    /// Names something within the current scope.
    fn origin_of(&self, detail: u64) -> u64 {
        (self.origin.rotate_left(23) ^ detail).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    fn check_limits(&self) -> Result<(), Bailout> {
        if self.tally.size > self.options.most_instructions {
            return Err(Bailout::TooLarge);
        }
        if self.tally.steps > self.options.most_steps { Err(Bailout::TooSlow) } else { Ok(()) }
    }
}
