//! Variables that a closure has captured, whether this function declares them or an enclosing one.

use crate::{
    nodes::prelude::*,
    values::{Upvalue, Variable},
};
use trufa_pe::{Flat, is_constant};

/// Where a function has a variable's cell.
#[derive(Clone, Copy, Debug, Flat)]
pub struct Home {
    pub is_local: bool,
    /// A slot, or the number of an upvalue.
    pub index: u32,
}

/// A captured variable. As an expression, it is its value.
#[derive(Clone, Debug)]
pub struct Captured {
    pub variable: Gc<Variable>,
    pub home: Home,
}

#[graph]
impl Captured {
    #[inline(always)]
    pub fn cell(&self, frame: Frame) -> Gc<Upvalue> {
        if let Some(cell) = self.variable.known_cell() {
            return cell;
        }
        if self.home.is_local {
            let Some(cell) = frame.get(Slot(self.home.index)).as_upvalue() else {
                unreachable!("the slot holds a cell")
            };
            return cell;
        }
        let function = frame.callee().function;
        if is_constant(function) && self.variable.is_unjoined.holds() {
            return function.constant_cell(self.home.index as usize);
        }
        function.cell(self.home.index as usize)
    }

    #[inline(always)]
    pub fn get(&self, frame: Frame) -> Value {
        self.variable.read(self.cell(frame))
    }
}

#[graph]
impl Expression for Captured {
    fn evaluate(&self, frame: Frame) -> Outcome {
        Ok(self.get(frame))
    }
}

/// `x = value`.
#[derive(Debug)]
pub struct SetCaptured {
    pub target: Captured,
    pub value: Operand,
}

#[graph]
impl Statement for SetCaptured {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        let value = self.value.evaluate(frame)?;
        self.target.variable.write(frame.context().heap, self.target.cell(frame), value);
        Ok(Flow::Next)
    }
}

/// Moves the value of a new local into a new cell.
#[derive(Debug)]
pub struct Enclose {
    pub variable: Gc<Variable>,
    pub slot: Slot,
}

#[graph]
impl Enclose {
    #[inline(always)]
    pub fn enclose(&self, frame: Frame) {
        frame.set(self.slot, Value::upvalue(self.variable.new_cell(frame.context().heap, frame.get(self.slot))));
    }

    #[explode]
    #[inline(always)]
    #[expect(clippy::borrowed_box, reason = "graph code has no deref coercion")]
    pub fn all(locals: &Box<[Enclose]>, frame: Frame) {
        for local in locals {
            local.enclose(frame);
        }
    }
}

#[graph]
impl Statement for Enclose {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        self.enclose(frame);
        Ok(Flow::Next)
    }
}
