//! Which registers are still needed before each instruction.

use super::{Instruction, Position, Register};

pub struct Liveness {
    /// Those of each position in turn.
    registers: Box<[Register]>,
    /// Where each position's start, and where the last one's end.
    starts: Box<[u32]>,
}

impl Liveness {
    pub fn of(code: &[Instruction], registers: usize) -> Liveness {
        let words = registers.div_ceil(64).max(1);
        let (mut sets, mut set) = (vec![0_u64; (code.len() + 1) * words], vec![0; words]);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (position, instruction) in code.iter().enumerate().rev() {
                set.fill(0);
                for next in instruction.target().into_iter().chain(instruction.falls_through().then_some(position + 1))
                {
                    set.iter_mut().zip(&sets[next * words..]).for_each(|(bits, more)| *bits |= more);
                }
                for register in instruction.results() {
                    set[*register as usize / 64] &= !(1 << (register % 64));
                }
                for register in instruction.operands().iter().filter_map(|operand| operand.register()) {
                    set[register as usize / 64] |= 1 << (register % 64);
                }
                let before = &mut sets[position * words..][..words];
                changed |= set != before;
                before.copy_from_slice(&set);
            }
        }

        let (mut live, mut starts) = (Vec::new(), vec![0]);
        for set in sets.chunks(words) {
            for (first, mut bits) in (0..).step_by(64).zip(set.iter().copied()) {
                while bits != 0 {
                    live.push(first + bits.trailing_zeros());
                    bits &= bits - 1;
                }
            }
            starts.push(live.len() as u32);
        }
        Liveness { registers: live.into(), starts: starts.into() }
    }

    /// In ascending order.
    pub fn before(&self, position: Position) -> &[Register] {
        &self.registers[self.starts[position] as usize..self.starts[position + 1] as usize]
    }
}
