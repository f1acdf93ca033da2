//! Removes the instructions and block parameters that no effect, branch or frame state needs.

use super::{Block, Flow, Ssa, State, Terminator, Value, Word};
use cranelift_entity::{EntitySet, SecondaryMap};

#[derive(Clone, Copy)]
enum Definition {
    Parameter(Block, usize),
    Instruction(Block, usize),
}

pub fn remove(ssa: &mut Ssa) {
    let flow = Flow::of(ssa);
    let needed = needed(ssa, &flow);
    for &block in flow.order.iter().skip(1) {
        let keep: Vec<bool> = ssa.blocks[block].parameters.iter().map(|value| needed.contains(*value)).collect();
        ssa.blocks[block].parameters.retain(|value| needed.contains(*value));
        for &from in &flow.predecessors[block] {
            if let Terminator::Jump(_, arguments) = &mut ssa.blocks[from].terminator {
                let mut keep = keep.iter();
                arguments.retain(|_| keep.next() == Some(&true));
            }
        }
    }
    for &block in &flow.order {
        let instructions = &mut ssa.blocks[block].instructions;
        instructions.retain(|each| each.has_effect() || each.results().iter().any(|value| needed.contains(*value)));
    }
}

fn needed(ssa: &Ssa, flow: &Flow) -> EntitySet<Value> {
    let mut definitions: SecondaryMap<Value, Option<Definition>> = SecondaryMap::new();
    let mut pending: Vec<Word> = Vec::new();
    let of_state =
        |state: Option<State>| state.into_iter().flat_map(|state| ssa.states[state].values()).copied().map(Word::Value);
    for &block in &flow.order {
        let data = &ssa.blocks[block];
        for (index, value) in data.parameters.iter().enumerate() {
            definitions[*value] = Some(Definition::Parameter(block, index));
        }
        for (index, instruction) in data.instructions.iter().enumerate() {
            instruction
                .results()
                .iter()
                .for_each(|value| definitions[*value] = Some(Definition::Instruction(block, index)));
            if instruction.has_effect() {
                pending.extend(instruction.inputs().into_iter().chain(of_state(instruction.state())));
            }
        }
        if !matches!(data.terminator, Terminator::Jump(..)) {
            pending.extend(data.terminator.inputs().into_iter().chain(of_state(data.terminator.state())));
        }
    }

    let mut needed = EntitySet::new();
    while let Some(word) = pending.pop() {
        match word.value().filter(|value| needed.insert(*value)).and_then(|value| definitions[value]) {
            Some(Definition::Instruction(block, index)) => {
                pending.extend(ssa.blocks[block].instructions[index].inputs())
            }
            Some(Definition::Parameter(block, index)) => {
                for &from in &flow.predecessors[block] {
                    if let Terminator::Jump(_, arguments) = &ssa.blocks[from].terminator {
                        pending.push(arguments[index]);
                    }
                }
            }
            None => {}
        }
    }
    needed
}
