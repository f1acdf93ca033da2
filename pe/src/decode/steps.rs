//! Follows paths through one graph, in the order of its instructions, so that all that meet at a label arrive before
//! any goes on. A loop has one back edge, at its end, so the same order unrolls it one iteration after the other.

use super::{Decoder, Path, Paths, Unit, memory, merge::Urgency};
use crate::{
    Bailout, Explosion,
    graph::{Directive, Graph, Instruction, Op, Operand, Position, Register},
    ssa::{self, Address, Area, Reason, Terminator, Value, Word},
};
use smallvec::SmallVec;
use std::ops::Range;

/// Paths, each with the position that it has come to.
pub type Arrivals = SmallVec<[(Position, Path); 2]>;

/// A range of instructions, and the paths that wait in it or have left it.
struct Region {
    unit: Unit,
    range: Range<Position>,
    pending: Arrivals,
    /// No other path is about to set out from where the current one did.
    is_alone: bool,
    iterations: usize,
}

impl Decoder<'_> {
    /// Decodes a graph whose arguments are the path's registers. The registers of each outcome are its result.
    pub(super) fn graph(&mut self, graph: &'static Graph, mut entry: Path) -> Result<Paths, Bailout> {
        let explosion = if graph.has_loops { self.plugins.explosion(graph.function) } else { Explosion::None };
        let (unit, end) = (Unit { graph, explosion }, graph.code.len() - 1);
        entry.registers.resize(graph.kinds.len(), Word::Constant(0));
        let arrivals = self.region(unit, 0..end, entry)?;
        let mut outcomes = Paths::new();
        arrivals.into_iter().for_each(|(_, path)| outcomes.push(path));
        if outcomes.len() > 1 {
            outcomes = self.merge_alike(unit, end, outcomes, Urgency::Label)?;
        }
        for path in &mut outcomes {
            let mut results = self.spare_registers.pop().unwrap_or_default();
            results.clear();
            graph.code[end].operands().iter().for_each(|operand| results.push(self.operand(path, *operand)));
            self.spare_registers.push(std::mem::replace(&mut path.registers, results));
        }
        Ok(outcomes)
    }

    /// Follows a path from the start of a range of instructions. Gives the paths that leave the range.
    pub(super) fn region(&mut self, unit: Unit, range: Range<Position>, entry: Path) -> Result<Arrivals, Bailout> {
        let mut region = Region { unit, range, pending: Arrivals::new(), is_alone: true, iterations: 0 };
        self.follow(&mut region, None, entry)?;
        while let Some(position) = region.pending.iter().map(|(at, _)| *at).filter(|at| region.range.contains(at)).min()
        {
            self.check_limits()?;
            let paths = take_at(&mut region.pending, position);
            match unit.graph.code[position] {
                Instruction::Loop { end, .. } if !unit.unrolls() => {
                    region.pending.extend(self.enter_loop(unit, position..end, paths)?)
                }
                ref instruction => {
                    let urgency = if let Instruction::Join = instruction { Urgency::Join } else { Urgency::Label };
                    let paths = self.merge_alike(unit, position, paths, urgency)?;
                    region.is_alone = paths.len() == 1;
                    paths.into_iter().try_for_each(|path| self.follow(&mut region, Some(position), path))?;
                }
            }
        }
        Ok(region.pending)
    }

    /// Runs a path until it ends, or until it must wait for others. `resumed` is where it has been waiting.
    fn follow(&mut self, region: &mut Region, resumed: Option<Position>, mut path: Path) -> Result<(), Bailout> {
        let Region { unit, ref range, ref mut pending, is_alone, ref mut iterations } = *region;
        let (graph, mut position, mut has_waited) = (unit.graph, resumed.unwrap_or(range.start), resumed.is_some());
        while range.contains(&position) {
            self.tally.steps += 1;
            self.place = path.place;
            let (mut next, has_waited) = (position + 1, std::mem::take(&mut has_waited));
            let may_pass =
                || has_waited || (is_alone && pending.iter().all(|(at, _)| *at > position || *at < range.start));
            match &graph.code[position] {
                Instruction::Label(_) | Instruction::Join if may_pass() => {}
                Instruction::Loop { .. } if unit.unrolls() && may_pass() => {
                    *iterations += 1;
                    if *iterations > self.options.most_iterations {
                        return Err(Bailout::Explosion(graph.function.name));
                    }
                    self.check_limits()?;
                }
                Instruction::Label(_) | Instruction::Join | Instruction::Loop { .. } | Instruction::Return(_) => break,
                instruction if let Some((to, bits)) = fold(instruction, &path.registers) => {
                    path.registers[to as usize] = Word::Constant(bits)
                }
                Instruction::JumpIf { condition, is, to } if let Some(bits) = constant(*condition, &path.registers) => {
                    next = if (bits != 0) == *is { *to } else { next };
                }
                Instruction::Move { to, from } => path.registers[*to as usize] = self.operand(&path, *from),
                Instruction::Operate { to, op, operands: [a, b] } => {
                    let (a, b) = (self.operand(&path, *a), self.operand(&path, *b));
                    path.registers[*to as usize] = self.operate_on_any(&mut path, *op, a, b, graph)?;
                }
                Instruction::Load { to, access, address } => {
                    let address = [self.operand(&path, address[0]), self.operand(&path, address[1])];
                    path.registers[*to as usize] = self.load(&mut path, access, address, graph)?;
                }
                Instruction::Store { access, operands } => {
                    let [base, index, value] = operands.map(|operand| self.operand(&path, operand));
                    self.store(&mut path, access, [base, index], value, graph)?;
                }
                Instruction::Invoke(invoke) => {
                    if let Some((callee, arguments)) = self.invoke(graph, position, invoke, &mut path)? {
                        let mut outcomes = self.inline(graph, position, callee, arguments, path)?;
                        if outcomes.len() != 1 {
                            pending.extend(outcomes.into_iter().map(|outcome| (next, outcome)));
                            return Ok(());
                        }
                        path = outcomes.swap_remove(0);
                    }
                }
                Instruction::Direct { directive: Directive::Deoptimize, .. } => {
                    return self.exit(path, graph, next, Reason::Guard);
                }
                Instruction::Direct { directive: Directive::Transfer, .. } => {
                    return self.exit(path, graph, next, Reason::Transfer);
                }
                Instruction::Trap(_) => return self.exit(path, graph, position, Reason::Guard),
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
            position = next;
        }
        pending.push((position, path));
        Ok(())
    }

    #[inline(always)]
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
            Directive::Vary => {
                let bytes = self.operand(path, operands[1]).constant().unwrap_or_default();
                self.hints.expect_to_vary(path, first, bytes as i32);
            }
            Directive::Forget => path.forget_from(first),
            Directive::Annotate if !self.plugins.may_go_on() => return Err(Bailout::Cancelled),
            Directive::Annotate => {
                path.annotation = first.constant().unwrap_or(path.annotation);
                self.annotation = path.annotation;
                if self.options.last_call.is_some() {
                    path.place = first.constant().map_or(path.place, |annotation| self.plugins.place(annotation));
                }
            }
            Directive::Weigh => {
                if let Some(frequency) = first.constant().and_then(|count| self.plugins.frequency(count)) {
                    self.ssa.blocks[path.block].frequency = frequency;
                }
            }
            Directive::InInterpreter | Directive::Deoptimize | Directive::Transfer => {}
        }
        Ok(Word::Constant(0))
    }

    /// Branches. Gives the path on which the condition is as said, and keeps the other.
    pub(super) fn fork(&mut self, path: &mut Path, condition: Value, is: bool) -> Path {
        let (holds, fails) = self.branch(path.block, condition);
        let mut other = self.copy(path);
        (other.block, path.block) = if is { (holds, fails) } else { (fails, holds) };
        self.apply_facts(&mut other, condition);
        self.apply_facts(path, condition);
        other
    }

    fn exit(&mut self, path: Path, graph: &'static Graph, position: Position, reason: Reason) -> Result<(), Bailout> {
        let state = self.state(&path, graph, position, Word::Constant(0));
        self.terminate(path.block, Terminator::Exit(state, reason));
        self.spare_registers.push(path.registers);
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

#[inline(always)]
fn constant(operand: Operand, registers: &[Word]) -> Option<u64> {
    match operand {
        Operand::Constant(bits) => Some(bits),
        Operand::Register(register) => registers[register as usize].constant(),
    }
}

/// Most instructions have only constants for operands. This is the short way for those.
#[inline(always)]
fn fold(instruction: &Instruction, registers: &[Word]) -> Option<(Register, u64)> {
    let both = |[a, b]: [Operand; 2]| Some((constant(a, registers)?, constant(b, registers)?));
    match *instruction {
        Instruction::Move { to, from } => Some((to, constant(from, registers)?)),
        Instruction::Operate { to, op, operands } if op != Op::Opaque => {
            both(operands).map(|(a, b)| (to, op.apply(a, b)))
        }
        Instruction::Load { to, ref access, address } => {
            Some((to, both(address).and_then(|(base, index)| memory::fold(access, base, index))?))
        }
        Instruction::Direct { to: Some(to), directive: Directive::InInterpreter, .. } => Some((to, 0)),
        _ => None,
    }
}

/// Removes the paths that are at this position.
pub fn take_at(arrivals: &mut Arrivals, position: Position) -> Paths {
    let mut taken = Paths::new();
    while let Some(index) = arrivals.iter().position(|(at, _)| *at == position) {
        taken.push(arrivals.remove(index).1);
    }
    taken
}
