//! Follows paths through one graph, in the order of its instructions, so that all that meet at a label arrive before
//! any goes on.

use super::{Decoder, Path, Unit, merge::Urgency};
use crate::{
    Bailout,
    graph::{Directive, Graph, Instruction, Op, Operand, Position},
    ssa::{self, Address, Area, Reason, Terminator, Value, Word},
};
use std::ops::Range;

/// Paths, each with the position that it has come to.
pub type Arrivals = Vec<(Position, Path)>;

impl Decoder<'_> {
    /// Decodes a graph whose arguments are the path's registers. The registers of each outcome are its result.
    pub(super) fn graph(&mut self, graph: &'static Graph, mut entry: Path) -> Result<Vec<Path>, Bailout> {
        let unit = Unit { graph, explosion: self.plugins.explosion(graph.function) };
        let end = graph.code.len() - 1;
        entry.registers.resize(graph.kinds.len(), Word::Constant(0));
        let arrivals = self.region(unit, 0..end, entry)?;
        let mut outcomes =
            self.merge_alike(unit, end, arrivals.into_iter().map(|(_, path)| path).collect(), Urgency::Label)?;
        for path in &mut outcomes {
            path.registers = graph.code[end].operands().iter().map(|operand| self.operand(path, *operand)).collect();
        }
        Ok(outcomes)
    }

    /// Follows a path from the start of a range of instructions. Gives the paths that leave the range.
    pub(super) fn region(&mut self, unit: Unit, range: Range<Position>, entry: Path) -> Result<Arrivals, Bailout> {
        let mut pending: Arrivals = Vec::new();
        if range.is_empty() || matches!(unit.graph.code[range.start], Instruction::Loop { .. }) {
            pending.push((range.start, entry));
        } else {
            self.follow(unit, &range, range.start, entry, &mut pending)?;
        }
        while let Some(position) = pending.iter().map(|(position, _)| *position).filter(|at| range.contains(at)).min() {
            self.check_limits()?;
            let paths = pending.extract_if(.., |(at, _)| *at == position).map(|(_, path)| path).collect();
            match unit.graph.code[position] {
                Instruction::Loop { end, .. } => pending.extend(self.enter_loop(unit, position..end, paths)?),
                ref instruction => {
                    let urgency = if let Instruction::Join = instruction { Urgency::Join } else { Urgency::Label };
                    for path in self.merge_alike(unit, position, paths, urgency)? {
                        self.follow(unit, &range, position, path, &mut pending)?;
                    }
                }
            }
        }
        Ok(pending)
    }

    /// Runs a path until it ends, or until it must wait for others.
    fn follow(
        &mut self,
        unit: Unit,
        range: &Range<Position>,
        start: Position,
        mut path: Path,
        pending: &mut Arrivals,
    ) -> Result<(), Bailout> {
        let (graph, mut position) = (unit.graph, start);
        loop {
            self.tally.steps += 1;
            let mut next = position + 1;
            match &graph.code[position] {
                Instruction::Label(_) | Instruction::Join if position == start => {}
                Instruction::Label(_) | Instruction::Join | Instruction::Loop { .. } | Instruction::Return(_) => {
                    pending.push((position, path));
                    return Ok(());
                }
                Instruction::Move { to, from } => path.registers[*to as usize] = self.operand(&path, *from),
                Instruction::Operate { to, op, operands: [a, b] } => {
                    let (a, b) = (self.operand(&path, *a), self.operand(&path, *b));
                    path.registers[*to as usize] = self.operate_on_any(&mut path, *op, a, b, graph)?;
                }
                Instruction::Load { to, access, address } => {
                    let address = address.map(|operand| self.operand(&path, operand));
                    path.registers[*to as usize] = self.load(&mut path, access, address, graph)?;
                }
                Instruction::Store { access, operands } => {
                    let [base, index, value] = operands.map(|operand| self.operand(&path, operand));
                    self.store(&mut path, access, [base, index], value, graph)?;
                }
                Instruction::Invoke(invoke) => {
                    let mut outcomes = self.invoke(graph, position, invoke, path)?;
                    if outcomes.len() != 1 {
                        pending.extend(outcomes.into_iter().map(|outcome| (next, outcome)));
                        return Ok(());
                    }
                    path = outcomes.remove(0);
                }
                Instruction::Direct { directive: Directive::Deoptimize, .. } => {
                    return self.exit(&path, graph, next, Reason::Guard);
                }
                Instruction::Direct { directive: Directive::Transfer, .. } => {
                    return self.exit(&path, graph, next, Reason::Transfer);
                }
                Instruction::Trap(_) => return self.exit(&path, graph, position, Reason::Guard),
                Instruction::Direct { to, directive, operands } => {
                    let result = self.direct(&mut path, *directive, operands, graph, position)?;
                    to.iter().for_each(|to| path.registers[*to as usize] = result);
                }
                Instruction::Jump(to) => next = *to,
                Instruction::JumpIf { condition, is, to } => match self.operand(&path, *condition) {
                    Word::Value(condition) => {
                        self.stress(&mut path, graph, position);
                        let jumping = self.fork(&mut path, condition, *is);
                        pending.push((*to, jumping));
                    }
                    known if (known != Word::Constant(0)) == *is => next = *to,
                    _ => {}
                },
            }
            if !range.contains(&next) {
                pending.push((next, path));
                return Ok(());
            }
            position = next;
        }
    }

    pub(super) fn operand(&mut self, path: &Path, operand: Operand) -> Word {
        match operand {
            Operand::Constant(bits) => Word::Constant(bits),
            Operand::Register(register) => self.resolve(path, path.registers[register as usize]),
        }
    }

    fn direct(
        &mut self,
        path: &mut Path,
        directive: Directive,
        operands: &[Operand],
        graph: &'static Graph,
        position: Position,
    ) -> Result<Word, Bailout> {
        let first = operands.first().map_or(Word::Constant(0), |operand| self.operand(path, *operand));
        match directive {
            Directive::IsConstant => {
                let known = operands.iter().all(|operand| self.operand(path, *operand).constant().is_some());
                return Ok(Word::Constant(known.into()));
            }
            Directive::StackPointer => {
                return Ok(self.define(path.block, |to| ssa::Instruction::Locate { to, area: Area::StackPointer }));
            }
            Directive::Allocate => return self.allocate(path, first, graph, position),
            Directive::Forget => path.forget_from(first),
            Directive::Annotate => path.annotation = first.constant().unwrap_or(path.annotation),
            Directive::InInterpreter | Directive::Deoptimize | Directive::Transfer => {}
        }
        Ok(Word::Constant(0))
    }

    /// Branches. Gives the path on which the condition is as said, and keeps the other.
    fn fork(&mut self, path: &mut Path, condition: Value, is: bool) -> Path {
        let (holds, fails) = self.branch(path.block, condition);
        let mut other = path.clone();
        (other.block, path.block) = if is { (holds, fails) } else { (fails, holds) };
        self.apply_facts(&mut other, condition);
        self.apply_facts(path, condition);
        other
    }

    fn exit(&mut self, path: &Path, graph: &'static Graph, position: Position, reason: Reason) -> Result<(), Bailout> {
        let state = self.state(path, graph, position, Word::Constant(0));
        self.terminate(path.block, Terminator::Exit(state, reason));
        Ok(())
    }

    /// Leaves compiled code if the word is not zero.
    pub(super) fn exit_if(&mut self, path: &mut Path, condition: Word, state: ssa::State, reason: Reason) {
        let (leave, stay) = self.branch(path.block, condition.value().expect("it comes from a load"));
        self.terminate(leave, Terminator::Exit(state, reason));
        path.block = stay;
    }

    fn stress(&mut self, path: &mut Path, graph: &'static Graph, position: Position) {
        let Some(counter) = self.options.stress_counter else { return };
        let address = Address::at(Word::Constant(counter as u64), 0);
        let before = self.define(path.block, |to| ssa::Instruction::Load { to, address, width: 8 });
        let value = self.operate(path.block, Op::Sub, before, Word::Constant(1));
        self.emit(path.block, ssa::Instruction::Store { address, width: 8, value });
        let ran_out = self.operate(path.block, Op::Equal, value, Word::Constant(0));
        let state = self.state(path, graph, position, Word::Constant(0));
        self.exit_if(path, ran_out, state, Reason::Stress);
    }
}
