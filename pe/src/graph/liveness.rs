//! Which registers are still needed before each instruction.

use super::{Instruction, Position, Register};

pub struct Liveness {
    before: Vec<Box<[Register]>>,
}

impl Liveness {
    pub fn of(code: &[Instruction], registers: usize) -> Liveness {
        let mut sets = vec![vec![0_u64; registers.div_ceil(64)]; code.len() + 1];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (position, instruction) in code.iter().enumerate().rev() {
                let mut set = vec![0; sets[position].len()];
                for next in instruction.target().into_iter().chain(instruction.falls_through().then_some(position + 1))
                {
                    set.iter_mut().zip(&sets[next]).for_each(|(bits, more)| *bits |= more);
                }
                for register in instruction.results() {
                    set[*register as usize / 64] &= !(1 << (register % 64));
                }
                for register in instruction.operands().iter().filter_map(|operand| operand.register()) {
                    set[register as usize / 64] |= 1 << (register % 64);
                }
                changed |= set != sets[position];
                sets[position] = set;
            }
        }
        let members = |set: &Vec<u64>| {
            (0..registers as Register)
                .filter(|register| set[*register as usize / 64] >> (register % 64) & 1 == 1)
                .collect()
        };
        Liveness { before: sets.iter().map(members).collect() }
    }

    /// In ascending order.
    pub fn before(&self, position: Position) -> &[Register] {
        &self.before[position]
    }
}
