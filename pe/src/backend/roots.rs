//! Places the stores of the values that safepoints need.
//!
//! Each such value has a word of the record to itself, so its store need only precede the call. It goes to the least
//! frequent block between the definition and the call, and is not repeated where it dominates.
//!
//! A cold call stores its values itself, except those that the code around it has no other use for. Storing these before
//! a loop frees their registers in it.

use crate::{
    deopt::Tables,
    ssa::{Block, DominatorTree, Flow, Instruction, Ssa, State, Value, Word},
};
use cranelift_entity::{SecondaryMap, packed_option::PackedOption};
use smallvec::SmallVec;

/// A store moves only to a block that runs at most this share as often, since frequencies are estimates.
const WORTH_MOVING: f32 = 0.75;

#[derive(Default)]
pub struct Roots {
    /// What to store just before a call, and just before a block's terminator.
    pub at_call: SecondaryMap<State, Vec<Value>>,
    pub at_end: SecondaryMap<Block, Vec<Value>>,
    stored: SecondaryMap<Value, SmallVec<[Block; 2]>>,
}

impl Roots {
    pub fn place(ssa: &Ssa, flow: &Flow, dominators: &DominatorTree, tables: &mut Tables) -> Roots {
        let (mut roots, mut homes) = (Roots::default(), SecondaryMap::<Value, PackedOption<Block>>::new());
        let busiest_uses = busiest_uses(ssa, flow);
        tables.first_exit_slot = 1;
        for &block in &flow.order {
            ssa.blocks[block].parameters.iter().for_each(|value| homes[*value] = block.into());
            for instruction in &ssa.blocks[block].instructions {
                if let Instruction::Call(call) = instruction
                    && let Some(state) = call.state
                {
                    let havens = havens(ssa, dominators, block);
                    let is_in_use = |value| busiest_uses[value] >= WORTH_MOVING * ssa.blocks[block].frequency;
                    // The call's own results have no home yet, and the stack walker has no use for them.
                    for (value, home) in
                        ssa.states[state].values().iter().filter_map(|value| Some((*value, homes[*value].expand()?)))
                    {
                        if roots.is_stored(value, block, dominators) {
                            continue;
                        }
                        if tables.slots[value] == 0 {
                            tables.slots[value] = tables.first_exit_slot as u32;
                            tables.first_exit_slot += 1;
                        }
                        let haven = havens.iter().copied().rfind(|haven| dominators.dominates(home, *haven));
                        let haven = haven.filter(|_| !(call.function.effects.is_cold && is_in_use(value)));
                        roots.stored[value].push(haven.unwrap_or(block));
                        haven.map_or(&mut roots.at_call[state], |haven| &mut roots.at_end[haven]).push(value);
                    }
                }
                instruction.results().iter().for_each(|value| homes[*value] = block.into());
            }
        }
        roots
    }

    pub fn is_stored(&self, value: Value, block: Block, dominators: &DominatorTree) -> bool {
        self.stored[value].iter().any(|from| dominators.dominates(*from, block))
    }
}

/// For each value, the greatest frequency of a block in which an instruction takes it.
fn busiest_uses(ssa: &Ssa, flow: &Flow) -> SecondaryMap<Value, f32> {
    let mut busiest = SecondaryMap::<Value, f32>::new();
    for data in flow.order.iter().map(|block| &ssa.blocks[*block]) {
        let inputs = data.instructions.iter().flat_map(Instruction::inputs).chain(data.terminator.inputs());
        inputs.filter_map(Word::value).for_each(|value| busiest[value] = busiest[value].max(data.frequency));
    }
    busiest
}

/// Dominators of a block, each clearly less frequent than the one before.
fn havens(ssa: &Ssa, dominators: &DominatorTree, block: Block) -> Vec<Block> {
    let mut least = ssa.blocks[block].frequency;
    let is_quieter = |above: &Block| {
        let frequency = ssa.blocks[*above].frequency;
        let is_quieter = frequency < WORTH_MOVING * least;
        least = if is_quieter { frequency } else { least };
        is_quieter
    };
    dominators.chain(block).filter(is_quieter).collect()
}
