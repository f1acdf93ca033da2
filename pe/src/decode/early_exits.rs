//! Partial inlining: a callee that is not worth inlining whole may still have a way out that calls nothing, such as the
//! base case of a recursion.
//!
//! A *probe* decodes the callee, and stops each path at its first loop or call. If one condition stands before all
//! those places and the arguments decide it, the caller tests it first. On one side the callee is inlined, and all but
//! its early exit folds away. On the other it is called. Either would be right on both sides.

use super::{Decoder, Path, Paths, calls::Callee};
use crate::{
    Bailout,
    graph::{Graph, Op, Position},
    ssa::{Block, Terminator, Value, Word},
};
use cranelift_entity::EntityRef;

/// An early exit is inlined if this share of the calls take it.
const LEAST_SHARE: f32 = 0.25;

/// A callee's graph, and the substitute that may be inlined for it.
pub struct Partial {
    pub own: &'static Graph,
    pub substitute: &'static Graph,
    pub frame: Option<u32>,
}

/// The test that leads to an early exit.
struct Test {
    condition: Value,
    exits_if: bool,
    share: f32,
}

impl Decoder<'_> {
    pub(super) fn inline_early_exit(
        &mut self,
        graph: &'static Graph,
        position: Position,
        callee: Partial,
        arguments: Vec<Word>,
        mut path: Path,
    ) -> Result<Paths, Bailout> {
        let mut outcomes = Paths::new();
        if let Some(test) = self.probe(graph, position, &callee, &arguments, &path)? {
            let frequency = self.ssa.blocks[path.block].frequency;
            let early = self.fork(&mut path, test.condition, test.exits_if);
            self.ssa.blocks[early.block].frequency = frequency * test.share;
            self.ssa.blocks[path.block].frequency = frequency * (1.0 - test.share);
            let substitute = Callee::Substitute(callee.substitute, callee.frame);
            outcomes = self.inline(graph, position, substitute, arguments.clone(), early)?;
        } else {
            self.plugins.abandon_substitute();
        }
        outcomes.extend(self.inline(graph, position, Callee::Own(callee.own), arguments, path)?);
        Ok(outcomes)
    }

    /// During a probe, ends the path here and says so.
    pub(super) fn stops_probe(&mut self, path: &Path) -> bool {
        self.stopped.as_mut().map(|stopped| stopped.push(path.block)).is_some()
    }

    /// Gives a test whose condition has been computed on the path.
    fn probe(
        &mut self,
        graph: &'static Graph,
        position: Position,
        callee: &Partial,
        arguments: &[Word],
        path: &Path,
    ) -> Result<Option<Test>, Bailout> {
        let (obstacle, checkpoint) = (self.tally.obstacle, self.checkpoint());
        let first_value = Value::new(self.ssa.values.len());
        let (start, outer) = (self.attempt(path), self.stopped.replace(Vec::new()));
        let first_block = start.block;
        self.substitute(graph, position, callee.substitute, callee.frame, arguments.to_vec(), start)?;
        let stopped = std::mem::replace(&mut self.stopped, outer).unwrap_or_default();

        let last = stopped.into_iter().reduce(|a, b| self.dominators.common(a, b)).unwrap_or(first_block);
        let chain: Vec<Block> = self.dominators.chain(last).take_while(|block| *block != path.block).collect();
        let entries = self.ssa.blocks[first_block].frequency;
        let mut tests: Vec<Test> = chain.windows(2).filter_map(|pair| self.test(pair[1], pair[0], entries)).collect();
        self.discard_since(checkpoint);
        self.tally.obstacle = obstacle;

        tests.sort_by(|a, b| b.share.total_cmp(&a.share));
        Ok(tests.into_iter().find_map(|test| {
            let condition = self.compute_early(path.block, Word::Value(test.condition), first_value)?.value()?;
            Some(Test { condition, ..test })
        }))
    }

    /// The branch that ends `from`, if it leads enough of the entries away from `onward`.
    fn test(&self, from: Block, onward: Block, entries: f32) -> Option<Test> {
        let Terminator::Branch { condition, then, otherwise } = self.ssa.blocks[from].terminator else { return None };
        let share = (self.ssa.blocks[from].frequency - self.ssa.blocks[onward].frequency) / entries;
        let test = Test { condition, exits_if: onward == otherwise, share: share.min(1.0) };
        (share >= LEAST_SHARE && (onward == then || onward == otherwise)).then_some(test)
    }

    /// Computes a word of the probe in an earlier block, if it is only arithmetic on values from before the probe.
    fn compute_early(&mut self, block: Block, word: Word, first_value: Value) -> Option<Word> {
        match word.value() {
            None => return Some(word),
            Some(value) if value < first_value => return Some(self.known(block, value)),
            Some(_) => {}
        }
        let (op, a, b) = self.definition(word).filter(|(op, ..)| !op.may_trap() && *op != Op::Opaque)?;
        let (a, b) = (self.compute_early(block, a, first_value)?, self.compute_early(block, b, first_value)?);
        Some(self.operate(block, op, a, b))
    }
}
