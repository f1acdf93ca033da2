//! An encoded graph as text.

use super::{Graph, Instruction, Operand};
use std::fmt::{Display, Formatter, Result};

impl Display for Graph {
    fn fmt(&self, out: &mut Formatter) -> Result {
        writeln!(out, "{}:", self.function.name)?;
        for (position, instruction) in self.code.iter().enumerate() {
            write!(out, "{position:4} ")?;
            for register in instruction.results() {
                write!(out, "r{register} ")?;
            }
            if !instruction.results().is_empty() {
                write!(out, "= ")?;
            }
            match instruction {
                Instruction::Move { .. } => write!(out, "move"),
                Instruction::Operate { op, .. } => write!(out, "{op}"),
                Instruction::Load { access, .. } => write!(out, "load {:?} +{}", access.mutability, access.offset),
                Instruction::Store { access, .. } => write!(out, "store +{}", access.offset),
                Instruction::Invoke(invoke) => write!(out, "invoke {}", invoke.function.name),
                Instruction::Direct { directive, .. } => write!(out, "{directive:?}"),
                Instruction::JumpIf { is, to, .. } => write!(out, "jump {to} if {is}"),
                Instruction::Jump(to) => write!(out, "jump {to}"),
                Instruction::Label(_) => write!(out, "label"),
                Instruction::Join => write!(out, "join"),
                Instruction::Loop { end, .. } => write!(out, "loop until {end}"),
                Instruction::Trap(message) => write!(out, "trap {message}"),
                Instruction::Return(_) => write!(out, "return"),
            }?;
            for operand in instruction.operands() {
                match operand {
                    Operand::Register(register) => write!(out, " r{register}"),
                    Operand::Constant(word) => write!(out, " {}", *word as i64),
                }?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
