//! An SSA graph as text.

use super::{Address, Flow, Instruction, Ssa, Terminator, Word};
use std::fmt::{Display, Formatter, Result};

impl Display for Ssa {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let flow = Flow::of(self);
        let cold = self.cold_blocks(&flow);
        writeln!(out, "function {}", self.root.name)?;
        for &block in &flow.order {
            let data = &self.blocks[block];
            let temperature = if cold.contains(block) { " cold" } else { "" };
            writeln!(out, "{block}({}) x{:.3}{temperature}:", List(&data.parameters), data.frequency)?;
            for instruction in &data.instructions {
                writeln!(out, "    {instruction}")?;
            }
            match &data.terminator {
                Terminator::Open => writeln!(out, "    open"),
                Terminator::Jump(to, arguments) => writeln!(out, "    jump {to}({})", List(arguments)),
                Terminator::Branch { condition, then, otherwise } => {
                    writeln!(out, "    branch {condition}, {then}, {otherwise}")
                }
                Terminator::Exit(state, reason) => {
                    let state = &self.states[*state];
                    writeln!(
                        out,
                        "    exit {reason:?} in {} [{}]",
                        state.scope.graph.function.name,
                        List(state.values())
                    )
                }
                Terminator::Return(words) => writeln!(out, "    return {}", List(words)),
            }?;
        }
        Ok(())
    }
}

impl Display for Instruction {
    fn fmt(&self, out: &mut Formatter) -> Result {
        if !self.results().is_empty() {
            write!(out, "{} = ", List(self.results()))?;
        }
        match self {
            Instruction::Operate { op, operands, .. } => {
                write!(out, "{op} {}", List(&operands[..if op.is_unary() { 1 } else { 2 }]))
            }
            Instruction::Load { address, width, .. } => write!(out, "load{} {address}", 8 * width),
            Instruction::Store { address, width, value } => write!(out, "store{} {address}, {value}", 8 * width),
            Instruction::Allocate { size, .. } => write!(out, "allocate {size}"),
            Instruction::Locate { area, .. } => write!(out, "locate {area:?}"),
            Instruction::Call(call) => write!(out, "call {}({})", call.function.name, List(&call.arguments)),
        }
    }
}

impl Display for Address {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "[{}", self.base)?;
        if let Some((index, scale)) = self.index {
            write!(out, " + {index}*{scale}")?;
        }
        write!(out, " + {}]", self.offset)
    }
}

impl Display for Word {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match *self {
            Word::Constant(bits) if i32::try_from(bits as i64).is_ok() => write!(out, "{}", bits as i64),
            Word::Constant(bits) => write!(out, "{bits:#x}"),
            Word::Value(value) => write!(out, "{value}"),
            Word::Virtual(object, offset) => write!(out, "object{}+{offset}", object.0),
        }
    }
}

struct List<'a, T>(&'a [T]);

impl<T: Display> Display for List<'_, T> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        self.0
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| write!(out, "{}{item}", if index > 0 { ", " } else { "" }))
    }
}
