//! Finds the blocks that seldom run, so that they are laid out apart from the others.

use super::{Block, Flow, Instruction, Ssa, Terminator};
use cranelift_entity::EntitySet;

/// A side of a branch that is taken less often than this is cold.
const RARE: f32 = 0.01;

impl Ssa {
    /// Exits, rare sides of branches, blocks with a cold call, and those that only lead to or only follow such a block.
    pub(crate) fn cold_blocks(&self, flow: &Flow) -> EntitySet<Block> {
        let mut cold = EntitySet::new();
        let is_cold_call =
            |each: &Instruction| matches!(each, Instruction::Call(call) if call.function.effects.is_cold);
        for &block in flow.order.iter().skip(1) {
            let follows = flow.predecessors[block].iter().all(|from| cold.contains(*from));
            let is_rare = matches!(flow.predecessors[block][..], [from] if self.blocks[block].frequency < RARE * self.blocks[from].frequency.min(1.0));
            if follows || is_rare || self.blocks[block].instructions.iter().any(is_cold_call) {
                cold.insert(block);
            }
        }
        for &block in flow.order.iter().skip(1).rev() {
            let terminator = &self.blocks[block].terminator;
            if !matches!(terminator, Terminator::Return(_))
                && terminator.successors().iter().all(|to| cold.contains(*to))
            {
                cold.insert(block);
            }
        }
        cold
    }
}
