//! Checks what the back end takes for granted.

use super::{Block, Flow, Ssa, State, Terminator, Value, Word};
use crate::Bailout;
use cranelift_entity::SecondaryMap;

impl Ssa {
    /// Checks that each value is defined once and before every use, that no instruction takes a virtual word, and that
    /// jumps give their targets the right number of arguments.
    pub fn verify(&self) -> Result<(), Bailout> {
        let flow = Flow::of(self);
        let dominators = flow.dominators();
        let mut homes: SecondaryMap<Value, Option<Block>> = SecondaryMap::new();
        for &block in &flow.order {
            let data = &self.blocks[block];
            let refuse =
                |problem: String| Err(Bailout::Internal(format!("in {block} of {}: {problem}", self.root.name)));
            let check = |homes: &SecondaryMap<Value, Option<Block>>, words: &[Word], state: Option<State>| {
                let captured =
                    state.into_iter().flat_map(|state| self.states[state].values()).copied().map(Word::Value);
                words.iter().copied().chain(captured).try_for_each(|word| match word {
                    Word::Virtual(..) => refuse(format!("{word} is used as a value")),
                    Word::Value(value) if !homes[value].is_some_and(|home| dominators.dominates(home, block)) => {
                        refuse(format!("{value} is used where its definition does not reach"))
                    }
                    _ => Ok(()),
                })
            };
            let define = |homes: &mut SecondaryMap<Value, Option<Block>>, values: &[Value]| {
                values.iter().try_for_each(|value| match homes[*value].replace(block) {
                    Some(_) => refuse(format!("{value} is defined twice")),
                    None => Ok(()),
                })
            };

            define(&mut homes, &data.parameters)?;
            for instruction in &data.instructions {
                check(&homes, &instruction.inputs(), None)?;
                define(&mut homes, instruction.results())?;
                check(&homes, &[], instruction.state())?;
            }
            check(&homes, &data.terminator.inputs(), data.terminator.state())?;
            let given = match &data.terminator {
                Terminator::Open => return refuse("the block is unfinished".into()),
                Terminator::Jump(_, arguments) => arguments.len(),
                _ => 0,
            };
            if let Some(to) = data.terminator.successors().iter().find(|to| self.blocks[**to].parameters.len() != given)
            {
                return refuse(format!("{to} is given {given} arguments"));
            }
        }
        Ok(())
    }
}
