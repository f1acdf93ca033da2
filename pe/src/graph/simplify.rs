//! Cleans up after the builder, which copies freely, so that the decoder takes fewer steps on every use of the graph.

use super::{Instruction, Op, Operand, Position, Register};
use crate::Kind;
use hashbrown::HashSet;

/// Also turns label numbers into positions.
pub fn simplify(code: &mut Vec<Instruction>, kinds: &mut Vec<Kind>, parameters: usize) {
    loop {
        let length = code.len();
        propagate(code, kinds, parameters);
        forward_locally(code, kinds);
        invert_jumps(code);
        thread_jumps(code);
        remove_unreachable(code);
        remove_unused(code, kinds.len());
        if code.len() == length {
            break;
        }
    }
    compact_registers(code, kinds, parameters);
    code.shrink_to_fit();
    let positions = label_positions(code);
    code.iter_mut().for_each(|instruction| instruction.relabel(|label| positions[label]));
}

/// Replaces each register that is assigned once, from a constant or from another such register.
fn propagate(code: &mut Vec<Instruction>, kinds: &[Kind], parameters: usize) {
    let registers = kinds.len();
    let mut definitions: Vec<usize> = (0..registers).map(|register| usize::from(register < parameters)).collect();
    code.iter().flat_map(Instruction::results).for_each(|register| definitions[*register as usize] += 1);
    let is_single = |register: Register| definitions[register as usize] == 1;

    let mut known: Vec<Option<Operand>> = vec![None; registers];
    code.retain_mut(|instruction| {
        for operand in instruction.operands_mut() {
            *operand = operand.register().and_then(|register| known[register as usize]).unwrap_or(*operand);
        }
        if let Instruction::Operate { to, op, operands: [Operand::Constant(a), Operand::Constant(b)] } = *instruction
            && op != Op::Opaque
        {
            *instruction = Instruction::Move { to, from: Operand::Constant(op.apply(a, b)) };
        }
        match *instruction {
            Instruction::Move { to, from }
                if is_single(to) && from.register().is_none_or(|from| is_single(from) && is_copy(kinds, to, from)) =>
            {
                known[to as usize] = Some(from);
            }
            Instruction::JumpIf { condition: Operand::Constant(condition), is, to } => {
                *instruction = Instruction::Jump(to);
                return (condition != 0) == is;
            }
            _ => {}
        }
        true
    });
}

/// A move that makes an activation of a frame is kept, since the decoder asks which activations are live.
fn is_copy(kinds: &[Kind], to: Register, from: Register) -> bool {
    kinds[to as usize] != Kind::Activation || kinds[from as usize] == Kind::Activation
}

/// Between two labels, replaces the copies of registers that are assigned more than once, and drops a negation that
/// only a jump reads.
fn forward_locally(code: &mut [Instruction], kinds: &[Kind]) {
    let mut sources: Vec<(Register, Register, bool)> = Vec::new();
    for instruction in code {
        let source = |operand: &Operand, negated| {
            sources
                .iter()
                .find(|(to, _, is_negation)| Operand::Register(*to) == *operand && *is_negation == negated)
                .map(|found| Operand::Register(found.1))
        };
        if let Instruction::JumpIf { condition, is, .. } = instruction
            && let Some(inner) = source(condition, true)
        {
            (*condition, *is) = (inner, !*is);
        }
        instruction.operands_mut().iter_mut().for_each(|operand| *operand = source(operand, false).unwrap_or(*operand));
        sources.retain(|(to, from, _)| !instruction.results().iter().any(|result| result == to || result == from));
        match *instruction {
            Instruction::Label(_) | Instruction::Loop { .. } | Instruction::Join | Instruction::Invoke(_) => {
                sources.clear()
            }
            Instruction::Move { to, from: Operand::Register(from) } if to != from && is_copy(kinds, to, from) => {
                sources.push((to, from, false))
            }
            Instruction::Operate { to, op: Op::Not, operands: [Operand::Register(from), _] } if to != from => {
                sources.push((to, from, true))
            }
            _ => {}
        }
    }
}

/// A conditional jump over a forward jump becomes the opposite conditional jump.
fn invert_jumps(code: &mut [Instruction]) {
    let positions = label_positions(code);
    for position in 0..code.len().saturating_sub(2) {
        if let [Instruction::JumpIf { is, to: over, .. }, Instruction::Jump(to), Instruction::Label(next), ..] =
            &mut code[position..]
            && over == next
            && positions[*to] > position
        {
            *is = !*is;
            std::mem::swap(over, to);
        }
    }
}

/// Sends a jump to a jump straight on, and drops a jump to the next instruction.
fn thread_jumps(code: &mut Vec<Instruction>) {
    let positions = label_positions(code);
    let after_labels = |code: &[Instruction], start: usize| {
        start + code[start..].iter().take_while(|each| matches!(each, Instruction::Label(_))).count()
    };
    let mut is_needed = vec![true; code.len()];
    for position in 0..code.len() {
        let Some(mut to) = code[position].target() else { continue };
        while let Instruction::Jump(further) = code[after_labels(code, positions[to])]
            && positions[further] > positions[to]
        {
            to = further;
        }
        code[position].relabel(|_| to);
        is_needed[position] = !(position + 1..after_labels(code, position + 1)).contains(&positions[to]);
    }
    let mut is_needed = is_needed.into_iter();
    code.retain(|_| is_needed.next() == Some(true));
}

fn remove_unreachable(code: &mut Vec<Instruction>) {
    let (mut targets, mut ends, mut reachable) = (HashSet::new(), HashSet::new(), true);
    code.retain(|instruction| match instruction {
        Instruction::Label(label) => {
            reachable |= targets.contains(label);
            targets.contains(label) || ends.contains(label)
        }
        Instruction::Return(_) => true,
        _ if !reachable => false,
        other => {
            targets.extend(other.target());
            if let Instruction::Loop { end, .. } = other {
                ends.insert(*end);
            }
            reachable = other.falls_through();
            true
        }
    });
}

fn remove_unused(code: &mut Vec<Instruction>, registers: usize) {
    let mut used = vec![false; registers];
    for register in code.iter().flat_map(Instruction::operands).filter_map(|operand| operand.register()) {
        used[register as usize] = true;
    }
    code.retain(|instruction| match instruction {
        Instruction::Move { to, .. } | Instruction::Operate { to, .. } | Instruction::Load { to, .. } => {
            used[*to as usize]
        }
        _ => true,
    });
}

/// Keeps the registers' order, so a payload still follows its discriminant.
fn compact_registers(code: &mut [Instruction], kinds: &mut Vec<Kind>, parameters: usize) {
    let mut mentioned: Vec<bool> = (0..kinds.len()).map(|register| register < parameters).collect();
    for instruction in &*code {
        let read = instruction.operands().iter().filter_map(|operand| operand.register());
        read.chain(instruction.results().iter().copied()).for_each(|register| mentioned[register as usize] = true);
    }
    let (mut renamed, mut kept) = (Vec::with_capacity(kinds.len()), Vec::new());
    for (kind, mentioned) in kinds.iter().zip(mentioned) {
        renamed.push(kept.len() as Register);
        kept.extend(mentioned.then_some(*kind));
    }
    code.iter_mut().for_each(|instruction| instruction.rename(|register| renamed[register as usize]));
    *kinds = kept;
}

/// By the label's number.
fn label_positions(code: &[Instruction]) -> Vec<Position> {
    let mut positions = Vec::new();
    for (position, instruction) in code.iter().enumerate() {
        if let Instruction::Label(label) | Instruction::Loop { label, .. } = *instruction {
            positions.resize(positions.len().max(label + 1), Position::MAX);
            positions[label] = position;
        }
    }
    positions
}
