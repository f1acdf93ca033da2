//! Chooses between integer and float registers.
//!
//! An operation fixes the class of its result. A load or a block parameter follows those that it exchanges values
//! with, so that a loop over floats holds no bit cast.

use crate::ssa::{Flow, Instruction, Ssa, Terminator, Value, Word};
use cranelift_entity::{EntityRef, EntitySet};

/// The values that live in float registers.
pub fn floats(ssa: &Ssa, flow: &Flow) -> EntitySet<Value> {
    let (mut floats, mut flexible, mut computed) = (EntitySet::new(), EntitySet::new(), EntitySet::new());
    for &block in &flow.order {
        flexible.extend(ssa.blocks[block].parameters.iter().copied().filter(|_| block != Ssa::ENTRY));
        for instruction in &ssa.blocks[block].instructions {
            match *instruction {
                Instruction::Load { to, width: 8, .. } => _ = flexible.insert(to),
                Instruction::Operate { to, op, .. } if op.gives_float() => _ = floats.insert(to),
                Instruction::Operate { to, .. } | Instruction::Allocate { to, .. } => _ = computed.insert(to),
                _ => {}
            }
        }
    }

    let mut groups = Groups((0..ssa.values.len()).collect());
    let mut votes: Vec<(Word, bool)> = Vec::new();
    for &block in &flow.order {
        for instruction in &ssa.blocks[block].instructions {
            match instruction {
                Instruction::Operate { op, operands, .. } => {
                    votes.extend(operands.map(|word| (word, op.takes_floats())))
                }
                Instruction::Load { address, .. } | Instruction::Store { address, .. } => {
                    votes.extend(address.inputs().into_iter().map(|word| (word, false)));
                }
                _ => {}
            }
        }
        let Terminator::Jump(to, arguments) = &ssa.blocks[block].terminator else { continue };
        for (&parameter, argument) in ssa.blocks[*to].parameters.iter().zip(arguments) {
            match argument.value() {
                Some(value) if flexible.contains(value) => groups.unite(value, parameter),
                Some(value) if floats.contains(value) || computed.contains(value) => {
                    votes.push((Word::Value(parameter), floats.contains(value)));
                }
                _ => {}
            }
        }
    }

    let mut balance = vec![0_i32; ssa.values.len()];
    for (word, is_float) in votes {
        if let Some(value) = word.value().filter(|value| flexible.contains(*value)) {
            balance[groups.find(value)] += if is_float { 1 } else { -1 };
        }
    }
    floats.extend(flexible.iter().filter(|value| balance[groups.find(*value)] > 0));
    floats
}

/// Union-find, with path halving.
struct Groups(Vec<usize>);

impl Groups {
    fn find(&mut self, value: Value) -> usize {
        let mut index = value.index();
        while self.0[index] != index {
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    fn unite(&mut self, a: Value, b: Value) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a] = b;
    }
}
